"""The text of PDFs, and pictures of their pages."""

from io import BytesIO

from PIL import Image
import pytest

from custom_components.extended_openai_conversation.documents.model import DocumentError

from .jobs import read, refusal, run
from .pdfs import drawn_pdf, encrypted_pdf, placed, scanned_pdf, text_pdf

TABLE = [("Code", "Cause", "Cure"), ("E24", "", "Clean it"), ("", "Leak", "Call")]
TABLE_LINES = ["| Code | Cause | Cure |", "| E24 |  | Clean it |", "|  | Leak | Call |"]
CELLS = [
    (50 + 100 * column, 500 - 14 * number, text)
    for number, row in enumerate(TABLE)
    for column, text in enumerate(row)
    if text
]


@pytest.fixture
async def lines(hass, make_agent):
    """Return a function that gives the lines of a PDF of one page."""
    await make_agent()

    async def read_lines(drawing, **keys):
        response = await read(hass, "a.pdf", drawn_pdf(drawing, **keys))
        return response["content"].splitlines()[1:]

    return read_lines


def drawn(cells):
    return b"".join(placed(*cell) for cell in cells)


async def test_pages_are_marked(hass, lines):
    response = await read(hass, "a.pdf", text_pdf("Größe\n5 €", "", "End"))
    assert response["content"] == (
        "--- Page 1 ---\nGröße\n5 €\n--- Page 2 ---\n--- Page 3 ---\nEnd\n"
    )
    assert response["total_pages"] == 3
    assert "2" in response["note"]


async def test_thousands_of_pages(hass, lines):
    response = await read(hass, "a.pdf", text_pdf(*["x"] * 2500), offset=-2)
    assert response["content"] == "--- Page 2500 ---\nx\n"


async def test_scan_is_named(hass, lines):
    assert "scan" in (await read(hass, "a.pdf", scanned_pdf()))["note"]


@pytest.mark.parametrize(
    ("data", "key"),
    [(encrypted_pdf(), "password_protected"), (text_pdf("x")[:90], "damaged_file")],
    ids=["encrypted", "cut"],
)
async def test_cause_is_named(hass, lines, pool, data, key):
    assert (await refusal(hass, "a.pdf", data))[0] == key
    with pytest.raises(DocumentError, match=key):
        await run(pool.render, data, 1, 1)


async def test_empty_cells_keep_their_columns(lines):
    assert await lines(drawn(CELLS)) == TABLE_LINES


@pytest.mark.parametrize("rotate", [0, 90])
@pytest.mark.parametrize("matrix", [b"0 1 -1 0 595 0", b"0 -1 1 0 0 842"])
async def test_table_on_its_side(lines, matrix, rotate):
    drawing = matrix + b" cm " + drawn(CELLS)
    assert await lines(drawing, page_keys=b"/Rotate %d" % rotate) == TABLE_LINES


async def test_cells_of_several_lines(lines):
    cells = [
        *((50, 500, "Code"), (150, 500, "Cause"), (250, 500, "Cure")),
        *((50, 486, "E24"), (150, 486, "Blocked"), (150, 474, "drain")),
        *((250, 486, "Clean the"), (250, 474, "filter")),
    ]
    assert (await lines(drawn(cells)))[1:] == [
        "| E24 | Blocked | Clean the |",
        "|  | drain | filter |",
    ]


async def test_numbers_set_apart_by_letter_spacing_stay_apart(lines):
    drawing = b"BT /F 10 Tf 40 Tc 50 500 Td (30) Tj 0 -14 Td (12) Tj ET"
    assert await lines(drawing) == ["| 3 | 0 |", "| 1 | 2 |"]


@pytest.mark.parametrize("length", [4, 30])
async def test_columns_of_prose_are_read_in_turn(lines, length):
    cells = [
        (x, 700 - 12 * number, f"Line {number} of the column that starts at {x}")
        for x in (50, 320)
        for number in range(length)
    ]
    assert await lines(drawn(cells)) == [text for _, _, text in cells]


async def test_list_is_no_table(lines):
    cells = [(50, 500, "1."), (80, 500, "Open"), (50, 486, "2."), (80, 486, "Shut")]
    assert await lines(drawn(cells)) == ["1. Open", "2. Shut"]


async def test_hyphens_at_the_ends_of_lines_stay(hass, lines):
    text = "The password is maple-\nriver. Then run setup -\nforce\n"
    assert (await read(hass, "a.pdf", text_pdf(text)))["content"].endswith(text)


@pytest.mark.parametrize("form", [b"/AcroForm<</Fields[4 0 R]>>", b""])
async def test_form_values_and_notes_stand_in_place(lines, form):
    assert await lines(
        drawn([(50, 500, "Name:"), (50, 400, "Signed")]),
        objects=[
            b"<</Subtype/Widget/FT/Tx/T(who)/V(Ann)/Rect[100 497 200 511]>>",
            b"<</Subtype/Text/Contents(Paid in May)/Rect[50 450 70 470]>>",
        ],
        page_keys=b"/Annots[4 0 R 5 0 R]",
        catalog_keys=form,
    ) == ["Name: [who: Ann]", "[Note: Paid in May]", "Signed"]


@pytest.mark.parametrize(
    ("first", "count", "pages"),
    [(1, 2, [1, 2]), (3, 5, [3]), (-2, 1, [2]), (-9, 1, [1]), (4, 5, [])],
)
async def test_rendering(pool, first, count, pages):
    pdf = drawn_pdf(*(b"%.1f g 0 0 595 842 re f" % (page / 5) for page in (1, 2, 3)))
    total, pictures = await run(pool.render, pdf, first, count)
    images = [Image.open(BytesIO(picture.data)) for picture in pictures]
    assert total == 3
    assert [round(image.getpixel((9, 9))[0] / 51) for image in images] == pages
    assert all(image.height == 1568 for image in images)


async def test_exponent_does_not_join_its_number(lines):
    parts = [(50, 800, "10", 12), (63.4, 805, "6", 7), (70, 800, "litres in 2027", 12)]
    assert await lines(drawn(parts)) == ["10⁶ litres in 2027"]
