"""Functions of type script."""

import pytest
from pytest_homeassistant_custom_component.common import async_mock_service

from homeassistant.helpers import service
from homeassistant.helpers.template import Template
from tests.common import STRING, Caller, composite, function, template

from .test_native_actions import home  # noqa: F401

ON = {"action": "light.turn_on", "target": {"entity_id": "{{ word }}"}}
SUCCESS = {"result": "Success"}


def script(*steps, **keys):
    return {"type": "script", "sequence": list(steps), **keys}


@pytest.fixture
def lit(home):  # noqa: F811
    return home.lit


@pytest.fixture
def make(lit, make_agent):
    async def make_script(body):
        keys = {"word": STRING, "area_id": STRING}
        agent = await make_agent(function("run", body, keys))
        return lambda word="", by=Caller.NOBODY: agent.call(
            "run", {"word": word}, by=by
        )

    return make_script


@pytest.mark.parametrize(
    "step",
    [
        ON,
        {"service": "light.turn_on", "data_template": {"entity_id": "{{ word }}"}},
        {"service": "light.turn_on", "data": "{{ {'entity_id': word} }}"},
        {"action": "light.turn_on", "target": "{{ {'entity_id': [word]} }}"},
        {"service_template": "{{ 'light.turn_on' }}", "target": ON["target"]},
        {"action": "scene.apply", "data": {"entities": {"{{ word }}": "on"}}},
        {"choose": [{"conditions": "{{ true }}", "sequence": [ON]}]},
        {"choose": [], "default": [ON]},
        {"if": "{{ true }}", "then": [ON]},
        {"if": "{{ false }}", "then": [], "else": [ON]},
        {"repeat": {"count": 2, "sequence": [{"sequence": [ON]}]}},
        {"parallel": [ON, {"sequence": [ON]}]},
        ON | {"continue_on_error": True},
    ],
)
async def test_target_from_a_template_is_checked(make, lit, step):
    run = await make(script(step))
    assert "No exposed entity: light.vault" in (await run("light.vault"))["error"]
    assert lit() == []
    assert await run("light.couch") == SUCCESS
    assert lit() == ["light.couch"]


async def test_check_holds_if_core_renders_the_data_first(make, lit, monkeypatch):
    prepare = service.async_prepare_call_from_config

    def data_first(hass, step, variables):
        data = step["data"].async_render(variables)
        return prepare(hass, step | {"data": data}, variables)

    run = await make(script(ON))
    monkeypatch.setattr(service, "async_prepare_call_from_config", data_first)
    assert await run("light.couch") == SUCCESS
    assert lit() == ["light.couch"]
    assert "No exposed entity: light.vault" in (await run("light.vault"))["error"]


async def test_nothing_runs_if_core_renders_past_the_check(make, lit, monkeypatch):
    prepare = service.async_prepare_call_from_config

    def from_source(hass, step, variables):
        step = step | {"data": Template(step["data"].template, hass)}
        return prepare(hass, step, variables)

    run = await make(script(ON))
    monkeypatch.setattr(service, "async_prepare_call_from_config", from_source)
    assert "the_exposure_check" in (await run("light.couch"))["error"]
    assert lit() == []


async def test_area_from_a_template_is_narrowed(make, lit):
    run = await make(script(ON | {"target": {"area_id": "{{ word }}"}}))
    assert await run("den") == SUCCESS
    assert lit() == ["light.couch"]


@pytest.mark.parametrize(
    "step",
    [
        {"service": "light.turn_on", "entity_id": "all"},
        {"service": "light.turn_{{ 'on' }}", "entity_id": "all"},
        {"service": "light.turn_{{ 'on' }}", "target": {"area_id": "den"}},
        ON | {"target": {"entity_id": ["light.vault", "{{ word }}"]}},
    ],
)
async def test_written_target_is_the_authors_choice(make, lit, step):
    assert await (await make(script(step)))("light.couch") == SUCCESS
    assert lit() == ["light.couch", "light.vault"]


async def test_name_from_a_template_is_checked(make):
    run = await make(script({"action": "{{ word }}"}))
    assert "not allowed" in (await run("homeassistant.restart"))["error"]
    assert "script.cinema" in (await run("script.disarm"))["error"]
    assert await run("script.cinema") == SUCCESS


async def test_written_action_runs_as_the_caller(hass, make, user_ids):
    calls = async_mock_service(hass, "shopping_list", "add_item")
    step = {"service": "shopping_list.add_item", "data": {"name": "{{ word }}"}}
    run = await make(script(step, alias="Shop", mode="queued", fields={}))
    assert await run("{{ 6 * 7 }}, all", Caller.USER) == SUCCESS
    assert calls[0].data == {"name": "{{ 6 * 7 }}, all"}
    assert calls[0].context.user_id == user_ids[Caller.USER]


ASK = {"action": "test.ask", "data": {"q": "{{ word }}"}}


@pytest.mark.parametrize(
    ("steps", "result"),
    [
        ([ASK | {"response_variable": "_function_result"}], {"a": 1}),
        (
            [ASK | {"response_variable": "r"}, {"stop": "", "response_variable": "r"}],
            {"a": 1},
        ),
        (
            [{"if": "{{ true }}", "then": {"variables": {"_function_result": 0}}}],
            {"result": 0},
        ),
        (
            [{"variables": {"_function_result": "{{ area_id | default('-') }}"}}],
            {"result": "-"},
        ),
        (
            [{"if": "{{ true }}", "then": {"stop": "No milk", "error": True}}],
            {"error": "No milk"},
        ),
        ([{"condition": "template", "value_template": "{{ false }}"}], SUCCESS),
    ],
)
async def test_result(hass, make, steps, result):
    async_mock_service(hass, "test", "ask", response={"a": 1})
    assert await (await make(script(*steps)))() == result


async def test_wait_that_runs_out_is_no_success(make):
    wait = {"wait_template": "{{ false }}", "timeout": 0, "continue_on_timeout": False}
    assert list(await (await make(script(wait)))()) == ["error"]


async def test_our_names_in_a_composite(make, config_dir):
    text = "{{ config_dir }} {{ extended_openai.exposed_entities() | count > 0 }}"
    step = script({"variables": {"_function_result": text}}, response_variable="r")
    run = await make(composite(step, template("{{ r }}")))
    assert await run() == {"result": f"{config_dir} True"}


@pytest.mark.parametrize("body", [script({"servce": "a.b"}), script(ON, moed="single")])
async def test_invalid_script_is_not_offered(make, body):
    assert "Unknown tool" in (await (await make(body))())["error"]
