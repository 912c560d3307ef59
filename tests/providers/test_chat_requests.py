"""What is sent to a Chat Completions server, and what its refusals become."""

import pytest

from homeassistant.config_entries import SOURCE_REAUTH
from tests.common import API_KEY, failed, speech
from tests.support.model_server import (
    MODEL,
    Reply,
    broken_stream,
    chunk,
    chunks,
    http_error,
)


async def test_only_what_is_needed_is_sent(make_agent):
    request = await (await make_agent()).request()

    assert request.path == "/v1/chat/completions"
    assert request.headers["Authorization"] == f"Bearer {API_KEY}"
    assert request.body.keys() == {"model", "messages", "stream", "stream_options"}
    assert request.body["model"] == MODEL
    assert request.body["stream"] is True
    assert request.body["stream_options"] == {"include_usage": True}


async def test_settings_are_sent(make_agent):
    sampling = {
        "max_tokens": 500,
        "temperature": 0,
        "top_p": 0.5,
        "reasoning_effort": "low",
    }
    extra = {"chat_template_kwargs": {"enable_thinking": False}}
    agent = await make_agent(**sampling, extra_body=extra)

    body = (await agent.request()).body

    assert body.items() >= (sampling | extra).items()


async def test_credentials_in_the_environment_are_not_sent(make_agent, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, "from-the-environment")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Key: from-the-environment")
    agent = await make_agent(connection={"api_key": None})
    assert "from-the-environment" not in str(dict((await agent.request()).headers))


async def test_refused_max_tokens_is_renamed_and_remembered(make_agent, server):
    agent = await make_agent(chat_model="my-deployment", max_tokens=500)
    message = (
        "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."
    )
    server.queue(
        http_error(400, message, code="unsupported_parameter", param="max_tokens")
    )

    for request in (await agent.request(), await agent.request()):
        assert request.body["max_completion_tokens"] == 500
        assert "max_tokens" not in request.body


async def test_refusal_that_renaming_does_not_help(make_agent, server):
    agent = await make_agent(max_tokens=500)
    server.responder = lambda _: http_error(
        400, code="unsupported_parameter", param="max_tokens"
    )
    assert failed(await agent.say())
    assert len(server.requests) == 2


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (http_error(400, "Context is full"), "Context is full"),
        (http_error(404, "No model of that name"), "No model of that name"),
        (http_error(429, "Quota is used up"), "Quota is used up"),
        (http_error(500, "Out of memory"), "Out of memory"),
        (
            Reply(body=[{"error": {"message": "No signature"}}], status=400),
            "No signature",
        ),
        (Reply(body={"error": "Pull it first"}, status=404), "Pull it first"),
        (Reply(body={"error": {"code": 429, "message": "Slow down"}}), "Slow down"),
        (chunks({"error": {"code": 429, "message": "Slow down"}}), "Slow down"),
        (
            chunks(chunk(content="Half"), {"error": {"message": "Overloaded"}}),
            "Overloaded",
        ),
        (http_error(400, "long " * 2000), "long"),
        (Reply([b"<html>" + b"Not here " * 500], status=404), ""),
        (
            Reply(
                [b"<html>Router login</html>"], headers={"Content-Type": "text/html"}
            ),
            "",
        ),
        (broken_stream(chunk(content="Half")), ""),
        (chunks("{not JSON"), ""),
        (chunks(), ""),
        (chunks({"choices": ["words"]}), ""),
        (chunks(chunk("stop", tool_calls=[{"function": "echo"}])), ""),
    ],
    ids=[
        "400",
        "404",
        "429",
        "500",
        "error in an array",
        "error as a string",
        "error with status 200",
        "error as first event",
        "error after text",
        "long message",
        "error page",
        "web page",
        "broken stream",
        "broken event",
        "no events",
        "choice of another shape",
        "call of another shape",
    ],
)
async def test_failure_gives_a_short_reason(make_agent, server, reply, reason):
    agent = await make_agent()
    server.responder = lambda _: reply

    result = await agent.say()

    assert failed(result)
    assert reason in speech(result)
    assert 0 < len(speech(result)) < 500
    assert "{'" not in speech(result)
    await agent.request(after=result)


async def test_server_goes_away_and_returns(make_agent, server):
    agent = await make_agent()
    await server.stop()
    assert failed(await agent.say())
    await server.start()
    await agent.request()


async def test_passing_failure_is_retried(make_agent, server):
    agent = await make_agent()
    server.queue(http_error(503))
    await agent.request()
    assert len(server.requests) == 2


async def test_revoked_key_starts_reauthentication_and_is_not_spoken(
    hass, make_agent, server
):
    agent = await make_agent()
    server.queue(http_error(401, f"Incorrect API key provided: {API_KEY}"))

    result = await agent.say()
    await hass.async_block_till_done()

    assert failed(result)
    assert API_KEY not in speech(result)
    assert list(agent.entry.async_get_active_flows(hass, {SOURCE_REAUTH}))
