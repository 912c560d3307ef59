"""Make pictures that every provider takes."""

from io import BytesIO
from typing import BinaryIO

from PIL import ExifTags, Image, UnidentifiedImageError
from PIL.TiffImagePlugin import TiffImageFile

from ..kinds import HEAD_BYTES
from ..model import DocumentError, Picture
from ..signatures import HEIF

MAX_SIDE = 1568
MAX_MEGAPIXELS = 200

_FORMATS = ("JPEG", "PNG", "GIF", "BMP", "WEBP", "TIFF", "AVIF")
_LOSSLESS = ("PNG", "GIF", "BMP")
_JPEG_QUALITY = 85
# A PNG larger than this is likely a photo, and is sent as a JPEG.
_MAX_PNG_BYTES = 1_000_000
_STRIP_PIXELS = 4_000_000
_PREVIEW_OR_MASK = 0b101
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


def convert(file: BinaryIO) -> Picture:
    """Return the first frame, upright, scaled down and without metadata."""
    with _open(file) as source:
        # A phone's "200 megapixels" are 16320 by 12240, which is just under.
        if source.width * source.height > MAX_MEGAPIXELS * 10**6:
            raise DocumentError("picture_too_large", f"{MAX_MEGAPIXELS} megapixels")
        if isinstance(source, TiffImageFile) and _has_more_pages(source):
            raise DocumentError(
                "unsupported_format", "a TIFF of several pages. Save it as PDF"
            )
        scale = min(MAX_SIDE / max(source.size), 1)
        width, height = (max(round(side * scale), 1) for side in source.size)
        source.draft(None, (width, height))
        source.load()
        image = _reduced(source).resize((width, height), Image.Resampling.LANCZOS)
        orientation = source.getexif().get(ExifTags.Base.Orientation)
        if orientation in _UPRIGHT:
            image = image.transpose(_UPRIGHT[orientation])
        return encode(_flattened(image), lossless=source.format in _LOSSLESS)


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
    try:
        return Image.open(file, formats=_FORMATS)
    except UnidentifiedImageError as err:
        file.seek(0)
        if HEIF.match(file.read(HEAD_BYTES)):
            raise DocumentError(
                "unsupported_format", "a HEIC picture. Save it as JPEG"
            ) from err
        raise DocumentError("damaged_file", "its content is not a picture") from err


def _has_more_pages(source: TiffImageFile) -> bool:
    """Return whether a TIFF goes on with more than previews and masks."""
    for frame in range(1, source.n_frames):
        source.seek(frame)
        if not source.tag_v2.get(ExifTags.Base.NewSubfileType, 0) & _PREVIEW_OR_MASK:
            return True
    source.seek(0)
    return False


def _reduced(source: Image.Image) -> Image.Image:
    """Return 8-bit colours, reduced strip by strip so as not to hold two copies."""
    factor = max(max(source.size) // (2 * MAX_SIDE), 1)
    mode = "RGBA" if source.has_transparency_data else "RGB"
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
