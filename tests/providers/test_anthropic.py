"""Anthropic's Messages API: the connection, the settings, and what goes wrong."""

import asyncio
from dataclasses import replace

import anthropic
import pytest

from custom_components.extended_openai_conversation.providers.anthropic import (
    provider as adapter,
)
from homeassistant.config_entries import SOURCE_REAUTH, SOURCE_USER
from tests.common import API_KEY, DOMAIN, ECHO, failed, form_fields, joined, speech
from tests.support.messages_replies import (
    error,
    events,
    http_error,
    message,
    stream,
    text,
    thinking,
    tool_use,
)
from tests.support.model_server import Reply

from .anthropic_agent import ANTHROPIC, answered, claude  # noqa: F401

# ruff: noqa: F811

ADAPTIVE = {"type": "adaptive", "display": "summarized"}


@pytest.mark.parametrize("ending", ["", "/", "/v1", "/v1/"])
async def test_only_what_is_needed_is_sent(claude, server, ending):
    url = server.base_url.removesuffix("/v1") + ending

    request = await answered(await claude(connection={"base_url": url}))

    assert request.path == "/v1/messages"
    assert API_KEY in request.headers.get("X-Api-Key", "") + request.headers.get(
        "Authorization", ""
    )
    assert request.headers["Content-Type"] == "application/json"
    assert request.body.keys() == {
        "model",
        "max_tokens",
        "stream",
        "system",
        "messages",
    }
    assert request.body["max_tokens"] == 16_000


async def test_nothing_from_the_environment_is_sent(claude, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "from-the-environment")
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", "from-the-environment")
    monkeypatch.setenv("ANTHROPIC_CUSTOM_HEADERS", "X-Token: from-the-environment")
    request = await answered(await claude(connection={"api_key": None}))
    assert "from-the-environment" not in str(list(request.headers.items()))


async def test_the_flow_offers_every_page_of_models(hass, core, server):
    class Pages(Reply):
        @property
        def body(self):
            if "after_id=b" in server.model_list_requests[-1].path:
                return {"data": [{"id": "a"}], "has_more": False, "last_id": "a"}
            return {"data": [{"id": "b"}], "has_more": True, "last_id": "b"}

        @body.setter
        def body(self, _):
            pass

    server.models_reply = Pages()

    form = await hass.config_entries.flow.async_init(
        DOMAIN,
        context={"source": SOURCE_USER},
        data=ANTHROPIC | {"base_url": server.base_url, "api_key": API_KEY},
    )

    options = form_fields(form)["chat_model"]["selector"]["select"]["options"]
    assert {"a", "b"} <= set(options)


@pytest.mark.parametrize(
    ("effort", "sent"),
    [
        ("none", {"thinking": {"type": "disabled"}}),
        ("minimal", {"thinking": ADAPTIVE, "output_config": {"effort": "low"}}),
        ("high", {"thinking": ADAPTIVE, "output_config": {"effort": "high"}}),
    ],
)
async def test_settings_are_sent(claude, effort, sent):
    plain = {"max_tokens": 500, "temperature": 0, "top_p": 0.5}
    extra = {"service_tier": "standard_only"}
    agent = await claude(**plain, reasoning_effort=effort, extra_body=extra)
    assert (await answered(agent)).body.items() >= (plain | extra | sent).items()


@pytest.mark.parametrize(
    ("settings", "refusals", "left"),
    [
        (
            {"temperature": 0.2, "top_p": 0.5},
            ["`temperature` and `top_p` cannot both be specified for this model."],
            {"temperature": 0.2},
        ),
        (
            {"temperature": 0.2, "top_p": 0.5},
            ["`temperature` is deprecated.", "top_p: Extra inputs are not permitted"],
            {},
        ),
        (
            {"reasoning_effort": "medium"},
            ["adaptive thinking is not supported on this model"],
            {"thinking": {"type": "enabled", "budget_tokens": 4096}},
        ),
        (
            {"reasoning_effort": "high", "max_tokens": 1000},
            ["This model does not support the effort parameter."],
            {},
        ),
        (
            {"reasoning_effort": "none"},
            ['"thinking.type.disabled" is not supported. Use "thinking.type.adaptive"'],
            {"output_config": {"effort": "low"}},
        ),
    ],
    ids=["both", "sampling", "budget", "no room for a budget", "always thinks"],
)
async def test_refused_settings_are_adapted_and_remembered(
    claude, settings, refusals, left
):
    agent = await claude(**settings)

    first = await answered(agent, *(http_error(400, words) for words in refusals))

    for request in (first, await answered(agent)):
        keys = request.body.keys() & {
            "temperature",
            "top_p",
            "thinking",
            "output_config",
        }
        assert {key: request.body[key] for key in keys} == left


async def test_thinking_is_shown_but_not_spoken(claude, server):
    agent = await claude()
    server.queue(message(thinking("Let me ", "see"), text("It is ", "on")))

    result, deltas = await agent.stream()

    assert speech(result) == joined(deltas) == "It is on"
    assert joined(deltas, "thinking_content") == "Let me see"


async def test_text_is_passed_on_before_the_reply_ends(claude, server):
    agent = await claude()
    heard = asyncio.Event()
    whole = message(text("One. ", "Two.")).events
    server.queue(Reply([*whole[:4], heard.wait, *whole[4:]]))

    result, _ = await agent.stream(lambda delta: delta.get("content") and heard.set())

    assert speech(result) == "One. Two."


