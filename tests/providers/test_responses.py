"""What is sent to the Responses API, and what becomes of its replies."""

import json

from openai.types.responses.response_create_params import ResponseCreateParamsStreaming
import pytest

from homeassistant.const import ATTR_FRIENDLY_NAME
from tests.common import API_KEY, ECHO, failed, joined, speech, write
from tests.documents.pdfs import text_pdf
from tests.support.model_server import MODEL, Reply, http_error
from tests.support.responses_replies import (
    call,
    events,
    message,
    reasoning,
    response,
    stream,
    text,
    whole,
)

from .sdk_types import check_type

ECHO_A = call("echo", {"word": "a"}, "call_a")
CUT_OFF = {
    "status": "incomplete",
    "incomplete_details": {"reason": "max_output_tokens"},
}


@pytest.fixture
def make(make_agent, server):
    """Make agents, and check all that they sent against the SDK's types."""
    yield lambda *specs, **settings: make_agent(
        ECHO, *specs, connection={"api_provider": "openai"}, **settings
    )
    for request in server.requests:
        check_type({"stream": True} | request.body, ResponseCreateParamsStreaming)


async def ask(agent, *replies, **options):
    """Take a turn that ends in a plain answer. Return its last body."""
    agent.server.queue(*replies, text("Do", "ne"))
    assert speech(await agent.say(**options)) == "Done"
    return agent.server.requests[-1].body


def kinds(body):
    return [item.get("role", item["type"]) for item in body["input"]]


async def test_only_what_is_needed_is_sent(make, server):
    body = await ask(await make())

    assert server.requests[0].path == "/v1/responses"
    assert server.requests[0].headers["Authorization"] == f"Bearer {API_KEY}"
    assert body.keys() == {
        *("model", "instructions", "input", "tools"),
        *("stream", "store", "include", "prompt_cache_key"),
    }
    assert (body["model"], body["store"]) == (MODEL, False)
    assert [(tool["name"], tool["strict"]) for tool in body["tools"]] == [
        ("echo", False)
    ]


async def test_settings_are_sent(make):
    extra = {"reasoning": {"summary": "auto"}, "include": None}
    agent = await make(
        max_tokens=500, temperature=0, reasoning_effort="low", extra_body=extra
    )
    body = await ask(agent)
    assert (body["max_output_tokens"], body["temperature"]) == (500, 0)
    assert body["reasoning"] == {"effort": "low", "summary": "auto"}
    assert "include" not in body


async def test_conversations_share_their_prefix(make):
    agent = await make(llm_hass_api=["assist"])
    first, second = await ask(agent, words="One"), await ask(agent, words="Two")
    assert first | {"input": None} == second | {"input": None}
    for tool in first["tools"]:
        assert not tool["parameters"].keys() & {"anyOf", "oneOf", "allOf"}


async def test_reasoning_is_sent_back_in_order_and_never_spoken(make, server):
    agent = await make()
    thought = reasoning("secret", "Use echo")
    aside = message("One moment.", phase="commentary")
    server.queue(
        response(thought, aside, ECHO_A, reasoning("more"), call("echo", "{bad")),
        response(reasoning(None), message("Ready.", phase="final_answer")),
    )

    result, deltas = await agent.stream()
    body = await ask(agent, after=result, by="nobody")

    assert speech(result) == "Ready."
    assert "echo" not in joined(deltas)
    assert joined(deltas, "thinking_content") == "Use echo"
    assert kinds(body) == [
        *("user", "reasoning", "assistant", "function_call", "reasoning"),
        *("function_call", "function_call_output", "function_call_output"),
        *("assistant", "user"),
    ]
    items = body["input"]
    assert items[1] == thought
    assert (items[2]["phase"], items[8]["phase"]) == ("commentary", "final_answer")
    assert json.loads(items[5]["arguments"]) == {}
    assert (items[6]["call_id"], items[6]["output"]) == ("call_a", '{"result":"a"}')


async def test_last_round_must_answer(make):
    agent = await make(max_function_calls_per_conversation=1)
    body = await ask(agent, response(ECHO_A))
    assert body["tool_choice"] == "none"
    assert body["tools"]


