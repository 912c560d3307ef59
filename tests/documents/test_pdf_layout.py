"""Text that a PDF does not draw line by line."""

from random import Random
import re

import pytest

from custom_components.extended_openai_conversation.documents.layout import (
    PlacedWord,
    text_lines,
)

from .jobs import read
from .pdfs import drawn_pdf, placed
from .reading import lines_of_fixture  # noqa: F401


def page(*texts):
    return drawn_pdf(b"".join(placed(*text) for text in texts))


async def test_table_with_a_cell_of_two_lines(lines_of):
    pdf = page(
        *[(50, 800, "Code"), (200, 800, "Meaning")],
        *[(50, 787, "E24"), (200, 787, "The drain"), (200, 774, "is blocked")],
        *[(50, 761, "E15"), (200, 761, "A leak")],
        (50, 700, "Call the service."),
    )
    assert (await lines_of("a.pdf", pdf))[-5:] == [
        "| Code | Meaning |",
        "| E24 | The drain |",
        "|  | is blocked |",
        "| E15 | A leak |",
        "Call the service.",
    ]


def rows(*table, xs=(50, 120, 340, 420, 500), top=780):
    """Return the places of a table's cells, row by row."""
    return [
        (x, top - 14 * number, text)
        for number, row in enumerate(table)
        for x, text in zip(xs, row, strict=False)
        if text
    ]


def prose(x, top, count):
    return [
        (x, top - 12 * line, f"words of line {line} in the column at {x:03} go on")
        for line in range(count)
    ]


def piped(*table):
    return [f"| {' | '.join(row)} |" for row in table]


ORDERS = {
    "as read": list,
    "by row": lambda cells: sorted(cells, key=lambda cell: (-cell[1], cell[0])),
    "by column": lambda cells: sorted(cells, key=lambda cell: (cell[0], -cell[1])),
    "backwards": lambda cells: cells[::-1],
    "shuffled": lambda cells: Random(1).sample(cells, len(cells)),
}
HEADER = ("Date", "Details", "Paid out", "Paid in", "Balance")
STATEMENT = [
    HEADER,
    ("03 Mar", "Grocer in the high street of the town", "41.20", "", "958.80"),
    ("04 Mar", "Refund for the kettle that did not work", "", "19.99", "978.79"),
]


@pytest.mark.parametrize("order", ORDERS)
async def test_order_of_drawing_does_not_matter(lines_of, order):
    due = [("Amount that is due this month", "84.35"), ("Day it is taken", "23.03.")]
    columns = prose(50, 740, 6) + prose(320, 740, 6)
    cells = [*rows(*due, xs=(50, 480)), *columns, *rows(*STATEMENT, top=640)]
    assert (await lines_of("a.pdf", page(*ORDERS[order](cells))))[1:] == [
        *piped(*due),
        *(text for _, _, text in columns),
        *piped(*STATEMENT),
    ]


@pytest.mark.parametrize("order", ORDERS)
async def test_two_columns_of_sentences_are_a_table(lines_of, order):
    table = [
        ("Problem", "Remedy"),
        ("The machine does not start at all.", "Close the door until it clicks."),
        ("Water stays in the bottom of the tub.", "Clean the filter and the hose."),
        ("The glasses come out with a white film.", "Add salt to the softener."),
        ("There is foam under the open door.", "Use less of the rinse aid next time."),
    ]
    pdf = page(*ORDERS[order](rows(*table, xs=(50, 300))))
    assert (await lines_of("a.pdf", pdf))[1:] == piped(*table)


@pytest.mark.parametrize("count", [1, 2])
@pytest.mark.parametrize("amounts", [("1.10", ""), ("", "1.10")])
@pytest.mark.parametrize("margin", [0, 25])
async def test_table_goes_on_without_its_header(lines_of, amounts, count, margin):
    more = [("07 Mar", "Interest", *amounts, "979.89")] * count
    second = b"".join(placed(x + margin, y, text) for x, y, text in rows(*more))
    pdf = drawn_pdf(b"".join(placed(*cell) for cell in rows(*STATEMENT)), second)
    assert (await lines_of("a.pdf", pdf))[-count:] == piped(*more)


