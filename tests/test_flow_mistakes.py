"""What the forms do with a slip of the user's."""

import socket
from unittest.mock import patch

from aiohttp import web
import pytest

from homeassistant.config_entries import SOURCE_USER
from tests.support.model_server import MODEL

from .test_config_flow import connect, submit

pytestmark = pytest.mark.usefixtures("server", "core")


@pytest.mark.parametrize("ending", ["/v1", "/v1/", "/v1/chat/completions", ""])
async def test_same_connection_twice(hass, add_entry, aiohttp_server, ending):
    async def models(_):
        return web.json_response({"data": []})

    app = web.Application()
    app.router.add_get("/v1/models", models)
    origin = f"http://127.0.0.1:{(await aiohttp_server(app)).port}"
    add_entry({"base_url": f"{origin}/v1", "api_key": None})

    address = origin + ending
    assert (await connect(hass, base_url=address))["reason"] == "already_configured"


async def test_another_key_is_another_connection(hass, add_entry, server):
    add_entry()
    form = await connect(hass, base_url=server.base_url, api_key="another")
    assert form["step_id"] == "model"


async def test_files_only_twice(hass):
    entry = (await connect(hass, api_provider="none"))["result"]
    assert "conversation" not in entry.supported_subentry_types
    assert (await connect(hass, api_provider="none"))["reason"] == "already_configured"


async def test_unexpected_error_then_recovery(hass, server, caplog):
    with patch("openai.AsyncOpenAI.__init__", side_effect=RuntimeError("surprise")):
        form = await connect(hass, base_url=server.base_url)
    assert form["errors"] == {"base": "unknown"}
    assert "surprise" in caplog.text
    assert (await submit(hass, form, base_url=server.base_url))["step_id"] == "model"


@pytest.mark.parametrize("blank", ["", " "])
async def test_first_model_as_people_type_it(hass, server, blank):
    form = await connect(hass, base_url=server.base_url)
    form = await submit(hass, form, chat_model=blank)
    assert form["errors"] == {"chat_model": "model_required"}

    entry = (await submit(hass, form, chat_model=f" {MODEL}\n"))["result"]
    assert [sub.data["chat_model"] for sub in entry.subentries.values()] == [MODEL]


@pytest.mark.parametrize("kind", ["conversation", "ai_task_data"])
async def test_later_model_as_people_type_it(hass, make_agent, kind):
    flows = hass.config_entries.subentries
    form = await flows.async_init(
        ((await make_agent()).entry.entry_id, kind), context={"source": SOURCE_USER}
    )
    form = await flows.async_configure(
        form["flow_id"], {"name": "B", "chat_model": " "}
    )
    assert form["errors"] == {"chat_model": "model_required"}

    values = {"name": "B", "chat_model": f"{MODEL} "}
    result = await flows.async_configure(form["flow_id"], values)
    await hass.async_block_till_done()
    assert result["data"]["chat_model"] == MODEL


async def test_agents_need_a_loaded_connection(hass, add_entry):
    result = await hass.config_entries.subentries.async_init(
        (add_entry().entry_id, "conversation"), context={"source": SOURCE_USER}
    )
    assert result["reason"] == "entry_not_loaded"


async def test_broken_instructions_then_recovery(hass, make_agent):
    agent, flows = await make_agent(), hass.config_entries.subentries
    form = await agent.entry.start_subentry_reconfigure_flow(
        hass, agent.subentry.subentry_id
    )
    values = {"chat_model": MODEL, "prompt": "It is {{ now( }}"}
    form = await flows.async_configure(form["flow_id"], values)
    assert form["errors"] == {"base": "invalid_prompt", "prompt": "invalid_prompt"}
    assert "template" in form["description_placeholders"]["problem"]

    values["prompt"] = "It is {{ now() }}"
    result = await flows.async_configure(form["flow_id"], values)
    assert result["reason"] == "reconfigure_successful"


async def test_misspelt_host(hass):
    with patch("socket.getaddrinfo", side_effect=socket.gaierror):
        form = await connect(hass, base_url="http://olama.invalid/v1")
    assert "No computer of that name" in str(form["description_placeholders"])


async def test_azure_is_not_asked_to_check_the_key_twice(hass, server):
    address = server.base_url.removesuffix("/v1")
    form = await connect(hass, api_provider="azure", base_url=address, api_key="k")
    assert form["step_id"] == "model"
    assert not server.requests
