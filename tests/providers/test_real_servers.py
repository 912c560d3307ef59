"""Refusals in the words of real servers, and what is learned from them."""

import asyncio

import pytest

from custom_components.extended_openai_conversation.agent import waiting
from homeassistant.config_entries import SOURCE_REAUTH, SOURCE_USER
from tests.common import (
    API_KEY,
    DOMAIN,
    ECHO,
    failed,
    messages,
    speech,
    system_prompt,
    tool_results,
    tools,
    write,
)
from tests.documents.pdfs import text_pdf
from tests.support import responses_replies
from tests.support.model_server import (
    MODEL,
    Reply,
    call,
    chunk,
    chunks,
    http_error,
    sse,
    text,
    tool_calls,
)

ECHO_A = call("echo", {"word": "a"})
BAD_CALL = {"message": "Failed to call a function.", "code": "tool_use_failed"}


def pictures(request):
    return request.raw.count(b'"type":"image_url"')


def look(pages=1):
    return tool_calls(
        call("read_file", {"path": "a.pdf", "mode": "image", "limit": pages})
    )


def listing(**fields):
    return Reply(body={"data": [{"id": MODEL, **fields}]})


@pytest.fixture
def reader(make_agent, workspace):
    write(workspace / "a.pdf", text_pdf(*"abcdefghij"))
    write(workspace / "a.txt", "A line of the manual.\n" * 5000)
    return lambda: make_agent(file_tools=["read_file"])


async def page_length(agent):
    return len((await agent.call("read_file", {"path": "a.txt"}))["content"])


async def test_another_temperature_is_sent(make_agent, server):
    agent = await make_agent(temperature=1.8)
    server.queue(http_error(400, "temperature must be at most 1"))
    assert "temperature" not in (await agent.request()).body
    await agent.update(temperature=0.2)
    assert (await agent.request()).body["temperature"] == 0.2


@pytest.mark.parametrize(
    ("refusal", "still_sees"),
    [
        (http_error(400, "Something else went wrong"), True),
        (http_error(400, "Unsupported parameter for grok-2-vision"), True),
        (http_error(400, "Invalid image"), True),
        (http_error(400, "Unsupported image format"), True),
        (http_error(400, **BAD_CALL), True),
        (http_error(404, "No endpoints found that support image input"), False),
        (http_error(400, "messages[3].content must be a string"), False),
        (http_error(400, "At most 0 image(s) may be provided in one request"), False),
    ],
)
async def test_vision_ends_only_when_a_refusal_says_so(
    reader, server, refusal, still_sees
):
    agent = await reader()
    server.queue(look(), refusal)
    await agent.request()
    server.queue(look())
    assert bool(pictures(await agent.request())) == still_sees


@pytest.mark.parametrize(
    ("words", "kept"),
    [
        ("Too many images provided. This model supports up to 5 images", 5),
        ("Total number of images exceeds the maximum allowed of 8.", 8),
        ("At most 1 image(s) may be provided in one request.", 1),
        ("Too many images for llama-4-scout", 5),
    ],
)
async def test_too_many_pictures(reader, server, words, kept):
    agent = await reader()
    server.queue(look(10), http_error(400, words))
    request = await agent.request()
    assert pictures(request) == kept
    assert (
        f"first {10 - kept} pictures were removed" in tool_results(request)[0]["note"]
    )
    server.queue(look(10))
    assert pictures(await agent.request()) == kept


@pytest.mark.parametrize(
    "bad", [http_error(400, **BAD_CALL), Reply([{"error": BAD_CALL}])]
)
async def test_malformed_call_is_tried_once_more(make_agent, server, bad):
    agent = await make_agent(ECHO)
    server.queue(bad, tool_calls(ECHO_A))
    assert tool_results(await agent.request()) == [{"result": "a"}]
    server.queue(bad, bad)
    assert "faulty tool call" in speech(await agent.say())


