"""How requests adapt to Chat Completions servers, and when they are sent again."""

import asyncio
import re

from openai.types.chat.completion_create_params import CompletionCreateParamsStreaming
import probatio
import pytest

from tests.common import (
    DOMAIN,
    ECHO,
    OtherTool,
    assert_calls_answered,
    failed,
    messages,
    register_api,
    speech,
    tools,
    write,
)
from tests.documents.pdfs import text_pdf
from tests.support.model_server import (
    Reply,
    call,
    chunk,
    chunks,
    http_error,
    text,
    tool_calls,
)

from .sdk_types import check_type

ECHO_A = call("echo", {"word": "a"})


def forbidden(*place):
    """Refuse as Mistral does."""
    detail = [{"loc": ["body", *place], "msg": "Extra inputs are not permitted"}]
    return Reply(body={"object": "error", "message": {"detail": detail}}, status=422)


def relayed(words):
    """Refuse as OpenRouter does."""
    raw = f'{{"error": {{"message": "{words}"}}}}'
    return http_error(400, "Provider returned error", metadata={"raw": raw})


@pytest.mark.parametrize(
    ("key", "refusal"),
    [
        ("stream_options", forbidden("stream_options")),
        ("stream_options", http_error(400, "Unrecognized argument: stream_options")),
        ("temperature", http_error(400, "Only 1 is supported", param="temperature")),
        ("top_p", relayed("temperature and top_p cannot both be specified")),
        ("reasoning_effort", http_error(400, '"m" does not support thinking')),
    ],
)
async def test_refused_parameter_is_left_out(make_agent, server, key, refusal):
    agent = await make_agent(temperature=0.5, top_p=0.5, reasoning_effort="low")
    server.queue(refusal)
    for request in (await agent.request(), await agent.request()):
        assert server.requests[0].body.keys() - request.body.keys() == {key}


@pytest.mark.parametrize("words", ["Function tools are not supported", "No"])
@pytest.mark.parametrize("settings", [{}, {"reasoning_effort": "low"}])
async def test_tools_only_without_reasoning(make_agent, server, settings, words):
    server.responder = lambda request: (
        text("Hi")
        if request.body.get("reasoning_effort") == "none"
        else http_error(400, words, param="reasoning_effort")
    )
    assert speech(await (await make_agent(ECHO, **settings)).say()) == "Hi"


async def test_call_ids_of_nine_characters(make_agent, server):
    agent = await make_agent(ECHO)
    words = "Tool call id was call_1 but must be a-z, A-Z, 0-9, with a length of 9."
    server.queue(tool_calls(ECHO_A, call("echo")), http_error(400, words))
    request = await agent.request()
    assert_calls_answered(request)
    for result in messages(request, "tool"):
        assert re.fullmatch("[a-zA-Z0-9]{9}", result["tool_call_id"])


@pytest.mark.parametrize("refused", [False, True])
async def test_pictures_follow_all_results(make_agent, server, workspace, refused):
    write(workspace / "a.pdf", text_pdf("Wiring"))
    agent = await make_agent(ECHO, file_tools=["read_file"])
    read = call("read_file", {"path": "a.pdf", "mode": "image"})
    server.queue(tool_calls(read, ECHO_A))
    if refused:
        server.queue(http_error(400, "Unexpected role 'user' after role 'tool'"))

    body = (await agent.request()).body

    check_type(body, CompletionCreateParamsStreaming)
    roles = [message["role"] for message in body["messages"][3:]]
    assert roles == ["tool", "tool", *["assistant"] * refused, "user"]
    label, picture = body["messages"][-1]["content"]
    assert read["id"] in label["text"]
    assert picture["image_url"]["url"].startswith("data:image/")


async def test_model_without_a_system_role(make_agent, server):
    agent = await make_agent(prompt="Be brief")
    server.queue(http_error(500, "System role not supported"))
    [message] = (await agent.request("Hello")).body["messages"]
    assert message["role"] == "user"
    assert re.fullmatch("Be brief.*Hello", message["content"], re.DOTALL)


@pytest.mark.parametrize(
    ("words", "added"),
    [
        ("The `reasoning_content` must be passed back", "reasoning_content"),
        ("Function call is missing a thought_signature", "skip_thought_signature"),
    ],
)
async def test_missing_state_gets_a_stand_in(make_agent, server, words, added):
    agent = await make_agent(ECHO)
    server.queue(tool_calls(ECHO_A), http_error(400, words))
    assert added in str(messages(await agent.request(), "assistant"))


async def test_server_that_refuses_its_own_reasoning(make_agent, server):
    agent = await make_agent(ECHO)
    server.queue(
        chunks(chunk("stop", reasoning_content="Hm", tool_calls=[ECHO_A])),
        forbidden("messages", 2, "assistant", "reasoning_content"),
    )
    check_type((await agent.request()).body, CompletionCreateParamsStreaming)


async def test_array_that_does_not_say_what_it_holds(hass, make_agent, server):
    tool = OtherTool("f", None)
    tool.parameters = probatio.Schema({"all": []})
    register_api(hass, tool)
    agent = await make_agent(llm_hass_api=["other"])
    server.queue(http_error(400, "Invalid schema: array schema missing items"))
    parameters = tools(await agent.request())["f"]["parameters"]
    assert parameters["properties"]["all"]["items"] == {}


async def test_content_filter_runs_nothing(make_agent, server):
    server.queue(tool_calls(ECHO_A, finish_reason="content_filter"))
    assert "content filter" in speech(await (await make_agent(ECHO)).say())
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("status", "headers", "tries"),
    [
        (429, {"Retry-After": "0"}, 3),
        (429, {"Retry-After": "20"}, 1),
        (503, {"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"}, 1),
        (504, {}, 1),
    ],
)
async def test_nobody_is_kept_waiting(make_agent, server, status, headers, tries):
    server.responder = lambda _: Reply(body={}, status=status, headers=headers)
    assert failed(await (await make_agent()).say())
    assert len(server.requests) == tries


@pytest.mark.parametrize("streaming", [False, True])
async def test_silence_is_not_retried(make_agent, server, monkeypatch, streaming):
    agent = await make_agent()
    forever = asyncio.Event().wait
    server.queue(
        chunks(chunk(content="So"), forever) if streaming else lambda _: forever()
    )
    limit = f"custom_components.{DOMAIN}.providers.openai.client._SLOW_SECONDS"

    with monkeypatch.context() as patch:
        patch.setattr(limit, 0.2)
        result = await agent.say()

    assert "too long" in speech(result)
    await agent.request(after=result)
    assert len(server.requests) == 2
