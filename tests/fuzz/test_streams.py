"""However a reply is cut into events and packets, it is the same reply."""

import asyncio
import json
import re

import httpx
from hypothesis import given, strategies as st
import pytest

from custom_components.extended_openai_conversation.agent.reply.remote_images import (
    RemoteImageFilter,
)
from custom_components.extended_openai_conversation.providers import base
from custom_components.extended_openai_conversation.providers.anthropic.stream import (
    AnthropicStream,
)
from custom_components.extended_openai_conversation.providers.errors import (
    ProviderError,
)
from custom_components.extended_openai_conversation.providers.gemini.stream import (
    GeminiStream,
)
from custom_components.extended_openai_conversation.providers.http.sse import read_reply
from custom_components.extended_openai_conversation.providers.markup import MarkupFilter
from custom_components.extended_openai_conversation.providers.openai.chat_stream import (
    ChatStream,
)
from custom_components.extended_openai_conversation.providers.openai.responses_stream import (
    ResponsesStream,
)

from .common import CUTS, cut, examples, made_of

REQUEST = base.ModelRequest(
    options=base.ModelOptions(model="model"),
    system="",
    messages=[],
    tools=[base.ToolSpec("echo", "", {})],
)
WORDS = made_of(
    *("<think>", "</think>", "[THINK]", "[/THINK]", "<tool_call>", "<thi", "```"),
    *("json", '{"name": "echo"', "```tool_code", "data:", *"<[{} \nHé😀\u2028"),
    most=8,
)
ARGUMENTS = st.dictionaries(
    made_of(*"k{"), st.one_of(made_of(*'{} "é'), st.just({}), st.just([{}])), max_size=2
).map(json.dumps)
IMAGES = made_of(
    *("![", "](", "![a](", "<img", "<IMG ", "<im", "g", ' src="', '">', "/local/a.png"),
    *("//remote.invalid", ' alt="', "<iframe", "<ımg", "x" * 2040, *'![]()<>\\" \n/-'),
)
LOCAL = r'/(?!/)[^\s\\"<>()]*'
LOCAL_IMAGE = re.compile(rf'!\[[^][]*]\({LOCAL}\)|<img src="{LOCAL}"[^<>]*>')
IMAGE = re.compile(r"!\[|<(?:img|iframe)(?![a-z0-9-])", re.IGNORECASE | re.ASCII)


def said(events):
    """Return the answer and the thinking."""
    return [
        "".join(event.text for event in events if isinstance(event, kind))
        for kind in (base.TextDelta, base.ThinkingDelta)
    ]


def chat(words, calls):
    deltas = [{"content": piece} for piece in words]
    for index, pieces in enumerate(calls):
        start = {"index": index, "id": f"c{index}", "function": {"name": "echo"}}
        rest = ({"index": index, "function": {"arguments": one}} for one in pieces)
        deltas += ({"tool_calls": [piece]} for piece in (start, *rest))
    choices = [*({"delta": delta} for delta in deltas), {"finish_reason": "stop"}]
    return ChatStream(REQUEST), [{"choices": [choice]} for choice in choices]


def responses(words, calls):
    call = {"type": "function_call", "name": "echo"}
    output = [call | {"arguments": "".join(pieces)} for pieces in calls]
    return ResponsesStream(REQUEST), [
        *({"type": "response.output_text.delta", "delta": piece} for piece in words),
        {"type": "response.completed", "response": {"output": output}},
    ]


def messages(words, calls):
    call = {"type": "tool_use", "name": "echo"}
    blocks = [({"type": "text"}, "text_delta", "text", words)]
    blocks += ((call, "input_json_delta", "partial_json", pieces) for pieces in calls)
    events = []
    for index, (block, kind, key, pieces) in enumerate(blocks):
        start = {"type": "content_block_start", "index": index, "content_block": block}
        more = {"type": "content_block_delta", "index": index}
        events += [start, *(more | {"delta": {"type": kind, key: p}} for p in pieces)]
    return AnthropicStream(REQUEST), [*events, {"type": "message_stop"}]


def gemini(words, calls):
    parts = [{"text": piece} for piece in words] + [
        {"functionCall": {"name": "echo", "args": json.loads("".join(pieces))}}
        for pieces in calls
    ]
    steps = [*({"content": {"parts": [p]}} for p in parts), {"finishReason": "STOP"}]
    return GeminiStream(REQUEST), [{"candidates": [s]} for s in steps]


async def reply(wire, words, calls, sizes, end):
    reader, events = wire(cut(words, sizes), [cut(call, sizes) for call in calls])
    body = "".join(
        f": ping{end}data: {json.dumps(event, ensure_ascii=False)}{end}{end}"
        for event in events
    )

    async def packets():
        for packet in cut(body.encode(), [size**3 for size in sizes]):
            yield packet

    response = httpx.Response(200, content=packets())
    try:
        events = [event async for event in read_reply(response, reader)]
    except ProviderError as err:
        return err.failure
    assert [json.loads(call.arguments) for call in events[-1].calls] == [
        json.loads(call) for call in calls
    ]
    return said(events)


@pytest.mark.parametrize("wire", [chat, responses, messages, gemini])
@examples(40)
@given(WORDS, st.lists(ARGUMENTS, max_size=2), CUTS, st.sampled_from(["\n", "\r\n"]))
def test_any_events_and_packets(wire, words, calls, sizes, end):
    loop = asyncio.new_event_loop()
    try:
        whole = loop.run_until_complete(reply(wire, words, calls, [1000], "\n"))
        assert loop.run_until_complete(reply(wire, words, calls, sizes, end)) == whole
    finally:
        loop.close()


def unmarked(pieces):
    markup = MarkupFilter(["echo"])
    events = [event for piece in pieces for event in markup.feed(piece)]
    return said([*events, *markup.finish()]), markup.holds_call


@examples(300)
@given(WORDS, CUTS)
def test_markup_in_any_pieces(words, sizes):
    assert unmarked(cut(words, sizes)) == unmarked([words])


def filtered(pieces, *, more_follows=False):
    images = RemoteImageFilter()
    return "".join(map(images.feed, pieces)) + images.finish(more_follows=more_follows)


@examples(200)
@given(IMAGES, IMAGES, CUTS)
def test_no_remote_image_in_any_pieces(first, second, sizes):
    whole = filtered([first], more_follows=True)
    sizes = [size * (1 + len(first) // 200) for size in sizes]
    assert filtered(cut(first, sizes), more_follows=True) == whole
    assert not IMAGE.search(LOCAL_IMAGE.sub(" ", whole + filtered([second])))
