"""Which files the workspace holds, and a cheap way to tell that this has changed.

It polls, because notifications miss changes that reach a network share from
elsewhere. All of this runs in the executor.
"""

from collections.abc import Iterable
from dataclasses import replace
from itertools import chain
import os
import time

from ...files.guard.folders import walk
from ...files.guard.paths import Guard
from .state import FileState, version_of

# Some file systems keep times in steps this coarse.
_COARSEST_TICK_NS = 2_000_000_000
_NEWEST_FILES = 200
# With more files than this, an edit in place can take several polls to be seen.
_FILES_PER_POLL = 3000


class Snapshot:
    """The workspace at one moment."""

    def __init__(self, guard: Guard) -> None:
        """Look at every file outside hidden folders, leaving out links."""
        self._turn = 0
        self.files: dict[str, FileState] = {}
        guest, started = replace(guard, is_admin=False), time.time_ns()
        folders = {real: os.stat(real) for real in guard.real_roots.values()}
        by_age = []
        for entry in chain(*(walk(guard, real) for real in folders)):
            stat = entry.stat
            if entry.path != entry.real:
                continue
            if entry.is_folder:
                folders[entry.path] = stat
                continue
            version = version_of(stat)
            by_age.append((-stat.st_ctime_ns, entry.path, version))
            self.files[guard.shown(entry.path)] = FileState(
                version,
                f"{stat.st_ino}:{stat.st_size}:{stat.st_mtime_ns}",
                stat.st_size,
                stat.st_ctime,
                guest.is_closed(entry.path),
            )
        self._folders = [(path, version_of(stat)) for path, stat in folders.items()]
        self._by_age = [(path, version) for _, path, version in sorted(by_age)]
        # A second change within the same tick would leave a folder's time as it is.
        self._settled = all(
            abs(started - stat.st_ctime_ns) > _COARSEST_TICK_NS
            for stat in folders.values()
        )

    def is_current(self, *, thorough: bool) -> bool:
        """Check the folders and the newest files, and if thorough, more in turn."""
        checks = [*self._folders, *self._by_age[:_NEWEST_FILES]]
        if thorough:
            if not self._settled:
                return False
            start = self._turn if self._turn < len(self._by_age) else 0
            self._turn = start + _FILES_PER_POLL
            checks += self._by_age[max(start, _NEWEST_FILES) : self._turn]
        return _unchanged(checks)


def _unchanged(checks: Iterable[tuple[str, str]]) -> bool:
    try:
        return all(version_of(os.stat(path)) == version for path, version in checks)
    except OSError:
        return False
