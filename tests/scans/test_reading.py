"""What read_file makes of scans and photos."""

from io import BytesIO
from pathlib import Path
import random
import re

from PIL import Image, ImageDraw, ImageFilter, ImageFont
import pypdfium2 as pdfium
import pytest

from custom_components.extended_openai_conversation.files.scans import recogniser
from tests.common import write
from tests.documents.pdfs import text_pdf

from .paper import LETTER, saved, scan, sheet

DEJAVU = Path("/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf")
RUSSIAN = ["Уважаемый жилец!", "Аренда составит 45 000 рублей", "СЧЕТ НА ОПЛАТУ ТОВАРА"]
LOOK_ALIKES = {
    "cyrillic": ["РЕСТОРАН МОСКВА", "САХАР 85,00", "СМЕТАНА 120,00"],
    "greek": ["ΤΑΒΕΡΝΑ ΤΟ ΚΥΜΑ", "ΑΘΗΝΑ 105 57", "ΧΩΡΙΑΤΙΚΗ 8,00", "ΜΕΤΡΗΤΑ 13,50"],
}


async def test_a_page_is_read_whichever_way_up(agent, workspace):
    for angle in (0, 90, 180, 270, 8, 160):
        page = sheet(LETTER).rotate(angle, Image.BICUBIC, True, fillcolor="#f4f2ec")
        write(workspace / f"{angle}.jpg", saved("JPEG", page))
        result = await agent.action("read_file", path=f"{angle}.jpg")
        assert result["content"].splitlines() == LETTER, angle
        assert result["recognised"]
        assert "recognised by a machine" in result["note"]


async def test_item_and_price_stay_on_one_line(agent, workspace):
    items = {"Whole milk": "1.19", "Rye bread": "3.45", "Coffee beans": "12.90"}
    page = sheet(map("\t".join, items.items())).rotate(3, Image.BICUBIC, True)
    write(workspace / "receipt.png", saved("PNG", page))
    lines = (await agent.action("read_file", path="receipt.png"))["content"]
    for item, price in items.items():
        assert any(item in line and price in line for line in lines.splitlines())


async def test_prices_keep_their_items_in_a_photo_from_the_side(agent, workspace):
    items = [f"Bread roll {n}\t{n}.95 EUR" for n in range(21, 33)]
    # The right edge is further away, so the rows run towards each other.
    corners = (0, -10, 0, 510, 720, 610, 720, -110)
    page = sheet(items, size=(720, 500)).transform(
        (720, 500), Image.QUAD, corners, Image.BICUBIC, fillcolor="#f4f2ec"
    )
    write(workspace / "receipt.jpg", saved("JPEG", page))
    lines = (await agent.action("read_file", path="receipt.jpg"))["content"]
    assert re.findall(r"roll (\d+) \| (\d+)", lines) == [
        (str(n), str(n)) for n in range(21, 33)
    ]


async def test_columns_are_read_one_after_the_other(agent, workspace):
    page, font = Image.new("RGB", (900, 260), "white"), ImageFont.load_default(24)
    lines = [f"turn the dial to {n} and then wait for" for n in range(22, 34)]
    pitch = font.getlength(lines[0]) + font.size
    for at, line in enumerate(lines):
        place = 30 + at // 6 * pitch, 30 + at % 6 * 32
        ImageDraw.Draw(page).text(place, line, "black", font)
    write(workspace / "manual.png", saved("PNG", page))
    result = await agent.action("read_file", path="manual.png")
    assert result["content"].splitlines() == lines


async def test_small_print_in_a_large_photo(agent, workspace):
    photo = Image.new("RGB", (4000, 3000), "#654")
    lines = [f"Meter {n} shows {n * 1111} units today" for n in range(1, 7)]
    photo.paste(sheet(lines, size=(520, 280)), (2100, 1300))
    write(workspace / "desk.jpg", saved("JPEG", photo))
    result = await agent.action("read_file", path="desk.jpg")
    assert result["content"].splitlines() == lines


async def test_every_page_of_a_tiff(agent, workspace):
    write(workspace / "fax.tif", saved("TIFF", sheet(["Cover note"]), sheet(LETTER)))
    result = await agent.action("read_file", path="fax.tif")
    marks = ["--- Page 1 ---", "Cover note", "--- Page 2 ---"]
    assert result["content"].splitlines() == [*marks, *LETTER]
    second = await agent.action("read_file", path="fax.tif", mode="both", offset=2)
    assert second["content"].splitlines() == [marks[2], *LETTER]


