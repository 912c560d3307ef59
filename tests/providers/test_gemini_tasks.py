"""Structured answers, attachments and token counts on Gemini."""

from io import BytesIO

from PIL import Image
import probatio
import pytest

from homeassistant.components import ai_task
from homeassistant.helpers import selector
from tests.common import DOMAIN, write
from tests.support.gemini_replies import http_error, parts, text

from .gemini_agent import NEW, OLD, gemini

__all__ = ["gemini"]

BILL = probatio.Schema({probatio.Required("payee"): selector.TextSelector()})
PAIR = "Function calling with a response mime type: 'application/json' is unsupported"


@pytest.fixture
async def generate(hass, gemini, server, outside):
    hass.config.media_dirs = {"local": str(outside)}
    agent = await gemini()

    async def add(model):
        flows = hass.config_entries.subentries
        form = await flows.async_init(
            (agent.entry.entry_id, "ai_task_data"), context={"source": "user"}
        )
        await flows.async_configure(
            form["flow_id"], {"name": "Bills", "chat_model": model}
        )
        await hass.async_block_till_done()

        async def run(*replies, **options):
            server.queue(*replies, text('{"payee": "<tool_', 'call> Ltd"}'))
            result = await ai_task.async_generate_data(
                hass,
                task_name="Bill",
                entity_id="ai_task.bills",
                instructions="Read it",
                structure=BILL,
                **options,
            )
            assert result.data == {"payee": "<tool_call> Ltd"}
            return server.requests[-1].body

        return run

    return add


async def test_schema_and_attached_picture(generate, outside):
    file = BytesIO()
    Image.new("RGB", (40, 40), "red").save(file, "GIF")
    write(outside / "bill.gif", file.getvalue())
    media = {"media_content_id": "media-source://media_source/local/bill.gif"}
    body = await (await generate(NEW))(attachments=[media])

    config = body["generationConfig"]
    assert config["responseMimeType"] == "application/json"
    assert config["responseJsonSchema"]["required"] == ["payee"]
    picture, words = body["contents"][0]["parts"]
    assert picture["inlineData"]["mimeType"] in ("image/png", "image/jpeg")
    assert "Read it" in words["text"]


@pytest.mark.parametrize(
    ("model", "refusal", "lasts"),
    [
        (OLD, None, True),
        ("alias", PAIR, True),
        (NEW, "The specified schema produces a constraint with too many states", False),
    ],
)
async def test_tools_stay_where_the_schema_is_refused(generate, model, refusal, lasts):
    run = await generate(model)
    body = await run(*[http_error(400, refusal)] * bool(refusal))
    assert body["tools"]
    assert not body["generationConfig"].keys() & {
        "responseMimeType",
        "responseJsonSchema",
    }
    assert ("responseJsonSchema" not in (await run())["generationConfig"]) == lasts


async def test_tokens_include_thoughts_and_a_failed_try(hass, gemini, server):
    agent = await gemini()
    server.queue(
        parts(finish_reason="MALFORMED_FUNCTION_CALL", promptTokenCount=100),
        text(
            "Hi",
            promptTokenCount=100,
            cachedContentTokenCount=60,
            candidatesTokenCount=2,
            thoughtsTokenCount=30,
        ),
    )
    await agent.say()
    assert [
        hass.states.get(f"sensor.{DOMAIN}_{kind}_tokens").state
        for kind in ("input", "cached", "output")
    ] == ["200", "60", "32"]
