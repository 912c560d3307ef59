"""Keep one watcher for each root, while roots come and go."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import replace

from homeassistant.core import HomeAssistant

from ...files import Root
from ...files.guard.paths import Guard
from .state import Changes
from .tree import Absence
from .watcher import Watcher


class Watchers:
    """The watchers, by the names of their roots."""

    def __init__(
        self,
        hass: HomeAssistant,
        guard: Callable[[], Guard],
        report: Callable[[Watcher, Changes], Awaitable[None]],
    ) -> None:
        """Start with none."""
        self.by_name: dict[str, Watcher] = {}
        self._hass = hass
        self._guard = guard
        self._report = report

    def name_of(self, path: str) -> str:
        """Return the name of the root that a path, as results give it, lies in."""
        top = path.partition("/")[0]
        return top if top in self.by_name else ""

    def outdated(self, roots: Iterable[Root]) -> set[str]:
        """Return the names of the roots that were added, changed or removed."""
        wanted = {replace(root, away=False) for root in roots}
        watched = {watcher.tree.root for watcher in self.by_name.values()}
        return {root.name for root in wanted ^ watched}

    def follow(self, roots: tuple[Root, ...], ctimes: Mapping[str, int]) -> None:
        """Watch these roots, given the ctime of each file that they last held."""
        names = self.outdated(roots)
        for name in names & self.by_name.keys():
            self.by_name.pop(name).stop()
        expected: dict[str, dict[str, int]] = {root.name: {} for root in roots}
        for path, ctime_ns in ctimes.items():
            expected.get(path.partition("/")[0], expected[""])[path] = ctime_ns
        for root in roots:
            if root.name in names:
                self.by_name[root.name] = Watcher(
                    self._hass,
                    replace(root, away=False),
                    expected[root.name],
                    self._guard,
                    self._report,
                )

    async def async_stop(self) -> None:
        """Watch nothing."""
        watchers, self.by_name = self.by_name.values(), {}
        if tasks := {task for watcher in watchers for task in watcher.stop()}:
            await asyncio.wait(tasks)

    async def async_refresh(self) -> None:
        """Catch up with every root, but wait for none that hangs."""
        await asyncio.gather(*(one.async_refresh() for one in self.by_name.values()))

    async def async_look_at(self, paths: Iterable[str]) -> None:
        """See how these files are now, where no notification would have told."""
        by_root: dict[str, list[str]] = {}
        for path in paths:
            by_root.setdefault(self.name_of(path), []).append(path)
        await asyncio.gather(
            *(
                self.by_name[name].async_look_at(paths)
                for name, paths in by_root.items()
                if name in self.by_name
            )
        )

    @property
    def away(self) -> dict[str, Absence]:
        """Return the folders that are out of reach. The workspace has no name."""
        return {
            folder: absence
            for watcher in self.by_name.values()
            for folder, absence in watcher.away.items()
        }

    def is_below(self, path: str, folders: Iterable[str]) -> bool:
        """Return whether a path lies in one of these folders."""
        return any(
            f"{path}/".startswith(f"{folder}/") if folder else not self.name_of(path)
            for folder in folders
        )
