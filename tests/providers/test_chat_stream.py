"""The ways in which Chat Completions servers stream a reply."""

import json

import pytest

from tests.common import (
    ECHO,
    assert_calls_answered,
    failed,
    function,
    joined,
    messages,
    speech,
    template,
    tool_results,
)
from tests.support.model_server import (
    DONE,
    Reply,
    call,
    chunk,
    chunks,
    text,
    tool_calls,
    usage,
)

A, B = '{"word": "a"}', '{"word": "b"}'
SIGNATURE = {"google": {"thought_signature": "c2ln"}}


@pytest.fixture
async def agent(make_agent):
    return await make_agent(ECHO, function("ping", template("pong")))


def part(arguments=None, name=None, **fields):
    """Return a chunk with one piece of a tool call."""
    given = {"name": name, "arguments": arguments}
    piece = {key: value for key, value in given.items() if value is not None}
    return chunk(tool_calls=[fields | {"function": piece}])


@pytest.mark.parametrize(
    "reply",
    [
        chunks(chunk(content="Grüße", tool_calls=[]), chunk("stop", tool_calls=[])),
        chunks(
            chunk(content="Grüße", tool_calls=None), chunk("tool_calls", content=None)
        ),
        chunks(chunk(content="Grüße")),
        chunks({"choices": []}, chunk("stop", content="Grüße"), usage(5)),
        chunks(
            chunk(content="Grüße"),
            {"choices": [{"finish_reason": "stop"}], "usage": None},
        ),
        chunks(
            chunk(role="assistant", content="Grü"),
            chunk("stop", role="assistant", content="ße"),
        ),
        chunks(b": keep-alive\n\n", chunk("stop", content="Grüße")),
        Reply([chunk("stop", content="Grüße")]),
        Reply(
            [
                b'data:{"choices":[{"delta":{"content":"Gr\xc3',
                b'\xbc\xc3\x9fe"}}]}\r\n\r\n',
                DONE,
            ]
        ),
        chunks(chunk("stop", refusal="Grüße")),
        text("Grüße", finish_reason="length"),
        Reply(
            body={
                "choices": [{"message": {"content": "Grüße"}, "finish_reason": "stop"}]
            }
        ),
    ],
    ids=[
        "empty tool_calls",
        "wrong finish_reason",
        "no finish_reason",
        "chunks without choices",
        "choice without delta",
        "role in every chunk",
        "comment",
        "no end mark",
        "split inside a character",
        "refusal",
        "cut off",
        "not streamed",
    ],
)
async def test_text(agent, server, reply):
    server.queue(reply)

    result = await agent.say()

    assert speech(result) == "Grüße"
    replayed = messages(await agent.request(after=result), "assistant")
    assert replayed == [{"role": "assistant", "content": "Grüße"}]


@pytest.mark.parametrize(
    "events",
    [
        [part(A, "echo", id="1"), part(B, "echo", id="2")],
        [
            part("", "echo", id="1"),
            part(A),
            part("", "echo", id="2"),
            part(B[:4]),
            part(B[4:]),
        ],
        [part(A, "echo", id="1", index=0), part(B, "echo", id="2", index=0)],
        [part(A, "echo", index=0), part(B, "echo", index=0)],
        [part(A, "echo", id="", index=0), part(B, "echo", id="", index=1)],
        [part(A, "echo", id="same", index=0), part(B, "echo", id="same", index=1)],
        [
            part(A[:4], "echo", id="1", index=0),
            part(B[:4], "echo", id="2", index=1),
            part(A[4:], index=0),
            part(B[4:], index=1),
        ],
        [
            part(A[:4], "echo", id="1", index=0),
            part(A[4:], "echo", id="1", index=0),
            part(B[:4], "echo", id="2", index=1),
            part(B[4:], "", id="", index=1),
        ],
        [chunk(tool_calls=[call("echo", A), call("echo", B)])],
        [
            part(json.loads(A), "echo", id="1", index=1),
            part(json.loads(B), "echo", id="2", index=2),
        ],
    ],
    ids=[
        "no index",
        "no index, in pieces",
        "all at index 0",
        "all at index 0 without ids",
        "empty ids",
        "one id for both",
        "interleaved",
        "id and name repeated",
        "both in one chunk",
        "arguments as objects",
    ],
)
async def test_two_calls(agent, server, events):
    server.queue(chunks(*events, chunk("stop")))

    request = await agent.request()

    assert tool_results(request) == [{"result": "a"}, {"result": "b"}]
    assert_calls_answered(request)
    for made, word in zip(
        messages(request, "assistant")[0]["tool_calls"], "ab", strict=True
    ):
        assert made["id"]
        assert json.loads(made["function"]["arguments"]) == {"word": word}


@pytest.mark.parametrize("arguments", ["", " ", "{}", "null", None])
async def test_no_arguments(agent, server, arguments):
    server.queue(chunks(part(arguments, "ping", id="1", index=0), chunk("tool_calls")))
    assert tool_results(await agent.request()) == [{"result": "pong"}]