async def test_usage_is_counted(hass, make, server):
    server.queue(text("Hi", tokens=(100, 64, 7)))
    await (await make()).say()
    await hass.async_block_till_done()
    counted = {
        state.attributes[ATTR_FRIENDLY_NAME].lower(): state.state
        for state in hass.states.async_all("sensor")
    }
    assert sorted(counted.values()) == ["100", "64", "7"]
    assert [value for name, value in counted.items() if "cached" in name] == ["64"]


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        (Reply(body=whole(message("Hi"))), "Hi"),
        (stream(events(message("Hi"))[-1]), "Hi"),
        (text("Hi", output=[]), "Hi"),
        (text("Hi", **CUT_OFF), "Hi"),
        (text("<think>Hm", "</think>Hi"), "Hi"),
        (response(message("Hi."), message("Bye.")), "Hi.\n\nBye."),
        (stream({"type": "response.refusal.delta", "delta": "No"}, *events()), "No"),
    ],
    ids=["not streamed", "end only", "empty end", "cut off", "tags", "two", "refusal"],
)
async def test_text(make, server, reply, said):
    agent = await make()
    server.queue(reply)
    result = await agent.say()
    assert speech(result) == said
    assert kinds(await ask(agent, after=result))[:2] == ["user", "assistant"]


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (response(reasoning("x"), ECHO_A, **CUT_OFF), "token limit"),
        (
            stream(*events(message("So"), ECHO_A)[:-2], *events(**CUT_OFF)),
            "token limit",
        ),
        (response(reasoning("x"), **CUT_OFF), "token limit"),
        (stream(*events(reasoning("x"), ECHO_A)[:-1], broken=True), ""),
        (stream(*events(ECHO_A)[:-1]), ""),
        (
            response(
                ECHO_A,
                status="incomplete",
                incomplete_details={"reason": "content_filter"},
            ),
            "content filter",
        ),
        (http_error(400, code="content_filter"), "content filter"),
        (
            response(status="failed", error={"code": "bio_policy", "message": "No"}),
            "content filter",
        ),
        (
            response(
                status="failed", error={"code": "server_error", "message": "Oops"}
            ),
            "Oops",
        ),
        (stream({"type": "error", "code": "x", "message": "Oops"}), "Oops"),
        (stream({"type": "error", "error": {"message": "Oops"}}), "Oops"),
        (text('<tool_call>{"name": "echo"}'), "tool call"),
    ],
)
async def test_failure_runs_nothing_and_spoils_nothing(make, server, reply, reason):
    agent = await make()
    server.queue(reply)

    result = await agent.say()

    assert failed(result)
    assert reason in speech(result)
    body = await ask(agent, after=result)
    assert kinds(body) in (["user"], ["user", "assistant", "user"])
    assert speech(result) not in str(body)


@pytest.mark.parametrize(
    ("param", "words"),
    [
        ("temperature", "Unsupported parameter: 'temperature'"),
        ("top_p", "Unsupported parameter: 'top_p'"),
        ("reasoning.effort", "Unsupported parameter: 'reasoning.effort'"),
        ("include", "Encrypted content is not supported with this model."),
        ("prompt_cache_key", "Unknown parameter"),
        ("stream", "Your organization must be verified to stream this model."),
    ],
)
async def test_refused_parameter_is_left_out_from_then_on(make, server, param, words):
    agent = await make(temperature=0.5, top_p=0.5, reasoning_effort="low")
    await ask(agent, http_error(400, words, param=param))
    await ask(agent)
    first, *later = (request.body for request in server.requests)
    assert [first.keys() - body.keys() for body in later] == [{param.split(".")[0]}] * 2


async def test_model_that_has_to_reason_does_so_a_little(make):
    agent = await make(reasoning_effort="minimal")
    body = await ask(agent, http_error(400, param="reasoning.effort"))
    assert body["reasoning"] == {"effort": "low"}


async def test_unreadable_reasoning_is_left_out_once(make):
    agent = await make()
    first = response(reasoning("x"), ECHO_A)
    refusal = http_error(400, "The encrypted content gAAA could not be verified.")
    assert "reasoning" not in kinds(await ask(agent, first, refusal))
    assert "reasoning" in kinds(await ask(agent, first))


@pytest.mark.parametrize("refused", [False, True])
async def test_page_is_in_its_result_or_else_after_it(make, workspace, refused):
    write(workspace / "a.pdf", text_pdf("Wiring"))
    agent = await make(file_tools=["read_file"])
    replies = [response(call("read_file", {"path": "a.pdf", "mode": "image"}), ECHO_A)]
    if refused:
        replies.append(http_error(400, "Output of tool call should be 'Input text'"))

    body = await ask(agent, *replies)

    assert kinds(body)[3:] == ["function_call_output"] * 2 + ["user"] * refused
    assert "total_pages" in str(body["input"][3]["output"])
    _, picture = body["input"][5]["content"] if refused else body["input"][3]["output"]
    assert picture["image_url"].startswith("data:image/")
