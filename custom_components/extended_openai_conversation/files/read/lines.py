"""Find any line of a text file of any size, in bounded memory.

This is for encodings in which line ends are the ASCII bytes, so not for UTF-16.
"""

from array import array
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field
import re
import zlib

import stringzilla as sz

from ...documents.text import Encoding, encoding_of
from ..handle import OpenFile

# Small enough to stay in the processor's cache and to hold the GIL only briefly.
BLOCK_BYTES = 128 * 1024
# A smaller file is quicker to scan again than to tell from one that only grew.
MIN_GROWING_BYTES = 16 * BLOCK_BYTES
_SAMPLES = 32
_SAMPLE_BYTES = 1024
# No multi-byte encoding has these inside a character. A CR may be half a line end.
_UP_TO_BOUNDARY = re.compile(rb".*[\x00-\x0c\x0e-\x2f]", re.DOTALL)
_UP_TO_UTF8_START = re.compile(rb".+(?=[^\x80-\xbf\n])", re.DOTALL)


@dataclass(slots=True)
class LineIndex:
    """How many line ends precede each block of one version of a file."""

    version: tuple[int, ...]
    size: int
    ends: array[int]
    total_lines: int
    encoding: Encoding
    non_ascii: tuple[int, ...]
    """Where the first and the last block start that are not all ASCII."""
    fingerprint: int
    bookmark: tuple[int, int, int] = field(default=(0, 0, 0))
    """A line, a count of its characters and their end: where a long line was left."""


def scan(
    file: OpenFile,
    earlier: LineIndex | None = None,
    encoding: Encoding | None = None,
    *,
    country: str | None = None,
) -> LineIndex:
    """Index a file. Of a log that has grown, only the new part is read."""
    ends = array("Q", [0])
    non_ascii: tuple[int, ...] = ()
    if (
        earlier
        and MIN_GROWING_BYTES <= earlier.size < file.size
        and earlier.fingerprint == fingerprint(file, earlier.size)
    ):
        ends, non_ascii = earlier.ends[:-1], earlier.non_ascii
    for start in range((len(ends) - 1) * BLOCK_BYTES, file.size, BLOCK_BYTES):
        block = file.read(start, BLOCK_BYTES)
        count = sz.count(block, b"\n")
        if b"\r" in block:
            count += sz.count(block, b"\r") - sz.count(block, b"\r\n")
            count -= file.read(start + BLOCK_BYTES - 1, 2) == b"\r\n"
        ends.append(ends[-1] + count)
        if not encoding and not block.isascii():
            non_ascii = (non_ascii[0] if non_ascii else start, start)
    unfinished = file.size and file.read(file.size - 1, 1) not in (b"\n", b"\r")
    return LineIndex(
        file.version,
        file.size,
        ends,
        ends[-1] + bool(unfinished),
        encoding
        or encoding_of(
            _sample(file, *non_ascii),
            country,
            html=file.name.lower().endswith((".html", ".htm")),
        ),
        non_ascii,
        fingerprint(file, file.size) if file.size >= MIN_GROWING_BYTES else 0,
    )


def fingerprint(file: OpenFile, size: int) -> int:
    """Sample the first size bytes, their start and end included."""
    checksum, last = 0, size - _SAMPLE_BYTES
    for number in range(_SAMPLES + 1):
        sample = file.read(last * number // _SAMPLES, _SAMPLE_BYTES)
        checksum = zlib.crc32(sample, checksum)
    return checksum


def _sample(file: OpenFile, first: int = 0, last: int = 0) -> bytes:
    """Return text from two places, so that one stray byte does not speak for all."""
    sample = _whole_characters(file, first, 2 * BLOCK_BYTES)
    if last >= first + 2 * BLOCK_BYTES:
        later = _whole_characters(file, last - BLOCK_BYTES // 8, 2 * BLOCK_BYTES)
        sample += later.partition(b"\n")[2]
    return sample


def _whole_characters(file: OpenFile, start: int, count: int) -> bytes:
    """Read up to count bytes that end between two characters."""
    data = file.read(start, count)
    if len(data) < count:
        return data
    match = _UP_TO_BOUNDARY.match(data) or _UP_TO_UTF8_START.match(data)
    return match[0] if match else data


@dataclass(frozen=True, slots=True)
class Lines:
    """A text file and its index."""

    file: OpenFile
    index: LineIndex

    def text_from(self, line: int = 1, column: int = 1) -> Iterator[str]:
        """Yield the text from a position to the end, in pieces."""
        marked_line, passed, position = self.index.bookmark
        if marked_line != line or passed >= column:
            passed, position = 0, self._start_of(line)
        skip = column - 1 - passed
        while data := _whole_characters(self.file, position, BLOCK_BYTES):
            text = self.index.encoding.decode(data, at_start=not position)
            position += len(data)
            if skip:
                # A column past the end of its line is the end of that line.
                if (end := text.find("\n", 0, skip)) >= 0:
                    skip = end
                if skip >= len(text):
                    skip, passed = skip - len(text), passed + len(text)
                    self.index.bookmark = (line, passed, position)
                    continue
                text, skip = text[skip:], 0
            yield text

    def _start_of(self, line: int) -> int:
        ends = self.index.ends
        if line <= 1:
            return 0
        if line - 1 > ends[-1]:
            return self.file.size
        block = bisect_left(ends, line - 1) - 1
        start = block * BLOCK_BYTES
        lines = self.file.read(start, BLOCK_BYTES).splitlines(keepends=True)
        return start + sum(map(len, lines[: line - 1 - ends[block]]))
