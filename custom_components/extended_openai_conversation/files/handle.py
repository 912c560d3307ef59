"""An open file. Once it has passed the guard, only its descriptor is used."""

import os
import tempfile
import time
from typing import Self
import weakref

from ..documents.kinds import HEAD_BYTES
from .errors import FileError

# File times advance in ticks of the kernel's clock, which are shorter than this.
_TICK_SECONDS = 0.012


class OpenFile:
    """Owns a descriptor, which is closed when the last user lets go of it."""

    def __init__(self, descriptor: int, name: str) -> None:
        """Take over a descriptor."""
        self.descriptor = descriptor
        self.close = weakref.finalize(self, os.close, descriptor)
        self.name = name
        """What results and errors call the file."""
        self.url: str | None = None
        """Where it came from, if it is a fetched web page."""
        self.charset: str | None = None
        self.refresh()

    @classmethod
    def temporary(cls, folder: str, name: str) -> Self:
        """Create a file with no name on disk, so nothing else can find it."""
        try:
            os.makedirs(folder, exist_ok=True)
            with tempfile.TemporaryFile(dir=folder, buffering=0) as file:
                return cls(os.dup(file.fileno()), name)
        except OSError as err:
            raise FileError.from_os_error(err, folder) from err

    def refresh(self) -> None:
        """Look at the file as it is now."""
        self.stat = os.fstat(self.descriptor)
        self.size = self.stat.st_size
        self.head = self.read(0, HEAD_BYTES)

    @property
    def identity(self) -> tuple[int, int]:
        """Return what tells this file from others."""
        return self.stat.st_dev, self.stat.st_ino

    @property
    def version(self) -> tuple[int, ...]:
        """Return what changes when the content does."""
        return self.size, self.stat.st_mtime_ns, self.stat.st_ctime_ns, hash(self.head)

    def settle(self) -> None:
        """Wait until any further write would change the version, before caching."""
        if 0 <= (age := time.time() - self.stat.st_ctime) < _TICK_SECONDS:
            time.sleep(_TICK_SECONDS - age)

    def read(self, start: int, count: int) -> bytes:
        """Return at most count bytes, and none that were added since opening."""
        try:
            return os.pread(
                self.descriptor, max(0, min(count, self.size - start)), start
            )
        except OSError as err:
            raise FileError.from_os_error(err, self.name) from err

    def append(self, data: bytes) -> None:
        """Add to a temporary file."""
        try:
            with open(self.descriptor, "ab", closefd=False) as file:
                file.write(data)
        except OSError as err:
            raise FileError.from_os_error(err, self.name) from err
