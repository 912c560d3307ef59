"""Taking over what the earlier project stored."""

import pytest
from pytest_homeassistant_custom_component.common import (
    MockConfigEntry,
    async_mock_service,
)
import yaml

from homeassistant.components import conversation
from homeassistant.config_entries import ConfigEntryState
from homeassistant.core import Context
from homeassistant.helpers import entity_registry as er, issue_registry as ir
from tests.support.model_server import call, text, tool_calls

from .common import (
    DOMAIN,
    ECHO,
    STRING,
    function,
    reader,
    speech,
    system_prompt,
    tool_results,
    tools,
    write,
)

SAVED_FORM = {
    "prompt": "House {{ ha_name }}",
    "chat_model": "llama",
    "max_tokens": 150,
    "max_function_calls_per_conversation": 1.0,
    "functions": yaml.safe_dump([ECHO]),
    "top_p": 1,
    "temperature": 0.5,
    "context_threshold": 13000.0,
    "context_truncate_strategy": "clear",
    "attach_username": False,
    "use_tools": False,
}


@pytest.fixture
def take_over(hass, core, server):
    async def run(*agents, version=2, connection=None, before=None):
        data = {
            "name": "ChatGPT",
            "api_key": "k",
            "base_url": server.base_url,
            "skip_authentication": True,
        }
        stored = (
            {"options": agents[0]}
            if version == 1
            else {
                "subentries_data": [
                    {
                        "subentry_id": f"sub{n}",
                        "subentry_type": one.get("type", "conversation"),
                        "title": f"Agent {n}",
                        "unique_id": None,
                        "data": one,
                    }
                    for n, one in enumerate(agents)
                ]
            }
        )
        entry = MockConfigEntry(
            domain=DOMAIN,
            title="ChatGPT",
            version=version,
            data=data | (connection or {}),
            **stored,
        )
        entry.add_to_hass(hass)
        if before:
            before(entry)
        await hass.config_entries.async_setup(entry.entry_id)
        await hass.async_block_till_done()
        assert entry.state is ConfigEntryState.LOADED
        assert (entry.version, entry.minor_version) == (2, 3)
        return entry

    return run


def settings(entry):
    return next(iter(entry.subentries.values())).data


async def say(hass, server, agent_id, *calls):
    server.queue(*(tool_calls(one) for one in calls), text("Done"))
    result = await conversation.async_converse(
        hass, "Hi", None, Context(), agent_id=agent_id
    )
    assert speech(result) == "Done"
    return server.requests[-1]


@pytest.mark.parametrize("version", [1, 2])
async def test_saved_form(hass, server, take_over, version):
    entry = await take_over(SAVED_FORM, version=version)
    echo = call("echo", {"word": "a"})

    request = await say(hass, server, entry.entry_id, echo, echo)

    assert tool_results(request) == [{"result": "a"}] * 2
    assert list(tools(request)) == ["echo"]
    assert system_prompt(request).startswith("House test home")
    assert (request.body["model"], request.body["temperature"]) == ("llama", 0.5)
    assert not request.body.keys() & {"max_tokens", "top_p"}
    assert not settings(entry).keys() & {
        "use_tools",
        "attach_username",
        "context_truncate_strategy",
    }
    assert not ir.async_get(hass).issues


async def test_entity_ids_stay(hass, server, take_over):
    def register(entry):
        er.async_get(hass).async_get_or_create(
            "conversation",
            DOMAIN,
            "sub0",
            config_entry=entry,
            config_subentry_id="sub0",
            suggested_object_id="jarvis",
        )

    task = {
        "type": "ai_task_data",
        "chat_model": "small",
        "max_tokens": 500,
        "advanced_options": False,
    }
    entry = await take_over(SAVED_FORM, task, before=register)
    await say(hass, server, "conversation.jarvis")
    assert hass.states.get("ai_task.agent_1")
    assert entry.subentries["sub1"].data == {
        "chat_model": "small",
        "max_tokens": 500,
        "file_tools": [],
    }


async def test_options_that_were_never_saved(hass, server, take_over):
    hass.states.async_set("light.hall", "off", {"friendly_name": "Hall"})
    calls = async_mock_service(hass, "light", "turn_on")
    entry = await take_over({}, version=1)
    action = {
        "domain": "light",
        "service": "turn_on",
        "service_data": {"entity_id": "light.hall"},
    }

    for _ in range(2):
        request = await say(
            hass, server, entry.entry_id, call("execute_services", {"list": [action]})
        )

    assert len(calls) == 2
    assert list(tools(request)) == ["execute_services"]
    assert "light.hall | Hall | off" in system_prompt(request)