async def test_a_reply_that_is_not_streamed(claude, server):
    agent = await claude(ECHO)
    call = {"type": "tool_use", "id": "t1", "name": "echo", "input": {"word": "hi"}}
    reply = Reply(
        body={"type": "message", "content": [call], "stop_reason": "tool_use"}
    )

    [result] = (await answered(agent, reply)).body["messages"][-1]["content"]

    assert result["content"] == [{"type": "text", "text": '{"result":"hi"}'}]


async def test_text_that_the_limit_cut_off_is_kept(claude, server):
    agent = await claude()
    server.queue(message(text("Half"), stop_reason="max_tokens"))
    assert speech(await agent.say()) == "Half"


CALL = tool_use("echo", {"word": "hi"})
OVERLOADED = error("Overloaded", "overloaded_error")


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (http_error(400, "Your credit balance is too low"), "credit balance"),
        (http_error(400, "prompt is too long: 201000 tokens"), "more text"),
        (http_error(404, "model: claude-0", "not_found_error"), "claude-0"),
        (http_error(429, "Slow down", "rate_limit_error"), "Slow down"),
        (http_error(529, "Overloaded", "overloaded_error"), "problem: Overloaded"),
        (stream(OVERLOADED), "problem: Overloaded"),
        (stream(*events(text("Half"), CALL)[:-2], OVERLOADED), "problem: Overloaded"),
        (stream(*events(CALL)[:-2], broken=True), "broke"),
        (stream(*events(CALL)[:-2]), "broke"),
        (stream({"type": "content_block_delta"}), "broke"),
        (message(CALL, stop_reason="refusal"), "content filter"),
        (message(CALL, stop_reason="max_tokens"), "limit"),
        (message(CALL, stop_reason="model_context_window_exceeded"), "more text"),
        (message(text('<tool_call>{"name": "echo"}')), "tool"),
        (message(thinking("Hm")), "no answer"),
    ],
)
async def test_failure_gives_a_reason_and_runs_nothing(claude, server, reply, reason):
    agent = await claude(ECHO)
    server.responder = lambda _: reply

    result = await agent.say()

    assert failed(result)
    assert reason in speech(result)
    assert b"tool_result" not in (await answered(agent, after=result)).raw


@pytest.mark.parametrize(
    "overload",
    [http_error(529, "Busy", "overloaded_error"), stream(*events()[:2], OVERLOADED)],
    ids=["status", "event"],
)
async def test_passing_overload_is_retried_but_no_tool_is(claude, server, overload):
    await answered(await claude(ECHO), message(CALL), overload)
    _, refused, repeated = server.requests
    assert refused.raw == repeated.raw


async def test_what_was_said_before_an_overload_is_not_said_twice(claude, server):
    agent = await claude()
    heard = asyncio.Event()
    server.queue(Reply([*message(text("Half")).events[:4], heard.wait, OVERLOADED]))

    result, deltas = await agent.stream(lambda one: one.get("content") and heard.set())

    assert speech(result).startswith("The model server has a problem: Overloaded.")
    assert joined(deltas) == f"Half {speech(result)}"
    assert len(server.requests) == 1


async def test_a_rate_limit_is_told_at_once(claude, server):
    agent = await claude()
    limited = http_error(429, "Slow down", "rate_limit_error")
    server.queue(replace(limited, headers={"retry-after": "50"}))
    assert "Slow down" in speech(await agent.say())
    assert len(server.requests) == 1


async def test_input_tokens_include_the_cached_ones(hass, claude, server):
    agent = await claude()
    cache = {"cache_creation_input_tokens": 200, "cache_read_input_tokens": 3000}
    server.queue(message(text("Hi"), input_tokens=10, output_tokens=7, **cache))

    await agent.say()

    assert [
        hass.states.get(f"sensor.{DOMAIN}_{kind}_tokens").state
        for kind in ("input", "cached", "output")
    ] == ["3210", "3000", "7"]


@pytest.mark.parametrize("sent", [0, 4])
async def test_silence_from_anthropic_ends_the_turn(claude, server, monkeypatch, sent):
    monkeypatch.setattr(adapter, "ANTHROPIC_URL", server.base_url.removesuffix("/v1"))
    monkeypatch.setattr(adapter, "_HOSTED_TIMEOUT", anthropic.Timeout(5, read=0.2))
    agent = await claude()
    silent = Reply([*message(text("Half")).events[:sent], asyncio.Event().wait])
    server.responder = lambda _: silent if sent else asyncio.Event().wait()

    result = await agent.say()

    assert failed(result)
    assert "took too long" in speech(result)
    assert len(server.requests) == 1


async def test_server_goes_away_and_returns(claude, server):
    agent = await claude()
    await server.stop()
    assert failed(await agent.say())
    await server.start()
    await answered(agent)


async def test_revoked_key_starts_reauthentication(hass, claude, server):
    agent = await claude()
    server.queue(http_error(401, "invalid x-api-key", "authentication_error"))

    assert failed(await agent.say())
    await hass.async_block_till_done()

    assert list(agent.entry.async_get_active_flows(hass, {SOURCE_REAUTH}))
