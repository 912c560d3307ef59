"""What is particular to xAI."""

from tests.support.model_server import Reply, chunk, chunks

XAI = {"api_provider": "xai"}


async def test_requests_go_to_one_cache(make_agent):
    agent = await make_agent(connection=XAI)
    first, second = await agent.request(), await agent.request()
    assert first.path == "/v1/chat/completions"
    assert first.headers["x-grok-conv-id"] == second.headers["x-grok-conv-id"] != ""


async def test_refused_effort(make_agent, server):
    agent = await make_agent(connection=XAI, reasoning_effort="high")
    words = "Model grok-4 does not support parameter reasoningEffort."
    server.queue(Reply(body={"code": "Invalid argument", "error": words}, status=400))
    assert "reasoning_effort" not in (await agent.request()).body


async def test_reasoning_counts_as_output(hass, make_agent, server):
    usage = {"prompt_tokens": 100, "completion_tokens": 5, "total_tokens": 135}
    server.queue(chunks(chunk("stop", content="Hi"), {"usage": usage}))
    await (await make_agent(connection=XAI)).say()
    await hass.async_block_till_done()
    assert {one.state for one in hass.states.async_all("sensor")} == {"100", "0", "35"}
