"""Tell the model what a page of text does not show by itself."""

from bisect import bisect_right
from collections.abc import Sequence
from operator import attrgetter
import re

from ...documents.formats.tables import HEADER_SEARCH_ROWS, header_index
from ...documents.model import Section
from ..handle import OpenFile
from .paging import TextPage
from .texts import Text

_MAX_HEADER_CHARS = 1000
_MAX_LISTED_PAGES = 20
_CELL = re.compile(r'"[^"]*"|[^,;\t|]+')
TABLE_SUFFIXES = (".csv", ".tsv")


def section_at(sections: Sequence[Section], line: int) -> Section:
    """Return the section that a line is in."""
    after = bisect_right(sections, line, key=attrgetter("line"))
    return sections[after - 1] if after else Section(1)


def position_note(file: OpenFile, text: Text, line: int) -> str:
    """Name the page and the header row of a text that starts further down."""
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
    """Return the header row of a CSV file, if it comes before this line."""
    start = next(text.lines.text_from(), "")
    rows = start.split("\n", HEADER_SEARCH_ROWS)[:HEADER_SEARCH_ROWS]
    line = header_index(map(_CELL.findall, rows))
    return rows[line] if line + 1 < before else None


def scan_note(text: Text, page: TextPage, *, vision: bool) -> str | None:
    """Name the pages of a PDF that are in view and have no text."""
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
