"""The order in which the calls of one reply run."""

import asyncio

from homeassistant.helpers import llm
from tests.common import OtherTool, register_api, tool_results
from tests.support.model_server import call, tool_calls


async def test_later_calls_see_earlier_writes(make_agent, server, workspace):
    agent = await make_agent(file_tools=["read_file", "write_file"])
    calls = [call("write_file", {"path": "a.md", "content": "Title\n"})]
    for number in range(5):
        line = {"path": "a.md", "content": f"{number}\n", "append": True}
        calls += [call("read_file", {"path": "a.md"}), call("write_file", line)]
    server.queue(tool_calls(*calls))

    results = tool_results(await agent.request())

    lines = ["Title", *"01234"]
    assert (workspace / "a.md").read_text().split() == lines
    assert [one["content"].split() for one in results[1::2]] == [
        lines[:end] for end in range(1, 6)
    ]


async def test_reads_of_another_api_overlap_and_nothing_else(hass, make_agent, server):
    steps = []

    async def act(arguments):
        steps.append(f"+{arguments['id']}")
        for _ in range(5):
            await asyncio.sleep(0)
        steps.append(f"-{arguments['id']}")
        return {"ratio": 1 / (arguments["id"] - 3)}

    look = OtherTool("look", act)
    look.annotations = llm.ToolAnnotations(read_only=True)
    register_api(hass, look, OtherTool("change", act))
    agent = await make_agent(llm_hass_api=["other"])
    names = ("look", "look", "change", "change", "look", "look")
    server.queue(tool_calls(*(call(one, {"id": n}) for n, one in enumerate(names, 1))))

    results = tool_results(await agent.request())

    assert " ".join(steps) == "+1 +2 -1 -2 +3 -3 +4 -4 +5 +6 -5 -6"
    assert ["error" in one for one in results].index(True) == 2


async def test_waiting_calls_end_with_a_cancelled_turn(hass, make_agent, server):
    started, begun = [], asyncio.Event()

    async def hang(arguments):
        started.append(arguments["id"])
        begun.set()
        await asyncio.Event().wait()

    register_api(hass, OtherTool("change", hang))
    agent = await make_agent(llm_hass_api=["other"])
    server.queue(tool_calls(*(call("change", {"id": n}) for n in range(3))))
    turn = asyncio.create_task(agent.say())
    await begun.wait()

    turn.cancel()
    await asyncio.wait([turn])
    await hass.async_block_till_done()

    assert started == [0]
