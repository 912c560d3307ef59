"""Work out a file's title, date and language from its name and its text."""

from dataclasses import replace
from pathlib import PurePosixPath
import re

from ....documents.output import shortened
from ....documents.tables.model import Conventions
from ....files.read.texts import Text
from ..records import Record
from ..text.genres import Genre, genre_of
from ..text.headings import Headings, may_have_headings
from .dating import day_in_name, day_in_text
from .languages import language_of

_START_CHARS = 3000
_TITLE_LINES = 5
_WRITTEN_SUFFIXES = (".doc", ".docx", ".odt", ".rtf")
_FRONT_MATTER = re.compile(r"---\n(.*?)\n---\n", re.DOTALL)
_NAMED_TITLE = re.compile(r"^title:[ \t]*['\"]?(.+?)['\"]?[ \t]*$", re.MULTILINE)
_LINE_OF_WORDS = re.compile(r"^(?!--- |\[|\|).*[^\W\d]{3}.*$", re.MULTILINE)


def with_facts(record: Record, text: Text, home: Conventions) -> Record:
    """Add what a file says of itself. This blocks."""
    title, day = text.extraction.title, text.extraction.date
    start = next(text.lines.text_from(), "")[:_START_CHARS]
    genre = genre_of(text)
    language = None if genre is Genre.LOG else language_of(start + _middle(text))
    home = home | {"language": language or home["language"]}
    named = day_in_name(record.path, home)
    if named and not named.is_doubtful:
        day = day or named.day
    length = 0
    if genre is Genre.PROSE:
        length = text.lines.file.size
        title = title or shortened(_heading(text, start, record.path))
        day = day or day_in_text(start, home)
    return replace(
        record,
        title=title,
        date=day or (named.day if named else None),
        language=language,
        prose_bytes=length,
    )


def may_date_differ(old_path: str, new_path: str) -> bool:
    """Return whether a file can have got or lost a date by moving."""
    return _date_like(old_path) != _date_like(new_path)


def _date_like(path: str) -> str | None:
    name = PurePosixPath(path).stem
    if name.isdigit() and len(name) == 2:
        return path
    return name if re.search(r"(?:19|20)\d\d", name) else None


def _middle(text: Text) -> str:
    """Return a stretch from the middle, since a cover may be in another language."""
    if text.lines.file.size < 4 * _START_CHARS:
        return ""
    pieces = text.lines.text_from(text.lines.index.total_lines // 2 + 1)
    return f"\n{next(pieces, '')[:_START_CHARS]}"


def _heading(text: Text, start: str, path: str) -> str | None:
    """Return the heading that a text begins with, or the first line of a page."""
    if text.recognised or text.extraction.total_pages:
        return _first_line(start)
    for section in text.extraction.sections[:_TITLE_LINES]:
        if section.title and section.line <= _TITLE_LINES:
            return section.title
    if not may_have_headings(path):
        return _first_line(start) if path.lower().endswith(_WRITTEN_SUFFIXES) else None
    if matter := _FRONT_MATTER.match(start):
        if named := _NAMED_TITLE.search(matter[1]):
            return named[1]
        start = start[matter.end() :]
    start = f"{start.strip()}\n"
    for begin, _, words in Headings(path).find(start, 0, len(start)):
        return words if start.count("\n", 0, begin) < _TITLE_LINES else None
    return None


def _first_line(start: str) -> str | None:
    return match[0].strip("#* ") if (match := _LINE_OF_WORDS.search(start)) else None
