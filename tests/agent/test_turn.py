"""The tool loop of one turn."""

import asyncio

import probatio
import pytest
from pytest_homeassistant_custom_component.common import async_mock_service

from homeassistant.components.homeassistant.exposed_entities import async_expose_entity
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import llm
from tests.common import (
    ECHO,
    OtherTool,
    assert_calls_answered,
    failed,
    joined,
    reader,
    register_api,
    speech,
    tool_results,
    tools,
    write,
)
from tests.support.model_server import (
    broken_stream,
    call,
    chunk,
    chunks,
    http_error,
    text,
    tool_calls,
)


def offered_as(request, name):
    [found] = [tool for tool in tools(request) if tool.endswith(name)]
    return found


async def test_answer_from_a_file(make_agent, server, workspace):
    write(workspace / "notes.txt", "Tuesday")
    agent = await make_agent(reader())
    server.queue(
        tool_calls(call("read", {"filename": "notes.txt"})),
        lambda request: text("It says ", tool_results(request)[0]["content"]),
    )

    result = await agent.say("What does notes.txt say?")

    assert speech(result) == "It says Tuesday"
    sent = server.requests[-1].body["messages"]
    assert [message["role"] for message in sent] == [
        "system",
        "user",
        "assistant",
        "tool",
    ]
    assert "What does notes.txt say?" in sent[1]["content"]
    assert_calls_answered(server.requests[-1])


async def test_words_arrive_while_the_model_is_still_writing(make_agent, server):
    agent = await make_agent()
    heard = asyncio.Event()
    server.queue(
        chunks(chunk(content="First. "), heard.wait, chunk("stop", content="Second."))
    )

    async with asyncio.timeout(10):
        result, deltas = await agent.stream(
            lambda delta: delta.get("content") and heard.set()
        )

    assert joined(deltas) == speech(result) == "First. Second."


async def test_reads_run_at_the_same_time(hass, make_agent, server):
    both = asyncio.Barrier(2)

    async def meet(arguments):
        await both.wait()
        return arguments

    tool = OtherTool("meet", meet)
    tool.annotations = llm.ToolAnnotations(read_only=True)
    register_api(hass, tool)
    agent = await make_agent(ECHO, llm_hass_api=["other"])
    name = offered_as(await agent.request(), "meet")
    server.queue(
        tool_calls(
            call(name, {"n": 1}), call("echo", {"word": "2"}), call(name, {"n": 3})
        )
    )

    async with asyncio.timeout(10):
        request = await agent.request()

    assert tool_results(request) == [{"n": 1}, {"result": "2"}, {"n": 3}]
    assert_calls_answered(request)


async def test_assist_beside_functions(hass, make_agent):
    agent = await make_agent(ECHO, llm_hass_api=["assist"])
    hass.states.async_set("light.hall", "off", {"friendly_name": "Hall"})
    async_expose_entity(hass, "conversation", "light.hall", True)
    turned_on = async_mock_service(hass, "light", "turn_on")

    await agent.call(offered_as(await agent.request(), "HassTurnOn"), {"name": "Hall"})

    assert [made.data["entity_id"] for made in turned_on] == [["light.hall"]]
    assert await agent.call("echo", {"word": "same name"}) == {"result": "same name"}


async def test_function_keeps_its_name_when_another_api_has_it_too(hass, make_agent):
    async def theirs(_arguments):
        return {"from": "other"}

    register_api(hass, OtherTool("echo", theirs))
    agent = await make_agent(ECHO, llm_hass_api=["other"])

    names = [tool["function"]["name"] for tool in (await agent.request()).body["tools"]]

    [other] = set(names) - {"echo"}
    assert len(names) == 2
    assert await agent.call("echo", {"word": "ours"}) == {"result": "ours"}
    assert await agent.call(other) == {"from": "other"}


async def test_changed_schema_of_another_api_is_sent(hass, make_agent):
    tool = OtherTool("pick", None)
    register_api(hass, tool)
    agent = await make_agent(llm_hass_api=["other"])
    for choice in ("tea", "coffee"):
        tool.parameters = probatio.Schema({"drink": probatio.In([choice])})
        [sent] = tools(await agent.request()).values()
        assert sent["parameters"]["properties"]["drink"]["enum"] == [choice]


@pytest.mark.parametrize(
    "validator", [object(), probatio.In([object()])], ids=["unknown", "not JSON"]
)
async def test_odd_schema_of_another_api_leaves_the_rest_working(
    hass, make_agent, validator
):
    tool = OtherTool("odd", None)
    tool.parameters = probatio.Schema({"value": validator})
    register_api(hass, tool)
    agent = await make_agent(ECHO, llm_hass_api=["other"])
    assert await agent.call("echo", {"word": "fine"}) == {"result": "fine"}


