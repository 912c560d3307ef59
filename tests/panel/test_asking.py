"""The page's conversations, without a browser."""

from datetime import timedelta
import json
import os

from aiohttp import FormData
import pytest
from pytest_homeassistant_custom_component.common import async_fire_time_changed

from homeassistant.setup import async_setup_component
from homeassistant.util import dt as dt_util
from scripts.devtools.sample_household.formats import workbook
from tests.common import AGENT_ID, DOMAIN, write
from tests.documents.pdfs import text_pdf
from tests.support.model_server import call, text, tool_calls


@pytest.fixture
async def agent(hass, make_agent):
    agent = await make_agent(file_tools=["read_file", "search_files", "query_table"])
    assert await async_setup_component(hass, "websocket_api", {})
    return agent


@pytest.fixture
def ask(http):
    async def ask(words, file=None, **more):
        question = {"agent_id": AGENT_ID, "text": words, **more}
        form = FormData({"question": json.dumps(question)}, default_to_multipart=True)
        if file:
            form.add_field("file", file, filename="file")
        return await (await http.post(f"/api/{DOMAIN}/ask", data=form)).json()

    return ask


@pytest.fixture
def wait(hass, monkeypatch):
    """Return a function that lets minutes pass."""
    utcnow, passed = dt_util.utcnow, [timedelta()]
    monkeypatch.setattr(dt_util, "utcnow", lambda: utcnow() + passed[0])

    async def wait(minutes):
        for _ in range(minutes // 2):
            passed[0] += timedelta(minutes=2)
            async_fire_time_changed(hass, dt_util.utcnow())
            await hass.async_block_till_done()

    return wait


async def test_the_sources_of_an_answer(ask, server, workspace):
    write(workspace / "manual.pdf", text_pdf("Entkalken", "Entkalken: 120 Tage"))
    search = call("search_files", {"query": "entkalken", "path": "manual.pdf"})
    server.queue(
        tool_calls(search), tool_calls(search), text("Each 120 days (page 2).")
    )

    reply = await ask("When to descale?")

    assert [one["page"] for one in reply["sources"]] == [2, 1]
    assert set(reply["words"].split()) == {"entkalken", "120"}


@pytest.mark.parametrize(
    ("answer", "pages"),
    [
        ("It's 2 dogs, with the landlord's written consent.", [3]),
        ("Nur mit Erlaubnis (Seite 3).", [3]),
        ("1. Ask (page 3)\n2. Pay (p. 4)", [3, 4]),
    ],
)
async def test_a_file_that_was_read_whole_opens_at_the_answer(
    ask, server, workspace, answer, pages
):
    terms = ("Landlord", "The landlord may", "The landlord's written consent", "Fees")
    write(workspace / "lease.pdf", text_pdf(*terms))
    server.queue(tool_calls(call("read_file", {"path": "lease.pdf"})), text(answer))
    assert [one["page"] for one in (await ask("A dog?"))["sources"]] == pages


async def test_a_long_note_opens_at_the_answer(ask, server, workspace):
    filler = "The shed is tidy.\n" * 400
    write(workspace / "a.txt", f"{filler}The shed key is under the gnome.\n{filler}")
    read = tool_calls(call("read_file", {"path": "a.txt"}))
    server.queue(read, text("Under the gnome."))
    [source] = (await ask("Where is the key of the shed?"))["sources"]
    assert source["line"] == 401
    assert "gnome" in source["words"]


async def test_a_workbook_opens_at_the_sheet_that_was_queried(
    ask, command, server, workspace
):
    plan, spent = ([["Month", "Fuel"], ["May", cost]] for cost in (1, 2))
    write(workspace / "a.xlsx", workbook({"Plan": plan, "Really spent": spent}))
    sql = """SELECT Fuel FROM "really spent" WHERE Month = 'May'"""
    query = tool_calls(call("query_table", {"path": "a.xlsx", "sql": sql}))
    server.queue(query, text("Two."))
    reply = await ask("How much fuel?")
    place = {key: reply[key] for key in ("words", "sheets")}
    view = await command("view", path="a.xlsx", seek=True, **place)
    [cells] = [cells for number, _, cells in view["lines"] if number == view["focus"]]
    assert cells == [["", "May", ""], ["2"]]


async def test_a_conversation_and_its_file_last_an_hour(
    hass, ask, wait, command, server, workspace, outside, monkeypatch
):
    monkeypatch.setattr("tempfile.tempdir", str(outside))
    path = "attachment:long.txt"
    read = tool_calls(call("read_file", {"path": path, "limit": 1}))
    server.queue(read, text("Done"), text("Still here"))
    reply = await ask("Read it", b"A line of text\n" * 1_500_000, filename="long.txt")
    same = {"conversation_id": reply["conversation_id"]}
    assert [one.stat().st_size for one in outside.rglob("long.txt")] == [22_500_000]
    assert not os.listdir(workspace)

    await wait(12)
    assert (await ask("And now?", **same))["conversation_id"] in same.values()
    assert "Read it" in json.dumps(server.requests[-1].body)
    view = await command("view", path=path, **same)
    assert view["lines"][0] == [1, "text", [["A line of text"]]]

    await wait(74)
    assert (await ask("And now?", **same))["code"] == "conversation_ended"
    assert await command("view", path=path, **same) == "conversation_ended"
    assert not os.listdir(outside)
