"""A PDF's characters, whether a page has usable text, and what a PDF says of itself."""

import asyncio
import os
from pathlib import Path
import signal
from tempfile import TemporaryFile

import pytest

from .jobs import read, refusal
from .pdfs import drawn_pdf, placed, text_pdf
from .reading import extract, lines_of_fixture  # noqa: F401
from .test_worker import until, workers

SCAN = b"q 595 0 0 842 0 0 cm BI /W 1 /H 1 /CS /G /BPC 8 /F /AHx ID 80> EI Q\n"
SENTENCE = "The boiler is guaranteed for five years"
XFA = b"/AcroForm<</Fields[]/XFA 4 0 R>>"


def stream(content):
    return b"<</Length %d>>\nstream\n%s\nendstream" % (len(content), content)


def with_font(drawing, font, *objects):
    """Return a PDF that has another font as G."""
    return drawn_pdf(
        drawing,
        objects=[font, *objects],
        page_keys=b"/Resources<</Font<</F 3 0 R/G 4 0 R>>>>",
    )


def unmapped(text, shift):
    """Return a PDF whose font numbers its glyphs and does not say what they are."""
    codes = "".join(f"{ord(letter) - shift:04x}" for letter in text).encode()
    return with_font(
        b"BT /G 10 Tf 50 700 Td <%s> Tj ET" % codes,
        b"<</Type/Font/Subtype/Type0/BaseFont/X/Encoding/Identity-H"
        b"/DescendantFonts[<</Type/Font/Subtype/CIDFontType2/BaseFont/X/DW 500"
        b"/CIDSystemInfo<</Registry(Adobe)/Ordering(Identity)/Supplement 0>>>>]>>",
    )


@pytest.fixture
def outline(pool):
    """Return what gives the extraction of a PDF."""

    async def outline_of(pdf):
        with TemporaryFile() as source, TemporaryFile() as a, TemporaryFile() as b:
            source.write(pdf)
            source.flush()
            return await pool.extract(
                source.fileno(), a.fileno(), b.fileno(), name="a.pdf"
            )

    return outline_of


