"""Read some folders of a root, and say how they differ from what was known."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from enum import Enum, auto
import errno
from functools import cached_property
from heapq import heappop, heappush
import os
from stat import S_ISDIR, S_ISREG
import time

from ...files import Root
from ...files.disk import reaching
from ...files.guard.folders import is_hidden
from ...files.guard.paths import Guard, open_folder
from ...files.guard.roots import CONFIGURATION_FILE
from .notifications import Notifications, shared_devices
from .state import FileState

# Some file systems keep times in steps this coarse.
_COARSEST_TICK_NS = 2_000_000_000


class Extent(Enum):
    """How much of a folder is read, where it is not a set of names."""

    IF_CHANGED = auto()
    ALL = auto()


type Wanted = dict[str, Extent | set[str]]
"""What to read of each folder. Folders go by their path inside the root."""


@dataclass(slots=True)
class Folder:
    """What a folder held when it was last read."""

    device: int
    inode: int
    is_notified: bool
    """The kernel reports every change in it."""
    changed_ns: int | None
    """None if it was read so soon after a change that the next could go unseen."""
    is_private: bool
    """A configuration.yaml in it or above it keeps it from guests."""
    files: dict[str, FileState] = field(default_factory=dict)
    subfolders: set[str] = field(default_factory=set)

    @property
    def is_empty(self) -> bool:
        """Return whether it holds nothing that is followed."""
        return not (self.files or self.subfolders)


@dataclass(slots=True)
class FolderChanges:
    """How a folder differs from what was known."""

    folder: Folder
    """Holds the subfolders that were seen, but only the files that have changed."""
    gone: set[str]


class Scan:
    """Changes nothing but itself and the watches, so one that hangs can be left."""

    def __init__(
        self,
        guard: Guard,
        root: Root,
        known: Mapping[str, Folder],
        notifications: Notifications,
    ) -> None:
        """Read nothing yet."""
        self.results: list[tuple[str, FolderChanges | OSError]] = []
        self.current = ""
        self.last_progress = time.monotonic()
        self.layout: object = None
        """What decides to which root a file belongs, and who may read it."""
        self._guard = guard
        self._guest = replace(guard, is_admin=False)
        self._root = next((one for one in guard.roots if one.name == root.name), root)
        self._known = known
        self._notifications = notifications
        self._wanted: Wanted = {}
        self._queue: list[str] = []

    def run(self, wanted: Wanted, layout: object) -> None:
        """Read the wanted folders, outer ones first, and any new ones in them.

        With another layout it reads everything. A root that is away raises FileError.
        """
        guard = self._guard
        guard.check_root(self._root)
        self.layout = (
            [replace(root, away=False) for root in guard.roots],
            {path: real for path, real in guard.links.copy().items() if path != real},
        )
        if self.layout != layout:
            self._known, wanted = {}, {"": Extent.ALL}
        self._wanted, self._queue = dict(wanted), sorted(wanted)
        skipped: set[str] = set()
        while self._queue:
            folder = self.current = heappop(self._queue)
            self.last_progress = time.monotonic()
            if skipped and not skipped.isdisjoint(lineage(folder)):
                continue
            try:
                reading = self._read(folder, self._wanted[folder])
            except OSError as err:
                self.results.append((folder, err))
                skipped.add(folder)
                continue
            if reading:
                self.results.append((folder, reading))
                gone = reading.gone - reading.folder.subfolders
                skipped.update(os.path.join(folder, name) for name in gone)

    def _read(self, folder: str, extent: Extent | set[str]) -> FolderChanges | None:
        real = os.path.normpath(
            os.path.join(self._guard.real_roots[self._root], folder)
        )
        reaching(real)
        old, stat = self._known.get(folder), os.stat(real)
        if (
            old is None
            or (old.device, old.inode) != (stat.st_dev, stat.st_ino)
            or (not old.is_notified and old.changed_ns != stat.st_ctime_ns)
        ):
            extent = Extent.ALL
        elif extent is Extent.IF_CHANGED:
            return None
        if old and isinstance(extent, set) and CONFIGURATION_FILE not in extent:
            new, names = replace(old, files={}, subfolders=set()), extent
        else:
            new, names = self._watch(folder, real, stat), None
        gone = self._compare(real, old, new, names)
        if old and new.is_empty and not old.is_empty and self._is_other(folder, new):
            raise OSError(errno.ENODEV, "This is only the place where a share was")
        for name in new.subfolders:
            if (path := os.path.join(folder, name)) not in self._wanted:
                self._wanted[path] = Extent.IF_CHANGED
                heappush(self._queue, path)
            if old and old.is_private != new.is_private:
                self._wanted[path] = Extent.ALL
        return FolderChanges(new, gone)

    def _is_other(self, folder: str, new: Folder) -> bool:
        """Return whether a mount has changed. An added folder may be of this disk."""
        old, is_added = self._known[folder], self._root.name and not folder
        return old.device != new.device or bool(is_added and old.inode != new.inode)

    def _watch(self, folder: str, real: str, stat: os.stat_result) -> Folder:
        """Watch a folder before it is read, so that no change falls between."""
        device = f"{os.major(stat.st_dev)}:{os.minor(stat.st_dev)}"
        is_watched = self._notifications.watch(folder, real)
        is_settled = abs(time.time_ns() - stat.st_ctime_ns) > _COARSEST_TICK_NS
        return Folder(
            stat.st_dev,
            stat.st_ino,
            is_watched and device not in self._shared_devices,
            stat.st_ctime_ns if is_settled else None,
            self._guest.is_in_configuration(real),
        )

    @cached_property
    def _shared_devices(self) -> set[str]:
        return shared_devices()

    def _compare(
        self, real: str, old: Folder | None, new: Folder, names: set[str] | None
    ) -> set[str]:
        """Fill in the subfolders and the changed files. Return the names that went."""
        files, subfolders = (old.files, old.subfolders) if old else ({}, set())
        may_be_kept = files if old and old.is_private == new.is_private else {}
        present = set()
        for name, stat in self._entries(real, subfolders, names):
            path = os.path.join(real, name)
            if stat is None:
                if path not in self._guard.unlisted and not self._guard.is_closed(path):
                    new.subfolders.add(name)
            elif (known := may_be_kept.get(name)) and _is_unchanged(known, stat):
                present.add(name)
            elif self._guard.allows(path):
                present.add(name)
                new.files[name] = FileState(
                    self._guard.shown(path),
                    stat.st_ino,
                    stat.st_size,
                    stat.st_mtime_ns,
                    stat.st_ctime_ns,
                    new.is_private or self._guest.is_closed(path),
                )
        return {
            name
            for name in (files.keys() | subfolders if names is None else names)
            if (name in files and name not in present)
            or (name in subfolders and name not in new.subfolders)
        }

    def _entries(
        self, real: str, subfolders: set[str], names: set[str] | None
    ) -> Iterator[tuple[str, os.stat_result | None]]:
        """Yield files with their status and folders with none, leaving out links.

        A known folder is not touched here, as it may be a mount that hangs.
        """
        with open_folder(real) as handle:
            descriptor = os.open(".", os.O_RDONLY | os.O_DIRECTORY, dir_fd=handle)
        try:
            listed = dict.fromkeys(names or (), False)
            if names is None or not names.isdisjoint(subfolders):
                with os.scandir(descriptor) as found:
                    for item in found:
                        self._progress(real)
                        if names is None or item.name in names:
                            listed[item.name] = item.is_dir(follow_symlinks=False)
            for name, is_folder in listed.items():
                self._progress(real)
                if is_hidden(name):
                    continue
                with suppress(FileNotFoundError):
                    stat = None if is_folder else os.lstat(name, dir_fd=descriptor)
                    if stat is None or S_ISDIR(stat.st_mode):
                        yield name, None
                    elif S_ISREG(stat.st_mode):
                        yield name, stat
        finally:
            os.close(descriptor)

    def _progress(self, real: str) -> None:
        reaching(real)
        self.last_progress = time.monotonic()


def _is_unchanged(state: FileState, stat: os.stat_result) -> bool:
    return (state.ctime_ns, state.mtime_ns, state.size, state.inode) == (
        stat.st_ctime_ns,
        stat.st_mtime_ns,
        stat.st_size,
        stat.st_ino,
    )


def lineage(path: str) -> Iterator[str]:
    """Yield a relative path and each folder above it, ending with the empty one."""
    while path:
        yield path
        path = path.rpartition("/")[0]
    yield ""
