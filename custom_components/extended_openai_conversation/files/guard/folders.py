"""Look into folders, seeing only what the guard allows."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
import os
import stat

from ..disk import reaching
from ..errors import FileError
from .clutter import is_hidden
from .paths import Guard, open_folder

__all__ = ["Entry", "entries", "is_hidden", "walk", "walk_all"]


@dataclass(frozen=True, slots=True)
class Entry:
    """A file or folder that the caller may read."""

    path: str
    """Absolute, ending in the name that the folder lists."""
    real: str
    stat: os.stat_result

    @property
    def name(self) -> str:
        """Return the name that the folder lists."""
        return self.path.rpartition("/")[2]

    @property
    def is_folder(self) -> bool:
        """Return whether this is a folder."""
        return stat.S_ISDIR(self.stat.st_mode)


def entries(
    guard: Guard, real_folder: str, skipped: list[FileError] | None = None
) -> Iterator[Entry]:
    """Yield the regular files and folders in a folder, in no order.

    `skipped` is told of each that is on a share which does not answer.
    """
    with open_folder(real_folder) as handle:
        descriptor = os.open(".", os.O_RDONLY | os.O_DIRECTORY, dir_fd=handle)
    try:
        with os.scandir(descriptor) as found:
            for item in found:
                path = os.path.join(real_folder, item.name)
                try:
                    if entry := _entry(guard, item, path):
                        yield entry
                except (FileError, OSError) as err:
                    # What is refused, dangling or gone meanwhile is not there.
                    _note_silence(guard, path, err, skipped)
                reaching(real_folder)
    finally:
        os.close(descriptor)


def _entry(guard: Guard, item: os.DirEntry[str], path: str) -> Entry | None:
    if path in guard.unlisted:
        return None
    reaching(path)
    real = guard.resolve(path) if item.is_symlink() else path
    if guard.allows(real) and (item.is_file() or item.is_dir()):
        return Entry(path, real, item.stat())
    return None


def _note_silence(
    guard: Guard, path: str, err: FileError | OSError, skipped: list[FileError] | None
) -> None:
    if skipped is None or is_hidden(os.path.basename(path)) or guard.is_closed(path):
        return
    key = (err if isinstance(err, FileError) else FileError.from_os_error(err, "")).key
    if key == "folder_not_answering":
        skipped.append(FileError(key, guard.shown(path)))


def walk(
    guard: Guard, real_folder: str, skipped: list[FileError] | None = None
) -> Iterator[Entry]:
    """Yield what is below a folder, nearest first, leaving out what is hidden."""
    waiting = deque([real_folder])
    while waiting:
        folder = waiting.popleft()
        try:
            reaching(folder)
            guard.check_mounted(folder)
            for entry in entries(guard, folder, skipped):
                if is_hidden(entry.name):
                    continue
                yield entry
                # A link to a folder could lead in a circle.
                if entry.is_folder and entry.path == entry.real:
                    waiting.append(entry.real)
        except OSError as err:
            _note_silence(guard, folder, err, skipped)
        except FileError as err:
            if skipped is not None:
                skipped.append(err)


def walk_all(guard: Guard, skipped: list[FileError] | None = None) -> Iterator[Entry]:
    """Walk every root that the caller may read. `skipped` is told of those away."""
    for root in (guard.roots[0], *guard.named_roots):
        try:
            guard.check_root(root)
        except FileError as err:
            if skipped is not None:
                skipped.append(err)
        else:
            yield from walk(guard, guard.real_roots[root], skipped)
