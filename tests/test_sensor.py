"""The token sensors."""

from tests.support.model_server import call, chunk, chunks, tool_calls, usage

from .common import DOMAIN, ECHO


def totals(hass):
    kinds = ("input", "cached", "output")
    return [
        int(hass.states.get(f"sensor.{DOMAIN}_{kind}_tokens").state) for kind in kinds
    ]


async def test_every_request_counts_and_totals_last(hass, make_agent, server):
    agent = await make_agent(ECHO)
    last = usage(120, 7)
    last["usage"]["prompt_tokens_details"] = {"cached_tokens": 90}
    replies = (
        tool_calls(call("echo", {"word": "a"}), prompt_tokens=100),
        chunks(chunk(content="Hi"), chunk("stop"), last),
    )
    server.queue(*replies, *replies)

    await agent.say()
    assert totals(hass) == [220, 90, 8]
    await hass.config_entries.async_reload(agent.entry.entry_id)
    await agent.say()
    assert totals(hass) == [440, 180, 16]
