"""What the model is told of earlier turns."""

from unittest.mock import ANY

import pytest

from tests.common import (
    assert_calls_answered,
    messages,
    reader,
    speech,
    tool_results,
    write,
)
from tests.support.model_server import call, http_error, text, tool_calls


def counted(make_reply):
    """Report the usage of the request itself, at four bytes a token."""
    return lambda request: make_reply(prompt_tokens=len(request.raw) // 4)


def answer(words):
    return counted(lambda **usage: text(words, **usage))


def read(name):
    return counted(
        lambda **usage: tool_calls(call("read", {"filename": name}), **usage)
    )


def said(request):
    return [message["content"] for message in messages(request, "user")]


async def test_short_history_is_kept_whole(make_agent, server, workspace):
    write(workspace / "a.txt", "A")
    agent = await make_agent(reader())
    server.queue(read("a.txt"), answer("It says A"))
    first = await agent.say("First")

    request = await agent.request("Second", after=first)

    assert request.body["messages"][:4] == server.requests[1].body["messages"]
    assert [sent["content"] for sent in request.body["messages"][4:]] == [
        "It says A",
        "Second",
    ]
    assert said(await agent.request("Unrelated")) == ["Unrelated"]


async def test_old_tool_results_leave_first(make_agent, server, workspace):
    write(workspace / "long.txt", "filler " * 4000)
    agent = await make_agent(reader(), context_threshold=2000)
    server.queue(read("long.txt"), answer("It is filler"))
    first = await agent.say("First")

    request = await agent.request("Second", after=first)

    assert b"filler filler" not in request.raw
    assert b"It is filler" in request.raw
    assert said(request) == ["First", "Second"]
    assert_calls_answered(request)


def read_all(*names):
    calls = [call("read", {"filename": name}) for name in names]
    return counted(lambda **usage: tool_calls(*calls, **usage))


def within(size):
    """Answer as a server does whose context takes this many bytes."""
    full = http_error(400, "This model's maximum context length is exceeded")
    return lambda request: full if len(request.raw) > size else text("Done")


async def test_threshold_holds_within_a_turn(make_agent, server, workspace):
    names = [f"{number}.txt" for number in range(10)]
    for name in names:
        write(workspace / name, f"{name} " + "filler " * 2000)
    agent = await make_agent(reader(), context_threshold=12_000)
    server.queue(*(read_all(*names[number:]) for number in range(4)))

    request = await agent.request("Only")

    for sent in server.requests:
        assert len(sent.raw) // 4 < 13_500
        assert_calls_answered(sent)
    assert said(request) == ["Only"]
    first, *_ = results = tool_results(request)
    assert first == {"size": 14_006, "note": ANY}
    shown = [one["content"][:5] for one in results if "content" in one]
    assert shown == names[3 : 3 + len(shown)]
    assert len(shown) > 1
    assert "no room" in results[-1]["note"]


async def test_one_page_fits_a_low_threshold(make_agent, server, workspace):
    write(workspace / "long.txt", "A line of filler\n" * 4000)
    agent = await make_agent(file_tools=["read_file"], context_threshold=3000)
    page = await agent.call("read_file", {"path": "long.txt"})
    assert page["next_offset"] > 100
    assert len(server.requests[-1].raw) // 4 < 3000


async def test_one_long_result_goes_whole_and_short_ones_stay(
    make_agent, server, workspace
):
    content = "filler " * 4000
    write(workspace / "long.txt", content)
    write(workspace / "a.txt", "A")
    agent = await make_agent(reader(), context_threshold=2000)
    server.queue(read("a.txt"), read("long.txt"), read_all("a.txt", "long.txt"))

    results = tool_results(await agent.request("Only"))

    assert [one.get("content") for one in results] == ["A", None, "A", content]


@pytest.mark.parametrize("word", ["filler ", "洗碗机\n"])
async def test_full_server_gets_less(make_agent, server, workspace, word):
    write(workspace / "long.txt", word * 30_000)
    agent = await make_agent(reader())
    server.queue(read("long.txt"), *[within(20_000)] * 8)

    result = await agent.say("Only")

    assert speech(result) == "Done"
    [cut] = tool_results(server.requests[-1])
    assert cut["content"].startswith(word * 500)
    assert "cut off" in cut["note"]


async def test_full_server_loses_old_turns_and_is_remembered(make_agent, server):
    agent = await make_agent()
    server.queue(*[within(20_000)] * 20)
    result = None
    for number in range(12):
        result = await agent.say(f"{number} " + "words " * 500, after=result)
        assert speech(result) == "Done"
        assert said(server.requests[-1])[-1].startswith(f"{number} ")
    assert len(server.requests) == 13


async def test_message_that_can_never_fit_is_sent_once(make_agent, server):
    agent = await make_agent()
    server.queue(*[within(20_000)] * 3)
    first = await agent.say("words " * 5000)
    assert "more text than the model can take" in speech(first)
    assert len(server.requests) == 1
    assert speech(await agent.say("Hello", after=first)) == "Done"


async def test_oldest_turns_leave_next(make_agent, server, workspace):
    write(workspace / "a.txt", "A")
    agent = await make_agent(reader(), context_threshold=2000)
    questions = [f"Question {number}" for number in range(12)]

    result = None
    for question in questions:
        server.queue(read("a.txt"), answer("words " * 250))
        result = await agent.say(question, after=result)

    for request in server.requests:
        assert [sent["role"] for sent in request.body["messages"][:2]] == [
            "system",
            "user",
        ]
        assert len(request.raw) // 4 < 3000
        assert_calls_answered(request)
    kept = said(server.requests[-1])
    assert 1 < len(kept) < len(questions)
    assert kept == questions[-len(kept) :]


async def test_trimmed_when_the_server_reports_no_usage(make_agent, server):
    agent = await make_agent(context_threshold=2000)
    result = None
    for _ in range(12):
        server.queue(text("words " * 250))
        result = await agent.say(after=result)
    assert len(server.requests[-1].raw) // 4 < 3000
