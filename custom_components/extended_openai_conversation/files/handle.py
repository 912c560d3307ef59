"""An open file. Once it has passed the guard, only its descriptor is used."""

import asyncio
import os
import tempfile
import threading
import time
from typing import Self
import weakref

from ..documents.kinds import HEAD_BYTES
from .disk import reaching
from .errors import FileError

# File times advance in ticks of the kernel's clock, which are shorter than this.
_TICK_SECONDS = 0.012
_OWN_DEVICE = os.stat(__file__).st_dev


class OpenFile:
    """Owns a descriptor, which is closed when the last user lets go of it."""

    def __init__(self, descriptor: int, name: str, real: str | None = None) -> None:
        """Take over a descriptor."""
        self.descriptor = descriptor
        self.real = real
        """Where it was opened, if it has a name on disk."""
        self.close = weakref.finalize(self, os.close, descriptor)
        self.name = name
        """What results and errors call the file."""
        self.url: str | None = None
        """Where it came from, if it is a fetched web page."""
        self.charset: str | None = None
        self.refresh()
        if real and self.stat.st_dev != _OWN_DEVICE:
            self.close.detach()
            self.close = weakref.finalize(self, _close_off_the_loop, descriptor)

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
            reaching(self.real)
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


def _close_off_the_loop(fd: int) -> None:
    """Close a file that may be on a share, where even closing can hang."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        os.close(fd)
    else:
        threading.Thread(target=os.close, args=(fd,), daemon=True).start()
