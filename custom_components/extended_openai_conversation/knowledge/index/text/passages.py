"""Cut a text of any size into passages, each within one section, sheet or page."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise
import re
from typing import NamedTuple

from ....documents.model import Section
from ....documents.private_keys import holds_private_key
from ....files.read.notes import csv_header, section_at
from ....files.read.texts import Text
from .genres import Genre
from .headings import Headings, may_have_headings

PASSAGE_CHARS = 800
_MAX_HEADER_CHARS = 300
_MAX_TITLE_CHARS = 100
# Enough to recognise a key that begins at the very end of a passage.
_KEY_CHARS = 200
# Enough to see whether a section ends soon, so that its last passage is no stub.
_WINDOW_CHARS = 2 * PASSAGE_CHARS + _KEY_CHARS
_AFTER_LINE, _AFTER_WORD = r"\n", r"[\s,\u3001\uff0c]"
# Where to cut, best first.
_ROW_BREAKS = tuple(re.compile(f"(?s:.*){end}") for end in (_AFTER_LINE, _AFTER_WORD))
_PROSE_BREAKS = (
    re.compile(r"(?s:.*)\n\n"),
    re.compile(r"(?s:.*)[.!?|\u061f\u0964\u3002\uff01\uff1f]\n"),
    re.compile(r"(?s:.*)(?:[.!?\u061f\u0964] |[\u3002\uff01\uff1f])(?!.*\|)"),
    *_ROW_BREAKS,
)
_LEAD_IN = re.compile(r"(?:--- \w+ \d+ ---(?:\n|$))?(?:\s*\n)?")
_KEY_BODY = re.compile(r"[A-Za-z0-9+/]{40}|PRIVATE KEY")


class Position(NamedTuple):
    """A place in a text, counted from 1."""

    line: int = 1
    column: int = 1

    def after(self, text: str) -> Position:
        """Return the place where a text that starts here ends."""
        if ends := text.count("\n"):
            return Position(self.line + ends, len(text) - text.rfind("\n"))
        return Position(self.line, self.column + len(text))


_START = Position()


class Passage(NamedTuple):
    """A stretch of text that is found, and shown, as one."""

    page: int | None
    line: int
    column: int
    section: str | None
    """The heading or the name of the sheet."""
    header: str | None
    """The header of the table that it starts within."""
    text: str

    @property
    def start(self) -> Position:
        """Return where it starts."""
        return Position(self.line, self.column)

    @property
    def opens_section(self) -> bool:
        """Return whether its heading stands at its start."""
        return (
            self.section is not None
            and self.section in self.text[: 2 * _MAX_TITLE_CHARS]
        )

    @property
    def with_section(self) -> str:
        """Return the text, led by its heading unless it starts with that anyway."""
        if self.section and not self.opens_section:
            return f"{self.section}\n{self.text}".rstrip()
        return self.text.rstrip()


def passages(
    text: Text, genre: Genre, start: Position = _START, title: str | None = None
) -> Iterator[Passage]:
    """Yield the passages from a place under some heading, without any private key."""
    sections = text.extraction.sections
    first_row = None
    if genre is Genre.TABLE and not sections:
        first_row = csv_header(text, text.lines.index.total_lines + 1)
    in_key = False
    for at, heading, body, following in _cut(text, genre, start):
        title = heading or title
        in_key = holds_private_key(body + following) or (
            in_key and bool(_KEY_BODY.search(body))
        )
        section = section_at(sections, at.line)
        lead_in = _LEAD_IN.match(body)
        assert lead_in
        shown = body[lead_in.end() :]
        if in_key or not shown.strip():
            continue
        header = (section.header or first_row or "")[:_MAX_HEADER_CHARS]
        yield Passage(
            section.page,
            *at.after(lead_in[0]),
            (section.title or title or "")[:_MAX_TITLE_CHARS] or None,
            None if header in shown else header,
            shown,
        )


def _cut(
    text: Text, genre: Genre, here: Position
) -> Iterator[tuple[Position, str | None, str, str]]:
    """Yield each stretch's start, the heading that opens it, its text, and the next."""
    sections, name = text.extraction.sections, text.lines.file.name
    starts = [
        section.line
        for before, section in pairwise([Section(1), *sections])
        if (section.page, section.title) != (before.page, before.title)
    ]
    is_prose = genre is Genre.PROSE
    headings = None
    if is_prose and not starts and may_have_headings(name):
        headings = Headings(name)
    pieces = text.lines.text_from(*here)
    buffer, at = "", 0
    while True:
        while len(buffer) - at < _WINDOW_CHARS and (piece := next(pieces, "")):
            # Two characters tell whether a line, or a paragraph, starts here.
            buffer, at = buffer[max(at - 2, 0) :] + piece, min(at, 2)
        if not (window := buffer[at : at + _WINDOW_CHARS]):
            return
        title, end = None, len(window)
        if headings:
            title, end = _own_section(headings, buffer, at, at + end)
        elif (upcoming := bisect_right(starts, here.line)) < len(starts):
            lines_left = starts[upcoming] - here.line
            if window.count("\n") >= lines_left:
                end -= len(window.split("\n", lines_left)[-1])
        if end > PASSAGE_CHARS:
            end = _best_break(window, end, is_prose=is_prose)
        body = window[:end]
        yield here, title, body, window[end : end + _KEY_CHARS]
        if headings:
            headings.passed(body)
        here, at = here.after(body), at + end


def _own_section(
    headings: Headings, text: str, start: int, end: int
) -> tuple[str | None, int]:
    """Return the heading at the start, if any, and the distance to the next one.

    A heading with nothing below it but another heading goes with that one.
    """
    title, body = None, start
    for first, last, found in headings.find(text, start, end):
        is_full = first > start and last - start > PASSAGE_CHARS // 2
        if is_full or text[body:first].strip():
            return title, first - start
        title, body = found, last
    return title, end - start


def _best_break(window: str, left: int, *, is_prose: bool) -> int:
    """Return where to end a passage, when its section has so many characters left."""
    last = PASSAGE_CHARS
    if is_prose:
        last = min(last, left - PASSAGE_CHARS // 4)
    for pattern in _PROSE_BREAKS if is_prose else _ROW_BREAKS:
        if match := pattern.match(window, last // 2, last):
            return match.end()
    return last
