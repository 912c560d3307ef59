"""Reasoning that compatible servers stream in forms of their own."""

from tests.common import function, speech, template
from tests.support.model_server import call, chunk, chunks, text


async def test_thinking_inside_the_content_is_not_spoken(make_agent, server):
    agent = await make_agent()
    thought = {"type": "thinking", "thinking": [{"type": "text", "text": "Hmm."}]}
    said = {"type": "text", "text": "Tuesday."}
    server.queue(chunks(chunk(content=[thought, said]), chunk("stop")))
    assert speech(await agent.say("When?")) == "Tuesday."


async def test_reasoning_details_go_back_whole(make_agent, server):
    agent = await make_agent(function("ping", template("pong")))
    block = {"type": "reasoning.text", "index": 0}
    sealed = {"type": "reasoning.encrypted", "data": "c2ln"}
    pieces = block | {"text": "Let me "}, block | {"text": "ping.", "signature": "s"}
    server.queue(
        chunks(
            *(chunk(reasoning_details=[piece]) for piece in (*pieces, sealed)),
            chunk(tool_calls=[call("ping") | {"index": 0}]),
            chunk("tool_calls"),
        ),
        text("Done."),
    )
    await agent.say("Ping")
    assert server.requests[-1].body["messages"][-2]["reasoning_details"] == [
        block | {"text": "Let me ping.", "signature": "s"},
        sealed,
    ]
