"""The forms of a connection."""

import pytest

from homeassistant.config_entries import SOURCE_USER, ConfigEntryState
from homeassistant.data_entry_flow import FlowResultType, InvalidData
from tests.support.model_server import MODEL, ModelServer, Reply, http_error

from .common import (
    AGENT_TITLE,
    API_KEY,
    DOMAIN,
    Agent,
    form_fields,
    system_prompt,
    tools,
)

pytestmark = pytest.mark.usefixtures("server", "core")


async def submit(hass, form, **values):
    if form["step_id"] in ("user", "reconfigure"):
        values = {"api_provider": "compatible"} | values
    result = await hass.config_entries.flow.async_configure(form["flow_id"], values)
    await hass.async_block_till_done()
    return result


async def connect(hass, **values):
    form = await hass.config_entries.flow.async_init(
        DOMAIN, context={"source": SOURCE_USER}
    )
    assert form["step_id"] == "user"
    return await submit(hass, form, **values)


async def test_creates_a_working_agent(hass, server, user_ids):
    server.api_key = API_KEY
    server.models = [MODEL, "second-model"]

    form = await connect(hass, base_url=server.base_url, api_key=API_KEY)
    assert form["step_id"] == "model"
    options = form_fields(form)["chat_model"]["selector"]["select"]["options"]
    assert sorted(options) == server.models
    entry = (await submit(hass, form, chat_model="second-model"))["result"]

    assert (entry.version, entry.minor_version) == (2, 3)
    assert entry.data["api_provider"] == "compatible"
    agent = Agent(hass, entry, server, user_ids)
    assert agent.subentry.title == AGENT_TITLE
    assert agent.subentry.data["llm_hass_api"] == ["assist"]
    request = await agent.request()
    assert request.body["model"] == "second-model"
    assert not request.body.keys() & {
        "temperature",
        "top_p",
        "max_tokens",
        "reasoning_effort",
    }
    assert any(name.endswith("GetDateTime") for name in tools(request))
    assert "instructions" in system_prompt(request)


@pytest.mark.parametrize("models", [[MODEL], []])
async def test_no_key_and_a_typed_model(hass, server, models):
    server.models = models
    form = await connect(hass, base_url=server.base_url)
    entry = (await submit(hass, form, chat_model="typed:7b"))["result"]

    assert entry.state is ConfigEntryState.LOADED
    assert [sub.data["chat_model"] for sub in entry.subentries.values()] == ["typed:7b"]


@pytest.mark.parametrize("typed", ["{}/", " {} ", "{}\n"])
async def test_address_and_key_as_people_paste_them(hass, server, typed):
    server.api_key = API_KEY
    form = await connect(
        hass, base_url=typed.format(server.base_url), api_key=f" {API_KEY}\n"
    )
    assert form["step_id"] == "model"
    assert server.model_list_requests[-1].path == "/v1/models"


@pytest.mark.parametrize(
    "base_url",
    ["", "/v1", "{}/v1", "ftp://{}/v1", "http://", "http://{}x/v1"],
)
async def test_bad_address(hass, server, base_url):
    form = await connect(hass, base_url=base_url.format(f"127.0.0.1:{server.port}"))
    assert list(form["errors"]) == ["base_url"]


@pytest.mark.parametrize(
    ("reply", "errors"),
    [
        (http_error(401), {"invalid_auth"}),
        (http_error(403), {"invalid_auth", "cannot_connect"}),
        (http_error(404), {"cannot_connect"}),
        (http_error(503), {"cannot_connect"}),
        (Reply([b"<html>Router login</html>"]), {"cannot_connect", "unknown"}),
        (Reply(body={"status": "ok"}), {"cannot_connect", "unknown"}),
    ],
    ids=["401", "403", "404", "503", "a web page", "other JSON"],
)
async def test_error_then_recovery(hass, server, reply, errors):
    server.models_reply = reply
    form = await connect(hass, base_url=server.base_url, api_key=API_KEY)
    assert form["step_id"] == "user"
    assert set(form["errors"].values()) & errors
    assert (
        form_fields(form)["base_url"]["description"]["suggested_value"]
        == server.base_url
    )

    server.models_reply = None
    assert (await submit(hass, form, base_url=server.base_url))["step_id"] == "model"


