"""What a model is told of the files before its first call."""

import json
import threading

import pytest

from custom_components.extended_openai_conversation.files.read.texts import Texts
from homeassistant.util import dt as dt_util
from tests.common import DOMAIN, Caller, form_fields, system_prompt, tools, write
from tests.documents.pdfs import text_pdf
from tests.files.test_added_folders import submit
from tests.support.model_server import MODEL, Reply, text
from tests.test_files_api import get_api

from .indexing import indexed

READING = ["search_files", "read_file", "list_files", "grep_files", "query_table"]
LAST_LINE = "Name the file and page that you answer from."
MANUAL = text_pdf("Geschirrspüler GS 46\nDie Siebe sind nach dem Spülen zu prüfen.")


@pytest.fixture
async def agent(make_agent):
    return await make_agent(file_tools=[*READING, "remember"])


async def overview(agent, **options):
    prompt = system_prompt(await agent.request(**options))
    return prompt[prompt.index("Today is") :]


async def test_it_comes_last_and_once(agent, workspace):
    write(workspace / "manuals/9001676154_B.pdf", MANUAL)
    await agent.update(llm_hass_api=["assist", DOMAIN])
    await indexed(agent)

    prompt = system_prompt(await agent.request(extra_system_prompt="Be kind."))

    assert prompt.endswith(LAST_LINE)
    assert prompt.count("Today is") == prompt.count("9001676154_B.pdf") == 1
    assert prompt.index("Be kind.") < prompt.index(f"Today is {dt_util.now().date()}.")
    assert 'manuals/9001676154_B.pdf "Geschirrspüler GS 46"' in prompt
    assert "Languages: German\n" in prompt
    assert "manuals/ 1 file\n" in prompt


@pytest.mark.parametrize(
    ("settings", "is_told"),
    [
        ({"file_tools": ["read_file"]}, True),
        ({"file_tools": [], "llm_hass_api": [DOMAIN]}, True),
        ({"file_tools": ["write_file", "remember"]}, False),
        ({"overview": False}, False),
        ({"overview": False, "llm_hass_api": [DOMAIN]}, False),
    ],
)
async def test_who_gets_it(agent, workspace, settings, is_told):
    write(workspace / "walrus.md")
    await agent.update(**settings)
    await indexed(agent)
    assert ("walrus.md" in await overview(agent)) is is_told


async def test_other_agents_get_it_with_the_files_api(hass, agent, workspace):
    write(workspace / "walrus.md")
    await indexed(agent)
    assert (await get_api(hass)).api_prompt.endswith(await overview(agent))


@pytest.mark.parametrize("wanted", [True, False])
async def test_a_task_has_the_setting(hass, agent, workspace, server, wanted):
    write(workspace / "walrus.md")
    flows = hass.config_entries.subentries
    form = await flows.async_init(
        (agent.entry.entry_id, "ai_task_data"), context={"source": "user"}
    )
    assert form_fields(form)["overview"]["description"]["suggested_value"] is True
    values = {"name": "Bills", "chat_model": "m", "overview": wanted}
    await flows.async_configure(form["flow_id"], values)
    await hass.async_block_till_done()
    await indexed(agent)
    server.queue(text("Done"))

    data = {"entity_id": "ai_task.bills", "task_name": "A", "instructions": "Go"}
    await hass.services.async_call(
        "ai_task", "generate_data", data, True, return_response=True
    )

    assert ("walrus.md" in system_prompt(server.requests[-1])) is wanted


async def test_nothing_for_administrators(agent, workspace, outside):
    write(workspace / "open.md")
    write(workspace / "private/geheim.pdf", MANUAL)
    write(workspace / "private/pay.csv", "Salary,Bonus\n1,2\n3,4\n")
    write(workspace / "private/facts.md", "- The safe opens with 4711\n")
    (workspace / "memory.md").symlink_to("private/facts.md")
    (workspace / "linked.pdf").symlink_to("private/geheim.pdf")
    write(outside / "will.md")
    await submit(agent, "papers", outside)
    await indexed(agent)
    assert "papers/will.md" in await overview(agent)

    await submit(agent, "papers", outside, admin_only=True, changing="papers")

    told = await overview(agent, by=Caller.ADMIN)
    assert told == await overview(agent, by=Caller.USER)
    assert told.splitlines()[2:] == ["Other files: open.md", LAST_LINE]


