"""The remember tool, and the file that it keeps."""

import asyncio

import pytest

from custom_components.extended_openai_conversation.knowledge.memory import (
    newest_memories,
)
from homeassistant.util import dt as dt_util
from tests.common import Caller, tools, write

OWN = "# Facts\r\n\r\n* Paul has our ladder\r\n* Paul has our ladder rack\r\nBins: Tuesday"


@pytest.fixture
async def agent(make_agent):
    return await make_agent(file_tools=["remember", "search_files"])


@pytest.fixture
def memory(workspace):
    return workspace / "memory.md"


def line(fact):
    return f"- {dt_util.now().date()}: {fact}"


async def test_off_unless_ticked(agent):
    data = {k: v for k, v in agent.subentry.data.items() if k != "file_tools"}
    agent.hass.config_entries.async_update_subentry(
        agent.entry, agent.subentry, data=data
    )
    assert "remember" not in tools(await agent.request())


async def test_a_fact_is_one_line_that_search_finds(agent, memory):
    fact = {"fact": " Paul has\n# our ladder ", "replaces": None}
    result = await agent.call("remember", fact, by=Caller.NOBODY)
    assert result == {"success": True, "path": "memory.md"}
    assert memory.read_text() == line("Paul has # our ladder\n")
    [hit] = (await agent.call("search_files", {"query": "ladder"}))["results"]
    assert "Paul" in hit["text"]


async def test_only_the_one_line_is_dropped(agent, memory):
    write(memory, OWN)
    for arguments in ({"fact": "New", "replaces": "paul"}, {"fact": " "}):
        assert "Not remembered" in (await agent.run("remember", arguments))["error"]
    assert memory.read_bytes().decode() == OWN

    back = {"fact": "The ladder is back", "replaces": "paul has our  ladder"}
    assert (await agent.run("remember", back))["replaced"] == "Paul has our ladder"
    assert "note" in await agent.run("remember", {"fact": "Hi", "replaces": "drill"})
    await agent.run("remember", {"fact": "Bye", "replaces": " "})

    added = "".join(f"\r\n{line(one)}" for one in ("The ladder is back", "Hi", "Bye"))
    text = memory.read_bytes().decode()
    assert text == OWN.replace("* Paul has our ladder\r\n", "") + f"{added}\r\n"
    assert list(newest_memories(text))[2:] == [
        line("The ladder is back")[2:],
        "Bins: Tuesday",
        "Paul has our ladder rack",
    ]


async def test_facts_at_the_same_time(agent, memory):
    facts = [f"Fact {number}" for number in range(10)]
    await asyncio.gather(*(agent.run("remember", {"fact": one}) for one in facts))
    await agent.run("remember", {"fact": facts[0].lower()})
    assert sorted(memory.read_text().splitlines()) == list(map(line, facts))
