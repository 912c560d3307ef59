"""The text of a PDF, and pictures of its pages."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
import ctypes
import math
from typing import Any, BinaryIO

import pypdfium2 as pdfium  # type: ignore[import-untyped]
from pypdfium2 import raw

from .formats import load
from .model import DocumentError, Picture
from .output import Output


def extract(file: BinaryIO, out: Output) -> None:
    """Write out every page."""
    with _open(file) as document:
        out.total_pages = len(document)
        for number in range(1, len(document) + 1):
            out.mark(f"Page {number}", number)
            with closing(document[number - 1]) as page:
                text = page.get_textpage().get_text_range().strip()
            if text:
                out.write(text)
            else:
                out.pages_without_text.append(number)


def render(file: BinaryIO, first: int, count: int) -> tuple[int, list[Picture]]:
    """Return the number of pages, and pictures of some of them."""
    picture = load("picture")
    pictures = []
    with _open(file) as document:
        total = len(document)
        start = max(total + first if first < 0 else first - 1, 0)
        for index in range(start, min(start + count, total)):
            with closing(document[index]) as page:
                # The size in pixels is rounded up.
                scale = (picture.MAX_SIDE - 0.01) / max(page.get_size())
                pictures.append(picture.encode(page.render(scale).to_pil()))
    return total, pictures


@contextmanager
def _open(file: BinaryIO) -> Iterator[Any]:
    try:
        document = pdfium.PdfDocument(file)
    except pdfium.PdfiumError as err:
        if err.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise DocumentError("password_protected") from err
        raise DocumentError("damaged_file", "it is cut short or corrupt") from err
    with closing(document):
        document.init_forms()
        yield document
