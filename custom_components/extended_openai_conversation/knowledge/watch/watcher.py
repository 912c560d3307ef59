"""Follow one root: by notifications, and by sweeps where those do not reach."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Mapping
import time

from homeassistant.core import HomeAssistant, callback

from ...files import FileError, Root, async_on_disk
from ...files.errors import unprinted
from ...files.guard.folders import is_hidden
from ...files.guard.forbidden import is_forbidden_name
from ...files.guard.paths import Guard
from .notifications import Notifications, NotificationsLostError
from .scan import Extent, Scan, Wanted
from .state import Changes
from .tree import Absence, Tree

# Notifications gather in the kernel for this long, which joins those of a busy file.
_GATHER_SECONDS = 0.1
_BETWEEN_NOTIFICATIONS_SECONDS = 1
# A caller waits this long for a folder or a share, and longer for a local disk.
_STALL_SECONDS = 1
_PATIENCE_SECONDS = 10
# A check looks at folders, which shows files that come and go. A sweep looks at each
# file, which shows edits too. Where notifications are missing, both run at this pace.
_LOOKS_PER_SECOND = 50
_MIN_PAUSE_SECONDS = 3
_MAX_SWEEP_SECONDS = 900
_CHECK_ALL_SECONDS = 60
_SWEEP_ALL_SECONDS = 3600


class Watcher:
    """Reports the changes in a root, and never waits long for a folder."""

    def __init__(
        self,
        hass: HomeAssistant,
        root: Root,
        expected: Mapping[str, int],
        guard: Callable[[], Guard],
        report: Callable[[Watcher, Changes], Awaitable[None]],
    ) -> None:
        """Read nothing until the first update."""
        self.tree = Tree(root, expected)
        self._hass = hass
        self._guard = guard
        self._report = report
        self._notifications = Notifications()
        self._layout: object = None
        self._wanted: Wanted = {}
        self._unnotified: list[str] = []
        self._scan: Scan | None = None
        self._lock = asyncio.Lock()
        self._tasks: set[asyncio.Task[None]] = set()
        self._next_update: asyncio.Task[None] | None = None
        self._timers: dict[Callable[[], None], asyncio.TimerHandle] = {}
        self._started_at = 0.0
        self._is_stopped = False
        self._listen()

    @callback
    def stop(self) -> set[asyncio.Task[None]]:
        """Stop following the root. Return the tasks that have yet to end."""
        self._is_stopped = True
        self._stop_listening()
        self._notifications.close()
        for timer in self._timers.values():
            timer.cancel()
        for task in self._tasks:
            task.cancel()
        return self._tasks

    @property
    def away(self) -> dict[str, Absence]:
        """Return the folders whose files are out of reach, as results name them."""
        away = self.tree.away
        if (scan := self._scan) and self._is_stalled:
            away = away | {scan.current: Absence.NOT_ANSWERING}
        return {self.tree.shown(folder): why for folder, why in away.items()}

    @property
    def _is_stalled(self) -> bool:
        scan = self._scan
        return bool(scan and time.monotonic() - scan.last_progress > _STALL_SECONDS)

    async def async_refresh(self) -> None:
        """Catch up with what is cheap to find out."""
        self._want(self._unnotified, Extent.IF_CHANGED)
        await self._async_wait()

    async def async_look_at(self, paths: Iterable[str]) -> None:
        """See how some files are now."""
        for path in paths:
            inside = unprinted(path.removeprefix(f"{self.tree.root.name}/"))
            folder, _, name = inside.rpartition("/")
            if folder in self.tree.folders:
                self._want_name(folder, name)
        await self._async_wait()

    async def _async_wait(self) -> None:
        since = self._started_at if self._lock.locked() else time.monotonic()
        patience = _STALL_SECONDS if self._unnotified else _PATIENCE_SECONDS
        update = self._update()
        while not (update.done() or self._is_stalled):
            if self._scan and time.monotonic() - since > patience:
                return
            await asyncio.wait([update], timeout=_STALL_SECONDS / 10)

    def _want(self, folders: Iterable[str], extent: Extent) -> None:
        for folder in folders:
            if extent is Extent.ALL or folder not in self._wanted:
                self._wanted[folder] = extent

    def _want_name(self, folder: str, name: str) -> None:
        if isinstance(names := self._wanted.get(folder), set):
            names.add(name)
        elif names is not Extent.ALL:
            self._wanted[folder] = {name}

    def _after(self, seconds: float, action: Callable[[], None]) -> None:
        def run() -> None:
            del self._timers[action]
            action()

        if timer := self._timers.get(action):
            timer.cancel()
        self._timers[action] = self._hass.loop.call_later(seconds, run)

    def _listen(self) -> None:
        if (descriptor := self._notifications.descriptor) is not None:
            self._hass.loop.add_reader(descriptor, self._notified)

    def _stop_listening(self) -> None:
        if (descriptor := self._notifications.descriptor) is not None:
            self._hass.loop.remove_reader(descriptor)

    def _notified(self) -> None:
        self._stop_listening()
        self._after(_GATHER_SECONDS, self._follow_notifications)

    def _follow_notifications(self) -> None:
        if not self._lock.locked():
            self._take_notifications()
        if self._wanted or self._lock.locked():
            self._update()
        self._after(_BETWEEN_NOTIFICATIONS_SECONDS, self._listen)

    def _take_notifications(self) -> None:
        try:
            for folder, name in self._notifications.take():
                if name is None:
                    self._want([folder], Extent.ALL)
                elif not (is_hidden(name) or is_forbidden_name(name)):
                    self._want_name(folder, name)
        except NotificationsLostError:
            self._stop_listening()
            self._notifications.close()
            self._notifications = Notifications()
            self._after(_BETWEEN_NOTIFICATIONS_SECONDS, self._listen)
            self._want(self.tree.folders, Extent.ALL)

    def _check(self) -> None:
        self._want(self._unnotified, Extent.IF_CHANGED)
        self._update()

    def _check_all(self) -> None:
        """Notice what no notification tells, such as a share that has been mounted."""
        self._want(self.tree.folders, Extent.IF_CHANGED)
        self._update()

    def _sweep(self) -> None:
        self._want(self._unnotified, Extent.ALL)
        self._update()

    def _sweep_all(self) -> None:
        """Notice a write through a link or a memory map, of which nobody is told."""
        self._want(self.tree.folders, Extent.ALL)
        self._update()

    def _update(self) -> asyncio.Task[None]:
        """Return a task that reads whatever is wanted by the time that it starts."""
        if self._next_update is None:
            task = self._next_update = self._hass.async_create_background_task(
                self._async_update(), "look at files", eager_start=False
            )
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)
        return self._next_update

    async def _async_update(self) -> None:
        async with self._lock:
            self._next_update = None
            if self._is_stopped:
                return
            self._started_at = time.monotonic()
            self._take_notifications()
            tree = self.tree
            self._want([""], Extent.IF_CHANGED)
            away = tree.away.keys() & tree.folders.keys()
            self._want(tree.away, Extent.ALL)
            await self._async_scan()
            if returned := away - tree.away.keys():
                for folder in returned & tree.folders.keys():
                    self._want(tree.below(folder), Extent.ALL)
                await self._async_scan()
            for folder in tree.take_dropped():
                self._notifications.forget(folder)
            self._plan()
            await self._report(self, tree.take_changes())

    async def _async_scan(self) -> None:
        tree, wanted, self._wanted = self.tree, self._wanted, {}

        def run() -> Scan:
            guard = self._guard()
            scan = self._scan = Scan(
                guard, tree.root, tree.folders, self._notifications
            )
            scan.run(wanted, self._layout)
            return scan

        try:
            scan = await async_on_disk(run)
        except FileError as err:
            is_away = err.key.endswith(Absence.AWAY)
            tree.away[""] = Absence.AWAY if is_away else Absence.NOT_ANSWERING
            return
        finally:
            self._scan = None
        if scan.layout != self._layout:
            self._layout = scan.layout
            tree.start_over()
        for folder, result in scan.results:
            tree.add(folder, result)
        if scan.results:
            self._unnotified = [
                path for path, folder in tree.folders.items() if not folder.is_notified
            ]

    def _plan(self) -> None:
        """Make sure of the next check and sweep, the sooner the less they cost."""
        folders, now = self.tree.folders, self._hass.loop.time()
        plans: dict[Callable[[], None], float] = {
            self._check_all: _CHECK_ALL_SECONDS,
            self._sweep_all: _SWEEP_ALL_SECONDS,
        }
        if self._unnotified or self.tree.away:
            plans[self._check] = _pause(len(self._unnotified), _CHECK_ALL_SECONDS)
        if self._unnotified:
            count = sum(len(folders[path].files) + 1 for path in self._unnotified)
            plans[self._sweep] = _pause(count, _MAX_SWEEP_SECONDS)
        for action, seconds in plans.items():
            if (
                action not in self._timers
                or self._timers[action].when() > now + seconds
            ):
                self._after(seconds, action)


def _pause(count: int, longest: float) -> float:
    return min(max(count / _LOOKS_PER_SECOND, _MIN_PAUSE_SECONDS), longest)
