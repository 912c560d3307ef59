"""Find the matching lines in a block of UTF-8, whatever their letter case."""

from collections.abc import Iterator
from heapq import merge
from io import BytesIO
from itertools import accumulate, compress, groupby
import re
import unicodedata
import warnings

import stringzilla as sz

from .literals import RARE_LENGTH, in_lower_case, plain_alternatives, required_texts

# Unicode's case folding keeps these apart from i and I, and `re` does not.
_TURKISH_I = ("İ".encode(), "ı".encode())
_BROKEN_WORD = re.compile(rb"-\n(?=[a-z\xc3-\xd1])")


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
            # Ignoring case makes `re` several times slower.
            lowered = in_lower_case(self.regex.pattern)
            self._lowered = re.compile(lowered) if lowered else None
        plain = plain_alternatives(self.regex.pattern)
        self._is_plain = plain is not None
        texts = plain or required_texts(self.regex.pattern)
        self._texts = [text.encode(errors="replace") for text in texts]
        if any(letter in text for text in self._texts for letter in _TURKISH_I):
            self._texts = []

    def lines(self, block: bytes) -> Iterator[int]:
        """Yield where each matching line starts. Every line ends in a line feed."""
        if _TURKISH_I[0][:1] in block and any(
            sz.find(block, one) >= 0 for one in _TURKISH_I
        ):
            return _by_regex(self.regex, block)
        if not (self._is_plain and self._texts) and not self._is_rare_in(block):
            if self._lowered:
                return _by_regex(self._lowered, block.lower())
            return _by_regex(self.regex, block)
        found = [_holding(block, text) for text in self._texts]
        starts = (
            found[0] if len(found) == 1 else (at for at, _ in groupby(merge(*found)))
        )
        if self._is_plain:
            return starts
        return (start for start in starts if self.regex.search(line_at(block, start)))

    def _is_rare_in(self, block: bytes) -> bool:
        """Return whether few lines hold the text that each match needs."""
        short = [text for text in self._texts if len(text) < RARE_LENGTH]
        if not short:
            return bool(self._texts)
        lowered = block.lower()
        count = sum(sz.count(lowered, text.lower()) for text in short)
        return bool(count < sz.count(block, b"\n") / 4)

    def broken_words(self, block: bytes) -> dict[int, str]:
        """Return the lines that end in a hyphen, and match only joined to the next."""
        found = {}
        for hyphen in _BROKEN_WORD.finditer(block):
            start = block.rfind(b"\n", 0, hyphen.start()) + 1
            first, second = line_at(block, start), line_at(block, hyphen.end())
            if not first[-2:-1].isalpha() or any(
                map(self.regex.search, (first, second))
            ):
                continue
            for joined in (first + second, first[:-1] + second):
                if self.regex.search(joined):
                    found[start] = joined
        return found


def _by_regex(regex: re.Pattern[str], block: bytes) -> Iterator[int]:
    starts = accumulate(map(len, BytesIO(block)), initial=0)
    lines = block.decode(errors="replace").replace("\r\n", "\n").split("\n")[:-1]
    return compress(starts, map(regex.search, lines))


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
