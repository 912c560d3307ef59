"""Cut text into pages which, joined, are the whole text."""

from dataclasses import dataclass
from enum import StrEnum

from .lines import Lines

DEFAULT_LINES = 2000


class Mode(StrEnum):
    """How a PDF is read."""

    TEXT = "text"
    IMAGE = "image"
    BOTH = "both"


@dataclass(frozen=True, slots=True, kw_only=True)
class Paging:
    """Which part of a file is wanted. Positions count from 1, and 0 is the default."""

    offset: int = 0
    """A negative one counts from the end."""
    limit: int = 0
    mode: Mode = Mode.TEXT
    column: int = 0

    def first(self, total: int) -> int:
        """Return the first line or page that is wanted."""
        return max(1, total + self.offset + 1 if self.offset < 0 else self.offset)


@dataclass(frozen=True, slots=True)
class TextPage:
    """Some lines of a text."""

    content: str
    first_line: int
    next_line: int | None = None
    next_column: int | None = None

    @property
    def last_line(self) -> int:
        """Return the last line that the page holds any of."""
        return self.first_line + self.content.count("\n", 0, -1)


def cut_page(lines: Lines, paging: Paging, max_chars: int) -> TextPage:
    """Return whole lines if even one fits, else as much of the line as does."""
    total = lines.index.total_lines
    first, column = paging.first(total), max(1, paging.column)
    limit = min(paging.limit if paging.limit > 0 else DEFAULT_LINES, max_chars)
    text = ""
    for piece in lines.text_from(first, column):
        text += piece
        if len(text) > max_chars:
            break
    *whole, rest = text[:max_chars].split("\n", limit)
    if len(text) <= max_chars and (len(whole) < limit or not rest):
        return TextPage(text, first)
    if whole:
        end = min(len(text), max_chars) - len(rest)
        return TextPage(text[:end], first, first + len(whole))
    return TextPage(rest, first, first, column + len(rest))
