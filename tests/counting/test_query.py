"""What query_table's SQL can and cannot do."""

from zipfile import ZipFile

import pytest
from pytest_homeassistant_custom_component.common import async_capture_events

from tests.common import DOMAIN, Caller, denied, write
from tests.documents.pdfs import text_pdf

BANK = "Date,Paid to,Amount\n2026-01-05,MÜLLER,4\n2026-05-17,Αθήνα,3\n"
DESCRIPTION = {
    "name": "t",
    "row_count": 2,
    "columns": {"Date": "date", "Paid to": "text", "Amount": "number"},
    "first_rows": [["2026-01-05", "MÜLLER", 4], ["2026-05-17", "Αθήνα", 3]],
}


async def test_without_sql_the_tables_are_described(query):
    assert await query(BANK) == {"tables": [DESCRIPTION]}


@pytest.mark.parametrize(
    ("sql", "cause"),
    [
        ('SELECT sum("Amuont") FROM t', "no such column"),
        ('SELECT sum("Paid to") FROM t', "cannot be added up"),
        ("""SELECT 1 FROM t WHERE "Paid to" >= '2026-01'""", "holds no ISO dates"),
        ("""SELECT strftime('%Y', "Paid to") FROM t""", "holds no ISO dates"),
        ("SELEC 1", "syntax error"),
        ("SELECT 1; SELECT 2", "one statement"),
        ("DELETE FROM t", "may only read"),
        ("ATTACH 'other.db' AS other", "may only read"),
        ("SELECT zeroblob(2000000000)", "too large"),
    ],
)
async def test_mistake_comes_with_the_description(query, sql, cause):
    result = await query(BANK, sql)
    assert cause in result["error"]
    assert result["tables"] == [DESCRIPTION]


async def test_runaway_query_is_stopped(query):
    endless = "WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x FROM n) "
    assert (
        "took more than"
        in (await query(BANK, f"{endless} SELECT count(*) FROM n"))["error"]
    )


@pytest.mark.parametrize(
    ("sql", "rows"),
    [
        ("""SELECT Amount FROM t WHERE "Paid to" LIKE '%müll_r'""", [[4]]),
        ("""SELECT Amount FROM t WHERE "Paid to" LIKE 'ΑΘΉΝΑ'""", [[3]]),
        ("""SELECT Amount FROM t WHERE lower("Paid to") = 'müller'""", [[4]]),
        ("SELECT sum(Amount) / count(*) FROM t", [[3.5]]),
        ("SELECT (strftime('%m', Date) + 2) / 3 FROM t", [[1], [2]]),
        ("""SELECT sum("Paid to" LIKE 'm%') FROM t""", [[1]]),
    ],
)
async def test_results(query, sql, rows):
    assert (await query(BANK, sql))["rows"] == rows


async def test_calculator(agent):
    result = await agent.call("query_table", {"sql": "SELECT 7/2, 0.1 + 0.2 - 0.3"})
    assert result == {"columns": ["7/2", "0.1 + 0.2 - 0.3"], "rows": [[3.5, 0]]}


async def test_long_result_says_what_it_left_out(query):
    result = await query("Name,Cost\n" + "something,1\n" * 2000, "SELECT * FROM t")
    assert len(str(result)) < 8000
    assert f"{2000 - len(result['rows'])} more rows are left out" in result["note"]


async def test_changed_file_is_loaded_again(query):
    assert (await query(BANK, "SELECT sum(Amount) FROM t"))["rows"] == [[7]]
    changed = BANK.replace(",4", ",5")
    assert (await query(changed, "SELECT sum(Amount) FROM t"))["rows"] == [[8]]


async def test_table_inside_an_archive_is_loaded_once(agent, workspace):
    async def databases_after_a_sum(content, total):
        if content:
            with ZipFile(workspace / "bank.zip", "w") as archive:
                archive.writestr("a.csv", content)
        arguments = {"path": "bank.zip/a.csv", "sql": "SELECT sum(Amount) FROM t"}
        await agent.call("search_files", {"query": "Müller"})
        assert (await agent.call("query_table", arguments))["rows"] == [[total]]
        return set(workspace.parent.rglob("tables/*.sqlite"))

    first = await databases_after_a_sum(BANK, 7)
    assert first
    assert await databases_after_a_sum(None, 7) == first
    assert await databases_after_a_sum(BANK.replace(",4", ",5"), 8) != first