@pytest.mark.parametrize(
    "refusal",
    [
        *(
            http_error(
                status,
                "Request too large for model `m` on tokens per minute (TPM): "
                "Limit 8000, Requested 14810",
                code="rate_limit_exceeded",
            )
            for status in (413, 429)
        ),
        http_error(
            400,
            "request (8922 tokens) exceeds the available context size (8000 tokens)",
        ),
        http_error(400, "prompt is too long: 9000 tokens > 8000 maximum"),
        http_error(
            400,
            "The number of tokens to keep from the initial prompt is greater than "
            "the context length (n_keep: 12000 >= n_ctx: 8000)",
        ),
    ],
)
async def test_limit_in_a_refusal_is_kept(reader, server, refusal):
    agent = await reader()
    server.queue(tool_calls(call("read_file", {"path": "a.txt"})), refusal)
    await agent.request()
    assert len(server.requests[-1].raw) < len(server.requests[-2].raw) * 0.6
    assert 10_000 < await page_length(agent) < 14_000


@pytest.mark.parametrize(
    "fields",
    [
        {"id": "other.gguf", "owned_by": "llamacpp", "meta": {"n_ctx": 4096}},
        {"max_model_len": 4096},
        {"context_window": 4096},
    ],
)
async def test_listed_context_bounds_page_and_history(reader, server, fields):
    server.models_reply = listing(**fields)
    agent = await reader()
    assert 2000 < await page_length(agent) < 7000

    result = None
    for _ in range(5):
        server.queue(text("Done"))
        result = await agent.say("word " * 1000, after=result)
    assert len(messages(server.requests[-1], "user")) <= 2


@pytest.mark.parametrize("nested", [False, True])
async def test_template_error_inside_a_stream(reader, server, nested):
    error = {"message": "Error rendering prompt: Conversation roles must alternate"}
    agent = await reader()
    server.queue(look(), Reply([sse({"error": error} if nested else error, "error")]))
    request = await agent.request()
    roles = [message["role"] for message in request.body["messages"]]
    assert (roles[-3:], pictures(request)) == (["tool", "assistant", "user"], 1)


async def test_unknown_path_that_is_answered_with_200(hass, core, server):
    class Listing:
        events, status, headers = None, 200, None

        @property
        def body(self):
            if server.model_list_requests[-1].path == "/v1/models":
                return listing().body
            return {"error": "Unexpected endpoint or method. Returning 200 anyway"}

    server.models_reply = Listing()
    data = {
        "api_provider": "compatible",
        "base_url": server.base_url.removesuffix("/v1"),
    }
    form = await hass.config_entries.flow.async_init(
        DOMAIN, context={"source": SOURCE_USER}, data=data
    )
    made = await hass.config_entries.flow.async_configure(
        form["flow_id"], {"chat_model": MODEL}
    )
    assert made["data"]["base_url"] == server.base_url


async def test_reasoning_that_cannot_be_disabled(make_agent, server):
    agent = await make_agent(reasoning_effort="none")
    server.queue(
        http_error(
            400, "Reasoning is mandatory for this endpoint and cannot be disabled."
        )
    )
    assert (await agent.request()).body["reasoning_effort"] == "low"


async def test_reasoning_goes_back_with_the_results(make_agent, server):
    agent = await make_agent(ECHO)
    thought = chunks(chunk("stop", reasoning="Hm", tool_calls=[ECHO_A]))
    server.queue(thought)
    assert messages(await agent.request(), "assistant")[0]["reasoning"] == "Hm"
    server.queue(thought, http_error(400, "property 'reasoning' is unsupported"))
    assert "reasoning" not in messages(await agent.request(), "assistant")[0]


async def test_low_balance_shortens_only_this_reply(make_agent, server):
    agent = await make_agent()
    words = (
        "This request requires more credits, or fewer max_tokens. "
        "You requested up to 65536 tokens, but can only afford 30104."
    )
    server.queue(http_error(402, words))
    assert (await agent.request()).body["max_tokens"] == 30104
    assert "max_tokens" not in (await agent.request()).body


