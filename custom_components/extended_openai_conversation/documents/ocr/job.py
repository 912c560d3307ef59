"""The worker's jobs on one page of a PDF or picture."""

from contextlib import closing
from functools import partial
import json
import math
import os
from typing import BinaryIO

from PIL import Image

from ..formats import picture
from ..worker.jobs import open_source
from ..worker.protocol import JobResult

_MAX_PDF_SCALE = 300 / 72
_BLANK_TEST_PIXELS = 500_000
_BLANK_SHADES = 8


def is_blank(source_fd: int, *, number: int, is_pdf: bool) -> JobResult:
    """Return whether a page is all of one colour. This needs no model."""
    with open_source(source_fd) as source:
        image = _image(source, number, is_pdf, _BLANK_TEST_PIXELS)
    shades = [shade for shade, n in enumerate(image.convert("L").histogram()) if n]
    return {"is_blank": shades[-1] - shades[0] < _BLANK_SHADES}, []


def recognise(
    source_fd: int, detector_fd: int, recogniser_fd: int, *, number: int, is_pdf: bool
) -> JobResult:
    """Return a page's Recognition."""
    # numpy would start a thread for each core, and has no work for them.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    from .page import read  # noqa: PLC0415

    with open_source(source_fd) as source:
        page = read(partial(_image, source, number, is_pdf), detector_fd, recogniser_fd)
    return {}, [json.dumps(page).encode()]


def _image(source: BinaryIO, number: int, is_pdf: bool, pixels: int) -> Image.Image:
    """Return a page in RGB, with no more than about this many pixels."""
    source.seek(0)
    if not is_pdf:
        return next(picture.frames(source, first=number - 1, max_pixels=pixels))
    from ..formats.pdf import open_pdf  # noqa: PLC0415

    with open_pdf(source) as document, closing(document[number - 1]) as page:
        scale = min(math.sqrt(pixels / math.prod(page.get_size())), _MAX_PDF_SCALE)
        image: Image.Image = page.render(scale).to_pil().convert("RGB")
        return image
