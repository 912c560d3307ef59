"""Pictures: their pages upright and scaled down, and the day they were taken."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from io import BytesIO
import math
import os
import struct
from typing import BinaryIO

from PIL import ExifTags, Image, UnidentifiedImageError
from PIL.TiffImagePlugin import TiffImageFile

from ..kinds import HEAD_BYTES
from ..model import DocumentError, Picture
from ..output import Output
from ..signatures import HEIF
from . import CUT_SHORT

MAX_SIDE = 1568
MAX_MEGAPIXELS = 200
MAX_PAGES = 1000

_FORMATS = ("JPEG", "PNG", "GIF", "BMP", "WEBP", "TIFF", "AVIF")
_LOSSLESS = ("PNG", "GIF", "BMP")
_JPEG_QUALITY = 85
# A PNG larger than this is likely a photo, and is sent as a JPEG.
_MAX_PNG_BYTES = 1_000_000
_STRIP_PIXELS = 4_000_000
_PREVIEW_OR_MASK = 0b101
_BOX = struct.Struct("!I4sQ")
_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}

# The limit here takes the place of Pillow's own, which is lower.
Image.MAX_IMAGE_PIXELS = None


def extract(file: BinaryIO, out: Output) -> None:
    """Note the pages and the date, and fail if a page cannot be decoded."""
    with _open(file) as source:
        pages = _pages(source)
        out.set_date(_day_taken(source))
        for number, frame in enumerate(pages, 1):
            _seek(source, frame)
            source.draft(None, (1, 1))
            source.load()
            out.pages_without_text.append(number)
            if len(pages) > 1:
                out.total_pages = len(pages)
                out.mark(f"Page {number}", number)


def frames(
    file: BinaryIO,
    max_side: float = math.inf,
    first: int = 0,
    *,
    max_pixels: float = math.inf,
) -> Iterator[Image.Image]:
    """Yield the pages from the index `first` on: RGB, upright and within the sizes.

    Only a TIFF has several. Of an animation, this is the first frame.
    """
    with _open(file) as source:
        for frame in _pages(source)[first:]:
            yield _decoded(source, frame, max_side, max_pixels)


def convert(file: BinaryIO) -> Picture:
    """Return the first page as providers take it, without metadata."""
    return render(file, 1, 1)[1][0]


def render(file: BinaryIO, first: int, count: int) -> tuple[int, list[Picture]]:
    """Return the number of pages, and some of them. The first is 1 and the last -1."""
    with _open(file) as source:
        pages = _pages(source)
        start = max(len(pages) + first if first < 0 else first - 1, 0)
        return len(pages), [
            encode(
                _decoded(source, frame, MAX_SIDE), lossless=source.format in _LOSSLESS
            )
            for frame in pages[start : start + count]
        ]


def encode(image: Image.Image, *, lossless: bool = False) -> Picture:
    """Return the pixels as a PNG if that is wanted and small, or else as a JPEG."""
    image.info.clear()
    if lossless:
        image.save(png := BytesIO(), "PNG", compress_level=3)
        if png.tell() <= _MAX_PNG_BYTES:
            return Picture("image/png", png.getvalue())
    # At this size and quality, even noise stays under the worker's limit on a reply.
    image.save(jpeg := BytesIO(), "JPEG", quality=_JPEG_QUALITY)
    return Picture("image/jpeg", jpeg.getvalue())


def _open(file: BinaryIO) -> Image.Image:
    formats: tuple[str, ...] = _FORMATS
    file.seek(0)
    if HEIF.match(file.read(HEAD_BYTES)):
        from pi_heif import register_heif_opener  # type: ignore[import-untyped]  # noqa: PLC0415

        if _is_cut_short(file):
            raise DocumentError("damaged_file", CUT_SHORT)
        # Each thread of the decoder would count against the worker's address space.
        register_heif_opener(
            decode_threads=1, thumbnails=False, depth_images=False, aux_images=False
        )
        formats = ("HEIF", "AVIF")
    try:
        return Image.open(file, formats=formats)
    except UnidentifiedImageError as err:
        raise DocumentError("damaged_file", "its content is not a picture") from err


def _is_cut_short(heif: BinaryIO) -> bool:
    """Return whether the pixels go past the end. The decoder skips missing tiles."""
    at, end = 0, heif.seek(0, os.SEEK_END)
    while at + _BOX.size <= end:
        heif.seek(at)
        size, kind, long_size = _BOX.unpack(heif.read(_BOX.size))
        at += (long_size if size == 1 else size) or end - at
        if kind == b"mdat":
            return bool(at > end)
    return False


def _pages(source: Image.Image) -> list[int]:
    """Return which frames are pages, as opposed to previews and masks."""
    pages = [source.tell()]
    if isinstance(source, TiffImageFile):
        for frame in range(1, source.n_frames):
            source.seek(frame)
            kind = source.tag_v2.get(ExifTags.Base.NewSubfileType, 0)
            if not kind & _PREVIEW_OR_MASK:
                pages.append(frame)
            if len(pages) > MAX_PAGES:
                raise DocumentError("too_complex", f"it has over {MAX_PAGES} pages")
        source.seek(0)
    return pages


def _seek(source: Image.Image, frame: int) -> None:
    """Turn to a frame, unless it is too large to decode."""
    source.seek(frame)
    # A phone's "200 megapixels" are 16320 by 12240, which is just under.
    if source.width * source.height > MAX_MEGAPIXELS * 10**6:
        raise DocumentError("too_many_pixels", limit=MAX_MEGAPIXELS)


def _day_taken(source: Image.Image) -> date | None:
    """Return the camera's date. The other dates in EXIF are of scanning and saving."""
    # A picture with faulty metadata is still a picture.
    with suppress(ValueError, TypeError, SyntaxError):
        details = source.getexif().get_ifd(ExifTags.IFD.Exif)
        taken = details.get(ExifTags.Base.DateTimeOriginal, "")
        return date.fromisoformat(taken[:10].replace(":", "-"))
    return None


