"""Numbers and dates come back as they were meant, however they are spelled."""

from datetime import date, timedelta
from decimal import Decimal
from random import Random

import pytest

GROUPINGS = [
    (",", "."),
    (".", ","),
    ("'", "."),
    ("\u202f", ","),
    (" ", ","),
    ("", "."),
    ("", ","),
]
NEGATIVES = ["-{}", "({})", "{}-", "−{}", "{} DR"]
UNITS = ["{}", "£{}", "{} €", "CHF {}", "{} kr", "{} kWh"]
DATES = [
    *(
        "%Y-%m-%d",
        "%d.%m.%Y",
        "%d/%m/%Y",
        "%m/%d/%Y",
        "%d-%m-%y",
        "%m/%d/%y",
        "%Y/%m/%d",
    ),
    *("%d-%b-%y", "%d %B %Y", "%b %d, %Y", "%a, %d %b %Y", "%Y%m%d", "%Y年%m月%d日"),
]


def spelled(amount, grouping, negative, unit):
    digits = f"{abs(amount):,.2f}".translate(dict(zip(b",.", grouping, strict=True)))
    if amount >= 0:
        return unit.format(digits)
    if negative == "{}-":
        return unit.format(f"{digits}-")
    return negative.format(unit.format(digits))


async def test_known_values_in_many_spellings(query):
    random = Random(7)
    for number in range(6):
        amounts = [
            Decimal(random.randint(-(10**9), 10**9)) / 10 ** random.randint(2, 6)
            for _ in range(40)
        ]
        amounts = [round(one, 2) for one in amounts]
        days = [date(2020, 1, 1) + timedelta(random.randrange(3000)) for _ in amounts]
        styles = [
            (grouping, random.choice(NEGATIVES), random.choice(UNITS))
            for grouping in GROUPINGS * 3
        ]
        lines = [
            [*(spelled(amount, *style) for style in styles), *map(day.strftime, DATES)]
            for amount, day in zip(amounts, days, strict=True)
        ]
        names = [f"k{at}" for at in range(len(lines[0]))]
        delimiter = random.choice(",;\t")
        content = "".join(
            delimiter.join(f'"{one}"' for one in line) + "\n"
            for line in (names, *lines)
        )
        name = f"{number}.csv"
        sums = ", ".join(f"sum({one})" for one in names[: len(styles)])
        result = await query(content, f"SELECT {sums} FROM t", name)
        assert result["rows"] == [[float(sum(amounts))] * len(styles)], styles
        same = " AND ".join(f"{one} = {names[-1]}" for one in names[len(styles) :])
        result = await query(content, f"SELECT {names[-1]} FROM t WHERE {same}", name)
        assert result["rows"] == [[str(day)] for day in days]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1.234", "12,5"], [1234, 12.5]),
        (["1,23,456.00", "1.5E+3", "１２．５"], [123456, 1500, 12.5]),
        (["12,-", "3,50"], [12, 3.5]),
        (["10.00", "4.00 CR"], [10, -4]),
        (["10.00 Dr.", "500 dr", "10,00 D", "4,00 C"], [-10, -500, -10, 4]),
        (["-10.00", "4.00 CR"], [-10, 4]),
        (["$1.50", "$ -", "$-"], [1.5, 0, 0]),
        (["21.50 C", "20.5 C"], [21.5, 20.5]),
        (["1,200円", "△300円"], [1200, -300]),
        (["12kWh", "3.5kWh"], [12, 3.5]),
        (["120:-", "30."], [120, 30]),
        (["1.200 €", "300 €"], [1200, 300]),
        (["0012345678", "98765432"], ["0012345678", "98765432"]),
        (["4111111111111111"], ["4111111111111111"]),
        (["4111 1111 1111 1111"], ["4111 1111 1111 1111"]),
        (["R123", "TOP10"], ["R123", "TOP10"]),
        (['="0042"'], ["0042"]),
        (["500 g", "1 kg"], ["500 g", "1 kg"]),
        (["5. März 2026", "3 août 2026"], ["2026-03-05", "2026-08-03"]),
        (["2026년 2월 3일"], ["2026-02-03"]),
        (["13.01.2026 10:00:00 CET"], ["2026-01-13 10:00:00"]),
        (
            ["13.01.2026 10:00-11:00", "13.01.2026 23:00 - 24:00"],
            ["2026-01-13 10:00:00", "2026-01-13 23:00:00"],
        ),
        (["2026-01-13T10:00-05:00"], ["2026-01-13 15:00:00"]),
        (["1/13/2026 1:05 PM"], ["2026-01-13 13:05:00"]),
        (["2026-06-30T23:30:00.000Z"], ["2026-07-01 00:30:00"]),
    ],
)
async def test_cells(query, cells, values):
    content = "Name;Value\n" + "".join(f"x;{one}\n" for one in cells)
    assert (await query(content, "SELECT Value FROM t"))["rows"] == [
        [one] for one in values
    ]


@pytest.mark.parametrize(
    ("country", "row"), [("DE", [1234, "2026-02-01"]), ("US", [1.234, "2026-01-02"])]
)
async def test_country_decides_what_the_file_does_not(hass, query, country, row):
    await hass.config.async_update(country=country)
    result = await query("Cost;Day\n1.234;01/02/2026\n", "SELECT * FROM t")
    assert result["rows"] == [row]
    assert result["note"].count("a guess from the home's country") == 2


async def test_last_cell_of_a_long_column_decides(query):
    content = "Cost;Day\n" + "1.000;01/02/2026\n" * 30_000 + "0,5;01/13/2026\n"
    assert await query(content, "SELECT sum(Cost) AS c, min(Day) AS d FROM t") == {
        "columns": ["c", "d"],
        "rows": [[30_000_000.5, "2026-01-02"]],
    }


async def test_mixed_currencies_are_named(query):
    result = await query("Item;Cost\na;£1.50\nb;$2.00\n", "SELECT sum(Cost) FROM t")
    assert "mixes units, which are not converted ($; £)" in result["note"]


async def test_no_float_dust(query):
    content = "Item,Cost\na,1000000.10\nb,0.20\nc,-1000000.30\n"
    assert (await query(content, "SELECT sum(Cost) FROM t"))["rows"] == [[0]]
