"""Earlier versions of files.

They are in .storage, which backups include and the guard never opens. Each file has
a folder there, with its path and one copy for each time that it was replaced.
"""

from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from hashlib import sha256
from operator import attrgetter
import os
from pathlib import Path
import shutil
import threading
import time

from homeassistant.helpers.storage import STORAGE_DIR

from ...const import DOMAIN
from ..disk import reaching
from ..guard.paths import Guard, is_within, open_folder
from .drafts import Draft

MAX_VERSIONS = 2000
MAX_BYTES = 500_000_000
# Each file keeps its newest versions, and those that were current for longest, so
# that a burst of writes cannot push a good one out.
_NEWEST = 10
_LONGEST_LIVED = 10
_PATH_FILE = "path"

_lock = threading.Lock()


def versions_dir(config_dir: str) -> str:
    """Return the folder that holds all versions."""
    return os.path.join(config_dir, STORAGE_DIR, f"{DOMAIN}.versions")


@dataclass(frozen=True, slots=True)
class Version:
    """What a file once held."""

    copy: Path
    real: str
    size: int
    saved_ns: int
    replaced_ns: int


class Versions:
    """The store of versions."""

    def __init__(self, guard: Guard) -> None:
        """Touch nothing yet."""
        self._root = Path(os.path.realpath(versions_dir(guard.config_dir)))
        self._workspace = guard.real_workspace

    def find(self, real: str | None = None) -> list[Version]:
        """Return the versions of one file or of all, newest first."""
        folders = [self._folder(real)] if real else self._root.glob("*")
        found = (version for folder in folders for version in self._read(folder))
        return sorted(found, key=attrgetter("replaced_ns"), reverse=True)

    def keep(self, real: str, source: int) -> None:
        """Copy an open file that is about to be replaced."""
        reaching(real, slow=True)
        with _lock:
            folder = self._make_folder(real)
            # Versions stay in order when the clock is put back.
            latest = (one.replaced_ns + 1 for one in self.find(real))
            copy = folder / str(max([time.time_ns(), *latest]))
            with (
                open_folder(str(folder)) as parent,
                closing(Draft(parent, str(copy))) as draft,
            ):
                draft.copy(source)
                saved = os.fstat(source).st_mtime_ns
                os.utime(draft.descriptor, ns=(saved, saved))
                draft.place(replace=True)
            self._prune(real, copy)

    def follow(self, real: str, new_real: str) -> None:
        """Move the versions of a file or folder that was renamed."""
        with _lock, suppress(OSError):
            for version in self._below(real):
                folder = self._make_folder(new_real + version.real.removeprefix(real))
                version.copy.rename(folder / version.copy.name)
                _remove(version)

    def forget(self, real: str) -> None:
        """Remove the versions of a file or folder that is gone for good."""
        with _lock:
            for version in self._below(real):
                _remove(version)

    def _below(self, real: str) -> list[Version]:
        return [one for one in self.find() if is_within(one.real, real)]

    def _name(self, real: str) -> bytes:
        """Return a path that stays right when a backup is restored elsewhere."""
        return os.fsencode(real.removeprefix(f"{self._workspace}/"))

    def _folder(self, real: str) -> Path:
        return self._root / sha256(self._name(real)).hexdigest()

    def _make_folder(self, real: str) -> Path:
        folder = self._folder(real)
        if not (folder / _PATH_FILE).exists():
            self._root.mkdir(0o700, parents=True, exist_ok=True)
            with (
                open_folder(str(folder), create_below="/") as parent,
                closing(Draft(parent, str(folder / _PATH_FILE))) as draft,
            ):
                draft.write(self._name(real))
                draft.place(replace=True)
        return folder

    def _read(self, folder: Path) -> Iterator[Version]:
        with suppress(FileNotFoundError, NotADirectoryError):
            name = os.fsdecode((folder / _PATH_FILE).read_bytes())
            real = os.path.join(self._workspace, name)
            for copy in folder.iterdir():
                if copy.name.isdecimal():
                    stat = copy.stat()
                    yield Version(
                        copy, real, stat.st_size, stat.st_mtime_ns, int(copy.name)
                    )

    def _prune(self, real: str, latest: Path) -> None:
        older = self.find(real)[_NEWEST:]
        older.sort(key=lambda one: one.saved_ns - one.replaced_ns)
        for version in older[_LONGEST_LIVED:]:
            _remove(version)
        newest, *others = sorted(self.find(), key=lambda one: one.copy != latest)
        for version in others[MAX_VERSIONS - 1 :]:
            _remove(version)
        others = others[: MAX_VERSIONS - 1]
        size = sum(one.size for one in others)
        # The largest go first and, among those of about one size, the oldest.
        others.sort(key=lambda one: (-one.size.bit_length(), one.replaced_ns))
        for version in others:
            # A new version makes no room for itself at the cost of smaller ones.
            is_smaller = version.size.bit_length() < newest.size.bit_length()
            if size + (0 if is_smaller else newest.size) <= MAX_BYTES:
                break
            _remove(version)
            size -= version.size


def _remove(version: Version) -> None:
    version.copy.unlink(missing_ok=True)
    if not any(map(str.isdecimal, os.listdir(version.copy.parent))):
        shutil.rmtree(version.copy.parent)