def _decoded(
    source: Image.Image, frame: int, max_side: float, max_pixels: float = math.inf
) -> Image.Image:
    _seek(source, frame)
    size = source.width, source.height * _pixel_height(source)
    scale = min(max_side / max(size), math.sqrt(max_pixels / math.prod(size)), 1)
    width, height = (max(round(side * scale), 1) for side in size)
    source.draft(None, (width, height))
    source.load()
    image = _reduced(source, max(width, height))
    image = image.resize((width, height), Image.Resampling.LANCZOS)
    orientation = source.getexif().get(ExifTags.Base.Orientation)
    if orientation in _UPRIGHT:
        image = image.transpose(_UPRIGHT[orientation])
    return _flattened(image)


def _pixel_height(source: Image.Image) -> int:
    """Return 2 for a fax in normal resolution, whose pixels are not square."""
    across, down = source.info.get("dpi", (1, 1))
    return 2 if source.format == "TIFF" and 1.9 * down < across < 2.2 * down else 1


def _reduced(source: Image.Image, side: int) -> Image.Image:
    """Return 8-bit colours, at no less than twice the longest side that is wanted.

    It works strip by strip, so as not to hold two copies at full size.
    """
    factor = max(max(source.size) // (2 * side), 1)
    mode = "RGBA" if source.has_transparency_data else "RGB"
    if factor == 1 and source.mode == mode:
        return source
    width, height = source.size
    image = Image.new(mode, (-(-width // factor), -(-height // factor)))
    rows = max(_STRIP_PIXELS // (width * factor), 1) * factor
    for top in range(0, height, rows):
        strip = source.crop((0, top, width, min(top + rows, height)))
        if strip.mode.startswith("I;16"):
            # Converting would clip all but the darkest shades to white.
            strip = strip.convert("I").point(lambda shade: shade / 256)
        image.paste(strip.convert(mode).reduce(factor), (0, top // factor))
    return image


def _flattened(image: Image.Image) -> Image.Image:
    """Put a transparent picture on white, or on black if white would hide it."""
    if image.mode != "RGBA":
        return image
    alpha = image.getchannel("A")
    shades = image.convert("L").histogram(alpha)
    pale = sum(shades[224:]) > 0.95 * sum(shades)
    ground = Image.new("RGB", image.size, "black" if pale else "white")
    ground.paste(image, mask=alpha)
    return ground
