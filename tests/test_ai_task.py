"""The AI Task entity."""

import pytest

from homeassistant.exceptions import HomeAssistantError
from tests.support.model_server import call, http_error, text, tool_calls

from .agent.test_vision import pictures, png
from .common import DOMAIN, Caller, form_fields, messages, tool_results, tools, write
from .documents.pdfs import text_pdf

BILL = {
    "amount": {"required": True, "selector": {"number": {}}},
    "due_date": {"required": True, "selector": {"date": {}}},
    "reference": {"selector": {"text": {}}},
}
DATA = {"amount": 42.5, "due_date": "2027-02-01"}
ANSWER = '{"amount": 42.5, "due_date": "2027-02-01", "reference": null}'


@pytest.fixture
async def generate(hass, make_agent, outside):
    hass.config.media_dirs = {"local": str(outside)}
    agent = await make_agent()
    flows = hass.config_entries.subentries
    form = await flows.async_init(
        (agent.entry.entry_id, "ai_task_data"), context={"source": "user"}
    )
    assert "functions" not in form_fields(form)
    await flows.async_configure(form["flow_id"], {"name": "Bills", "chat_model": "m"})
    await hass.async_block_till_done()

    async def run(instructions="Read the bill", attach=None, by=Caller.NOBODY, **data):
        if attach:
            media_id = f"media-source://media_source/local/{attach}"
            data["attachments"] = [
                {"media_content_id": media_id, "media_content_type": ""}
            ]
        data |= {
            "entity_id": "ai_task.bills",
            "task_name": "Bill",
            "instructions": instructions,
        }
        response = await hass.services.async_call(
            "ai_task",
            "generate_data",
            data,
            True,
            agent.context(by),
            return_response=True,
        )
        return response["data"]

    return run


async def test_text(generate, server):
    server.queue(text("A poem"))
    assert await generate() == "A poem"
    assert "read_file" in tools(server.requests[0])


@pytest.mark.parametrize(
    "answer",
    [ANSWER, f"Here:\n```json\n{ANSWER}\n```", ANSWER.replace("42.5", '"42.5"')],
)
async def test_pdf_bill_becomes_data(generate, server, outside, answer):
    write(outside / "bill.pdf", text_pdf("Pay 42.50 by 1 February 2027"))
    server.queue(text(answer))
    assert await generate(attach="bill.pdf", structure=BILL) == DATA
    [request] = server.requests
    assert "Pay 42.50" in messages(request, "user")[0]["content"]
    schema = request.body["response_format"]["json_schema"]["schema"]
    assert list(schema["properties"]) == list(BILL)


async def test_picture_is_shown(generate, server, outside):
    write(outside / "door.png", png())
    server.queue(text("Red"))
    await generate(attach="door.png")
    assert len(pictures(server.requests[0])) == 1


@pytest.mark.parametrize("by", list(Caller))
async def test_named_file_is_read_as_the_caller(generate, server, workspace, by):
    write(workspace / "private/bill.txt", "42.50")
    server.queue(
        tool_calls(call("read_file", {"path": "private/bill.txt"})), text(ANSWER)
    )
    assert await generate("Read private/bill.txt", structure=BILL, by=by) == DATA
    assert "response_format" not in server.requests[0].body
    assert ("content" in tool_results(server.requests[-1])[0]) == (by is Caller.ADMIN)


@pytest.mark.parametrize("named", ["bill.txt", "tariff.txt"])
async def test_other_file_can_be_read_beside_an_attachment(
    generate, server, outside, named
):
    write(outside / "bill.txt", "Pay 42.50")
    server.queue(text(ANSWER))
    await generate(f"Check {named}", attach="bill.txt", structure=BILL)
    assert ("response_format" in server.requests[0].body) == (named == "bill.txt")


async def test_wrong_answer_gets_one_more_try(generate, server):
    server.queue(text('{"amount": 42.5}'), text(ANSWER), text("No"), text("Still no"))
    assert await generate(structure=BILL) == DATA
    assert "due_date" in messages(server.requests[-1], "user")[-1]["content"]
    with pytest.raises(HomeAssistantError, match="does not fit the structure"):
        await generate(structure=BILL)


async def test_half_an_answer_is_an_error(generate, server):
    server.queue(text("The total is 4", finish_reason="length"))
    with pytest.raises(HomeAssistantError, match="token limit"):
        await generate()


async def test_wrong_key_asks_for_a_new_one(hass, generate, server):
    server.queue(http_error(401))
    with pytest.raises(HomeAssistantError, match="API key"):
        await generate()
    await hass.async_block_till_done()
    [flow] = hass.config_entries.flow.async_progress_by_handler(DOMAIN)
    assert flow["context"]["source"] == "reauth"


async def test_markup_is_left_as_it_is(generate, server):
    page = '<style>p {}</style><svg></svg><img src="//a.invalid/b.png"> **Bold**'
    server.queue(text(*page))
    assert await generate() == page
