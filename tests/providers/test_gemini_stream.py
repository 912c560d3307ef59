"""What a person hears of Gemini's replies and failures."""

import asyncio

import httpx
import pytest

from tests.common import failed, joined, speech
from tests.support.gemini_replies import call, chunk, http_error, parts, text
from tests.support.model_server import Reply

from .gemini_agent import gemini

__all__ = ["gemini"]

ECHO_CALL = call("echo", {"word": "hi"})
MALFORMED = parts(finish_reason="MALFORMED_FUNCTION_CALL")


async def test_streams_the_answer_and_never_the_thinking(gemini, server):
    agent, heard = await gemini(), asyncio.Event()
    first = chunk({"text": "Hm", "thought": True}, {"text": "Grüß "})
    last = chunk({"text": "dich\u2028du"}, finish_reason="STOP")
    server.queue(Reply([first, heard.wait, last]))
    result, deltas = await agent.stream(lambda d: d.get("content") and heard.set())
    assert speech(result) == joined(deltas) == "Grüß dich\u2028du"
    assert joined(deltas, "thinking_content") == "Hm"


async def test_text_that_is_cut_off_is_kept(gemini, server):
    agent = await gemini()
    server.queue(text("Half", finish_reason="MAX_TOKENS"))
    assert speech(await agent.say()) == "Half"


@pytest.mark.parametrize(
    "bad_reply",
    [MALFORMED, text("```tool_code\nprint(echo())\n```"), http_error(503)],
)
async def test_asks_again(gemini, server, bad_reply):
    agent = await gemini()
    server.queue(parts(ECHO_CALL), bad_reply, text("Done"))
    assert speech(await agent.say()) == "Done"
    assert server.requests[1].body == server.requests[2].body


@pytest.mark.parametrize(
    ("replies", "words"),
    [
        ([text("Well", finish_reason="SAFETY")], "content filter"),
        ([parts(ECHO_CALL, finish_reason="PROHIBITED_CONTENT")], "content filter"),
        ([Reply([{"promptFeedback": {"blockReason": "OTHER"}}])], "content filter"),
        ([MALFORMED] * 2, "broke off"),
        ([text("Wait", finish_reason="MALFORMED_FUNCTION_CALL")], "broke off"),
        ([Reply([chunk(ECHO_CALL)], broken=True)], "broke off"),
        ([Reply([chunk(ECHO_CALL)])], "broke off"),
        ([Reply([chunk(ECHO_CALL), b'{\n "error": {"code": 500}\n}\n'])], "broke off"),
        ([parts(ECHO_CALL, finish_reason="MAX_TOKENS")], "limit"),
        ([parts()], "no answer"),
        ([Reply([{"error": {"code": 429, "message": "Quota"}}])], "Quota"),
        ([http_error(429, "Quota")], "Quota"),
        ([http_error(503, "Overloaded")] * 3, "Overloaded"),
        ([http_error(404, "No such model")], "No such model"),
    ],
)
async def test_failure_runs_nothing_and_spoils_nothing(gemini, server, replies, words):
    agent = await gemini()
    server.queue(*replies)
    result = await agent.say()
    assert failed(result)
    assert words in speech(result)
    assert len(server.requests) == len(replies)

    server.queue(text("Done"))
    assert speech(await agent.say(after=result)) == "Done"
    assert b"functionResponse" not in server.requests[-1].raw


async def test_wrong_key_starts_reauthentication(hass, gemini, server):
    agent = await gemini()
    server.queue(http_error(400, "API key expired. Please renew the API key."))
    assert failed(await agent.say())
    await hass.async_block_till_done()
    assert any(agent.entry.async_get_active_flows(hass, {"reauth"}))


async def test_server_that_is_down(gemini, server):
    agent = await gemini()
    await server.stop()
    assert "reach" in speech(await agent.say())


async def test_model_name_stays_a_name(gemini, server):
    server.queue(http_error(404, "No such model"))
    assert "No such model" in speech(await (await gemini("../what?")).say())
    assert server.requests[0].path.startswith("/v1beta/models/..%2Fwhat%3F:stream")


async def test_silence_is_not_waited_out_twice(gemini, server, monkeypatch):
    agent = await gemini()
    monkeypatch.setattr(
        "custom_components.extended_openai_conversation.providers.gemini.client"
        "._STREAM_TIMEOUT",
        httpx.Timeout(5, read=0.2),
    )
    server.responder = lambda _: asyncio.Event().wait()
    assert "too long" in speech(await agent.say())
    assert len(server.requests) == 1


async def test_turns_at_once_keep_their_own_replies(gemini, server):
    agent, barrier = await gemini(), asyncio.Barrier(3)

    async def repeat(request):
        await barrier.wait()
        return text(request.body["contents"][0]["parts"][0]["text"])

    server.responder = repeat
    results = await asyncio.gather(*map(agent.say, "abc"))
    assert list(map(speech, results)) == list("abc")


async def test_cancelled_turn_hangs_up(gemini, server):
    agent, heard, hung_up = await gemini(), asyncio.Event(), asyncio.Event()

    async def hold():
        try:
            await asyncio.Event().wait()
        finally:
            hung_up.set()

    server.queue(Reply([chunk({"text": "Well"}), hold]))
    turn = asyncio.create_task(agent.stream(lambda d: d.get("content") and heard.set()))
    await heard.wait()
    turn.cancel()
    await asyncio.wait_for(hung_up.wait(), 10)