@pytest.mark.parametrize("width", [4, 5])
async def test_column_that_was_empty_is_filled_beside_its_heading(lines_of, width):
    header, paid = HEADER[:width], STATEMENT[1][:width]
    more = [("07 Mar", "Interest", "", "1.10", "979.89")[:width]] * 2
    xs = (50, 120, 385, 465, 520)
    pages = (rows(header) + rows(paid, paid, xs=xs, top=766), rows(*more, xs=xs))
    pdf = drawn_pdf(*(b"".join(placed(*cell) for cell in one) for one in pages))
    assert (await lines_of("a.pdf", pdf))[-2:] == piped(*more)


async def test_last_row_of_two_cells_keeps_its_columns(lines_of):
    last = ("", "Interest", "", "1.10", "")
    pages = (rows(*STATEMENT), rows(("Bank", "", "", "", "2"), top=830) + rows(last))
    pdf = drawn_pdf(*(b"".join(placed(*cell) for cell in one) for one in pages))
    assert (await lines_of("a.pdf", pdf))[-2:] == ["Bank 2", *piped(last)]


async def test_heading_of_an_empty_column_does_not_move_to_the_labels(lines_of):
    table = [("", "Unit price", "Tax", "Total"), *[("Line", "", "5.00", "29.99")] * 2]
    pdf = page(*rows(*table, xs=(50, 340, 420, 500)))
    assert (await lines_of("a.pdf", pdf))[1:] == piped(*table)


async def test_amount_below_two_columns_stays_with_its_label(lines_of):
    pdf = page(
        *prose(50, 740, 4),
        *prose(320, 740, 4),
        (50, 670, "Here is your bill for the month of March"),
        *[(430, 657, "Net"), (500, 657, "Gross")],
        *[(50, 644, "To be taken from your account in April"), (500, 644, "12.99")],
        (50, 631, "Thank you for being a customer of ours"),
    )
    [line] = [line for line in await lines_of("a.pdf", pdf) if "12.99" in line]
    assert "To be taken" in line


async def test_heading_below_two_columns_follows_both(lines_of):
    below = [
        (50, 655, "Options"),
        (50, 642, "a line across both columns " * 4 + "ends"),
    ]
    cells = prose(50, 740, 6) + prose(320, 740, 6) + below
    assert (await lines_of("a.pdf", page(*cells)))[1:] == [text for *_, text in cells]


async def test_heading_of_a_table_below_two_columns_follows_both(lines_of):
    columns = prose(50, 740, 6) + prose(320, 740, 6)
    table = [("Fault", "Cause", "Cure"), ("E1", "a long cause " * 4 + "ends", "Wait")]
    cells = [
        *columns,
        (50, 652, "Faults", 15),
        *rows(*table, xs=(50, 150, 450), top=625),
    ]
    assert (await lines_of("a.pdf", page(*cells)))[1:] == [
        *(text for *_, text in columns),
        "Faults",
        *piped(*table),
    ]


async def test_later_page_of_a_table_is_told_its_header(hass, lines_of):
    pages = (rows(*STATEMENT), rows(*STATEMENT[1:]))
    pdf = drawn_pdf(*(b"".join(placed(*cell) for cell in one) for one in pages))
    assert piped(HEADER)[0] in (await read(hass, "a.pdf", pdf, offset=-1))["note"]


async def test_sideways_table_beside_upright_text(lines_of):
    text = prose(50, 200, 10)
    upright = b"".join(placed(*cell) for cell in text)
    table = b"".join(placed(*cell) for cell in rows(*STATEMENT, top=500))
    pdf = drawn_pdf(upright + b"0 1 -1 0 595 250 cm " + table)
    assert (await lines_of("a.pdf", pdf))[1:] == [
        *(line for _, _, line in text),
        *piped(*STATEMENT),
    ]


