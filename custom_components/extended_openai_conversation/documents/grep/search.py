"""Count the matching lines of some files, and return those that are asked for."""

from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedReader
import signal
from typing import Any
import unicodedata
import zlib

import stringzilla as sz

from ..model import DocumentError
from ..text_stream import read_blocks
from ..worker.descriptor import Descriptor
from ..worker.protocol import JobResult
from .matching import Matcher, line_at

# A search is stopped when it is this many seconds behind the slowest pace allowed.
_SPARE_SECONDS = 2
_SLOWEST_BYTES_PER_SECOND = 1_000_000
_MAX_LINE_CHARS = 300
_CHARS_BEFORE_MATCH = 100
_FIRST_BYTE_OF_ACCENTS = b"\xcc"


def search(
    *fds: int,
    pattern: str,
    country: str | None,
    skip: int,
    most: int,
    typeset: list[bool],
) -> JobResult:
    """Return each file's count, problem, and its share of `most` lines after `skip`.

    In a file that is `typeset`, a word may be broken at the end of a line.
    """
    finder = _Finder(Matcher(pattern), skip, most)
    files = []
    for fd, is_typeset in zip(fds, typeset, strict=True):
        found: dict[str, Any] = {"count": 0, "lines": [], "problem": None}
        try:
            with BufferedReader(Descriptor(fd)) as file:
                finder.scan(read_blocks(file, country), found, is_typeset=is_typeset)
        except DocumentError as err:
            if err.key == "pattern_too_slow":
                raise
            found["problem"] = err.key, err.details
        except (OSError, EOFError, zlib.error) as err:
            found["problem"] = "damaged_file", {"reason": str(err)}
        files.append(found)
    return {"files": files}, []


class _Finder:
    """Carries the page that is being filled, and the time left, across files."""

    def __init__(self, matcher: Matcher, skip: int, most: int) -> None:
        self._matcher, self._skip, self._room = matcher, skip, most
        self._seconds: float = _SPARE_SECONDS
        signal.signal(signal.SIGVTALRM, _give_up)

    def scan(
        self, blocks: Iterator[bytes], found: dict[str, Any], *, is_typeset: bool
    ) -> None:
        line = 1
        for raw in blocks:
            block = _composed(raw)
            with self._timed(len(block)):
                starts = list(self._matcher.lines(block))
                if joined := self._matcher.broken_words(block) if is_typeset else {}:
                    starts = sorted({*starts, *joined})
                if self._room:
                    wanted = starts[self._skip : self._skip + self._room]
                    found["lines"] += (
                        (
                            line + sz.count(block, b"\n", 0, start),
                            self._excerpt(joined.get(start) or line_at(block, start)),
                        )
                        for start in wanted
                    )
                    self._skip = max(self._skip - len(starts), 0)
                    self._room -= len(wanted)
                    line += sz.count(block, b"\n")
            found["count"] += len(starts)

    @contextmanager
    def _timed(self, size: int) -> Iterator[None]:
        """Interrupt a pattern that is taking too long. `re` looks out for signals."""
        allowed = min(self._seconds, _SPARE_SECONDS) + size / _SLOWEST_BYTES_PER_SECOND
        signal.setitimer(signal.ITIMER_VIRTUAL, allowed)
        try:
            yield
        finally:
            self._seconds, _ = signal.setitimer(signal.ITIMER_VIRTUAL, 0)

    def _excerpt(self, text: str) -> str:
        """Return a line or, of a long one, the part around its first match."""
        if len(text) <= _MAX_LINE_CHARS:
            return text.strip()
        match = self._matcher.regex.search(text)
        first = max((match.start() if match else 0) - _CHARS_BEFORE_MATCH, 0)
        end = first + _MAX_LINE_CHARS
        before, after = "…" if first else "", "…" if end < len(text) else ""
        return before + text[first:end].strip() + after


def _give_up(*_: object) -> None:
    raise DocumentError("pattern_too_slow")


def _composed(block: bytes) -> bytes:
    """Join the letters and accents that a Mac or a PDF keeps apart."""
    if _FIRST_BYTE_OF_ACCENTS not in block:
        return block
    return unicodedata.normalize("NFC", block.decode(errors="replace")).encode()