async def test_only_pages_without_text_are_recognised(agent, workspace, recognised):
    document = pdfium.PdfDocument(text_pdf("The lease", "Signed by both"))
    document.import_pages(pdfium.PdfDocument(scan("Rent is 1240 euros")), index=1)
    document.save(file := BytesIO())
    write(workspace / "lease.pdf", file.getvalue())
    result = await agent.action("read_file", path="lease.pdf")
    assert result["content"].splitlines()[1::2] == [
        "The lease",
        "Rent is 1240 euros",
        "Signed by both",
    ]
    assert "text of page 2 was recognised" in result["note"]
    last = await agent.action("read_file", path="lease.pdf", offset=6)
    assert last["note"] == "This starts within page 3."
    assert "recognised" not in last
    assert recognised == [2]


async def test_a_model_with_vision_also_gets_the_picture(agent, workspace, monkeypatch):
    monkeypatch.setattr(recogniser, "SHORT_WAIT_SECONDS", 120)
    await agent.update(vision="on")
    write(workspace / "letter.png", saved("PNG", sheet(LETTER)))
    result = await agent.call("read_file", {"path": "letter.png"})
    assert (result["content"].splitlines(), result["recognised"]) == (LETTER, True)
    assert "data:image/png" in str(agent.server.requests[-1])


@pytest.mark.skipif(not DEJAVU.exists(), reason="needs the font DejaVu Sans")
async def test_an_unknown_script_gives_no_text(agent, workspace):
    hebrew = ["דייר יקר, אנו מודיעים לך כי", "שכר הדירה יהיה 4500 שקלים"]
    pages = (sheet(lines, DEJAVU) for lines in (RUSSIAN, hebrew, LETTER + RUSSIAN[1:2]))
    write(workspace / "rent.pdf", saved("PDF", *pages))
    result = await agent.action("read_file", path="rent.pdf")
    marks = [f"--- Page {number} ---" for number in (1, 2, 3)]
    assert result["content"].splitlines() == [*marks, *LETTER]
    assert "Writing on page 1, 2, 3 is left out" in result["note"]


@pytest.mark.skipif(not DEJAVU.exists(), reason="needs the font DejaVu Sans")
async def test_capitals_that_only_look_latin_give_no_text(agent, workspace):
    await agent.update(vision="off")
    for name, lines in LOOK_ALIKES.items():
        write(workspace / f"{name}.png", saved("PNG", sheet(lines, DEJAVU)))
        result = await agent.call("read_file", {"path": f"{name}.png"})
        assert "could not be recognised" in result["error"]
    english = ["TAKE AWAY", "COKE 1.50", "PAYMENT 1.50", "THANK YOU"]
    write(workspace / "english.png", saved("PNG", sheet(english, DEJAVU)))
    result = await agent.action("read_file", path="english.png")
    assert result["content"].splitlines() == english


async def test_a_photo_without_text_gives_none(agent, workspace):
    await agent.update(vision="off")
    noise = Image.frombytes("RGB", (40, 30), random.Random(1).randbytes(3600))
    photo = noise.resize((1200, 900)).filter(ImageFilter.GaussianBlur(4))
    write(workspace / "beach.jpg", saved("JPEG", photo))
    result = await agent.call("read_file", {"path": "beach.jpg"})
    assert result["error"].startswith("Cannot show the picture beach.jpg: this needs")


async def test_a_slow_page_is_finished_after_the_answer(agent, workspace, monkeypatch):
    write(workspace / "letter.pdf", scan("Rent is 1240 euros"))
    with monkeypatch.context() as patch:
        patch.setattr(recogniser, "WAIT_SECONDS", 0)
        result = await agent.action("read_file", path="letter.pdf")
    assert "is still being recognised" in result["note"]
    result = await agent.action("read_file", path="letter.pdf")
    assert "1240" in result["content"]


async def test_it_can_be_turned_off(agent, workspace, configure, recognised):
    configure(read_scans=False)
    write(workspace / "letter.pdf", scan("Rent is 1240 euros"))
    result = await agent.action("read_file", path="letter.pdf")
    assert "is turned off" in result["note"]
    assert not recognised
