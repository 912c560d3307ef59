"""Give each file a small number that lasts and is never given out again.

A large store holds all ids. What has changed since it was written goes to a small one,
so that a new file costs a few bytes. The two are merged at a stop, or when the small
one has grown.
"""

from collections.abc import Mapping
from itertools import islice
import time
from typing import Any, TypedDict, override

from homeassistant.core import HomeAssistant
from homeassistant.helpers.storage import Store

from ..const import DOMAIN
from .watch.state import Changes

_MAX_RECENT = 250
# Vanished files keep their ids, up to twice the sum of this and the number of files.
_SPARE_ABSENT = 5000
_AFTER_FAILED_SAVE_SECONDS = 30

type _Entry = tuple[int, str]


class _Stored(TypedDict):
    generation: int
    """Counts the merges. The small store holds only for the large one's generation."""
    next_id: int
    files: Mapping[str, _Entry | None]
    """The id and the identity at each path. None is a file that has gone since."""
    absent: dict[str, int]
    """The ids of files that may come back, by their marks. The oldest is first."""
    known_roots: list[str]
    """The roots that have been read once."""
    arrivals: list[int]
    """Files that came after that, and could not be searched yet."""


class _IdStore(Store[_Stored]):
    def __init__(self, hass: HomeAssistant, name: str) -> None:
        super().__init__(
            hass,
            1,
            f"{DOMAIN}.{name}",
            minor_version=2,
            private=True,
            atomic_writes=True,
            serialize_in_event_loop=False,
        )

    @override
    async def _async_migrate_func(
        self, old_major_version: int, old_minor_version: int, old_data: dict[str, Any]
    ) -> dict[str, Any]:
        """Version 1.1 had one store, one root, and no time of change in an identity."""
        if old_minor_version > 1:
            return old_data
        files = {
            path: (file_id, f"{identity}:0")
            for path, (file_id, identity) in old_data["files"].items()
        }
        added = {"generation": 1, "known_roots": [""], "arrivals": []}
        return old_data | added | {"files": files}


