"""Ollama's own API, and the context that it is asked for."""

import json

import pytest

from homeassistant.config_entries import SOURCE_USER
from tests.common import (
    DOMAIN,
    ECHO,
    failed,
    form_fields,
    function,
    joined,
    speech,
    system_prompt,
    template,
    tool_results,
    tools,
    write,
)
from tests.documents.pdfs import text_pdf
from tests.support.model_server import MODEL, Reply
from tests.support.ollama_server import (
    OllamaServer,
    call,
    delta,
    http_error,
    lines,
    reply,
    text,
)

ECHO_A = call("echo", {"word": "a"})


@pytest.fixture
async def server(socket_enabled):
    async with OllamaServer() as ollama:
        yield ollama


async def sent(agent, *replies, words="Hello"):
    """Take a turn that gets these replies and then an answer. Return its last request."""
    agent.server.queue(*replies, text("Done"))
    assert speech(await agent.say(words)) == "Done"
    return agent.server.requests[-1]


async def asked_context(agent, words="Hello"):
    return (await sent(agent, words=words)).body["options"]["num_ctx"]


@pytest.mark.parametrize("provider", ["ollama", "compatible"])
async def test_tool_round(hass, make_agent, server, provider, monkeypatch):
    monkeypatch.setenv("OLLAMA_API_KEY", "from-the-environment")
    agent = await make_agent(
        ECHO, connection={"api_provider": provider, "api_key": None}
    )
    server.queue(
        reply(delta(thinking="Hm, "), delta(thinking="echo"), ECHO_A),
        text("It ", "is a"),
    )

    result, deltas = await agent.stream()

    assert speech(result) == "It is a"
    assert joined(deltas, "thinking_content") == "Hm, echo"
    request = server.requests[-1]
    assert request.path == "/api/chat"
    assert "from-the-environment" not in str(request.headers)
    assert request.body["messages"][2:] == [
        ECHO_A["message"] | {"thinking": "Hm, echo"},
        {"role": "tool", "tool_name": "echo", "content": '{"result":"a"}'},
    ]
    assert hass.states.get(f"sensor.{DOMAIN}_input_tokens").state == "140"


async def test_flow_offers_its_models(hass, core, server):
    data = {"api_provider": "ollama", "base_url": server.base_url.removesuffix("/v1")}
    form = await hass.config_entries.flow.async_init(
        DOMAIN, context={"source": SOURCE_USER}, data=data
    )
    assert form_fields(form)["chat_model"]["selector"]["select"]["options"] == [
        f"{MODEL}:latest"
    ]


async def test_found_out_when_it_wakes_up(make_agent, server):
    await server.stop()
    agent = await make_agent()
    assert failed(await agent.say())
    await server.start()
    assert (await sent(agent)).path == "/api/chat"


async def test_context_grows_with_the_request_and_stays(make_agent):
    agent = await make_agent()
    questions = ["Hello", "word " * 7000, "Hello", "1234567890" * 4000]
    sizes = [await asked_context(agent, words) for words in questions]
    assert sizes == [8192, 16_384, 16_384, 65_536]


@pytest.mark.parametrize(
    ("state", "extra_body", "expected"),
    [
        ({"trained_context": 4096}, {}, 4096),
        ({"parameters": "stop  x\nnum_ctx   20000"}, {}, 20_000),
        ({"parameters": "num_ctx 2048"}, {}, 8192),
        ({"loaded_context": 40_960}, {}, 40_960),
        ({"loaded_context": 512}, {}, 8192),
        ({"loaded_context": 40_960}, {"options": {"num_ctx": 3000}}, 3000),
        ({}, {"num_ctx": 3000}, 3000),
    ],
)
async def test_context_that_others_set(make_agent, server, state, extra_body, expected):
    vars(server).update(state)
    assert await asked_context(await make_agent(extra_body=extra_body)) == expected