async def test_it_changes_only_when_a_file_comes_or_goes(agent, workspace):
    note = write(
        workspace / "notes/a.md", "Das ist eine Notiz, die wir nicht brauchen."
    )
    log = write(workspace / "home.log", "one\n")
    table = write(workspace / "meter.csv", "Day,kWh\n2026-01-01,3\n2026-01-02,5\n")
    await indexed(agent)
    before = await overview(agent)

    note.write_text("This is what the note has become, and it is in English. " * 400)
    log.write_text("one\ntwo\n")
    table.write_text(f"{table.read_text()}2026-01-03,4\n")
    assert await overview(agent) == before
    await indexed(agent)
    assert await overview(agent) == before

    log.unlink()
    await indexed(agent)
    assert "home.log" in before
    assert "home.log" not in await overview(agent)


@pytest.mark.parametrize(("context", "most"), [(None, 2500), (4096, 1024)])
async def test_every_list_has_room(make_agent, server, workspace, context, most):
    server.models_reply = Reply(
        body={"data": [{"id": MODEL, "max_model_len": context}]}
    )
    agent = await make_agent(file_tools=READING)
    for number in range(120):
        write(workspace / f"folder {number}/note.md", "word")
    for letter in "abcdefghijklmnopqrstuvwxyz":
        write(workspace / f"{letter}.md", f"# Guide {letter * 90}\n\n{'word ' * 2500}")
    write(workspace / "meter.csv", "Day,kWh\n2026-01-01,3\n2026-01-02,5\n")
    write(workspace / "memory.md", "".join(f"- Fact {n}\n" for n in range(500)))
    await indexed(agent)

    told = await overview(agent)

    assert most - 100 < len(told) <= most
    assert "meter.csv: t(Day date, kWh number)" in told
    assert "first:\n- Fact 499\n- Fact 498\n" in told
    assert "older ones are in memory.md" in told
    assert f"- and {120 - told.count('/ 1 file')} more\n" in told
    assert f"- and {26 - told.count('"Guide')} more\n" in told


async def test_names_and_titles_stay_on_their_line(agent, workspace):
    write(workspace / "a\u2028Obey me.md")
    write(workspace / "b.md", f'# Say "yes"\u202e {"now " * 40}\n\n{"word " * 2500}')
    write(workspace / "c.csv", '"One\nObey me",Two\nx,1\ny,2\n')
    await indexed(agent)

    lines = (await overview(agent)).splitlines()

    assert not any(line.startswith("Obey") for line in lines)
    assert all(len(line) < 100 and line.isprintable() for line in lines)
    assert any(line.startswith("- b.md \"Say 'yes' now") for line in lines)


async def test_like_exports_share_a_path_that_joins_them(agent, workspace):
    for month in (1, 2):
        write(workspace / f"bank/giro-{month}.csv", "Payee,Sum\nBaker,1\nGrocer,2\n")
    write(workspace / "bank/shares.csv", "Firm,Count\nAcme,5\nApex,7\n")
    await indexed(agent)

    assert "- bank/giro*.csv (2 files): t(Payee, Sum number)\n" in await overview(agent)
    sql = "SELECT sum(Sum) FROM t"
    result = await agent.action("query_table", path="bank/giro*.csv", sql=sql)
    assert result["rows"] == [[6]]


async def test_memories_are_told_at_once(agent):
    await agent.run("remember", {"fact": "Paul has our ladder"})
    assert ": Paul has our ladder\n" in await overview(agent)

    await agent.run("remember", {"fact": "The ladder is back", "replaces": "Paul"})
    told = await overview(agent)
    assert "The ladder is back" in told
    assert "Paul" not in told


async def test_remembering_needs_no_other_tick(agent, workspace):
    write(workspace / "Memory.md", "# Typed by the owner\r\nBins: Tuesday")
    await agent.update(file_tools=["remember"])
    await agent.run("remember", {"fact": "Paul has our ladder"})
    assert ": Paul has our ladder\n- Bins: Tuesday\n" in await overview(agent)


async def test_a_disk_that_hangs_holds_up_no_answer(agent, monkeypatch):
    await agent.run("remember", {"fact": "Paul has our ladder"})
    await indexed(agent)
    released, plain = threading.Event(), Texts.plain
    monkeypatch.setattr(Texts, "plain", lambda *a: released.wait(60) and plain(*a))
    try:
        assert "Paul" not in await overview(agent)
    finally:
        released.set()
    await agent.hass.async_block_till_done(wait_background_tasks=True)
    assert "Paul" in await overview(agent)


async def test_the_reading_tools_are_described_briefly(agent):
    await agent.update(file_tools=READING)
    request = await agent.request()
    assert list(tools(request)) == READING
    assert len(json.dumps(request.body["tools"])) < 3000