@pytest.mark.parametrize(
    ("drawing", "expected"),
    [
        (
            b"BT /F 10 Tf 50 700 Td [(pr) -111 (\\264) 444 (el) -111 (\\264) 444 (e)] TJ ET",
            "prélé",
        ),
        (
            placed(50, 700, "Muller und Sohn GmbH") + placed(59.5, 700, "¨"),
            "Müller und Sohn GmbH",
        ),
        (placed(50, 700, "it´s `a` x^y"), "it´s `a` x^y"),
        (
            b"".join(
                placed(50 + 60 * at + shift, 700 - shift, text)
                for shift in (0, 0.8)
                for at, text in enumerate(["Pay", "1100", "by", "1", "May", "at", "9"])
            ),
            "Pay 1100 by 1 May at 9",
        ),
        (
            b"".join(
                placed(x + shift, 700, letter)
                for x, letter in zip((50, 56.7, 58.9, 61.1), "Bill", strict=True)
                for shift in (0, 0.8)
            ),
            "Bill",
        ),
        (placed(50, 700, "95") + placed(61.2, 703, "8"), "958"),
        (placed(50, 700, "95") + placed(61.2, 700, "8", 7), "958"),
        (
            placed(50, 700, "10") + placed(61.2, 704, "3", 7) + placed(65.1, 700, ","),
            "10³,",
        ),
        (placed(50, 700, "x") + placed(55, 704, "2", 7), "x^2"),
        (placed(50, 700, "120") + placed(68, 704, "1", 7), "120¹"),
        (
            placed(50, 700, "A 1")
            + placed(66, 704, "1", 7)
            + placed(66, 696.6, "2", 7),
            "A 1 1/2",
        ),
        (
            placed(50, 700, "Use")
            + placed(72, 704, "3", 7)
            + placed(70, 696.6, "16", 7),
            "Use 3/16",
        ),
        (placed(50, 700, "Pack of 100") + placed(96, 700, "10"), "Pack of 100 10"),
        (placed(50, 700, "Ref 100") + placed(82, 700, "25.00"), "Ref 100 25.00"),
        (placed(50, 700, "Ref 100") + placed(85.1, 700, "25.00"), "Ref 10025.00"),
        (placed(50, 700, "555\xad0192"), "555-0192"),
        (
            placed(50, 700, "Shown")
            + placed(-300, 700, "Beside")
            + placed(50, 50, "Cut"),
            "Shown",
        ),
        (
            b"40 690 200 30 re W n "
            + placed(50, 700, "Shown")
            + placed(50, 600, "Cut"),
            "Shown",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_text_is_as_it_looks(lines_of, drawing, expected):
    pdf = drawn_pdf(drawing, page_keys=b"/CropBox[0 421 595 842]")
    assert (await lines_of("a.pdf", pdf))[1:] == [expected]


@pytest.mark.parametrize(
    ("pdf", "usable"),
    [
        (drawn_pdf(SCAN), False),
        (drawn_pdf(SCAN + placed(400, 20, "Made with PhoneApp", 8)), False),
        (drawn_pdf(SCAN + placed(200, 400, "Scanned by PhoneApp", 30)), False),
        (unmapped(SENTENCE, 29), False),
        (unmapped(SENTENCE, 0), True),
        (drawn_pdf(placed(400, 20, "Page 2")), True),
        (drawn_pdf(SCAN + placed(200, 500, "User manual", 30)), True),
        (drawn_pdf(SCAN + b"3 Tr " + placed(50, 20, "Total 12.50")), True),
    ],
    ids=["scan", "stamp", "mark", "gibberish", "ascii", "number", "cover", "layer"],
)
async def test_usable_text_is_told_from_the_rest(outline, pdf, usable):
    assert (await outline(pdf)).pages_without_text == ([] if usable else [1])


async def test_gibberish_is_left_out():
    lines, _ = await extract(unmapped(SENTENCE, 29), "a.pdf")
    assert lines == ["--- Page 1 ---"]


async def test_xfa_form_says_that_it_is_not_read(hass, lines_of):
    keys = {
        "objects": [stream(b"<xdp/>")],
        "catalog_keys": XFA + b"/NeedsRendering true",
    }
    alone = drawn_pdf(placed(50, 700, "Please wait..."), **keys)
    assert "XFA" in (await refusal(hass, "a.pdf", alone))[1]
    lines = await lines_of("b.pdf", drawn_pdf(placed(50, 700, "Tax return"), **keys))
    assert "XFA" in lines[1]
    assert lines[2] == "Tax return"


async def test_embedded_files_are_offered():
    inner = text_pdf("Policy 77")
    pdf = drawn_pdf(
        placed(50, 700, "Cover"),
        objects=[
            b"<</Type/Filespec/F(policy.pdf)/EF<</F 5 0 R>>>>",
            stream(inner),
            b"<</Subtype/FileAttachment/Rect[9 9 30 30]/FS<</F(a.txt)/EF<</F 7 0 R>>>>>>",
            stream(b"Pinned"),
        ],
        catalog_keys=b"/Names<</EmbeddedFiles<</Names[(policy.pdf) 4 0 R]>>>>",
        page_keys=b"/Annots[6 0 R]",
    )
    _, files = await extract(pdf, "a.pdf")
    assert files == {"policy.pdf": inner, "a.txt": b"Pinned"}


MANUAL = (
    placed(50, 800, "Acme Ltd")
    + placed(50, 760, "Dishwasher D40", 24)
    + placed(50, 700, SENTENCE)
    + placed(50, 660, "Cleaning", 14)
    + placed(50, 640, SENTENCE)
)


@pytest.mark.parametrize(
    ("declared", "title"),
    [
        (b"Guide to the D40", "Guide to the D40"),
        (b"Microsoft Word - d40.docx", "Dishwasher D40"),
        (b"\\(anonymous\\)", "Dishwasher D40"),
    ],
)
async def test_title(outline, declared, title):
    pdf = drawn_pdf(
        MANUAL, objects=[b"<</Title(%s)>>" % declared], trailer_keys=b"/Info 4 0 R"
    )
    assert (await outline(pdf)).title == title


async def test_headings_by_size_last_over_pages(outline):
    sections = (await outline(drawn_pdf(MANUAL, placed(50, 700, SENTENCE)))).sections
    assert [(one.line, one.title) for one in sections] == [
        (1, None),
        (3, "Dishwasher D40"),
        (5, "Cleaning"),
        (7, "Cleaning"),
    ]


async def test_headings_from_the_outline(outline):
    pdf = drawn_pdf(
        MANUAL,
        placed(50, 700, SENTENCE),
        objects=[
            b"<</First 5 0 R>>",
            b"<</Title(2 Cleaning)/Dest[7 0 R/Fit]/Next 6 0 R>>",
            b"<</Title(Guarantee)/Dest[9 0 R/Fit]>>",
        ],
        catalog_keys=b"/Outlines 4 0 R",
    )
    assert [(one.line, one.title) for one in (await outline(pdf)).sections] == [
        (1, None),
        (5, "2 Cleaning"),
        (7, "Guarantee"),
    ]


async def test_pages_that_cores_share_come_in_order(hass, lines_of):
    pages = [f"Text {number}" for number in range(45)]
    content = (await read(hass, "a.pdf", text_pdf(*pages)))["content"]
    assert content.splitlines()[1::2] == pages


@pytest.mark.skipif(os.process_cpu_count() < 2, reason="One core")
@pytest.mark.parametrize("victim", ["helper", "worker"])
async def test_helper_is_not_missed_and_never_left_behind(outline, victim):
    job = asyncio.create_task(outline(text_pdf(*[f"{SENTENCE}\n" * 20] * 400)))
    await until(lambda: workers() and workers(workers()[0]))
    [worker] = workers()
    helper = workers(worker)[0]
    if victim == "helper":
        os.kill(helper, signal.SIGKILL)
        assert len((await job).sections) == 400
    else:
        # Once it has used processor time, it has tied its life to the worker's.
        stat = Path(f"/proc/{helper}/stat")
        await until(lambda: int(stat.read_text().rpartition(")")[2].split()[11]))
        os.kill(helper, signal.SIGSTOP)
        job.cancel()
    command = Path(f"/proc/{helper}/cmdline")
    await until(lambda: not (command.exists() and command.read_bytes()))