async def test_api_that_is_gone_leaves_the_rest_working(make_agent):
    agent = await make_agent(ECHO, llm_hass_api=["gone"])
    assert await agent.call("echo", {"word": "fine"}) == {"result": "fine"}


@pytest.mark.parametrize(
    "error", [HomeAssistantError("jammed"), RuntimeError("jammed")], ids=repr
)
async def test_exception_in_a_tool_goes_to_the_model(hass, make_agent, error):
    async def jam(_arguments):
        raise error

    register_api(hass, OtherTool("jam", jam))
    agent = await make_agent(llm_hass_api=["other"])
    result = await agent.call(offered_as(await agent.request(), "jam"))
    assert "jammed" in result["error"]


@pytest.mark.parametrize("specs", [[ECHO], []], ids=["other tools", "no tools"])
async def test_unknown_tool(make_agent, specs):
    agent = await make_agent(*specs)
    assert "invented" in (await agent.call("invented"))["error"]


@pytest.mark.parametrize(
    "arguments", ['{"word": "a" "b": 1}', "{", "[1]", '"word"', "7"]
)
async def test_broken_arguments_can_be_retried(make_agent, server, arguments):
    agent = await make_agent(ECHO)
    server.queue(
        tool_calls(call("echo", arguments)), tool_calls(call("echo", {"word": "again"}))
    )

    first, second = tool_results(await agent.request())

    assert "JSON" in first["error"]
    assert second == {"result": "again"}


def call_until_forbidden(request):
    if request.body.get("tool_choice") == "none":
        return text("Enough")
    return tool_calls(call("echo", {"word": "a"}), call("echo", {"word": "b"}))


@pytest.mark.parametrize(("limit", "rounds"), [(None, 10), (1, 1), (3, 3)])
async def test_round_limit_applies_to_each_turn(make_agent, server, limit, rounds):
    settings = {"max_function_calls_per_conversation": limit} if limit else {}
    agent = await make_agent(ECHO, **settings)
    server.responder = call_until_forbidden

    result = None
    for turn in (1, 2):
        result = await agent.say(after=result)
        assert speech(result) == "Enough"
        assert len(server.requests) == turn * (rounds + 1)


@pytest.mark.parametrize(
    ("second", "said"),
    [
        (text("It is a."), "It is a."),
        (text(), "tool ran"),
        (http_error(400), "tool ran"),
    ],
)
async def test_model_says_nothing_after_its_call(make_agent, server, second, said):
    agent = await make_agent(ECHO)
    server.queue(tool_calls(call("echo", {"word": "a"})), text(), second)

    result = await agent.say()

    assert said in speech(result)
    assert not failed(result)
    assert server.requests[2].body["tool_choice"] == "none"
    assert_calls_answered(await agent.request(after=result))


async def test_model_that_ignores_the_round_limit(make_agent, server):
    agent = await make_agent(ECHO, max_function_calls_per_conversation=1)
    server.queue(
        *(tool_calls(call("echo", {"word": word})) for word in ("allowed", "late"))
    )

    result = await agent.say()

    assert len(server.requests) == 2
    assert speech(result)
    request = await agent.request(after=result)
    assert_calls_answered(request)
    assert {"result": "late"} not in tool_results(request)


async def test_conversation_goes_on_after_a_stream_broke_during_calls(
    make_agent, server
):
    agent = await make_agent(ECHO)
    first, second = (call("echo", {"word": word}) for word in "ab")
    server.queue(
        broken_stream(
            chunk(tool_calls=[first | {"index": 0}]),
            chunk(tool_calls=[second | {"index": 1}]),
        )
    )

    result = await agent.say()

    assert failed(result)
    assert_calls_answered(await agent.request(after=result))


async def test_conversation_goes_on_after_a_cancelled_turn(hass, make_agent, server):
    started = asyncio.Event()

    async def hang(_arguments):
        started.set()
        await asyncio.Event().wait()

    register_api(hass, OtherTool("hang", hang))
    agent = await make_agent(llm_hass_api=["other"])
    server.queue(text("Hi"))
    first = await agent.say()
    server.queue(tool_calls(call(offered_as(server.requests[0], "hang"))))

    turn = asyncio.create_task(agent.say(after=first))
    await started.wait()
    turn.cancel()
    with pytest.raises(asyncio.CancelledError):
        await turn

    assert_calls_answered(await agent.request(after=first))


async def test_conversations_at_the_same_time_stay_apart(make_agent, server):
    agent = await make_agent(ECHO)

    def repeat_through_tool(request):
        if results := tool_results(request):
            return text(results[0]["result"])
        return tool_calls(
            call("echo", {"word": request.body["messages"][-1]["content"]})
        )

    server.responder = repeat_through_tool
    words = ["one", "two", "three"]
    results = await asyncio.gather(*map(agent.say, words))

    assert [speech(result) for result in results] == words
