"""The worker's job that says where the words of a PDF's page stand in its picture."""

from contextlib import closing
from ctypes import c_int
import json
from typing import Any

from pypdfium2 import raw  # type: ignore[import-untyped]

from ...boxes import PIECE, SCALE
from ...model import Box
from ...worker.jobs import open_source
from ...worker.protocol import JobResult
from . import open_pdf

_MAX_CHARACTERS = 100_000
_SURROGATES = range(0xD800, 0xE000)


def locate(source_fd: int, *, number: int) -> JobResult:
    """Return the boxes of a page."""
    with (
        open_source(source_fd) as source,
        open_pdf(source) as document,
        closing(document[number - 1]) as page,
    ):
        letters = page.get_textpage()
        text = "".join(
            _character(raw.FPDFText_GetUnicode(letters, index))
            for index in range(min(letters.count_chars(), _MAX_CHARACTERS))
        )
        boxes = []
        for piece in PIECE.finditer(text):
            ends = piece.start(1), piece.end(1) - 1
            lefts, bottoms, rights, tops = zip(
                *(letters.get_charbox(index, loose=True) for index in ends), strict=True
            )
            x1, y1 = _in_picture(page, min(lefts), max(tops))
            x2, y2 = _in_picture(page, max(rights), min(bottoms))
            boxes.append(Box(piece[0], [x1, y1, x2, y1, x2, y2, x1, y2]))
    return {}, [json.dumps(boxes).encode()]


def _character(code: int) -> str:
    return " " if code in _SURROGATES or code > 0x10FFFF else chr(code)


def _in_picture(page: Any, x: float, y: float) -> tuple[int, int]:
    """Return where a point is drawn, however the page is turned or cropped."""
    across, down = c_int(), c_int()
    raw.FPDF_PageToDevice(page, 0, 0, SCALE, SCALE, 0, x, y, across, down)
    return across.value, down.value
