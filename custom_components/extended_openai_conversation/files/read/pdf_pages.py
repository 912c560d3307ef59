"""Read a PDF as pictures of its pages."""

from homeassistant.core import HomeAssistant

from ...documents.worker.pool import WorkerPool
from ..handle import OpenFile
from ..result import Citation, Result
from .notes import note_scans, pages_in_view
from .paging import Paging, cut_page
from .texts import Text

DEFAULT_PAGES = 5
MAX_PAGES = 20


async def async_read_pages(
    hass: HomeAssistant,
    workers: WorkerPool,
    file: OpenFile,
    paging: Paging,
    text: Text | None,
    page_size: int,
) -> Result:
    """Render some pages. Given the text too, add as much as fits in a result."""
    count = min(paging.limit if paging.limit > 0 else DEFAULT_PAGES, MAX_PAGES)
    result = Result({})
    if text is not None:
        count = await hass.async_add_executor_job(
            _add_text, result, text, paging, count, page_size
        )
    total, result.pictures = await workers.render(
        file.descriptor, paging.offset or 1, count
    )
    first = paging.first(total)
    result.data |= {"offset": first, "total_pages": total}
    pages = range(first, first + len(result.pictures))
    result.citations = [Citation(file.name, page) for page in pages]
    if first + count <= total:
        result.data["next_offset"] = first + count
    if first > total:
        result.note(f"The offset is past the end: the last page is {total}.")
    return result


def lines_of_pages(text: Text, paging: Paging, count: int) -> Paging:
    """Return the lines that hold count pages, from the page at an offset."""
    first = paging.first(text.extraction.total_pages or 0)
    start, end = (
        next(
            (one.line for one in text.extraction.sections if (one.page or 0) >= number),
            text.lines.index.total_lines + 1,
        )
        for number in (first, first + count)
    )
    return Paging(offset=start, limit=end - start)


def _add_text(
    result: Result, text: Text, paging: Paging, count: int, page_size: int
) -> int:
    """Return the number of pages whose text fits, which is at least one."""
    while True:
        lines = lines_of_pages(text, paging, count)
        page = cut_page(text.lines, lines, page_size)
        fits = page.next_line in (None, lines.offset + lines.limit)
        if fits or count == 1:
            break
        count -= 1
    result.data["content"] = page.content
    note_scans(result, text, pages_in_view(text, page), vision=True)
    if not fits:
        result.note(f"The text goes on at offset {page.next_line} in mode text.")
    return count
