"""Generated scans, and the copy of the model that tests use."""

from importlib.metadata import distribution
from io import BytesIO
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

MODELS = Path(distribution("rapidocr").locate_file("rapidocr/models"))
LETTER = ["Dear tenant,", "from March the rent is 1240 euros.", "Kind regards"]


def sheet(lines, font=None, size=(520, 200)):
    """Return a page with these lines. What follows a tab stands at the right."""
    image = Image.new("RGB", size, "#f4f2ec")
    draw = ImageDraw.Draw(image)
    font = ImageFont.truetype(font, 24) if font else ImageFont.load_default(24)
    for index, line in enumerate(lines):
        left, _, right = line.partition("\t")
        draw.text((30, 30 + 36 * index), left, "#222", font)
        draw.text((size[0] - 30, 30 + 36 * index), right, "#222", font, anchor="ra")
    return image


def saved(kind, first, *more):
    """Return pictures as one file of a format."""
    options = {"save_all": True, "append_images": more} if more else {}
    first.save(file := BytesIO(), kind, resolution=150, **options)
    return file.getvalue()


def scan(*pages):
    """Return a PDF with a picture of each text."""
    return saved("PDF", *(sheet(page.splitlines()) for page in pages))
