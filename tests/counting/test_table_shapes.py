"""Exports as banks and people write them give the clean file's sum, or say why not."""

import gzip

import pytest

from tests.documents.workbooks import cell, grid, ods, xls, xlsx

HEADER = "Date,Payee,Amount\n"
ROWS = (
    "2026-01-05,Bakery,4.10\n2026-01-17,Total Energies,60.20\n2026-02-03,Café,-2.25\n"
)
CLEAN = HEADER + ROWS
SUM = "SELECT count(*), sum(Amount) FROM t"


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("cp1252"),
        gzip.compress(CLEAN.encode(), mtime=0),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", ",,\n\n"),
        "sep=|\n" + CLEAN.replace(",", "|"),
        "My statement; all accounts\n\n" + CLEAN,
        CLEAN.replace("Bakery", '"The "Old" Bakery"'),
        CLEAN.replace("Bakery", '"Bakery,\nMain Street"'),
        CLEAN.replace("2026-01-05,Bakery,4.10", '"2026-01-05,""Bakery, Ltd"",4.10"'),
    ],
)
async def test_same_table_saved_another_way(query, content):
    assert await query(content, SUM) == {
        "columns": ["count(*)", "sum(Amount)"],
        "rows": [[3, 62.05]],
    }


@pytest.mark.parametrize(
    ("content", "named"),
    [
        ('Account,12345\nBalance,"6,666.66"\n\n' + CLEAN, "row 2 (Balance | 6,666.66)"),
        (CLEAN + "Total,,62.05\n", "totals: row 5 (Total | 62.05)"),
        (CLEAN + ",,62.05\n", "totals: row 5 (62.05)"),
        (CLEAN + "2026-02-28,Summe,62.05\n", "totals: row 5"),
        (CLEAN + ",Closing balance,1000.00\n", "totals: row 5"),
        (HEADER + ",Total,62.05\n" + ROWS, "totals: row 2"),
        (
            CLEAN.replace("2026-02", ",January total,64.30\n2026-02")
            + ",February total,-2.25\n,Grand total,62.05\n",
            "row 4 (January total | 64.3",
        ),
        (CLEAN + "Printed by the bank\n", "stray lines: row 5 (Printed by the bank)"),
        (CLEAN.replace("2026-02", HEADER + "2026-02"), "repeats of the header: row 4"),
        (HEADER + "day,who,pounds\n" + ROWS, "second line of the header: row 2"),
        (CLEAN.replace("4.10\n", "4.10\n,two loaves\n"), "Joined to the text"),
    ],
)
async def test_rows_that_are_no_records_are_left_out_and_named(query, content, named):
    result = await query(content, SUM)
    assert result["rows"] == [[3, 62.05]]
    assert named in result["note"]


async def test_continuation_belongs_to_its_row(query):
    content = CLEAN.replace("4.10\n", "4.10\n,AMAZON MARKETPLACE\n")
    result = await query(content, "SELECT Amount FROM t WHERE Payee LIKE '%amazon%'")
    assert result["rows"] == [[4.1]]


async def test_payee_named_total_is_counted(query):
    result = await query(CLEAN + "2026-02-04,TOTAL,50.00\n2026-02-05,Café,1\n", SUM)
    assert result["rows"] == [[5, 113.05]]
    assert "Counted, but may be totals: row 5" in result["note"]


async def test_no_header(query):
    result = await query(ROWS, "SELECT sum(c3), min(c1) FROM t")
    assert result["rows"] == [[62.05, "2026-01-05"]]
    assert "no header" in result["note"]


async def test_years_can_be_the_header(query):
    result = await query(
        "Item,2025,2026\nRent,900,950\nPower,80,90\n", 'SELECT sum("2026") FROM t'
    )
    assert result["rows"] == [[1040]]


async def test_header_of_two_rows_tells_like_columns_apart(query):
    content = "Date,Power,,Gas,\n,kWh,Cost,kWh,Cost\n2026-01-01,10,3,20,2\n2026-01-02,9,3,8,1\n"
    result = await query(content, 'SELECT Date, "Gas Cost" FROM t')
    assert result["rows"] == [["2026-01-01", 2], ["2026-01-02", 1]]


async def test_one_column_with_decimal_commas(query):
    assert (await query("Amount\n1,50\n2,25\n", SUM))["rows"] == [[2, 3.75]]


async def test_cells_that_do_not_fit_are_null_and_named(query):
    content = CLEAN + "Pending,Garage,10\n2026-02-09,Vet,about 30\n"
    result = await query(content, "SELECT max(Date), sum(Amount), max(Amount) FROM t")
    assert result["rows"] == [["2026-02-09", 72.05, 60.2]]
    assert "row 5: 'Pending'" in result["note"]
    assert "row 6: 'about 30'" in result["note"]
    assert "note" not in await query(content, "SELECT Payee FROM t")


async def test_unquoted_comma_is_named(query):
    result = await query(CLEAN + "2026-02-09,Rent,1,200.00\n", SUM)
    assert "more cells than the header" in result["note"]


async def test_unclosed_quote_is_refused(query):
    result = await query(CLEAN.replace("Bakery", '"Bakery'), SUM)
    assert "quote on line 2" in result["error"]