async def test_skewed_rows_stay_together(lines_of):
    table = b"".join(placed(*cell) for cell in rows(*STATEMENT))
    pdf = drawn_pdf(b"0.9994 0.035 -0.035 0.9994 20 0 cm " + table)
    assert (await lines_of("a.pdf", pdf))[1:] == piped(*STATEMENT)


@pytest.mark.parametrize("y", [770, 758], ids=["middle", "foot"])
async def test_code_begins_its_row(lines_of, y):
    pdf = page(
        *[(50, 800, "E15"), (200, 800, "A leak")],
        *[(50, y, "E24"), (200, 782, "The drain"), (200, 770, "or the pump")],
        (200, 758, "is blocked"),
    )
    assert (await lines_of("a.pdf", pdf))[1:3] == piped(
        ("E15", "A leak"), ("E24", "The drain")
    )


async def test_values_typed_on_blanks_follow_their_labels(lines_of):
    pdf = page(
        (50, 800, "Name: ____________ Town: ____________"),
        *[(190, 801, "Leeds"), (90, 801, "Ann")],
    )
    [_, line] = await lines_of("a.pdf", pdf)
    assert line.replace("_", "").split() == ["Name:", "Ann", "Town:", "Leeds"]


async def test_word_broken_in_a_cell_comes_together_with_its_hyphen(lines_of):
    table = [
        ("E24", "Clean the fil-", "Daily"),
        ("", "ter well", ""),
        ("E1", "Go", "Now"),
    ]
    pdf = page(*rows(*table))
    assert (await lines_of("a.pdf", pdf))[1] == "| E24 | Clean the fil-ter | Daily |"


def boxes(*cells):
    return [PlacedWord(x, y, x + 5 * len(text), y + 10, text) for x, y, text in cells]


def test_table_from_right_to_left():
    words = boxes(
        *[(400, 0, "תאריך"), (300, 0, "פרטים"), (150, 0, "חובה"), (50, 0, "זכות")],
        *[(400, 14, "03/03"), (310, 14, "החזר"), (282, 14, "Leumi"), (259, 14, "Bank")],
        (50, 14, "19.99"),
    )
    assert text_lines(words) == piped(
        ("תאריך", "פרטים", "חובה", "זכות"), ("03/03", "החזר Bank Leumi", "", "19.99")
    )


def test_percent_sign_stays_with_its_number_from_right_to_left():
    words = boxes((0, 0, "17"), (10, 0, "%"), (19, 0, "הנחה"))
    assert text_lines(words) == ["הנחה 17%"]


def test_justified_line_is_no_row_of_a_table():
    words = boxes(
        *[(0, 0, "the"), (35, 0, "hose"), (75, 0, "must"), (115, 0, "not")],
        *[(0, 12, "lie"), (35, 12, "flat"), (75, 12, "when"), (115, 12, "wet")],
    )
    assert text_lines(words) == ["the hose must not", "lie flat when wet"]


@pytest.mark.parametrize("seed", range(40))
def test_no_word_is_lost_or_doubled_wherever_it_stands(seed):
    random = Random(seed)
    words = []
    for number in range(random.randint(1, 150)):
        text = f"<{number}>" + " on and on" * random.choice([0, 0, 1, 3])
        x = random.choice([0, 40, 200, 230, 400]) + random.choice(
            [0, 0, random.random()]
        )
        y, size = (
            random.randint(0, 80) * random.choice([6, 12]),
            random.choice([10, 10, 18]),
        )
        words.append(PlacedWord(x, y, x + size * len(text) / 2, y + size, text))
    found = re.findall(r"<(\d+)>", " ".join(text_lines(words)))
    assert sorted(map(int, found)) == list(range(len(words)))