async def test_broken_arguments_are_replayed_as_valid_json(agent, server):
    """Servers parse the history's calls for their chat template."""
    await agent.call("echo", '{"word" "a"}')
    [made] = messages(server.requests[-1], "assistant")[0]["tool_calls"]
    assert isinstance(json.loads(made["function"]["arguments"]), dict)


@pytest.mark.parametrize(
    "cut_off", [call("echo", B[:-3]), call("ping", "")], ids=["inside", "before"]
)
async def test_calls_cut_off_by_the_token_limit_run_nothing(agent, server, cut_off):
    server.queue(tool_calls(call("echo", A), cut_off, finish_reason="length"))
    server.responder = lambda _: text("Sorry")

    result, deltas = await agent.stream()

    assert speech(result)
    assert "'result': 'a'" not in str(deltas)
    assert "pong" not in str(deltas)


async def test_text_before_a_call_is_spoken_and_replayed(agent, server):
    server.queue(tool_calls(call("ping"), content="One moment."), text("Ready."))
    result, deltas = await agent.stream()
    assert joined(deltas).startswith("One moment.")
    assert speech(result) == "Ready."
    assert messages(server.requests[-1], "assistant")[0]["content"] == "One moment."


@pytest.mark.parametrize(
    "events",
    [
        [part(A, "echo", id="1", extra_content=SIGNATURE)],
        [
            part(A, "echo", id="1", index=0),
            chunk(tool_calls=[{"extra_content": SIGNATURE}]),
        ],
    ],
    ids=["with the call", "in a delta of its own"],
)
async def test_thought_signature_is_replayed_on_its_call(agent, server, events):
    server.queue(chunks(*events, part(B, "echo", id="2"), chunk("stop")))
    first, second = messages(await agent.request(), "assistant")[0]["tool_calls"]
    assert first["extra_content"] == SIGNATURE
    assert "extra_content" not in second


async def test_reasoning_content_is_replayed_with_its_call(agent, server):
    thoughts = [chunk(reasoning_content=piece) for piece in ("Use ![x] ", "echo")]
    server.queue(
        chunks(*thoughts, part(A, "echo", id="1", index=0), chunk("tool_calls"))
    )
    [replayed] = messages(await agent.request(), "assistant")
    assert replayed["reasoning_content"] == "Use ![x] echo"


@pytest.mark.parametrize("size", [1, 3, 100])
@pytest.mark.parametrize("lead", ["", "\n"])
async def test_think_tags_are_not_spoken(agent, server, size, lead):
    reply = f"{lead}<think>Is 1 < 2?</think>\n\nYes, 1 < 2."
    server.queue(
        text(*(reply[start : start + size] for start in range(0, len(reply), size)))
    )

    result, deltas = await agent.stream()

    assert speech(result).strip() == joined(deltas).strip() == "Yes, 1 < 2."
    assert joined(deltas, "thinking_content") == "Is 1 < 2?"


@pytest.mark.parametrize(
    "reply",
    [
        "The file has a <thought> tag, then the code 1234.",
        "It thinks between <think> and </think>, and then answers.",
        "The log shows a <tool_call> tag before ping, and then the code 1234.",
        "<tool_call> is the tag that opens a call.",
        "The tag is <tool_call>",
        'The log says <tool_call>{"name": "other"}</tool_call>, which failed.',
        'Write `<tool_call>{"name": "ping"}</tool_call>` to call it.',
        'Like this:\n```\n[TOOL_CALLS][{"name": "ping"}]\n```\n'
        + "More. " * 50
        + "End",
    ],
)
async def test_tag_quoted_in_an_answer_swallows_nothing(agent, server, reply):
    server.queue(text(*reply))
    assert speech(await agent.say()) == reply


async def test_reply_that_ends_while_thinking(agent, server):
    server.queue(text("<think>Pondering", finish_reason="length"))
    result, deltas = await agent.stream()
    assert failed(result)
    assert "Pondering" not in joined(deltas) + speech(result)


@pytest.mark.parametrize(
    "printed",
    [
        '<tool_call>\n{"name": "ping", "arguments": {}}\n</tool_call>',
        'One moment. <tool_call>{"name": "ping", "arguments": {}}</tool_call>',
        '[TOOL_CALLS][{"name": "ping", "arguments": {}}]',
        '<tool_call>{"name": "made_up", "arguments": {}}</tool_call>',
        '```xml\n<tool_call>{"name": "ping", "arguments": {}}</tool_call>\n```',
        "Wait. <function=ping>\n</function>",
        '{"name": "ping", "parameters": {}}',
        '```json\n{"name": "ping", "arguments": {}}\n```',
    ],
    ids=[
        "tags",
        "tags after text",
        "Mistral",
        "unknown",
        "fenced",
        "Qwen",
        "bare JSON",
        "fenced JSON",
    ],
)
async def test_call_printed_as_text_is_neither_run_nor_spoken(agent, server, printed):
    server.queue(text(*printed))

    result, deltas = await agent.stream()

    assert "tool call" in speech(result).lower()
    assert '"name"' not in joined(deltas) + speech(result)
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    "reply", ['{"name": "Ada", "age": 36}', '```json\n{"rooms": 4}\n```', "{"]
)
async def test_json_that_is_an_answer(agent, server, reply):
    server.queue(text(*reply))
    assert speech(await agent.say()) == reply
