"""What the Gemini adapter sends, and how it adapts to a model."""

from base64 import b64decode
from io import BytesIO

from PIL import Image
import pytest

from homeassistant.config_entries import ConfigEntryState
from tests.common import API_KEY, speech, write
from tests.documents.pdfs import scanned_pdf
from tests.support.gemini_replies import call, http_error, model, parts, text
from tests.support.model_server import Reply

from .gemini_agent import GOOGLE, NEW, OLD, gemini, result_of

__all__ = ["gemini"]

UNSIGNED = "skip_thought_signature_validator"
SIGNATURE, OTHER_SIGNATURE = "c2ln+/8=", "b3RoZXI="
ECHO_CALL = call("echo", {"word": "hi"}, "id-1", SIGNATURE)


async def sent(agent, *replies, **options):
    """Take a turn that gets these replies and then an answer. Return the last body."""
    agent.server.queue(*replies, text("Done"))
    assert speech(await agent.say(**options)) == "Done"
    return agent.server.requests[-1].body


async def test_plain_request_ignores_the_environment(gemini, server, monkeypatch):
    monkeypatch.setenv("GOOGLE_API_KEY", "from-the-environment")
    monkeypatch.setenv("GOOGLE_GENAI_USE_VERTEXAI", "true")
    monkeypatch.setenv("GOOGLE_GENAI_USE_ENTERPRISE", "true")
    monkeypatch.setenv("GOOGLE_GEMINI_BASE_URL", f"{server.base_url}/elsewhere")
    body = await sent(await gemini(f"models/{NEW}"))

    [request] = server.requests
    assert request.path == f"/v1beta/models/{NEW}:streamGenerateContent?alt=sse"
    assert request.headers["x-goog-api-key"] == API_KEY
    assert body["contents"] == [{"role": "user", "parts": [{"text": "Hello"}]}]
    assert body["systemInstruction"]["parts"][0]["text"]
    assert not body["generationConfig"].keys() & {
        "temperature",
        "topP",
        "thinkingConfig",
    }
    declared = {one["name"]: one for one in body["tools"][0]["functionDeclarations"]}
    assert declared["echo"]["parametersJsonSchema"]["required"] == ["word"]


async def test_settings_and_extra_body(gemini):
    safety = [{"category": "HARM_CATEGORY_HARASSMENT", "threshold": "BLOCK_NONE"}]
    extra = {
        "generationConfig": {"seed": 7, "topP": None},
        "safetySettings": safety,
        "tools": [{"googleSearch": {}}],
    }
    body = await sent(
        await gemini(max_tokens=99, temperature=0, top_p=0.5, extra_body=extra)
    )
    assert body["generationConfig"] == {
        "maxOutputTokens": 99,
        "temperature": 0,
        "seed": 7,
    }
    assert body["safetySettings"] == safety
    assert [list(tool) for tool in body["tools"]] == [
        ["functionDeclarations"],
        ["googleSearch"],
    ]


async def test_lists_the_models_that_generate_content(make_agent, server):
    listed = [model(NEW), model("embedding", "embedContent"), {"name": "models/bare"}]
    server.models_reply = Reply(body={"models": listed})
    agent = await make_agent(connection=GOOGLE)
    assert agent.entry.runtime_data.models == [NEW]


@pytest.mark.parametrize(
    ("reply", "key", "is_wrong_key"),
    [
        (http_error(400, "API key not valid. Please pass a valid API key."), "k", True),
        (http_error(403, "Your API key was reported as leaked."), "k", True),
        (None, "two\nlines", True),
        (http_error(400, "User location is not supported"), "k", False),
        (http_error(503), "k", False),
        (Reply([b"<html>Sign in</html>"]), "k", False),
        (Reply(body=["other"]), "k", False),
    ],
)
async def test_failed_setup(hass, add_entry, server, reply, key, is_wrong_key):
    server.models_reply = reply
    entry = add_entry(GOOGLE | {"api_key": key})
    await hass.config_entries.async_setup(entry.entry_id)
    await hass.async_block_till_done()
    assert any(entry.async_get_active_flows(hass, {"reauth"})) == is_wrong_key
    assert (entry.state is ConfigEntryState.LOADED) != is_wrong_key
    assert len(server.model_list_requests) <= 1