async def test_empty_balance_is_no_fault_of_the_settings(make_agent, server):
    server.responder = lambda _: http_error(402, "Insufficient credits")
    assert "check your credit" in speech(await (await make_agent()).say())


async def test_relayed_error_in_plain_text(make_agent, server):
    server.queue(
        http_error(400, "Provider returned error", metadata={"raw": "m is retired"})
    )
    assert "m is retired" in speech(await (await make_agent()).say())


@pytest.mark.parametrize(
    "words", ["m does not support tools", "No endpoints found that support tool use."]
)
async def test_model_without_tools_still_talks(make_agent, server, words):
    agent = await make_agent(ECHO)
    server.queue(http_error(400, words))
    for request in (await agent.request(), await agent.request()):
        assert not tools(request)
        assert "You have no tools" in system_prompt(request)


async def test_deployment_without_responses(make_agent, server):
    agent = await make_agent(connection={"api_provider": "azure"})
    server.queue(http_error(400, "This model is not supported by Responses API."))
    for request in (await agent.request(), await agent.request()):
        assert request.path == "/openai/v1/chat/completions"
    assert len(server.requests) == 3


async def test_deployment_with_tools_only_in_responses(make_agent, server):
    connection = {"api_provider": "azure", "api_version": "2024-10-21"}
    agent = await make_agent(ECHO, connection=connection)
    refusal = http_error(
        400, "Function tools are not supported. Please use /v1/responses"
    )
    server.responder = lambda request: (
        responses_replies.text("Hi")
        if request.path == "/openai/v1/responses"
        else refusal
    )
    assert speech(await agent.say()) == "Hi"


@pytest.mark.parametrize(
    ("refusal", "asks"),
    [
        (http_error(403, "Authorization failed"), True),
        (Reply(body={"detail": "Not authenticated"}, status=403), True),
        (http_error(403, "Country, region, or territory not supported"), False),
        (http_error(403, "Project does not have access to model m"), False),
        (Reply([b"<html>Blocked</html>"], status=403), False),
    ],
)
async def test_forbidden_key_asks_for_a_new_one(
    hass, make_agent, server, refusal, asks
):
    agent = await make_agent()
    server.queue(refusal)
    assert failed(await agent.say())
    await hass.async_block_till_done()
    assert any(agent.entry.async_get_active_flows(hass, {SOURCE_REAUTH})) == asks


async def test_workspace_of_an_anthropic_key(make_agent, server):
    connection = {"api_provider": "anthropic", "workspace_id": "wrkspc_1"}
    await (await make_agent(connection=connection)).say()
    for request in (*server.model_list_requests, *server.requests):
        assert request.headers["anthropic-workspace-id"] == "wrkspc_1"
        assert API_KEY in str(request.headers)


async def test_silence_ends_before_assist_gives_up(make_agent, server, monkeypatch):
    monkeypatch.setattr(waiting, "_ANSWER_SECONDS", 0.2)
    agent = await make_agent()
    server.responder = lambda _: asyncio.Event().wait()
    result, _ = await agent.stream()
    assert "too long" in speech(result)


@pytest.mark.parametrize(("owner", "hangs"), [("llamacpp", False), ("vllm", True)])
async def test_busy_server_is_told_from_a_dead_one(
    make_agent, server, monkeypatch, owner, hangs
):
    monkeypatch.setattr(waiting, "_PROBE_AFTER_SECONDS", 0.01)
    monkeypatch.setattr(
        f"custom_components.{DOMAIN}.providers.openai.client._LIST_SECONDS", 1
    )
    server.models_reply = listing(owned_by=owner)
    agent, done = await make_agent(), asyncio.Event()

    async def list_while_busy():
        if hangs:
            await done.wait()
        if len(server.model_list_requests) > 5:
            done.set()

    async def read_the_prompt(_):
        server.models_reply = Reply([list_while_busy, b'{"data": []}'])
        await done.wait()
        return text("Done")

    server.queue(read_the_prompt)
    assert ("too long" if hangs else "Done") in speech(await agent.say())
