"""The text of a PDF, and pictures of its pages."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
import re
from typing import Any, BinaryIO

import pypdfium2 as pdfium  # type: ignore[import-untyped]
from pypdfium2 import raw

from ...layout import PlacedBlock, ProseLine, TableRenderer
from ...model import DocumentError, Picture
from ...output import Output
from .annotations import annotations, attached, string
from .headings import HeadingFinder, largest_text
from .page import Page, read_pdf_page
from .sharing import in_order

_RUNNING_HEAD_LINES = 2
_PLACEHOLDER_TITLES = ("(anonymous)", "(unspecified)", "about:blank")
_XFA = "an XFA form, which only Adobe Reader shows. Print it to PDF there"
_XFA_PLACEHOLDER = re.compile("adobe|acrobat|please wait", re.IGNORECASE)


def extract(file: BinaryIO, out: Output) -> None:
    """Write out every page, and keep the files that are embedded."""
    with (
        open_pdf(file) as document,
        closing(in_order(partial(read_pdf_page, document), len(document))) as pages,
    ):
        out.total_pages = len(document)
        title = string(raw.FPDF_GetMetaText, document, b"Title")
        out.set_title(None if title in _PLACEHOLDER_TITLES else title)
        headings, tables = HeadingFinder(document), TableRenderer()
        for index, page in enumerate(pages):
            titles = headings.of_page(index, page.blocks)
            if 0 in titles:
                out.begin_section(titles.pop(0))
            out.mark(f"Page {index + 1}", index + 1)
            if index == 0 and _is_xfa(document):
                if len(document) == 1 and _is_placeholder(page):
                    raise DocumentError("unsupported_format", _XFA)
                out.write(f"[Not read: the content of {_XFA}]")
            _write(out, page.blocks, titles, tables)
            if not page.has_text:
                out.pages_without_text.append(index + 1)
            elif index == 0:
                out.set_title(largest_text(page.blocks))
            for name, content in page.files:
                out.enclose(name, content)
        for index in range(document.count_attachments()):
            out.enclose(*attached(raw.FPDFDoc_GetAttachment(document, index)))


def render(file: BinaryIO, first: int, count: int) -> tuple[int, list[Picture]]:
    """Return the number of pages, and pictures of some of them."""
    from .. import picture  # noqa: PLC0415 - Text needs no Pillow.

    pictures = []
    with open_pdf(file) as document:
        total = len(document)
        start = max(total + first if first < 0 else first - 1, 0)
        for index in range(start, min(start + count, total)):
            with closing(document[index]) as page:
                # The size in pixels is rounded up.
                scale = (picture.MAX_SIDE - 0.01) / max(page.get_size())
                pictures.append(picture.encode(page.render(scale).to_pil()))
    return total, pictures


@contextmanager
def open_pdf(file: BinaryIO) -> Iterator[Any]:
    """Open a document with its form, or say why that cannot be done."""
    try:
        document = pdfium.PdfDocument(file)
    except pdfium.PdfiumError as err:
        if err.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise DocumentError("password_protected") from err
        raise DocumentError("damaged_file", "it is cut short or corrupt") from err
    with closing(document):
        document.init_forms()
        yield document


def _write(
    out: Output,
    blocks: list[PlacedBlock],
    titles: dict[int, str],
    tables: TableRenderer,
) -> None:
    for at, block in enumerate(blocks):
        if at in titles:
            out.begin_section(titles[at])
        if isinstance(block, ProseLine):
            out.write(block.text)
            continue
        lines, header = tables.add(block, is_first=at <= _RUNNING_HEAD_LINES)
        if header and header in lines:
            body = lines.index(header) + 1
            out.write("\n".join(lines[:body]))
            del lines[:body]
        if header and lines:
            out.header(header)
        if lines:
            out.write("\n".join(lines))
        if header:
            out.header(None)


def _is_xfa(document: Any) -> bool:
    """Return whether a form lies in XML beside the pages, and not on them."""
    kind = document.get_formtype()
    if kind != raw.FORMTYPE_XFA_FOREGROUND:
        return bool(kind == raw.FORMTYPE_XFA_FULL)
    for index in range(len(document)):
        with closing(document[index]) as page:
            if raw.FPDF_ANNOT_WIDGET in [kind for kind, _ in annotations(page)]:
                return False
    return True


def _is_placeholder(page: Page) -> bool:
    lines = (block.text for block in page.blocks if isinstance(block, ProseLine))
    return not page.blocks or any(map(_XFA_PLACEHOLDER.search, lines))
