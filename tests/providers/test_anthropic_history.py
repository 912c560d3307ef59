"""Anthropic's Messages API: calls, pictures, thinking and the cache."""

from base64 import b64decode
from io import BytesIO
import json
import re

from PIL import Image
import pytest

from homeassistant.components import conversation
from homeassistant.helpers import chat_session, llm
from tests.common import _NO_OWNER, ECHO, STRING, Caller, function, template, write
from tests.documents.pdfs import text_pdf
from tests.support.messages_replies import (
    http_error,
    message,
    redacted_thinking,
    text,
    thinking,
    tool_use,
)

from .anthropic_agent import answered, claude  # noqa: F401

# ruff: noqa: F811

MARK = ', "cache_control": {"type": "ephemeral"}'
STALE = "messages.1.content.0: Invalid `signature` in `thinking` block"


def echo(word="hi", call_id=None):
    return tool_use("echo", {"word": word}, call_id)


def pages(**window):
    return tool_use("read_file", {"path": "a.pdf", "mode": "image", **window})


def blocks(request, kind):
    return [
        block
        for turn in request.body["messages"]
        for block in turn["content"]
        if block["type"] == kind
    ]


def cached_prefixes(request):
    """Return each start of the request that a mark asks the server to cache."""
    body, seen, prefixes = request.body, [], []
    parts = [*body.get("tools", ()), *body["system"]]
    for turn in body["messages"]:
        parts += [turn["role"], *turn["content"]]
    for part in parts:
        seen.append(json.dumps(part).replace(MARK, ""))
        if MARK in json.dumps(part):
            prefixes.append(tuple(seen))
    assert len(prefixes) <= 4
    return prefixes


async def test_parallel_calls_are_answered_in_one_turn(claude):
    agent = await claude(ECHO, function("ping", template("pong")))
    calls = (echo("é", "a"), tool_use("ping", "", "b"), tool_use("echo", '{"wo', "c"))

    request = await answered(agent, message(text("\n\n"), *calls))

    _, made, results = (turn["content"] for turn in request.body["messages"])
    assert [call["input"] for call in made[:2]] == [{"word": "é"}, {}]
    assert [(one["tool_use_id"], one["is_error"]) for one in results] == [
        ("a", False),
        ("b", False),
        ("c", True),
    ]
    assert json.loads(results[0]["content"][0]["text"]) == {"result": "é"}


async def test_the_last_round_keeps_the_tools_but_forbids_them(claude, server):
    agent = await claude(ECHO, max_function_calls_per_conversation=1)
    await answered(agent, message(echo()))
    first, last = (request.body for request in server.requests)
    assert "tool_choice" not in first
    assert last["tool_choice"] == {"type": "none"}
    assert last["tools"] == first["tools"]


async def test_a_schema_has_no_alternatives_at_its_top(claude):
    spec = function("either", template("x"), {"a": STRING, "b": STRING})
    spec["spec"]["parameters"]["anyOf"] = [{"required": ["a"]}, {"required": ["b"]}]
    [tool] = (await answered(await claude(spec))).body["tools"]
    assert tool["input_schema"] == {
        "type": "object",
        "properties": {"a": STRING, "b": STRING},
    }


async def test_history_that_another_agent_made(hass, claude):
    agent = await claude(ECHO)
    ids = ["functions.echo:0", "functions:echo.0"]
    with (
        chat_session.async_get_chat_session(hass, **_NO_OWNER) as session,
        conversation.async_get_chat_log(hass, session) as log,
    ):
        log.async_add_user_content(conversation.UserContent(" "))
        calls = [llm.ToolInput("my.echo", {}, id=one, external=True) for one in ids]
        log.async_add_assistant_content_without_tools(
            conversation.AssistantContent("other", " ", tool_calls=calls, native="x")
        )
        for one in ids:
            log.async_add_assistant_content_without_tools(
                conversation.ToolResultContent(
                    "other", one, "my.echo", result=llm.ToolResult({})
                )
            )
        log.async_add_assistant_content_without_tools(
            conversation.AssistantContent("other", "\n")
        )

    request = await answered(agent, after=session, by=Caller.NOBODY)

    roles = [turn["role"] for turn in request.body["messages"]]
    assert roles == ["user", "assistant", "user"]
    assert all(block["text"].strip() for block in blocks(request, "text"))
    sent = [call["id"] for call in blocks(request, "tool_use")]
    assert sent == [one["tool_use_id"] for one in blocks(request, "tool_result")]
    assert len(set(sent)) == 2
    names = [call["name"] for call in blocks(request, "tool_use")]
    assert all(re.fullmatch(r"[\w-]+", word) for word in sent + names)


