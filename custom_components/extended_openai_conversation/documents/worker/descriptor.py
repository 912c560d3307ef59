"""A file object over a descriptor that other processes use at the same time."""

from collections.abc import Buffer
import errno
import io
import os
from typing import override


class Descriptor(io.RawIOBase):
    """Keeps a position of its own, and leaves the descriptor open.

    It has no `fileno`, so no library can move the shared offset or map a file that
    may be truncated. What the file grows by afterwards is not read.
    """

    def __init__(self, fd: int) -> None:
        """Start at the beginning of the file."""
        self._fd = fd
        self._size = os.fstat(fd).st_size
        self._position = 0

    @override
    def readable(self) -> bool:
        return True

    @override
    def writable(self) -> bool:
        return True

    @override
    def seekable(self) -> bool:
        return True

    @override
    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        position = offset + (0, self._position, self._size)[whence]
        if position < 0:
            raise OSError(errno.EINVAL, "it is cut short")
        self._position = position
        return position

    @override
    def readinto(self, buffer: Buffer) -> int:
        view = memoryview(buffer).cast("B")[: max(self._size - self._position, 0)]
        count = os.preadv(self._fd, [view], self._position)
        self._position += count
        return count

    @override
    def readall(self) -> bytes:
        data = os.pread(self._fd, max(self._size - self._position, 0), self._position)
        self._position += len(data)
        return data

    @override
    def write(self, data: Buffer) -> int:
        count = os.pwrite(self._fd, data, self._position)
        self._position += count
        return count