async def test_defaults_of_release_3_lose_the_shell(hass, server, take_over, workspace):
    write(workspace / "skills/tea/SKILL.md", "Steep it")
    hass.states.async_set("light.hall", "on", {"brightness": 7})
    hass.states.async_set("lock.door", "locked", {"code": 1234})
    entry = await take_over({"advanced_options": False})

    request = await say(
        hass,
        server,
        entry.entry_id,
        call("get_attributes", {"entity_id": ["light.hall", "lock.door"]}),
        call("load_skill", {"name": "tea"}),
    )

    attributes, skill = tool_results(request)
    assert "'brightness': 7" in attributes["result"]
    assert "1234" not in attributes["result"]
    assert skill["content"] == "Steep it"
    assert "bash" not in tools(request)
    [issue] = ir.async_get(hass).issues.values()
    assert "bash" in issue.translation_placeholders["problems"]


async def test_changed_specs_raise_an_issue_until_the_form_is_saved(hass, take_over):
    shell = function(
        "shell", {"type": "bash", "command": "{{ command }}"}, {"command": STRING}
    )
    specs = yaml.safe_dump([ECHO, shell, reader(allow_dir="{{ filename }}")])
    entry = await take_over({"functions": specs})
    [issue] = ir.async_get(hass).issues.values()
    first, second = issue.translation_placeholders["problems"].splitlines()
    assert "shell" in first
    assert "admin_only: false" in first
    assert "allow_dir" in second

    form = await entry.start_subentry_reconfigure_flow(hass, "sub0")
    await hass.config_entries.subentries.async_configure(
        form["flow_id"], {"chat_model": "m", "functions": specs, "file_tools": []}
    )
    await hass.async_block_till_done()
    assert not ir.async_get(hass).issues


@pytest.mark.parametrize(
    ("connection", "provider"),
    [
        ({"base_url": None}, "openai"),
        ({"base_url": "https://api.openai.com/v1/"}, "openai"),
        ({"api_provider": "openai", "api_version": "ignored"}, "compatible"),
        ({"api_provider": "azure", "api_version": "2024-10-21"}, "azure"),
        ({"base_url": "https://home.openai.azure.com"}, "azure"),
    ],
)
async def test_provider(take_over, connection, provider):
    entry = await take_over({"functions": "[]"}, connection=connection)
    assert (entry.data["api_provider"], entry.data["api_key"]) == (provider, "k")
    assert ("api_version" in entry.data) == (connection.get("api_provider") == "azure")
    assert settings(entry)["functions"] == "[]"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (
            {"max_function_calls_per_conversation": -1},
            {"max_function_calls_per_conversation": 100},
        ),
        (
            {"max_function_calls_per_conversation": 3.0, "max_tokens": 900.0},
            {"max_function_calls_per_conversation": 3, "max_tokens": 900},
        ),
        ({"custom_functions": "[]"}, {"functions": "[]"}),
        (
            {"reasoning_effort": "low", "service_tier": "flex"},
            {"reasoning_effort": "low", "extra_body": {"service_tier": "flex"}},
        ),
        (
            {"chat_model": "gpt-4o", "reasoning_effort": "low", "service_tier": "flex"},
            {"reasoning_effort": None, "extra_body": None},
        ),
    ],
)
async def test_settings(take_over, old, new):
    entry = await take_over(old, connection={"base_url": None})
    assert {key: settings(entry).get(key) for key in new} == new


async def test_only_the_old_entry_is_touched(take_over, make_agent):
    agent = await make_agent()
    before = dict(agent.entry.subentries)
    await take_over({"attach_username": True}, version=1)
    assert agent.entry.subentries == before


async def test_chosen_urls_and_targets_raise_an_issue(hass, take_over):
    def script(**step):
        return {"type": "script", "sequence": [{"service": "light.turn_on", **step}]}

    bodies = {
        "whole": {"type": "rest", "resource_template": "{{ a }}"},
        "part": {"type": "rest", "resource_template": "http://127.0.0.1/{{ a }}"},
        "target": script(target={"entity_id": "{{ a }}"}),
        "data": script(data_template={"entity_id": "{{ a }}"}),
        "fixed": script(entity_id="light.hall", data={"effect": "{{ a }}"}),
    }
    specs = [function(name, body, {"a": STRING}) for name, body in bodies.items()]
    await take_over({"functions": yaml.safe_dump(specs)})
    [issue] = ir.async_get(hass).issues.values()
    lines = issue.translation_placeholders["problems"].splitlines()
    assert [line.split(":")[0].strip() for line in lines] == ["whole", "target", "data"]
