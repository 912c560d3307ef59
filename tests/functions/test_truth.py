"""Home control says what happened, and passes values on as they were given."""

from aiohttp import web
import pytest
from pytest_homeassistant_custom_component.common import async_mock_service

from homeassistant.components.homeassistant.exposed_entities import async_expose_entity
from homeassistant.helpers import area_registry as ar, entity_registry as er
from tests.common import (
    ECHO,
    STRING,
    composite,
    function,
    reader,
    system_prompt,
    template,
    write,
)

from .test_native_actions import EXECUTE


@pytest.fixture
def calls(hass, core):
    for entity_id, state in (
        ("light.desk", "off"),
        ("light.shed", "unavailable"),
        ("switch.fan", "off"),
    ):
        hass.states.async_set(entity_id, state)
        async_expose_entity(hass, "conversation", entity_id, True)
    return async_mock_service(hass, "light", "turn_on")


def script(*steps, **keys):
    body = {"type": "script", "sequence": list(steps), **keys}
    return function("run", body, {"value": STRING})


@pytest.mark.parametrize(
    ("entity_id", "cause"),
    [
        ("light.shed", "light.shed is unavailable"),
        ("light.desk, light.shed", "light.shed is unavailable"),
        ("switch.fan", "no action for switch.fan"),
    ],
)
async def test_action_that_did_nothing(make_agent, calls, entity_id, cause):
    step = {"action": "light.turn_on", "target": {"entity_id": "{{ value }}"}}
    agent = await make_agent(EXECUTE, script(step))
    item = {"service": "light.turn_on", "entity_id": entity_id}
    result = str(await agent.run("execute", {"list": [item]}))
    assert cause in result
    assert "success" not in result
    assert cause in (await agent.run("run", {"value": entity_id}))["error"]
    assert await agent.run("run", {"value": "light.desk"}) == {"result": "Success"}


async def test_no_later_word_hides_a_miss(make_agent, calls):
    step = {"action": "light.turn_on", "entity_id": "light.shed"}
    steps = composite(script(step)["function"], template("Done"))
    agent = await make_agent(
        script(step, {"variables": {"_function_result": "Done"}}),
        function("steps", steps),
    )
    for name in ("run", "steps"):
        result = await agent.run(name)
        assert result["result"] == "Done"
        assert "light.shed is unavailable" in result["error"]


@pytest.mark.parametrize(
    ("action", "target", "outcome"),
    [
        ("light.turn_on", {"area_id": "den"}, "is unavailable"),
        ("light.turn_on", {"entity_id": "light.renamed"}, "does not exist"),
        ("switch.turn_on", {"area_id": "den"}, "Success"),
        ("homeassistant.reload_config_entry", {"entity_id": "light.shed"}, "Success"),
    ],
)
async def test_target_that_the_author_wrote(
    hass, make_agent, calls, action, target, outcome
):
    registry = er.async_get(hass)
    lamp = registry.async_get_or_create("light", "test", "lamp").entity_id
    registry.async_update_entity(
        lamp, area_id=ar.async_get(hass).async_create("Den").id
    )
    hass.states.async_set(lamp, "unavailable")
    async_mock_service(hass, *action.split("."))
    agent = await make_agent(script({"action": action, "target": target}))
    assert outcome in str(await agent.run("run"))


async def test_hidden_device_is_not_named(hass, make_agent, calls):
    async_expose_entity(hass, "conversation", "light.shed", False)
    agent = await make_agent(
        script({"action": "light.turn_on", "entity_id": "light.shed"})
    )
    assert "a device is unavailable" in (await agent.run("run"))["error"]


@pytest.mark.parametrize(
    ("value", "arrives"), [("+15555550100",) * 2, ("1.10",) * 2, ("12", 12)]
)
async def test_text_loses_no_character(hass, make_agent, value, arrives):
    calls = async_mock_service(hass, "notify", "phone")
    data = {"a": "{{ value }}", "b": ["{{ second }}"], "c": "{{ value | float }}"}
    steps = (
        {"variables": {"second": "{{ first }}"}},
        {"action": "notify.phone", "data": data},
    )
    agent = await make_agent(script(*steps, variables={"first": "{{ value }}"}))
    await agent.run("run", {"value": value})
    assert calls[0].data == {"a": arrives, "b": [arrives], "c": float(value)}


async def test_exposed_entities_have_their_area(hass, make_agent, calls):
    registry = er.async_get(hass)
    lamp = registry.async_get_or_create("light", "test", "lamp").entity_id
    registry.async_update_entity(
        lamp, area_id=ar.async_get(hass).async_create("Den").id
    )
    hass.states.async_set(lamp, "on")
    async_expose_entity(hass, "conversation", lamp, True)
    agent = await make_agent(prompt="{{ exposed_entities | join('/', 'area') }}")
    assert "///Den" in system_prompt(await agent.request())


async def test_run_function_tries_a_whole_url(make_agent, aiohttp_server):
    """It gets as far as the guard on addresses, which a model's URL also has to pass."""
    body = {"type": "rest", "resource_template": "{{ url }}"}
    agent = await make_agent(function("get", body, {"url": STRING}))
    arguments = {
        "url": f"https://127.0.0.1:{(await aiohttp_server(web.Application())).port}/"
    }
    assert "not a public address" in (await agent.run("get", arguments))["error"]
    assert "only a URL that the user" in (await agent.call("get", arguments))["error"]


@pytest.mark.parametrize(("spec", "told"), [(ECHO, False), (reader(), True)])
async def test_skills_need_a_tool_that_reads(make_agent, workspace, spec, told):
    write(workspace / "skills/tea/SKILL.md", "---\ndescription: Brewing\n---\n")
    agent = await make_agent(spec, file_tools=["list_files"], overview=False)
    assert ("Brewing" in system_prompt(await agent.request())) is told
