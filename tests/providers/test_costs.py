"""What a request costs: tokens, tiers and the bytes of pictures."""

from base64 import b64decode
from io import BytesIO
import random
import re

from PIL import Image
import pytest

from tests.common import DOMAIN, speech, write
from tests.support import (
    gemini_replies,
    messages_replies,
    model_server,
    responses_replies,
)
from tests.support.model_server import http_error

READ = ("read_file", {"path": "a.png"})
FLEX = {"service_tier": "flex"}


@pytest.fixture
def agent_of(make_agent, server):
    def make(provider, **settings):
        if provider == "google":
            server.models_reply = gemini_replies.models(model_server.MODEL)
        return make_agent(connection={"api_provider": provider}, **settings)

    return make


BLOCKED = {
    "compatible": model_server.chunks(
        model_server.chunk("content_filter"), prompt_tokens=70
    ),
    "openai": responses_replies.response(
        status="incomplete",
        incomplete_details={"reason": "content_filter"},
        usage={"input_tokens": 70},
    ),
    "anthropic": messages_replies.message(stop_reason="refusal", input_tokens=70),
    "google": gemini_replies.parts(finish_reason="SAFETY", promptTokenCount=70),
}


@pytest.mark.parametrize("provider", BLOCKED)
async def test_blocked_reply_counts_its_tokens(hass, agent_of, server, provider):
    agent = await agent_of(provider)
    server.queue(BLOCKED[provider])
    assert "content filter" in speech(await agent.say())
    assert hass.states.get(f"sensor.{DOMAIN}_input_tokens").state == "70"


@pytest.mark.parametrize(
    ("refusal", "asked_again"),
    [
        (http_error(400, "Invalid argument", param="service_tier"), False),
        (http_error(400, "Flex is not available for this model."), False),
        (http_error(429, "Resource unavailable"), True),
    ],
)
async def test_tier_that_cannot_be_had(agent_of, server, refusal, asked_again):
    agent = await agent_of("openai", extra_body=FLEX)
    server.queue(refusal, *[responses_replies.text("Done")] * 2)
    assert [speech(await agent.say()) for _ in range(2)] == ["Done"] * 2
    tiers = ["service_tier" in request.body for request in server.requests]
    assert tiers == [True, False, asked_again]


READS = {
    "compatible": (
        model_server.tool_calls(model_server.call(*READ)),
        model_server.text("Done"),
    ),
    "openai": (
        responses_replies.response(responses_replies.call(*READ)),
        responses_replies.text("Done"),
    ),
    "anthropic": (
        messages_replies.message(messages_replies.tool_use(*READ)),
        messages_replies.message(messages_replies.text("Done")),
    ),
    "google": (
        gemini_replies.parts(gemini_replies.call(*READ)),
        gemini_replies.text("Done"),
    ),
}


@pytest.mark.parametrize("provider", READS)
async def test_large_picture_arrives_whole(agent_of, server, workspace, provider):
    agent = await agent_of(provider, file_tools=["read_file"])
    pixels = random.Random(1).randbytes(500 * 500 * 3)
    Image.frombytes("RGB", (500, 500), pixels).save(file := BytesIO(), "PNG")
    write(workspace / "a.png", file.getvalue())
    server.queue(*READS[provider])

    assert speech(await agent.say("A \0 stays text")) == "Done"

    request = server.requests[-1]
    assert "Transfer-Encoding" not in request.headers
    [sent] = re.findall(r"[\w+/=]{1000,}", str(request.body))
    assert Image.open(BytesIO(b64decode(sent, validate=True))).tobytes() == pixels
