"""Find the matching lines in a block of UTF-8, whatever their letter case."""

from collections.abc import Iterator
from heapq import merge
from itertools import groupby
import re
import unicodedata
import warnings

import stringzilla as sz

from .literals import plain_alternatives, required_texts

# Unicode's case folding keeps these apart from i and I, and `re` does not.
_TURKISH_I = ("İ".encode(), "ı".encode())


class Matcher:
    """A regular expression, or plain text if it is not a valid one."""

    def __init__(self, pattern: str) -> None:
        """Compile the pattern."""
        pattern = unicodedata.normalize("NFC", pattern)
        with warnings.catch_warnings(action="ignore"):
            try:
                self.regex = re.compile(pattern, re.IGNORECASE | re.MULTILINE)
            except re.PatternError, OverflowError, RecursionError:
                self.regex = re.compile(re.escape(pattern), re.IGNORECASE)
        plain = plain_alternatives(self.regex.pattern)
        self._is_plain = plain is not None
        texts = plain or required_texts(self.regex.pattern)
        self._texts = [text.encode(errors="replace") for text in texts]
        if any(letter in text for text in self._texts for letter in _TURKISH_I):
            self._texts = []

    def lines(self, block: bytes) -> Iterator[int]:
        """Yield where each matching line starts. Every line ends in a line feed."""
        if not self._texts or (
            _TURKISH_I[0][:1] in block
            and any(sz.find(block, one) >= 0 for one in _TURKISH_I)
        ):
            return self._by_regex(block)
        found = [_holding(block, text) for text in self._texts]
        starts = (
            found[0] if len(found) == 1 else (at for at, _ in groupby(merge(*found)))
        )
        if self._is_plain:
            return starts
        return (start for start in starts if self.regex.search(line_at(block, start)))

    def _by_regex(self, block: bytes) -> Iterator[int]:
        search, start = self.regex.search, 0
        for line in block.splitlines(keepends=True):
            if search(line.decode(errors="replace").rstrip("\r\n")):
                yield start
            start += len(line)


def line_at(block: bytes, start: int) -> str:
    """Return the line that starts somewhere, without its end."""
    return (
        block[start : block.index(b"\n", start)].decode(errors="replace").rstrip("\r")
    )


def _holding(block: bytes, text: bytes) -> Iterator[int]:
    position = 0
    while (found := sz.utf8_uncased_search(block, text, position)) >= 0:
        end = block.index(b"\n", found)
        if found + len(text) <= end or b"\n" not in text:
            yield block.rfind(b"\n", 0, found) + 1
        position = end + 1
