"""Anthropic's Messages API: AI tasks, with their structures and attachments."""

import json

from PIL import Image
import pytest

from tests.common import write
from tests.documents.pdfs import text_pdf
from tests.support.messages_replies import http_error, message, text

from .anthropic_agent import claude  # noqa: F401

# ruff: noqa: F811

BILL = {
    "amount": {"required": True, "selector": {"number": {"min": 0, "max": 900}}},
    "due_date": {"required": True, "selector": {"date": {}}},
}
DATA = {"amount": 42.5, "due_date": "2027-02-01"}
ANSWER = message(text(json.dumps(DATA)))


@pytest.fixture
async def generate(hass, claude, outside):
    hass.config.media_dirs = {"local": str(outside)}
    agent = await claude()
    flows = hass.config_entries.subentries
    form = await flows.async_init(
        (agent.entry.entry_id, "ai_task_data"), context={"source": "user"}
    )
    await flows.async_configure(form["flow_id"], {"name": "Bills", "chat_model": "m"})
    await hass.async_block_till_done()

    async def run(*names, **data):
        data |= {
            "entity_id": "ai_task.bills",
            "task_name": "Bill",
            "instructions": "Read",
        }
        data["attachments"] = [
            {
                "media_content_id": f"media-source://media_source/local/{name}",
                "media_content_type": "",
            }
            for name in names
        ]
        response = await hass.services.async_call(
            "ai_task", "generate_data", data, True, return_response=True
        )
        return response["data"]

    return run


async def test_a_bill_becomes_data(generate, server, outside):
    write(outside / "bill.pdf", text_pdf("Pay 42.50 by 1 February 2027"))
    server.queue(ANSWER)

    assert await generate("bill.pdf", structure=BILL) == DATA

    [request] = server.requests
    assert b"Pay 42.50" in request.raw
    schema = request.body["output_config"]["format"]["schema"]
    assert schema["additionalProperties"] is False
    assert schema["required"] == list(BILL)
    assert "maximum" not in schema["properties"]["amount"]  # The API refuses bounds.


async def test_a_refused_schema_is_left_to_the_prompt(generate, server):
    server.queue(
        http_error(400, "Schema is too complex for compilation."), ANSWER, ANSWER
    )

    for _ in range(2):
        assert await generate(structure=BILL) == DATA

    assert ["output_config" in one.body for one in server.requests] == [
        True,
        False,
        True,
    ]


async def test_an_object_with_free_keys_is_not_forced_to_be_empty(generate, server):
    server.queue(message(text('{"rooms": {"hall": 2}}')))
    structure = {"rooms": {"required": True, "selector": {"object": {}}}}

    assert await generate(structure=structure) == {"rooms": {"hall": 2}}
    assert "output_config" not in server.requests[0].body


async def test_an_attached_picture_comes_before_the_words(generate, server, outside):
    Image.new("RGB", (40, 30), "red").save(outside / "door.png")
    server.queue(message(text("Red")))

    assert await generate("door.png") == "Red"

    [turn] = server.requests[0].body["messages"]
    assert [block["type"] for block in turn["content"]] == ["image", "text"]
