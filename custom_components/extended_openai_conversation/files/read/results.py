"""Word what was read as the result that a model gets."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter
import re
from typing import Any

from ...documents.model import Picture, Section
from ..errors import FileError
from ..guard.forbidden import holds_private_key
from ..handle import OpenFile
from .paging import Page, Paging, cut_page
from .texts import Text, is_utf16

WHOLE_READ_BYTES = 1_048_576
_MAX_HEADER_CHARS = 1000
_MAX_LISTED_PAGES = 20
_CELL = re.compile(r'"[^"]*"|[^,;\t|]+')
TABLE_SUFFIXES = (".csv", ".tsv")
_DOCUMENT_SUFFIXES = (".pdf", ".docx", ".xlsx", ".pptx", ".xls", ".ods", ".msg")


@dataclass(slots=True)
class Reading:
    """A result, and the pictures that travel beside it."""

    data: dict[str, Any]
    pictures: Sequence[Picture] = ()

    def note(self, text: str | None) -> None:
        """Tell the model something more."""
        if text:
            self.data["note"] = f"{self.data.get('note', '')} {text}".lstrip()


def text_reading(
    file: OpenFile, text: Text, paging: Paging | None, page_size: int, *, vision: bool
) -> Reading:
    """Return one page of a text, or with no paging all of it."""
    if paging is None:
        size = text.lines.file.size
        # UTF-16 can grow as it is converted, but only a document grows without bound.
        if size > WHOLE_READ_BYTES and not is_utf16(file):
            raise FileError("text_too_large", "", size=size, limit=WHOLE_READ_BYTES)
        page = Page("".join(text.lines.text_from()), 1)
        reading = Reading({"content": page.content, "size": file.size})
    else:
        page = cut_page(text.lines, paging, page_size)
        reading = _page_reading(file, text, page)
    if holds_private_key(page.content):
        raise FileError("access_denied", file.name)
    if guess := text.lines.index.encoding.guess:
        reading.data["encoding"] = guess
    reading.note(_scan_note(text, page, vision=vision))
    return reading


def _page_reading(file: OpenFile, text: Text, page: Page) -> Reading:
    total = text.lines.index.total_lines
    data = {
        "content": page.content,
        "size": file.size,
        "offset": page.first_line,
        "total_lines": total,
        "next_offset": page.next_line,
        "next_column": page.next_column,
        "total_pages": text.extraction.total_pages,
    }
    reading = Reading({key: value for key, value in data.items() if value is not None})
    if not total:
        reading.note("The file is empty.")
    elif page.first_line > total:
        reading.note(f"The offset is past the end: the last line is {total}.")
    elif page.first_line > 1:
        reading.note(_position_note(file, text, page.first_line))
    elif text.lines.file is file and file.name.lower().endswith(_DOCUMENT_SUFFIXES):
        reading.note("Despite its name, this file is plain text.")
    return reading


def section_at(sections: Sequence[Section], line: int) -> Section:
    """Return the section that a line is in."""
    after = bisect_right(sections, line, key=attrgetter("line"))
    return sections[after - 1] if after else Section(1)


def _position_note(file: OpenFile, text: Text, line: int) -> str:
    """Give what an earlier page showed and this one needs."""
    sections = text.extraction.sections
    section = section_at(sections, line)
    header, notes = section.header, []
    if not sections and file.name.lower().endswith(TABLE_SUFFIXES):
        header = csv_header(text, line)
    if section.page and section_at(sections, line - 1).page == section.page:
        kind = "page" if text.extraction.total_pages else "slide"
        notes.append(f"This starts within {kind} {section.page}.")
    if header:
        notes.append(f"The table's header row is: {header[:_MAX_HEADER_CHARS]}")
    return " ".join(notes)


def csv_header(text: Text, before: int) -> str | None:
    """Return the first row that is about as full as any, which a title is not."""
    rows = next(text.lines.text_from(), "").split("\n", 20)[:20]
    widths = [len(_CELL.findall(row)) for row in rows]
    line = next(at for at, width in enumerate(widths) if width >= max(widths) * 0.6)
    return rows[line] if line + 1 < before else None


def _scan_note(text: Text, page: Page, *, vision: bool) -> str | None:
    extraction = text.extraction
    if not extraction.pages_without_text or not page.content:
        return None
    first = section_at(extraction.sections, page.first_line).page or 0
    last = section_at(extraction.sections, page.last_line).page or 0
    blank = [str(n) for n in extraction.pages_without_text if first <= n <= last]
    if not blank:
        return None
    listed = ", ".join(blank[:_MAX_LISTED_PAGES])
    more = " and more" if len(blank) > _MAX_LISTED_PAGES else ""
    advice = (
        "Use mode image to look." if vision else "Only a model with vision can read it."
    )
    return f"No text on page {listed}{more}: it is blank, a picture or a scan. {advice}"
