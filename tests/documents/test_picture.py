"""Pictures come out as every provider takes them."""

from io import BytesIO
from pathlib import Path
import random
import struct
import zlib

from PIL import ExifTags, Image, ImageOps
import pytest

from custom_components.extended_openai_conversation.documents.formats.picture import (
    frames,
)
from custom_components.extended_openai_conversation.documents.model import DocumentError

from .jobs import run
from .reading import outline

# Stored 96 by 64 with a red top left quarter, and to be shown turned clockwise.
HEIC = Path(__file__).with_name("turned.heic").read_bytes()
# Noise of 128 by 64, stored in two tiles as a phone stores its photos.
TILED_HEIC = Path(__file__).with_name("tiled.heic").read_bytes()


def saved(image, kind, **options):
    image.save(file := BytesIO(), kind, **options)
    return file.getvalue()


def black_png(side):
    """Return a square of 1-bit pixels, without ever holding them."""
    rows = zlib.compress(bytes((side + 7) // 8 + 1) * side, 1)
    header = struct.pack("!IIBBBBB", side, side, 1, 0, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack("!I", len(chunk) - 4) + chunk + struct.pack("!I", zlib.crc32(chunk))
        for chunk in (b"IHDR" + header, b"IDAT" + rows, b"IEND")
    )


async def shown(pool, data):
    picture = await run(pool.picture, data)
    image = Image.open(BytesIO(picture.data), formats=["JPEG", "PNG"])
    assert image.get_format_mimetype() == picture.mime_type
    assert len(picture.data) <= 3_500_000
    return image


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "GIF", "WEBP", "BMP", "TIFF", "AVIF"])
async def test_large_picture_is_scaled_down(pool, kind):
    image = await shown(pool, saved(Image.new("RGB", (6400, 400), "red"), kind))
    assert image.size == (1568, 98)
    assert image.getpixel((1567, 97)) == pytest.approx((255, 0, 0), abs=4)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF"])
async def test_upright_and_without_metadata(pool, kind):
    source = Image.new("RGB", (64, 32))
    source.paste("white", (0, 0, 32, 16))
    exif = Image.Exif()
    exif[ExifTags.Base.Artist] = "Ann"
    for orientation in range(1, 9):
        exif[ExifTags.Base.Orientation] = orientation
        data = saved(source, kind, exif=exif, comment="Ann")
        image = await shown(pool, data)
        expected = ImageOps.exif_transpose(Image.open(BytesIO(data)))
        assert image.size == expected.size
        white = image.convert("L").point(lambda shade: shade > 128).getbbox()
        assert white == expected.convert("L").point(lambda s: s > 128).getbbox()
        assert not image.getexif()
        assert "comment" not in image.info


async def test_first_frame(pool):
    first, second = (Image.new("RGB", (9, 9), colour) for colour in ("red", "blue"))
    image = await shown(
        pool, saved(first, "GIF", save_all=True, append_images=[second])
    )
    assert image.getpixel((0, 0)) == (255, 0, 0)


@pytest.mark.parametrize("ink", ["black", "white"])
async def test_drawing_on_transparency_stays_visible(pool, ink):
    source = Image.new("RGBA", (20, 20))
    source.paste(ink, (0, 0, 10, 10))
    image = await shown(pool, saved(source, "PNG"))
    assert image.convert("L").getextrema() == (0, 255)


async def test_sixteen_bit_grey_keeps_its_shade(pool):
    image = await shown(pool, saved(Image.new("I;16", (9, 9), 0x8000), "PNG"))
    assert image.getpixel((0, 0)) == (128, 128, 128)


async def test_noise_fits_the_size_limit(pool):
    bits = random.Random(0).randbytes(1568 * 1568 * 3).translate(b"\0\xff" * 128)
    source = Image.frombytes("RGB", (1568, 1568), bits)
    assert (await shown(pool, saved(source, "BMP"))).format == "JPEG"


async def test_picture_just_under_the_limit(pool):
    assert (await shown(pool, black_png(14_100))).size == (1568, 1568)


@pytest.mark.parametrize(
    ("data", "key"),
    [
        (black_png(14_200), "too_many_pixels"),
        (b"", "empty_document"),
        (bytes(range(256)), "damaged_file"),
        (black_png(900)[:200], "damaged_file"),
        (b"\0\0\0\x18ftypheic\0\0\0\0mif1heic", "damaged_file"),
    ],
    ids=["bomb", "empty", "noise", "cut", "heic"],
)
async def test_cause_is_named(pool, data, key):
    with pytest.raises(DocumentError, match=key):
        await run(pool.picture, data)


def test_every_page_of_a_tiff_is_a_frame():
    pages = [Image.new("L", (400, 100), shade) for shade in (10, 120, 250)]
    data = saved(pages[0], "TIFF", save_all=True, append_images=pages[1:])
    found = list(frames(BytesIO(data), first=1, max_pixels=10_000))
    assert [page.getpixel((0, 0)) for page in found] == [(120,) * 3, (250,) * 3]
    assert [page.size for page in found] == [(200, 50)] * 2


async def test_a_fax_is_not_squashed(pool):
    data = saved(Image.new("1", (200, 100)), "TIFF", dpi=(204, 98))
    assert (await shown(pool, data)).size == (200, 200)


async def test_heic_is_turned_once(pool):
    image = await shown(pool, HEIC)
    assert image.size == (64, 96)
    assert image.getpixel((48, 16)) == pytest.approx((255, 0, 0), abs=20)
    assert (await outline(HEIC, "a.heic")).date == "2026-03-14"


@pytest.mark.parametrize(
    ("taken", "day"),
    [("2026:07:04 23:59:00", "2026-07-04"), ("0000:00:00 00:00:00", None), (" ", None)],
)
async def test_date_is_the_cameras(socket_enabled, taken, day):
    exif = Image.Exif()
    exif[ExifTags.Base.DateTime] = "2026:12:24 10:00:00"
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = taken
    found = await outline(saved(Image.new("RGB", (9, 9)), "JPEG", exif=exif), "a.jpg")
    assert (found.date, found.pages_without_text) == (day, [1])


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "HEIC"])
async def test_a_cut_picture_is_not_extracted(socket_enabled, kind):
    data = HEIC if kind == "HEIC" else saved(Image.effect_noise((99, 99), 50), kind)
    with pytest.raises(DocumentError, match="damaged_file"):
        await outline(data[: len(data) * 19 // 20], f"a.{kind}")


async def test_a_heic_that_lacks_its_last_tile_is_damaged(pool):
    assert (await shown(pool, TILED_HEIC)).size == (128, 64)
    with pytest.raises(DocumentError, match="cut short"):
        await outline(TILED_HEIC[:-50], "a.heic")


async def test_tiff_with_a_preview_is_one_picture(pool):
    preview = Image.new("RGB", (8, 8))
    preview.encoderinfo = {"tiffinfo": {ExifTags.Base.NewSubfileType: 1}}
    source = Image.new("RGB", (64, 64), "red")
    image = await shown(
        pool, saved(source, "TIFF", save_all=True, append_images=[preview])
    )
    assert image.getpixel((63, 63)) == pytest.approx((255, 0, 0), abs=4)
