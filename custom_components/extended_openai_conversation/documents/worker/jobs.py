"""The jobs on documents and pictures. Each imports only the libraries it needs."""

from io import BufferedReader, BufferedWriter
from itertools import batched, zip_longest
import json
from typing import Any, BinaryIO

from .. import formats
from ..model import DocumentError, Picture
from ..output import Output
from .descriptor import Descriptor
from .protocol import JobResult

# Few enough for the event loop to decode in a moment.
_BATCH = 1000


def open_source(fd: int) -> BinaryIO:
    """Return the file behind a descriptor, unless it is empty."""
    source = BufferedReader(Descriptor(fd))
    if not source.peek(1):
        raise DocumentError("empty_document")
    return source


def extract(
    source_fd: int, text_fd: int, enclosures_fd: int, **origin: Any
) -> JobResult:
    """Write out a document's text and enclosures, and return what else is known."""
    with (
        open_source(source_fd) as source,
        BufferedWriter(Descriptor(text_fd)) as text,
        BufferedWriter(Descriptor(enclosures_fd)) as enclosures,
    ):
        out = Output(text, enclosures)
        formats.extract(source, out, **origin)
    lists = out.result()._asdict()
    head = {key: lists.pop(key) for key in ("total_pages", "title", "date")}
    batches = (batched(items, _BATCH, strict=False) for items in lists.values())
    return head, [
        json.dumps(dict(zip(lists, batch, strict=True))).encode()
        for batch in zip_longest(*batches, fillvalue=())
    ]


def picture(source_fd: int) -> JobResult:
    """Return a picture as every provider takes it."""
    from ..formats.picture import convert  # noqa: PLC0415

    with open_source(source_fd) as source:
        return _pictures([convert(source)])


def render(source_fd: int, first: int, count: int) -> JobResult:
    """Return pictures of the pages of a PDF or TIFF."""
    with open_source(source_fd) as source:
        total_pages, pages = formats.render(source, first, count)
    return _pictures(pages, total_pages=total_pages)


def _pictures(pictures: list[Picture], **head: int) -> JobResult:
    mime_types = [picture.mime_type for picture in pictures]
    return {"mime_types": mime_types, **head}, [picture.data for picture in pictures]
