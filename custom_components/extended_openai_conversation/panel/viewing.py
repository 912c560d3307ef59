"""Show one place of a file: the picture of a page, or some of its text."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
import json
from operator import attrgetter
from typing import Any, NamedTuple

from ..documents.kinds import Kind
from ..documents.model import Box
from ..documents.private_keys import holds_private_key
from ..documents.worker.protocol import Job
from ..files import Access, FileError, Paging, async_on_disk
from ..files.handle import OpenFile
from ..files.read.limits import checked_kind
from ..files.read.members import listed
from ..files.read.notes import section_at
from ..files.read.paging import cut_page
from ..files.read.pdf_pages import lines_of_pages
from ..files.read.reader import Reader, naming
from ..files.read.texts import Text
from ..knowledge.search.marks import Marker, weight
from .highlights import pieces
from .lines import lines_of

type _Json = dict[str, Any]

_LOCATE = Job("formats.pdf.boxes:locate")
_LINES = 200
_CHARS = 60_000
# A place is shown with a few lines above it, and its best line lies not far below it.
_LINES_ABOVE, _CHARS_ABOVE, _LINES_BELOW = 10, 4000, 40
_MAX_MEMBERS = 500


class Place(NamedTuple):
    """What to show. Positions count from 1, and 0 is none."""

    as_text: bool
    page: int
    line: int
    column: int
    seek: bool
    """The line is that of a source, and not the first one to show."""
    words: str
    sheets: Sequence[str]
    """Without a line, the first sheet that has one of these names is shown."""


async def async_view(reader: Reader, access: Access, path: str, place: Place) -> _Json:
    """Return a place of a file, with the words marked. No scan is waited for."""
    file, text = await reader.async_text(access, path)
    kind = await async_on_disk(checked_kind, file)
    total = text.extraction.total_pages or int(kind is Kind.PICTURE)
    if total and not place.as_text:
        page = place.page or section_at(text.extraction.sections, place.line).page or 1
        page = min(page, total)
        with naming(file.name):
            view = await _async_page(reader, file, kind, text, page, place.words)
    else:
        view = await async_on_disk(_text, file, text, place)
    members = listed(text)
    return view | {
        "path": file.name,
        "title": text.extraction.title,
        "date": text.extraction.date,
        "total_pages": total,
        "scan": _scan_state(text, view["page"] or 1),
        "members": [one.name for one in members[:_MAX_MEMBERS]],
        "total_members": len(members),
    }


def _scan_state(text: Text, number: int) -> str | None:
    """Return what is known of the text of a page that is only a picture."""
    if number in text.pending:
        return "pending"
    if (page := text.recognised.get(number)) is None:
        return None
    if page.has_gaps:
        return "gaps"
    return "recognised" if page.text else None


async def _async_page(
    reader: Reader, file: OpenFile, kind: Kind, text: Text, number: int, words: str
) -> _Json:
    boxes: Sequence[Box] = ()
    if text.extraction.total_pages:
        _, [picture] = await reader.workers.render(file.descriptor, number, 1)
    else:
        picture = await reader.workers.picture(file.descriptor)
    if recognised := text.recognised.get(number):
        boxes = recognised.boxes
    elif words and kind is Kind.PDF:
        fds, arguments = (file.descriptor,), {"number": number}
        _, [found] = await reader.workers.run(_LOCATE, fds, arguments)
        boxes = json.loads(found)
    marked = await reader.hass.async_add_executor_job(_marked, boxes, words)
    return {"page": number, "picture": picture.data_url, "boxes": marked}


def _marked(boxes: Sequence[Box], words: str) -> list[Sequence[int]]:
    """Return the corners of the boxes that hold the words. The one to show is first."""
    texts = [text for text, _ in boxes]
    ends = list(accumulate(map(len, texts)))
    marks = Marker(words).marks("".join(texts))
    if marks:
        best = max(
            range(len(marks)),
            key=lambda at: weight(
                [one for one in marks[at : at + 20] if one.end < marks[at].end + 200]
            ),
        )
        marks.insert(0, marks.pop(best))
    numbers = (
        number
        for start, end, _ in marks
        for number in range(bisect_right(ends, start), bisect_right(ends, end - 1) + 1)
    )
    return [boxes[number][1] for number in dict.fromkeys(numbers)]


def _text(file: OpenFile, text: Text, place: Place) -> _Json:
    sections, total = text.extraction.sections, text.lines.index.total_lines
    names = {name.casefold() for name in place.sheets}
    sheets = (one.line for one in sections if (one.title or "").casefold() in names)
    line = place.line or next(sheets, 0)
    if not line and place.page and text.extraction.total_pages:
        line = lines_of_pages(text, Paging(offset=place.page), 1).offset
    first = line = max(min(line, total), 1)
    if place.seek and line > 1:
        above = max(line - _LINES_ABOVE, 1)
        lead = cut_page(
            text.lines, Paging(offset=above, limit=line - above), _CHARS_ABOVE
        )
        first = above if lead.next_line == line else line
    paging = Paging(offset=first, limit=_LINES, column=place.column)
    shown = cut_page(text.lines, paging, _CHARS)
    if holds_private_key(shown.content):
        raise FileError("access_denied", file.name)

    page, marker = section_at(sections, line).page, Marker(place.words)
    # A page, a sheet or a whole file may hold the answer anywhere.
    reach = _LINES_BELOW if place.line and not page else _LINES
    lines, focus, most = [], line, 0
    for one in lines_of(file.name, text, shown.content, first):
        marks = [marker.marks(cell) for cell in one.cells]
        lines.append(
            one._replace(cells=list(map(pieces, one.cells, marks, strict=True)))
        )
        count = weight([mark for found in marks for mark in found])
        is_near = line <= one.number <= line + reach
        if count > most and is_near and section_at(sections, one.number).page == page:
            focus, most = one.number, count
    starts, ends = (
        bisect_right(sections, number, key=attrgetter("line"))
        for number in (first, shown.last_line)
    )
    return {
        "page": page,
        "lines": lines,
        "page_starts": [
            (max(one.line, first), one.page)
            for one in sections[max(starts - 1, 0) : ends]
            if one.page
        ],
        "first": first,
        "last": shown.last_line,
        "focus": focus if place.seek else None,
        "next": shown.next_line and (shown.next_line, shown.next_column or 0),
        "total_lines": total,
    }
