"""The system prompt, and settings that change during a conversation."""

import asyncio
from unittest.mock import patch

import pytest

from homeassistant.components.homeassistant.exposed_entities import async_expose_entity
from homeassistant.helpers import entity_registry as er
from homeassistant.util import dt as dt_util
from tests.common import (
    ECHO,
    Caller,
    failed,
    function,
    messages,
    register_api,
    speech,
    system_prompt,
    template,
    tool_results,
    tools,
)
from tests.support.model_server import call, chunk, chunks, text, tool_calls

with_and_without_assist = pytest.mark.parametrize(
    "apis", [[], ["assist"]], ids=["alone", "Assist"]
)


@with_and_without_assist
async def test_default_prompt_and_tools_can_be_cached(hass, make_agent, server, apis):
    agent = await make_agent(ECHO, llm_hass_api=apis)
    hass.states.async_set("light.hall", "off")
    server.queue(text("Hi"))
    morning = dt_util.now().replace(hour=9, minute=0)
    with patch.object(dt_util, "now", return_value=morning):
        first = await agent.say()

    hass.states.async_set("light.hall", "on")
    with patch.object(dt_util, "now", return_value=morning.replace(hour=17, minute=1)):
        await agent.request(after=first)
        await agent.request()

    assert (
        len(
            {(system_prompt(sent), str(sent.body["tools"])) for sent in server.requests}
        )
        == 1
    )


@with_and_without_assist
async def test_live_states_are_rendered_each_turn(hass, make_agent, server, apis):
    agent = await make_agent(
        ECHO, prompt="Door: {{ states('lock.door') }}.", llm_hass_api=apis
    )
    hass.states.async_set("lock.door", "locked")
    server.queue(text("Hi"))
    first = await agent.say()
    assert "Door: locked." in system_prompt(server.requests[0])

    hass.states.async_set("lock.door", "{{ 6 * 7 }}")

    assert "Door: {{ 6 * 7 }}." in system_prompt(await agent.request(after=first))


async def test_prompt_variables(hass, make_agent):
    agent = await make_agent(prompt="{{ user_name }} in {{ ha_name }}")
    request = await agent.request(by=Caller.USER)
    assert f"Test user in {hass.config.location_name}" in system_prompt(request)


async def test_failing_prompt_is_an_error_reply(make_agent, server):
    agent = await make_agent(prompt="{{ 1 / 0 }}")
    assert failed(await agent.say())
    assert not server.requests


async def test_extra_system_prompt_lasts_for_the_conversation(make_agent, server):
    agent = await make_agent(ECHO, prompt="Mine")
    server.queue(text("Hi"))
    first = await agent.say(extra_system_prompt="The garage {{ is }} open")
    await agent.request(after=first)
    for request in server.requests:
        assert system_prompt(request).count("The garage {{ is }} open") == 1


async def test_prompt_of_another_api(hass, make_agent):
    register_api(hass)
    agent = await make_agent(ECHO, llm_hass_api=["other"])
    assert "Prompt of other" in system_prompt(await agent.request())


async def test_aliases_are_plain_names(hass, make_agent, entity_registry):
    agent = await make_agent(llm_hass_api=["assist"])
    lamp = entity_registry.async_get_or_create(
        "light", "test", "1", original_name="Desk"
    )
    entity_registry.async_update_entity(
        lamp.entity_id, aliases=[er.COMPUTED_NAME, "reading lamp"]
    )
    hass.states.async_set(lamp.entity_id, "on")
    async_expose_entity(hass, "conversation", lamp.entity_id, True)

    prompt = system_prompt(await agent.request())

    assert "reading lamp" in prompt
    assert "ComputedName" not in prompt


async def test_entity_that_is_no_longer_exposed_leaves_the_prompt(hass, make_agent):
    agent = await make_agent(llm_hass_api=["assist"])
    hass.states.async_set("light.attic", "on", {"friendly_name": "Attic"})
    assert "Attic" in system_prompt(await agent.request())
    async_expose_entity(hass, "conversation", "light.attic", False)
    assert "Attic" not in system_prompt(await agent.request())


@with_and_without_assist
async def test_saved_settings_apply_from_the_next_turn(make_agent, server, apis):
    agent = await make_agent(
        ECHO, function("say", template("old")), prompt="Old", llm_hass_api=apis
    )
    server.queue(text("Hi"))
    first = await agent.say("Remember me")

    await agent.update(
        chat_model="newer",
        prompt="New",
        llm_hass_api=[],
        functions=[function("say", template("new"))],
    )
    server.queue(tool_calls(call("say")))
    request = await agent.request(after=first)

    assert request.body["model"] == "newer"
    assert system_prompt(request).startswith("New")
    assert list(tools(request)) == ["say"]
    assert tool_results(request) == [{"result": "new"}]
    assert messages(request, "user")[0]["content"] == "Remember me"


async def test_saving_does_not_break_a_turn_under_way(make_agent, server):
    agent = await make_agent(ECHO)
    waiting, saved = asyncio.Event(), asyncio.Event()

    async def pause():
        waiting.set()
        await saved.wait()

    made = call("echo", {"word": "a"}) | {"index": 0}
    server.queue(
        chunks(pause, chunk("tool_calls", tool_calls=[made])), text("Finished")
    )
    turn = asyncio.create_task(agent.say())
    await waiting.wait()
    await agent.update(prompt="New")
    saved.set()

    assert speech(await turn) == "Finished"