async def test_thinking_goes_back_in_order_and_only_in_its_turn(claude, server):
    agent = await claude(ECHO)
    reply = message(
        thinking("Let me ", "see", signature="one"),
        text("Wait"),
        redacted_thinking("secret"),
        echo(call_id="same"),
        thinking(signature="two"),
        echo(call_id="same"),
    )
    server.queue(reply, message(thinking("Fine"), text("Done")))

    result = await agent.say()

    _, made, results = (t["content"] for t in server.requests[-1].body["messages"])
    first, second = (
        {
            "type": "tool_use",
            "id": one["tool_use_id"],
            "name": "echo",
            "input": {"word": "hi"},
        }
        for one in results
    )
    assert first != second
    assert made == [
        {"type": "thinking", "thinking": "Let me see", "signature": "one"},
        {"type": "text", "text": "Wait"},
        {"type": "redacted_thinking", "data": "secret"},
        first,
        {"type": "thinking", "thinking": "", "signature": "two"},
        second,
    ]
    later = await answered(agent, after=result)
    assert blocks(later, "tool_use") == [first, second]
    assert not blocks(later, "thinking") + blocks(later, "redacted_thinking")


async def test_refused_thinking_is_left_out_of_that_request_alone(claude):
    agent = await claude(ECHO, reasoning_effort="low")
    reply = message(thinking("Hm"), echo())

    retried = await answered(agent, reply, http_error(400, STALE))

    assert not blocks(retried, "thinking")
    assert blocks(retried, "tool_result")
    assert blocks(await answered(agent, reply), "thinking")


async def test_a_page_is_a_picture_in_its_result(claude, workspace):
    agent = await claude(file_tools=["read_file"])
    write(workspace / "a.pdf", text_pdf("One", "Two"))

    [result] = blocks(await answered(agent, message(pages())), "tool_result")

    data, *pictures = result["content"]
    assert json.loads(data["text"])["total_pages"] == 2
    assert len(pictures) == 2
    for source in (picture["source"] for picture in pictures):
        image = Image.open(BytesIO(b64decode(source["data"])))
        assert image.get_format_mimetype() == source["media_type"]


async def test_thinking_goes_with_the_pictures_that_it_followed(claude, workspace):
    agent = await claude(file_tools=["read_file"])
    write(workspace / "a.pdf", text_pdf(*map(str, range(22))))

    request = await answered(
        agent,
        message(thinking("Before"), pages(limit=11)),
        message(thinking("After"), pages(offset=12, limit=11)),
    )

    assert 0 < request.raw.count(b'"base64"') <= 20
    assert [block["thinking"] for block in blocks(request, "thinking")] == ["Before"]


@pytest.mark.freeze_time("2027-01-02 18:00:00", tick=True)
async def test_conversations_a_minute_apart_share_their_prefix(claude, freezer):
    # The overview would follow the first look at the workspace, which is under way.
    agent = await claude(
        ECHO, llm_hass_api=["assist"], file_tools=["read_file"], overview=False
    )

    first = await answered(agent, words="One")
    freezer.tick(60)
    second = await answered(agent, words="Two")

    assert first.raw.replace(b'"One"', b'"Two"') == second.raw
    shared = cached_prefixes(first)[0]
    assert shared == cached_prefixes(second)[0]
    assert len(shared) == len(first.body["tools"]) + len(first.body["system"])


async def test_a_growing_history_is_cached(claude, server):
    agent = await claude(ECHO)
    server.queue(message(thinking("Hm"), echo()), message(text("Done")))
    await answered(agent, after=await agent.say())

    question, tool_round, next_turn = map(cached_prefixes, server.requests)

    assert question[-1] in tool_round
    assert question[-1] in next_turn
    for request in server.requests:
        assert "cache_control" in request.body["messages"][-1]["content"][-1]


@pytest.mark.parametrize(("threshold", "replayed"), [(40_000, 2), (2000, 0)])
async def test_thinking_goes_when_a_result_before_it_is_trimmed(
    claude, threshold, replayed
):
    agent = await claude(
        function("long", template("{{ 'word ' * 1500 }}")), context_threshold=threshold
    )
    first, second = (message(thinking("Hm"), tool_use("long", {})) for _ in range(2))
    request = await answered(agent, message(tool_use("long", {})), first, second)
    assert len(blocks(request, "thinking")) == replayed
