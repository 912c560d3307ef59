"""Cut a text of any size into passages that overlap and stay within a page."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise
import re
from typing import NamedTuple

from ...documents.model import Section
from ...files.guard.forbidden import holds_private_key
from ...files.read.notes import TABLE_SUFFIXES, csv_header, section_at
from ...files.read.texts import Text

PASSAGE_CHARS = 900
_MIN_CHARS = 650
_MIN_OVERLAP, _MAX_OVERLAP = 120, 300
_MAX_HEADER_CHARS = 300
# Enough to recognise a key that begins at the very end of a passage.
_WINDOW_CHARS = PASSAGE_CHARS + 200
# Where to cut, best first: after a paragraph, a line, a sentence, a word.
_BREAKS = tuple(
    re.compile(f".*(?:{pattern})", re.DOTALL)
    for pattern in (
        r"\n\n",
        r"\n",
        r"[.!?\u061f\u0964] |[\u3002\uff01\uff1f]",
        r"[\s,\u3001\uff0c]",
    )
)
_PAGE_MARK = re.compile(r"--- \w+ \d+ ---(?:\n|$)")
_KEY_BODY = re.compile(r"[A-Za-z0-9+/]{40}|PRIVATE KEY")


class Passage(NamedTuple):
    """A stretch of text that is found, and shown, as one."""

    page: int | None
    line: int
    text: str
    offset: int
    """About how many characters were passed to get here."""


def passages(text: Text, line: int = 1, column: int = 1) -> Iterator[Passage]:
    """Yield the passages from a position on, without those of a private key."""
    sections = text.extraction.sections
    first_row = None
    if not sections and text.lines.file.name.lower().endswith(TABLE_SUFFIXES):
        first_row = csv_header(text, text.lines.index.total_lines + 1)
    in_key = False
    for offset, start, body, window in _cut(text, line, column):
        in_key = holds_private_key(window) or (in_key and bool(_KEY_BODY.search(body)))
        section = section_at(sections, start)
        mark = _PAGE_MARK.match(body) if section.page else None
        shown = body[mark.end() if mark else 0 :].lstrip()
        if in_key or not shown:
            continue
        first = start + body.count("\n", 0, len(body) - len(shown))
        header = (section.header or first_row or "")[:_MAX_HEADER_CHARS]
        if header not in shown:
            shown = f"{header}\n{shown}"
        yield Passage(section.page, first, shown.rstrip(), offset)


def _cut(text: Text, line: int, column: int) -> Iterator[tuple[int, int, str, str]]:
    """Yield each stretch's offset, first line and text, and that with what follows."""
    page_starts = [
        section.line
        for before, section in pairwise([Section(1), *text.extraction.sections])
        if section.page != before.page
    ]
    pieces = text.lines.text_from(line, column)
    buffer, at, offset = "", 0, 0
    while True:
        while len(buffer) - at < _WINDOW_CHARS and (piece := next(pieces, "")):
            buffer, at = buffer[at:] + piece, 0
        if not (window := buffer[at : at + _WINDOW_CHARS]):
            return
        end = len(window)
        if (upcoming := bisect_right(page_starts, line)) < len(page_starts):
            lines_left = page_starts[upcoming] - line
            if window.count("\n") >= lines_left:
                end -= len(window.split("\n", lines_left)[-1])
        step = end
        if end > PASSAGE_CHARS:
            end = _last_break(window, _MIN_CHARS, PASSAGE_CHARS)
            step = _last_break(window, end - _MAX_OVERLAP, end - _MIN_OVERLAP)
        yield offset, line, window[:end], window
        line += window.count("\n", 0, step)
        at, offset = at + step, offset + step


def _last_break(text: str, start: int, end: int) -> int:
    for pattern in _BREAKS:
        if match := pattern.match(text, start, end):
            return match.end()
    return end