async def test_question_that_cannot_fit_is_not_sent(make_agent, server):
    server.trained_context = 2048
    assert "more text than" in speech(await (await make_agent()).say("word " * 3000))
    assert not server.requests


async def test_page_fits_a_small_context(make_agent, server, workspace):
    server.trained_context = 4096
    agent = await make_agent(file_tools=["read_file"])
    write(workspace / "a.txt", "A line of the manual.\n" * 5000)
    request = await sent(agent, reply(call("read_file", {"path": "a.txt"})))
    [page] = tool_results(request)
    assert 2000 < len(page["content"]) < 7000
    assert page["next_offset"]


@pytest.mark.parametrize("sees", [False, True])
async def test_vision_is_what_the_model_reports(make_agent, server, workspace, sees):
    if sees:
        server.capabilities.append("vision")
    agent = await make_agent(file_tools=["read_file"])
    write(workspace / "a.pdf", text_pdf("Wiring"))
    read = call("read_file", {"path": "a.pdf", "mode": "image"})
    last = (await sent(agent, reply(read))).body["messages"][-1]
    assert (len(last.get("images", ())), "Wiring" in last["content"]) == (
        sees,
        not sees,
    )


async def test_model_without_tools_still_talks(make_agent, server, issue_registry):
    server.capabilities = ["completion"]
    agent = await make_agent(ECHO)
    request = await sent(agent)
    assert not tools(request)
    assert "You have no tools" in system_prompt(request)
    issue = DOMAIN, f"model_without_tools_{agent.subentry.subentry_id}"
    assert issue in issue_registry.issues

    server.capabilities.append("tools")
    await agent.update(temperature=0)
    assert tools(await sent(agent))
    assert issue not in issue_registry.issues


async def test_what_the_package_drops_is_described(make_agent):
    level = {"allOf": [{"type": "integer"}, {"type": "number", "maximum": 100}]}
    agent = await make_agent(function("dim", template("ok"), {"level": level}))
    assert tools(await sent(agent))["dim"]["parameters"]["properties"] == {
        "level": {"type": "integer", "description": '{"maximum":100}'}
    }


async def test_settings_and_fields_written_for_v1(make_agent, server):
    server.capabilities.append("thinking")
    extra = {
        "seed": 7,
        "stop": "END",
        "keep_alive": "1h",
        "response_format": {"type": "json_object"},
    }
    agent = await make_agent(
        max_tokens=99, temperature=0, reasoning_effort="none", extra_body=extra
    )
    body = (await sent(agent)).body
    assert (body["think"], body["keep_alive"], body["format"]) == (False, "1h", "json")
    assert body["options"] == {
        "num_ctx": 8192,
        "num_predict": 99,
        "temperature": 0,
        "seed": 7,
        "stop": ["END"],
    }


async def test_model_that_thinks_at_no_level(make_agent, server):
    server.capabilities.append("thinking")
    agent = await make_agent(reasoning_effort="low")
    refusal = http_error(400, 'think value "low" is not supported for this model')
    assert (await sent(agent, refusal)).body["think"] is True


@pytest.mark.parametrize(
    ("replies", "words"),
    [
        ([lines(ECHO_A)], "broke off"),
        ([Reply(lines(ECHO_A).events, broken=True)], "broke off"),
        ([lines(ECHO_A, {"error": "runner has stopped"})], "runner has stopped"),
        ([reply(ECHO_A, reason="length")], "limit"),
        ([http_error(404, "model 'm' not found")], "not found"),
        ([http_error(500, "error parsing tool call: raw='{'")] * 2, "faulty tool call"),
    ],
)
async def test_failure_runs_nothing(make_agent, server, replies, words):
    agent = await make_agent(ECHO)
    server.queue(*replies)
    result, deltas = await agent.stream()
    assert words in speech(result)
    assert len(server.requests) == len(replies)
    assert "tool_result" not in json.dumps(deltas, default=str)