async def test_server_is_down(hass, server):
    await server.stop()
    form = await connect(hass, base_url=server.base_url)
    assert list(form["errors"].values()) == ["cannot_connect"]


async def test_key_that_no_header_can_carry(hass, server):
    server.api_key = API_KEY
    form = await connect(hass, base_url=server.base_url, api_key="sk-abc…xyz")
    assert list(form["errors"].values()) == ["invalid_auth"]


async def test_skip_authentication(hass, server):
    server.models_reply = http_error(404)
    form = await connect(hass, base_url=server.base_url, skip_authentication=True)
    entry = (await submit(hass, form, chat_model=MODEL))["result"]
    assert entry.state is ConfigEntryState.LOADED


@pytest.mark.parametrize("loaded", [True, False])
async def test_reauthentication(hass, add_entry, server, user_ids, loaded):
    entry = add_entry()
    server.api_key = API_KEY if loaded else "new"
    assert await hass.config_entries.async_setup(entry.entry_id) is loaded
    server.api_key = "new"

    form = await entry.start_reauth_flow(hass)
    assert form["step_id"] == "reauth_confirm"
    form = await submit(hass, form, api_key="wrong")
    assert list(form["errors"].values()) == ["invalid_auth"]
    assert entry.data["api_key"] == API_KEY

    assert (await submit(hass, form, api_key="new"))["reason"] == "reauth_successful"
    request = await Agent(hass, entry, server, user_ids).request()
    assert request.headers["Authorization"] == "Bearer new"


async def test_reconfiguration(hass, make_agent):
    agent = await make_agent(prompt="Keep me")

    async with ModelServer() as agent.server:
        address = agent.server.base_url
        agent.server.api_key = "new"
        form = await agent.entry.start_reconfigure_flow(hass)
        form = await submit(hass, form, base_url=address, api_key="wrong")
        assert list(form["errors"].values()) == ["invalid_auth"]

        result = await submit(hass, form, base_url=address, api_key="new")
        assert result["type"] is FlowResultType.ABORT
        assert result["reason"] == "reconfigure_successful"
        assert "Keep me" in system_prompt(await agent.request())


async def test_reconfiguration_can_remove_the_key(hass, make_agent, server):
    agent = await make_agent()
    form = await agent.entry.start_reconfigure_flow(hass)
    await submit(hass, form, base_url=server.base_url)
    assert API_KEY not in (await agent.request()).headers.get("Authorization", "")


async def test_missing_v1_is_added(hass, server):
    server.models_reply = http_error(404)
    await connect(hass, base_url=server.base_url.removesuffix("/v1"))
    assert [one.path for one in server.model_list_requests] == ["/models", "/v1/models"]


@pytest.mark.parametrize(
    ("provider", "errors"),
    [
        ("openai", {"api_key": "api_key_required"}),
        ("azure", {"base_url": "base_url_required"}),
    ],
)
async def test_hosted_provider_needs_its_fields(hass, provider, errors):
    assert (await connect(hass, api_provider=provider))["errors"] == errors


async def test_hosted_provider_suggests_a_model(hass, server):
    form = await connect(
        hass, api_provider="xai", base_url=server.base_url, api_key="k"
    )
    suggested = form_fields(form)["chat_model"]["description"]["suggested_value"]
    assert suggested.startswith("grok")
    assert (await submit(hass, form, chat_model=suggested))["title"] == "xAI"


async def test_connection_with_agents_keeps_its_model(hass, make_agent):
    form = await (await make_agent()).entry.start_reconfigure_flow(hass)
    with pytest.raises(InvalidData):
        await submit(hass, form, api_provider="none")


async def test_files_only_connection_gains_no_model(hass):
    """Core would go on offering no way to add an agent to it."""
    entry = (await connect(hass, api_provider="none"))["result"]
    context = {"source": "reconfigure", "entry_id": entry.entry_id}
    form = await hass.config_entries.flow.async_init(DOMAIN, context=context)
    assert list(form_fields(form)) == ["api_provider"]
    with pytest.raises(InvalidData):
        await submit(hass, form, api_provider="openai")
