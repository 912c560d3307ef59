"""Setting up and unloading a connection."""

import asyncio
import gc
from unittest.mock import patch

import pytest

from custom_components.extended_openai_conversation.functions.base import Function
from homeassistant.components import conversation
from homeassistant.config_entries import (
    SOURCE_REAUTH,
    ConfigEntryDisabler,
    ConfigEntryState,
)
from homeassistant.const import ATTR_SUPPORTED_FEATURES, STATE_UNAVAILABLE
from homeassistant.helpers import llm
from tests.support.model_server import http_error

from .common import (
    AGENT_ID,
    DOMAIN,
    ECHO,
    form_fields,
    function,
    speech,
    template,
    tools,
    write,
)

BROKEN = function("broken", template("{{ unclosed"))


def our_issues(issue_registry):
    return [issue for issue in issue_registry.issues.values() if issue.domain == DOMAIN]


async def test_setup_creates_workspace_and_agent(
    make_agent, workspace, entity_registry, device_registry
):
    agent = await make_agent()

    assert workspace.is_dir()
    entity = entity_registry.async_get(AGENT_ID)
    assert entity.unique_id == entity.config_subentry_id == agent.subentry.subentry_id
    assert device_registry.async_get(entity.device_id).identifiers == {
        (DOMAIN, entity.unique_id)
    }
    assert conversation.async_get_agent_info(agent.hass, AGENT_ID).supports_streaming


async def test_setup_keeps_existing_files(make_agent, workspace):
    notes = write(workspace / "notes.txt", "mine")
    await make_agent()
    assert notes.read_text() == "mine"


@pytest.mark.parametrize(("apis", "control"), [(["assist"], True), ([], False)])
async def test_control_feature(hass, make_agent, apis, control):
    await make_agent(llm_hass_api=apis)
    features = hass.states.get(AGENT_ID).attributes[ATTR_SUPPORTED_FEATURES]
    assert bool(features & conversation.ConversationEntityFeature.CONTROL) is control


async def test_unload_and_set_up_again(hass, make_agent):
    agent = await make_agent(ECHO)

    assert await hass.config_entries.async_unload(agent.entry.entry_id)
    assert hass.states.get(AGENT_ID).state == STATE_UNAVAILABLE

    assert await hass.config_entries.async_setup(agent.entry.entry_id)
    assert await agent.call("echo", {"word": "back"}) == {"result": "back"}


async def test_removal_keeps_the_files(hass, make_agent, workspace):
    agent = await make_agent()
    notes = write(workspace / "notes.txt")

    await hass.config_entries.async_remove(agent.entry.entry_id)

    assert hass.states.get(AGENT_ID) is None
    assert notes.exists()


async def test_functions_are_not_published(hass, make_agent):
    await make_agent(ECHO)
    context = llm.LLMContext("test", None, "en", "conversation", None)
    for api in llm.async_get_apis(hass):
        instance = await api.async_get_api_instance(context)
        assert not [tool for tool in instance.tools if "echo" in tool.name]


async def test_server_that_is_down_takes_nothing_away(hass, make_agent, server):
    await server.stop()
    agent = await make_agent()
    assert agent.entry.state is ConfigEntryState.LOADED
    assert "cannot be reached" in speech(await agent.say())

    async def offered_models():
        form = await agent.entry.start_subentry_reconfigure_flow(
            hass, agent.subentry.subentry_id
        )
        return form_fields(form)["chat_model"]["selector"]["select"]["options"]

    assert await offered_models() == []
    await server.start()
    await agent.request()
    assert await offered_models() == server.models


async def test_refused_key_starts_reauthentication(hass, add_entry, server):
    server.api_key = "another"
    entry = add_entry()

    await hass.config_entries.async_setup(entry.entry_id)
    await hass.async_block_till_done()

    assert entry.state is ConfigEntryState.SETUP_ERROR
    assert list(entry.async_get_active_flows(hass, {SOURCE_REAUTH}))


async def test_skip_authentication(make_agent, server):
    server.models_reply = http_error(404)
    agent = await make_agent(connection={"skip_authentication": True})
    await agent.request()
    assert not server.model_list_requests


async def test_stored_bad_spec_raises_an_issue_until_it_is_fixed(
    make_agent, issue_registry
):
    agent = await make_agent(BROKEN, ECHO)

    [issue] = our_issues(issue_registry)
    assert "broken" in " ".join(issue.translation_placeholders.values())
    assert list(tools(await agent.request())) == ["echo"]
    assert await agent.call("echo", {"word": "fine"}) == {"result": "fine"}

    await agent.update(functions=[ECHO])
    assert not our_issues(issue_registry)


@pytest.mark.parametrize("functions", ["- spec: [", "just words", "a: b"])
async def test_stored_unreadable_functions_leave_the_agent_working(
    make_agent, issue_registry, functions
):
    agent = await make_agent(functions=functions)
    assert len(our_issues(issue_registry)) == 1
    assert not tools(await agent.request())


async def test_issue_leaves_with_its_agent(hass, make_agent, issue_registry):
    agent = await make_agent(BROKEN)
    hass.config_entries.async_remove_subentry(agent.entry, agent.subentry.subentry_id)
    await hass.async_block_till_done()
    assert not our_issues(issue_registry)


async def test_issue_leaves_with_its_connection(hass, make_agent, issue_registry):
    agent = await make_agent(BROKEN)
    await hass.config_entries.async_remove(agent.entry.entry_id)
    assert not our_issues(issue_registry)


async def test_ignored_issue_stays_ignored_over_a_reload(
    hass, make_agent, issue_registry
):
    agent = await make_agent(BROKEN)
    [issue] = our_issues(issue_registry)
    issue_registry.async_ignore(DOMAIN, issue.issue_id, True)

    await hass.config_entries.async_reload(agent.entry.entry_id)

    [issue] = our_issues(issue_registry)
    assert issue.dismissed_version


async def test_issue_leaves_when_its_connection_is_disabled(
    hass, make_agent, issue_registry
):
    agent = await make_agent(BROKEN)
    await hass.config_entries.async_set_disabled_by(
        agent.entry.entry_id, ConfigEntryDisabler.USER
    )
    assert not our_issues(issue_registry)


@pytest.mark.parametrize("loads_again", [False, True])
async def test_unload_while_saved_settings_compile(
    hass, make_agent, caplog, loads_again
):
    agent = await make_agent(ECHO)
    entries, entry_id = hass.config_entries, agent.entry.entry_id
    go_on = asyncio.Event()

    async def prepare(*_):  # As slow as one that installs a library
        await go_on.wait()

    with patch.object(Function, "async_prepare", side_effect=prepare) as slow:
        settings = agent.subentry.data | {"share_functions": True}
        entries.async_update_subentry(agent.entry, agent.subentry, data=settings)
        while not slow.called:  # noqa: ASYNC110
            await asyncio.sleep(0)
    await entries.async_unload(entry_id)
    if loads_again:
        await entries.async_setup(entry_id)
    go_on.set()
    await hass.async_block_till_done()
    gc.collect()  # A task's error is logged when it is collected.

    shared = [api for api in llm.async_get_apis(hass) if f"{DOMAIN}_" in api.id]
    assert len(shared) == loads_again
    assert not [record for record in caplog.records if record.exc_info]
