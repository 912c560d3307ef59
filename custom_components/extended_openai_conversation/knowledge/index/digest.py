"""Tell from its bytes whether a file is the one that was indexed, or has only grown.

All of this blocks.
"""

from typing import NamedTuple, Self
import zlib

from ...files.handle import OpenFile
from ...files.read.lines import BLOCK_BYTES, MIN_GROWING_BYTES, fingerprint


class Digest(NamedTuple):
    """Checksums of a file's first `size` bytes."""

    size: int = 0
    checksum: int = 0
    """Of all of them."""
    sample: int = 0

    @classmethod
    def parse(cls, stored: str) -> Self:
        """Read what `dump` gave."""
        return cls(*map(int, stored.split()))

    def dump(self) -> str:
        """Return the digest as a record holds it."""
        return " ".join(map(str, self))

    def extended(self, file: OpenFile) -> Digest:
        """Return the digest of a file that begins with these bytes."""
        checksum = checksum_of(file, self.size, file.size, self.checksum)
        return Digest(file.size, checksum, _sample(file, file.size))

    def is_all_of(self, file: OpenFile) -> bool:
        """Return whether a file has exactly these bytes."""
        return file.size == self.size and Digest().extended(file) == self

    def resembles(self, file: OpenFile) -> bool:
        """Return whether a file has these bytes, as far as a quick look can tell."""
        return file.size == self.size and _sample(file, self.size) == self.sample

    def is_start_of(self, file: OpenFile) -> bool:
        """Return whether a file has only grown. A large one is judged by samples."""
        if not 0 < self.size < file.size:
            return False
        if self.size >= MIN_GROWING_BYTES:
            return _sample(file, self.size) == self.sample
        return checksum_of(file, 0, self.size) == self.checksum


def _sample(file: OpenFile, size: int) -> int:
    if size <= BLOCK_BYTES:
        return checksum_of(file, 0, size)
    return fingerprint(file, size)


def checksum_of(file: OpenFile, start: int, end: int, checksum: int = 0) -> int:
    """Return the checksum of some bytes, going on from that of those before."""
    for at in range(start, end, BLOCK_BYTES):
        checksum = zlib.crc32(file.read(at, min(BLOCK_BYTES, end - at)), checksum)
    return checksum