class Ids:
    """The ids, which are kept apart from the index because that is only a cache."""

    def __init__(self, hass: HomeAssistant) -> None:
        """Start with none."""
        self._hass = hass
        self._all = _IdStore(hass, "file_ids")
        self._recent = _IdStore(hass, "recent_file_ids")
        self._forget()

    def _forget(self) -> None:
        self.by_path: dict[str, int] = {}
        self.paths: dict[int, str] = {}
        self.known_roots: set[str] = set()
        self.arrivals: set[int] = set()
        self._files: dict[str, _Entry] = {}
        self._absent: dict[str, int] = {}
        self._recent_paths: set[str] = set()
        self._recent_absent: dict[str, int] = {}
        self._generation = 0
        self._next_id = self._next_on_disk = 1
        self._max_absent = 0
        self._roots_on_disk: set[str] = set()
        self._arrivals_on_disk = 0
        self._retry_at = 0.0

    @property
    def wants_saving(self) -> bool:
        """Return whether it is time for another try at saving new ids."""
        return self._next_id > self._next_on_disk and time.monotonic() >= self._retry_at

    async def async_load(self) -> None:
        """Read both stores."""
        for store in (self._all, self._recent):
            if (data := await store.async_load()) is None:
                continue
            self._next_id = self._next_on_disk = max(self._next_id, data["next_id"])
            if store is self._recent:
                if data["generation"] != self._generation:
                    break
                self._recent_paths = set(data["files"])
                self._recent_absent = data["absent"]
            self._generation = data["generation"]
            merged = {**self._files, **data["files"]}
            self._files = {path: entry for path, entry in merged.items() if entry}
            self._absent |= data["absent"]
            self.known_roots = set(data["known_roots"])
            self.arrivals = set(data["arrivals"])
        self._max_absent = len(self._absent)
        self._roots_on_disk = set(self.known_roots)
        self._arrivals_on_disk = len(self.arrivals)
        self.by_path = {path: entry[0] for path, entry in self._files.items()}
        self.paths = {file_id: path for path, file_id in self.by_path.items()}

    def is_member(self, path: str) -> bool:
        """Return whether a path with an id leads into a mail or an archive."""
        return "/" in self._files.get(path, (0, ""))[1]

    def ctimes(self) -> dict[str, int]:
        """Return when each file on disk last changed, as far as is known."""
        return {
            path: int(self._files[path][1].rpartition(":")[2])
            for path in self.by_path
            if path in self._files and not self.is_member(path)
        }

    def moves(self, changes: Changes) -> dict[str, str]:
        """Return the old path of each new file that looks like one that has gone."""
        gone = {
            _without_ctime(self._files[path][1]): path
            for path, state in changes.items()
            if state is None and path in self._files
        }
        return {
            path: old
            for path, state in (changes.items() if gone else ())
            if state
            and path not in self._files
            and (old := gone.pop(_without_ctime(state.identity), None))
        }

    async def async_update(
        self, changes: Changes, moves: Mapping[str, str], *, are_arrivals: bool
    ) -> None:
        """Follow the files. A new id is on disk before anyone sees it."""
        first_new = self._next_id
        run = self._hass.async_add_executor_job
        came_or_went = bool(changes) and await run(self._assign, changes, moves)
        if are_arrivals:
            self.arrivals.update(range(first_new, self._next_id))
        # An identity only serves to follow a rename, so it waits for the next save.
        if came_or_went or self.wants_saving or self.known_roots != self._roots_on_disk:
            await self._async_save()
        moved_ids = {self._files[path][0] for path in moves}
        for path, state in changes.items():
            if state is None and path in self.by_path:
                del self.paths[file_id := self.by_path.pop(path)]
                self.arrivals -= {file_id} - moved_ids
        for path, state in changes.items():
            if state and (file_id := self._files[path][0]) < self._next_on_disk:
                self.by_path[path], self.paths[file_id] = file_id, path

    def _assign(self, changes: Changes, moves: Mapping[str, str]) -> bool:
        """Keep a path's id, hand it on if the file has moved, or take the next."""
        files, came_or_went = self._files, False
        self._max_absent = max(self._max_absent, 2 * (len(files) + _SPARE_ABSENT))
        moved = {path: files.pop(old)[0] for path, old in moves.items()}
        freed, taken = set(), set(moved.values())
        for path, state in changes.items():
            if state is None:
                came_or_went = True
                self._recent_paths.add(path)
                if entry := files.pop(path, None):
                    freed.add(entry[0])
                    marks = dict.fromkeys(_marks(path, entry[1]), entry[0])
                    self._absent |= marks
                    self._recent_absent |= marks

        def earlier_id(path: str, identity: str) -> int | None:
            # Version 1.1 marked an absent file by its identity alone.
            for mark in (*_marks(path, identity), _without_ctime(identity)):
                key = self._absent.pop(mark, None)
                if key and key not in taken and (key in freed or key not in self.paths):
                    taken.add(key)
                    return key
            return None

        for path in sorted(changes):
            if (state := changes[path]) is None:
                continue
            identity = state.identity
            if entry := files.get(path):
                if entry[1] == identity:
                    continue
                file_id: int | None = entry[0]
            else:
                came_or_went = True
                file_id = moved.get(path) or earlier_id(path, identity)
            if file_id is None:
                file_id, self._next_id = self._next_id, self._next_id + 1
            files[path] = (file_id, identity)
            self._recent_paths.add(path)
        return came_or_went

    async def async_close(self) -> None:
        """Leave everything in the large store, and forget it."""
        if self._recent_paths or self._arrivals_on_disk != len(self.arrivals):
            await self._async_merge()
        self._forget()

    async def _async_save(self) -> None:
        recent = len(self._recent_paths) + len(self._recent_absent)
        if recent > _MAX_RECENT or not self._generation:
            await self._async_merge()
        else:
            files = {path: self._files.get(path) for path in self._recent_paths}
            await self._async_write(
                self._recent, self._generation, files, self._recent_absent
            )

    async def _async_merge(self) -> None:
        excess = max(len(self._absent) - self._max_absent, 0)
        self._absent = dict(islice(self._absent.items(), excess, None))
        generation = self._generation + 1
        if await self._async_write(self._all, generation, self._files, self._absent):
            self._generation = generation
            self._recent_paths, self._recent_absent = set(), {}

    async def _async_write(
        self,
        store: _IdStore,
        generation: int,
        files: Mapping[str, _Entry | None],
        absent: dict[str, int],
    ) -> bool:
        """Save a store, and return whether it is on disk."""
        self._roots_on_disk = set(self.known_roots)
        self._arrivals_on_disk = len(self.arrivals)
        await store.async_save(
            _Stored(
                generation=generation,
                next_id=self._next_id,
                files=dict(files),
                absent=dict(absent),
                known_roots=sorted(self.known_roots),
                arrivals=sorted(self.arrivals),
            )
        )
        saved = await store.async_load()  # A store that cannot write only logs it.
        if saved and (saved["generation"], saved["next_id"]) == (
            generation,
            self._next_id,
        ):
            self._next_on_disk = self._next_id
            return True
        self._retry_at = time.monotonic() + _AFTER_FAILED_SAVE_SECONDS
        return False


def _without_ctime(identity: str) -> str:
    return identity.rpartition(":")[0]


def _marks(path: str, identity: str) -> tuple[str, str]:
    """Return what a file that comes back is known by.

    Inode, size and time are not enough, since a new file can have all three. Either
    nothing has touched it, as when its folder moved, or it is back in its place, as on
    a share whose inodes are new with each mount.
    """
    _, size, mtime, _ = identity.rsplit(":", 3)
    return identity, f"/{path}:{size}:{mtime}"