async def test_signatures_and_ids_go_back_where_they_came(gemini, server):
    agent = await gemini()
    calls = [ECHO_CALL, call("unknown")]
    server.queue(
        parts({"text": "Hm", "thought": True}, {"text": "Wait."}, *calls),
        parts({"text": "Hi"}, {"text": "", "thoughtSignature": OTHER_SIGNATURE}),
    )
    body = await sent(agent, after=await agent.say())

    _, asked, results, answer, _ = body["contents"]
    assert asked == {"role": "model", "parts": [{"text": "Wait."}, *calls]}
    assert result_of(results["parts"][0]) == {"result": "hi"}
    assert "unknown" in str(result_of(results["parts"][1], "error"))
    assert answer["parts"] == [{"text": "Hi", "thoughtSignature": OTHER_SIGNATURE}]


async def test_history_of_another_model(gemini, server):
    agent = await gemini(OLD)
    server.queue(parts(ECHO_CALL, call("echo", {"word": "ho"})), text("Hi"))
    first = await agent.say()
    await agent.update(chat_model=NEW)
    one, two = (await sent(agent, after=first))["contents"][1]["parts"]
    assert one == ECHO_CALL | {"thoughtSignature": UNSIGNED}
    assert two.keys() == {"functionCall"}


async def test_refused_signature_is_given_up(gemini):
    refusal = http_error(400, "Corrupted thought signature.")
    agent = await gemini()
    body = await sent(agent, parts(ECHO_CALL), refusal)
    assert body["contents"][1]["parts"][0]["thoughtSignature"] == UNSIGNED
    body = await sent(agent, parts(ECHO_CALL))
    assert body["contents"][1]["parts"] == [ECHO_CALL]


async def test_last_round_forbids_calls(gemini, server):
    body = await sent(
        await gemini(max_function_calls_per_conversation=1), parts(ECHO_CALL)
    )
    assert "toolConfig" not in server.requests[0].body
    assert body["toolConfig"] == {"functionCallingConfig": {"mode": "NONE"}}
    assert body["tools"] == server.requests[0].body["tools"]


@pytest.mark.parametrize(
    ("name", "effort", "refusal", "expected"),
    [
        (NEW, "medium", None, {"thinkingLevel": "MEDIUM", "includeThoughts": True}),
        (NEW, "xhigh", None, {"thinkingLevel": "HIGH", "includeThoughts": True}),
        (NEW, "none", None, {"thinkingLevel": "MINIMAL"}),
        (OLD, "none", None, {"thinkingBudget": 0}),
        (OLD, "low", None, {"thinkingBudget": 1024, "includeThoughts": True}),
        (
            NEW,
            "none",
            "Thinking level MINIMAL is not supported",
            {"thinkingLevel": "LOW"},
        ),
        (OLD, "none", "Budget 0 is invalid.", {"thinkingBudget": 512}),
        (
            "alias",
            "low",
            "Thinking level is not supported for this model.",
            {"thinkingBudget": 1024, "includeThoughts": True},
        ),
        ("gemini-2.0-flash", "low", "Thinking is not supported by this model", None),
    ],
)
async def test_reasoning_effort(gemini, name, effort, refusal, expected):
    agent = await gemini(name, reasoning_effort=effort)
    first = await sent(agent, *[http_error(400, refusal)] * bool(refusal))
    for body in first, await sent(agent):
        assert body["generationConfig"].get("thinkingConfig") == expected


@pytest.mark.parametrize(
    ("name", "refusal", "is_inside"),
    [
        (NEW, None, True),
        (OLD, None, False),
        ("alias", "Multimodal function responses are not supported", False),
    ],
)
async def test_picture_of_a_page(gemini, workspace, name, refusal, is_inside):
    agent = await gemini(name, file_tools=["read_file"])
    write(workspace / "scan.pdf", scanned_pdf())
    body = await sent(
        agent,
        parts(call("read_file", {"path": "scan.pdf", "mode": "image"}), ECHO_CALL),
        *[http_error(400, refusal)] * bool(refusal),
    )

    _, _, results, *later = body["contents"]
    read, _ = (part["functionResponse"] for part in results["parts"])
    if is_inside:
        assert not later
        [picture] = read["parts"]
    else:
        assert "parts" not in read
        [turn] = later
        label, picture = turn["parts"]
        assert (turn["role"], "read_file" in label["text"]) == ("user", True)
    image = Image.open(BytesIO(b64decode(picture["inlineData"]["data"])))
    assert image.get_format_mimetype() == picture["inlineData"]["mimeType"]
