"""A household's questions, each with the one call that the overview suggests."""

from pytest_homeassistant_custom_component.common import async_capture_events

from scripts.devtools.sample_household import generate, manuals, papers
from tests.common import AGENT_ID, DOMAIN, Caller, system_prompt, write
from tests.documents.pdfs import text_pdf
from tests.support.model_server import call, text, tool_calls

from .indexing import indexed


async def test_one_round(make_agent, workspace):
    agent = await make_agent(file_tools=["search_files"])
    home = generate(2026, log_lines=3000)
    home.write(workspace)
    await indexed(agent)

    def answer(start):
        return next(one for one in home.questions if one.text.startswith(start))

    async def search(query):
        return (await agent.action("search_files", query=query))["results"]

    prompt = system_prompt(await agent.request())
    assert f'{manuals.DISHWASHER} "Geschirrspüler GS 46' in prompt
    assert "bank/*.csv (4 files): t(Buchungstag date, Empfänger," in prompt
    assert "budget.xlsx: Plan(Month, Groceries number" in prompt
    assert "logs/home.log*" in prompt
    assert "salary" not in prompt

    places = [
        (hit["path"], hit["page"]) for hit in await search("dishwasher error E24")
    ]
    assert (manuals.DISHWASHER, 6) in places[:2]
    [first, *_] = await search("dishwasher Geschirrspüler error Störung E24")
    assert (first["path"], first["page"]) == (manuals.DISHWASHER, 6)

    days = [hit["date"] for hit in await search("when did I last descale")]
    assert next(filter(None, days)) == answer("When did I last descale").answer

    bill = answer("How much was the latest")
    assert (await search("Stromrechnung Rechnungsbetrag"))[0]["path"] == bill.path

    sql = """SELECT -sum("Betrag (EUR)") FROM t WHERE Empfänger LIKE '%rewe%'"""
    [[spent]] = (await agent.action("query_table", path="bank/*.csv", sql=sql))["rows"]
    assert f"{spent:.2f} EUR" == answer("How much did we spend at Rewe").answer

    lost = await agent.action("grep_files", path="logs/home.log*", pattern="lost")
    assert str(lost["total"]) == answer("How often did the internet").answer

    del home.dates[papers.RENT_INCREASE]  # Nothing recognises scans here.
    listed = {}
    for offset in (1, 101):
        listing = await agent.action("list_files", sort="newest", offset=offset)
        listed |= {
            one["path"]: one["date"] for one in listing["entries"] if "date" in one
        }
    assert listed == {path: day.isoformat() for path, day in home.dates.items()}


def test_the_household_is_the_same_each_time():
    assert generate(2026, 300).files == generate(2026, 300).files


async def test_sources(hass, make_agent, server, workspace):
    events = async_capture_events(hass, f"{DOMAIN}.conversation.finished")
    agent = await make_agent(file_tools=["read_file", "search_files"])
    write(workspace / "oven.pdf", text_pdf("Cover", "Walrus mode"))
    write(workspace / "private/walrus.md", "Walrus")
    await indexed(agent)
    search = ("search_files", {"query": "walrus"})
    refused = call("read_file", {"path": "private/walrus.md"})
    server.queue(
        tool_calls(call(*search), call(*search), refused), text("A"), text("B")
    )

    asking = {"agent_id": AGENT_ID, "text": "Walrus?", "by": Caller.USER}
    first = await agent.action("ask", **asking)
    second = await agent.action(
        "ask", **asking, conversation_id=first["conversation_id"]
    )

    assert first["sources"] == [{"path": "oven.pdf", "page": 2, "line": 4}]
    assert second["sources"] == []
    assert [event.data["sources"] for event in events] == [first["sources"], []]


async def test_a_guest_cannot_listen_for_sources(
    hass, make_agent, hass_ws_client, hass_read_only_access_token
):
    await make_agent()
    client = await hass_ws_client(hass, hass_read_only_access_token)
    event = f"{DOMAIN}.conversation.finished"
    await client.send_json_auto_id({"type": "subscribe_events", "event_type": event})
    assert (await client.receive_json())["error"]["code"] == "unauthorized"
