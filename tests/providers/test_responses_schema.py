"""The structure of an AI task, as Responses and Chat Completions are told of it."""

from openai.types.chat.completion_create_params import CompletionCreateParamsStreaming
from openai.types.responses.response_create_params import ResponseCreateParamsStreaming
import pytest

from tests.support import model_server
from tests.support.responses_replies import message, response, text

from .sdk_types import check_type

AMOUNT = {"amount": {"required": True, "selector": {"number": {"min": 0, "max": 9}}}}
ANSWER = '{"amount": 4}'


@pytest.fixture(params=["openai", "xai"])
def provider(request):
    return request.param


@pytest.fixture
async def generate(hass, make_agent, server, provider):
    """Return a function that runs a task, and returns the format that it sent."""
    agent = await make_agent(connection={"api_provider": provider})
    flows = hass.config_entries.subentries
    form = await flows.async_init(
        (agent.entry.entry_id, "ai_task_data"), context={"source": "user"}
    )
    await flows.async_configure(form["flow_id"], {"name": "Bills", "chat_model": "m"})
    await hass.async_block_till_done()

    async def run(fields=None, reply=None):
        usual = text if provider == "openai" else model_server.text
        server.queue(reply or usual(ANSWER))
        task = {"entity_id": "ai_task.bills", "task_name": "Bill", "instructions": "Go"}
        task["structure"] = AMOUNT | (fields or {})
        result = await hass.services.async_call(
            "ai_task", "generate_data", task, True, return_response=True
        )
        assert result["data"] == {"amount": 4}
        body = server.requests[-1].body
        if provider == "openai":
            check_type(body, ResponseCreateParamsStreaming)
            return body.get("text", {}).get("format")
        check_type(body, CompletionCreateParamsStreaming)
        return body.get("response_format", {}).get("json_schema")

    return run


@pytest.mark.parametrize(
    "selector",
    [
        {"text": {}},
        {"text": {"multiple": True}},
        {"boolean": {}},
        {"date": {}},
        {"entity": {}},
        {"select": {"options": ["a", "b"]}},
        {"select": {"options": ["a", "b"], "multiple": True}},
        {"object": {"fields": {"name": {"selector": {"text": {}}}}, "multiple": True}},
    ],
    ids=str,
)
async def test_optional_field_is_nullable_in_a_strict_schema(generate, selector):
    sent = await generate({"other": {"selector": selector}})

    schema = sent["schema"]
    assert sent["strict"], schema
    assert schema["required"] == ["amount", "other"]
    assert schema["additionalProperties"] is False
    assert schema["properties"]["amount"]["type"] == "number"
    assert schema["properties"]["other"]["anyOf"][1] == {"type": "null"}
    assert "entity_id" not in str(schema)  # No format that OpenAI knows.


async def test_free_object_is_not_strict(generate):
    sent = await generate({"other": {"selector": {"object": {}}}})
    assert (sent["strict"], sent["schema"]["required"]) == (False, ["amount"])


@pytest.mark.parametrize(
    ("words", "lasting"),
    [
        ("This response_format type is unavailable now", True),
        ("Invalid schema for response_format 'answer'", False),
    ],
)
async def test_refused_schema_is_left_to_the_prompt(generate, server, words, lasting):
    server.queue(model_server.http_error(400, words))
    assert await generate() is None
    assert (await generate() is None) == lasting


@pytest.mark.parametrize("provider", ["openai"])
async def test_commentary_is_no_part_of_the_data(generate):
    aside = message("I will fill in {amount}.", phase="commentary")
    await generate(reply=response(aside, message(ANSWER, phase="final_answer")))
