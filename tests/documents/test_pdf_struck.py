"""Struck-out text in a PDF, and the lines that only look like it."""

import pytest

from .pdfs import drawn_pdf, placed
from .reading import lines_of_fixture  # noqa: F401

# 850 runs from 74 to 90.7, and 900 from there to 107.4.
RENT = placed(50.1, 700, "Rent 850900 a month")
PLAIN, MARKED = ["Rent 850900 a month"], ["Rent [struck out: 850]900 a month"]


def bar(left=74, right=90.7, y=702.7, height=0.6):
    return b"%.2f %.2f %.2f %.2f re f\n" % (left, y, right - left, height)


@pytest.mark.parametrize(
    "drawing",
    [
        RENT + bar(),
        RENT + b"0.5 w 74 703 m 90.7 703 l S",
        RENT + bar(y=702) + bar(y=703.5),
        RENT + bar(right=82) + bar(left=82),
        b"0 1 -1 0 800 0 cm " + RENT + bar(),
        b"-1 0 0 -1 595 842 cm " + RENT + bar(),
    ],
    ids=["bar", "line", "double", "pieces", "sideways", "upside down"],
)
async def test_line_through_text(lines_of, drawing):
    assert (await lines_of("a.pdf", drawn_pdf(drawing)))[1:] == MARKED


async def test_several_words_and_lines(lines_of):
    drawing = RENT + bar(50, 147) + placed(50, 688, "850 900") + bar(50, 69.5, 690.7)
    assert (await lines_of("a.pdf", drawn_pdf(drawing)))[1:] == [
        "[struck out: Rent 850900 a month]",
        "[struck out: 850] 900",
    ]


async def test_line_in_a_group(lines_of):
    content = bar(24, 40.7, 602.7)
    pdf = drawn_pdf(
        RENT + b"1 0 0 1 50 100 cm /X Do",
        objects=[
            b"<</Subtype/Form/BBox[0 0 595 842]/Length %d>>\nstream\n%s\nendstream"
            % (len(content), content)
        ],
        page_keys=b"/Resources<</Font<</F 3 0 R>>/XObject<</X 4 0 R>>>>",
    )
    assert (await lines_of("a.pdf", pdf))[1:] == MARKED


@pytest.mark.parametrize(
    "drawing",
    [
        bar(y=698.5),
        bar(y=700),
        bar(y=707.5),
        bar(20, 300),
        bar(74, 300),
        bar(20, 90.7),
        bar(y=699, height=7.5),
        b"".join(bar(left, left + 16.7) for left in (7.2, 23.9, 40.6, 57.3, 74)),
        b"".join(bar(y=699 + step, height=1) for step in range(9)),
        bar(50, 57.3),
        b"".join(bar(left, left + 5.5) for left in range(30, 200, 11)),
    ],
    ids=[
        *("underline", "form line", "overline", "rule", "runs on", "runs in"),
        *("highlight", "rule in pieces", "shading", "one letter", "dashes"),
    ],
)
async def test_other_lines_mark_nothing(lines_of, drawing):
    assert (await lines_of("a.pdf", drawn_pdf(RENT + drawing)))[1:] == PLAIN


@pytest.mark.parametrize(
    ("kind", "expected"),
    [(b"StrikeOut", MARKED), (b"StrikeOut/F 2", PLAIN), (b"Underline", PLAIN)],
)
async def test_annotation(lines_of, kind, expected):
    keys = (
        b"/Annots[<</Subtype/%s/Rect[74 697 91 709]"
        b"/QuadPoints[74 709 91 709 74 697 91 697]>>]" % kind
    )
    assert (await lines_of("a.pdf", drawn_pdf(RENT, page_keys=keys)))[1:] == expected


async def test_table_keeps_its_columns(lines_of):
    rows = [("Item", "Price"), ("Tea", "850900"), ("Milk", "120")]
    drawing = b"".join(
        placed(20, 712 - 12 * at, name) + placed(74, 712 - 12 * at, price)
        for at, (name, price) in enumerate(rows)
    )
    lines = await lines_of("a.pdf", drawn_pdf(drawing + bar()))
    assert lines[-2:] == ["| Tea | [struck out: 850]900 |", "| Milk | 120 |"]


async def test_a_drawing_is_not_searched(lines_of):
    pdf = drawn_pdf(RENT + bar() + bar(y=100) * 2000)
    assert (await lines_of("a.pdf", pdf))[1:] == PLAIN
