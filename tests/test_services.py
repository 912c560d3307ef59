"""The run_function and ask actions."""

import pytest

from homeassistant.components.media_source import Unresolvable
from homeassistant.exceptions import ServiceValidationError, Unauthorized

from .common import AGENT_ID, DOMAIN, ECHO, Caller, function, reader, template, write


async def run_on(hass, agent_id):
    data = {"agent_id": agent_id, "name": "echo", "arguments": {"word": "hi"}}
    return await hass.services.async_call(
        DOMAIN, "run_function", data, True, return_response=True
    )


@pytest.mark.parametrize("by", [Caller.ADMIN, Caller.NOBODY])
async def test_runs_without_a_model(make_agent, server, by):
    agent = await make_agent(ECHO)
    assert await agent.run("echo", {"word": "hi"}, by=by) == {"result": "hi"}
    assert not server.requests


async def test_plain_user_is_refused(make_agent):
    agent = await make_agent(ECHO)
    with pytest.raises(Unauthorized):
        await agent.run("echo", {"word": "hi"}, by=Caller.USER)


@pytest.mark.parametrize(
    ("name", "arguments", "key"),
    [
        ("read", {"filename": "notes.txt"}, "content"),
        ("read", {"filename": "notes.text"}, "error"),
        ("read", {"filename": "../configuration.yaml"}, "error"),
        ("echo", {}, "error"),
        ("ecco", {}, "error"),
    ],
)
async def test_response_is_what_the_model_gets(
    make_agent, workspace, name, arguments, key
):
    write(workspace / "notes.txt")
    agent = await make_agent(reader(), ECHO)

    response = await agent.run(name, arguments)

    assert key in response
    assert response == await agent.call(name, arguments)


@pytest.mark.parametrize(
    "agent_id", ["conversation.missing", "conversation.home_assistant", "light.kitchen"]
)
async def test_agent_of_another_kind(hass, make_agent, agent_id):
    await make_agent(ECHO)
    with pytest.raises(ServiceValidationError) as raised:
        await run_on(hass, agent_id)
    assert raised.value.translation_domain == DOMAIN
    assert agent_id in str(raised.value)


async def test_unloaded_agent(hass, make_agent):
    agent = await make_agent(ECHO)
    await hass.config_entries.async_unload(agent.entry.entry_id)
    with pytest.raises(ServiceValidationError) as raised:
        await run_on(hass, AGENT_ID)
    assert raised.value.translation_domain == DOMAIN


async def test_each_agent_has_its_own_functions(hass, make_agent):
    await make_agent(function("echo", template("first")))
    await make_agent(ECHO)
    assert await run_on(hass, AGENT_ID) == {"result": "first"}
    assert await run_on(hass, f"{AGENT_ID}_2") == {"result": "hi"}


@pytest.mark.parametrize("domain", ["camera", "image"])
async def test_still_of_an_integration_that_is_not_loaded(make_agent, domain):
    agent = await make_agent()
    still = f"media-source://{domain}/{domain}.door"
    with pytest.raises(Unresolvable):
        await agent.action("ask", agent_id=AGENT_ID, text="Who?", attachments=still)