async def test_workbook_gives_stored_values(query):
    rows = "".join(
        f'<row r="{at}">{cell(f"A{at}", day, 2)}{cell(f"B{at}", 1.234, 1)}</row>'
        for at, day in ((2, 46027), (3, 46028))
    )
    book = xlsx(grid(["Day", "kWh"]) + rows, formats=["0", "mmm yy"])
    result = await query(book, "SELECT max(Day), sum(kWh) FROM data", "use.xlsx")
    assert result == {
        "columns": ["max(Day)", "sum(kWh)"],
        "rows": [["2026-01-06", 2.468]],
    }


async def test_older_and_open_workbooks_give_stored_values(query):
    book = xls([("Share", "General"), (0.256, "0%"), (0.5, "0%")])
    assert (await query(book, "SELECT sum(Share) FROM t", "a.xls"))["rows"] == [[0.756]]
    row = "<t:table-row><t:table-cell {}><x:p>{}</x:p></t:table-cell></t:table-row>".format
    book = ods(
        f"""<t:table t:name="S">{row("", "Cost")}{row('o:value="1.234"', "1 €")}</t:table>"""
    )
    assert (await query(book, "SELECT sum(Cost) FROM s", "b.ods"))["rows"] == [[1.234]]


async def test_merged_label_is_repeated_but_not_a_merged_amount(query):
    merges = '<mergeCells><mergeCell ref="A2:A3"/><mergeCell ref="C2:C3"/></mergeCells>'
    book = xlsx(
        grid(["Room", "Item", "Cost"], ["Hall", "Lamp", 9.5], [None, "Bulb"]),
        after=merges,
    )
    sql = "SELECT count(*), sum(Cost) FROM t WHERE Room = 'Hall'"
    assert (await query(book, sql, "rooms.xlsx"))["rows"] == [[2, 9.5]]


async def test_each_sheet_goes_by_its_name(query):
    book = xlsx(grid(["Cost"], [1], [5]), hidden=grid(["Plan"], [7]))
    first, second = (await query(book, name="budget.xlsx"))["tables"]
    assert (first["name"], first["sheet"], first["row_count"]) == ("t", "Data", 2)
    sql = f'SELECT (SELECT sum(Cost) FROM Data) - Plan FROM "{second["name"]}"'
    assert (await query(book, sql, "budget.xlsx"))["rows"] == [[-1]]


async def test_sheet_of_notes_is_not_the_first_table(query):
    row = "<t:table-row><t:table-cell><x:p>{}</x:p></t:table-cell></t:table-row>".format
    book = ods(
        f'<t:table t:name="About">{row("Read me")}{row("Made by the bank")}</t:table>'
        f'<t:table t:name="Data">{row("Amount")}{row(7)}</t:table>'
    )
    assert (await query(book, SUM, "book.ods"))["rows"] == [[1, 7]]


async def test_long_sheet_keeps_its_rows_and_merged_labels(query):
    merges = '<mergeCells><mergeCell ref="A2:A12001"/></mergeCells>'
    rows = grid(["Room", "Amount"], ["Hall", 1], *[[None, 1]] * 12_000)
    sql = f"{SUM} GROUP BY Room"
    result = await query(xlsx(rows, after=merges), sql, "long.xlsx")
    assert result["rows"] == [[1, 1], [12_000, 12_000]]


async def test_second_table_below_the_first_is_its_own(query):
    content = CLEAN + "\nIncome\nDate,Source,Pay\n2026-01-31,Salary,2000\n"
    result = await query(content, SUM)
    assert result["rows"] == [[3, 62.05]]
    assert '"t_2" (Date, Source, Pay)' in result["note"]
    assert (await query(content, "SELECT sum(Pay) FROM t_2"))["rows"] == [[2000]]


async def test_summary_above_a_statement_is_not_the_first_table(query):
    content = "Account,Opening,Closing\nA,100,103\nB,100,103\n\n" + CLEAN
    assert (await query(content, SUM))["rows"] == [[3, 62.05]]


@pytest.mark.parametrize(
    "header",
    ["Item,2026,2020,2023", "Item,2026 Plan,2026 Actual,Rest", "Item,1,2,3"],
)
async def test_periods_can_be_the_header(query, header):
    sql = f'SELECT sum("{header.split(",")[1]}") FROM t'
    result = await query(f"{header}\nRent,900,4,8\nPower,80,4,8\n", sql)
    assert result["rows"] == [[980]]


async def test_years_below_the_header_are_no_amounts(query):
    result = await query("Item,Amount,Plan\n,2025,2026\nRent,900,950\n", SUM)
    assert result["rows"] == [[1, 900]]


@pytest.mark.parametrize(
    ("content", "named"),
    [
        ("Af Bij,Amount\nAf,10\nBij,100\n", 'has no signs: "Af Bij"'),
        ("Currency,Amount\nEUR,10\nJPY,1000\n", "may mix currencies"),
        ("Item,Amount\nCar,1.5 k\nBike,200\n", "unit k in some cells only"),
        ("Item,Amount\nCar,€150\nBike,€50\nVAT,19%\n", "row 4: '19%'"),
        ("Item,Amount\nPay,9\n\nCosts\nItem,Amount\nRent,4\n", "row 4 (Costs)"),
        ("Item,Amount\nTea,12,50\nJam,3,20\n", "more cells than the header"),
        ("A,B,Amount,C\na,b,1,5\na,2,7\na,b,1,8\n", "fewer cells"),
    ],
)
async def test_what_a_plain_sum_would_miss_is_named(query, content, named):
    assert named in (await query(content, SUM))["note"]