async def test_exports_are_joined(agent, workspace):
    write(workspace / "bank/a.csv", "Day,Cost\n01/02/2026,1.5\n01/03/2026,7\n")
    write(workspace / "bank/b.csv", "Cost;Day\n2,25;02/20/2026\n")
    write(workspace / "bank/other.csv", "Name,Age\nAnn,4\n")
    sql = "SELECT file, min(Day), sum(Cost) FROM t GROUP BY file"
    result = await agent.call("query_table", {"path": "bank/*.csv", "sql": sql})
    # The second file shows that this bank writes the month first.
    assert result["rows"] == [
        ["bank/a.csv", "2026-01-02", 8.5],
        ["bank/b.csv", "2026-02-20", 2.25],
    ]
    assert result["note"] == "Left out, as their columns differ: bank/other.csv."


async def test_overlapping_and_unreadable_exports_are_named(agent, workspace):
    write(workspace / "a.csv", BANK)
    write(workspace / "b.csv", BANK)
    write(workspace / "c.csv", BANK.replace("MÜ", '"MÜ'))
    result = await agent.call(
        "query_table", {"path": "*.csv", "sql": "SELECT count(*) FROM t"}
    )
    assert result["rows"] == [[4]]
    assert "2 rows stand in more than one file" in result["note"]
    assert "c.csv" in result["note"]


async def test_private_tables_stay_private(agent, workspace):
    write(workspace / "a.csv", BANK)
    write(workspace / "private/b.csv", BANK)
    arguments = {"path": "**/*.csv", "sql": "SELECT DISTINCT file FROM t"}
    assert len((await agent.call("query_table", arguments))["rows"]) == 2
    guest = await agent.call("query_table", arguments, by=Caller.USER)
    assert guest == {"columns": ["file"], "rows": [["a.csv"]]}
    guest = await agent.call("query_table", {"path": "private/b.csv"}, by=Caller.USER)
    assert guest["error"] == denied("private/b.csv")


async def test_other_files_are_no_tables(query):
    assert "not a table" in (await query(text_pdf("Bill"), name="bill.pdf"))["error"]
    key = (
        "a,b\n" * 5000
        + "-----BEGIN PRIVATE KEY-----\n"
        + "MIIEvQIBADANBgkqhkiG9w0B\n" * 9
    )
    assert "MIIE" not in str(await query(key, "SELECT * FROM t WHERE a <> 'a'"))


async def test_action_is_audited(hass, agent, workspace):
    write(workspace / "bank.csv", BANK)
    events = async_capture_events(hass, f"{DOMAIN}_file_access")
    result = await agent.action("query_table", path="bank.csv", sql="SELECT 1 AS one")
    assert result == {"columns": ["one"], "rows": [[1]]}
    await hass.async_block_till_done()
    assert [(one.data["action"], one.data["path"]) for one in events] == [
        ("query", "bank.csv")
    ]


@pytest.mark.parametrize(
    ("select", "where", "value"),
    [
        ("sum(Debit)", "strftime('%Y', Time) = 2026", 15),
        ("count(*)", "strftime('%m', Time) IN (2, 3)", 1),
        ("count(*)", "strftime('%Y', Time) >= 2027", 0),
        ("count(*)", "Time BETWEEN '2026-01-01' AND '2026-01-31'", 2),
        ("count(*)", "t.Time = '2026-01-31'", 1),
        ("count(*)", "Payee NOT LIKE 'vet'", 2),
        ('sum("Credit" - t."Debit")', "1", 85),
        ("sum(Credit) - sum(Debit)", "Payee = 'Vet'", -10),
        ("count(*)", "Time >= '2026-01-31T09:00:00'", 2),
        ("sum('Debit')", "1", 15),
        ("sum(replace(replace(Debit / 4, '.', ''), ',', '.'))", "1", 3.75),
        ("replace(Payee, 'V', 'P')", "Debit = 10", "Pet"),
        ("sum(Debit + Start)", "1", 24),
        ("sum(Stop - Start)", "1", 3),
    ],
)
async def test_sql_that_plain_sqlite_would_answer_wrongly(query, select, where, value):
    content = (
        "Time,Payee,Debit,Credit,Start,Stop\n2026-01-05 09:00,Vet,10,,1,3\n"
        "2026-01-31 10:00,Pay,,100,3,\n2026-02-01 11:00,,5,,5,6\n"
    )
    result = await query(content, f"SELECT {select} FROM t WHERE {where}")
    assert (result["columns"], result["rows"]) == ([select], [[value]])


async def test_finding_nothing_shows_how_the_cells_are_written(query):
    sql = "SELECT sum(Cost) FROM t WHERE Month LIKE '2026%'"
    assert "'Jan 2026'" in (await query("Month,Cost\nJan 2026,5\n", sql))["note"]
