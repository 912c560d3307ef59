"""What the model is told of earlier turns."""

from tests.common import assert_calls_answered, messages, reader, tool_results, write
from tests.support.model_server import call, text, tool_calls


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


async def test_current_turn_is_never_trimmed(make_agent, server, workspace):
    content = "filler " * 4000
    write(workspace / "long.txt", content)
    agent = await make_agent(reader(), context_threshold=2000)
    server.queue(read("long.txt"), read("long.txt"))

    request = await agent.request("Only")

    assert said(request) == ["Only"]
    assert [result["content"] for result in tool_results(request)] == [content] * 2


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
