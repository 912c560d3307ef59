"""Tell the model what a page of text does not show by itself."""

from bisect import bisect_right
from collections.abc import Sequence
from operator import attrgetter
import re

from ...documents.formats.tables import HEADER_SEARCH_ROWS, header_index
from ...documents.model import Section
from ..handle import OpenFile
from ..result import Result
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


def pages_in_view(text: Text, page: TextPage) -> range:
    """Return the pages of a PDF or picture that some lines are from."""
    if text.extraction.total_pages is None:
        return range(1, 2)
    first, last = (
        section_at(text.extraction.sections, line).page or 0
        for line in (page.first_line, page.last_line)
    )
    return range(first, last + 1 if page.content else first)


def note_scans(result: Result, text: Text, pages: range, *, vision: bool) -> None:
    """Say which of these pages were recognised, and what is missing from them."""
    blank = set(text.extraction.pages_without_text)
    done = {n: page for n in pages if (page := text.recognised.get(n))}
    gaps = [n for n in done if done[n].has_gaps]
    if not vision:
        advice = "Only a model with vision can read it."
    elif text.extraction.total_pages:
        advice = "Use mode image to look."
    else:
        advice = "Look at the picture."
    if read := [n for n in done if n not in blank]:
        result.data["recognised"] = True
        result.note(
            f"The text of {_named(text, read)} was recognised by a machine, "
            "which can misread letters and digits."
        )
    if gaps:
        result.note(
            f"Writing on {_named(text, gaps)} is left out: it is unclear, handwritten "
            f"or in a script that cannot be recognised. {advice}"
        )
    empty = [n for n in pages if n in blank and n not in gaps]
    if empty and text.extraction.total_pages:
        result.note(
            f"No text on {_named(text, empty)}: it is blank, a picture or a scan. "
            f"{advice}"
        )


def _named(text: Text, pages: list[int]) -> str:
    if text.extraction.total_pages is None:
        return "this picture"
    more = " and more" if len(pages) > _MAX_LISTED_PAGES else ""
    return f"page {', '.join(map(str, pages[:_MAX_LISTED_PAGES]))}{more}"
