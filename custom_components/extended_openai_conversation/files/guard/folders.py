"""Look into folders, seeing only what the guard allows."""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
import os
import stat

from ..errors import FileError
from .paths import Guard, open_folder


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


def entries(guard: Guard, real_folder: str) -> Iterator[Entry]:
    """Yield the regular files and folders in a folder, in no order."""
    with open_folder(real_folder) as handle:
        descriptor = os.open(".", os.O_RDONLY | os.O_DIRECTORY, dir_fd=handle)
    try:
        with os.scandir(descriptor) as found:
            for item in found:
                path = os.path.join(real_folder, item.name)
                # What is refused, dangling or gone meanwhile is not there.
                with suppress(FileError, OSError):
                    real = guard.resolve(path) if item.is_symlink() else path
                    if guard.allows(real) and (item.is_file() or item.is_dir()):
                        yield Entry(path, real, item.stat())
    finally:
        os.close(descriptor)


def walk(guard: Guard, real_folder: str) -> Iterator[Entry]:
    """Yield what is below a folder, nearest first, leaving out what is hidden."""
    waiting = deque([real_folder])
    while waiting:
        with suppress(OSError):
            for entry in entries(guard, waiting.popleft()):
                if entry.name.startswith("."):
                    continue
                yield entry
                # A link to a folder could lead in a circle.
                if entry.is_folder and entry.path == entry.real:
                    waiting.append(entry.real)
