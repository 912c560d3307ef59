"""Tools are described in a form that every provider takes."""

import re

import pytest

from homeassistant.setup import async_setup_component
from tests.common import STRING, function, template, tools


async def test_assist_can_set_a_blind_and_a_fan(hass, make_agent):
    for domain in ("intent", "cover", "fan"):
        assert await async_setup_component(hass, domain, {})
    hass.states.async_set("cover.blind", "open")
    hass.states.async_set("fan.fan", "on")
    request = await (await make_agent(llm_hass_api=["assist"])).request()

    assert b"allOf" not in request.raw
    properties = {}
    for tool in tools(request).values():
        properties |= tool["parameters"]["properties"]
    for name in ("position", "percentage"):
        assert (
            properties[name].items()
            >= {"type": "integer", "minimum": 0, "maximum": 100}.items()
        )


@pytest.mark.parametrize(
    ("parts", "merged"),
    [
        (
            [
                {"type": "number", "minimum": 0, "maximum": 9},
                {"type": "integer", "minimum": 2, "maximum": 20},
            ],
            {"type": "integer", "minimum": 2, "maximum": 9},
        ),
        ([{"enum": ["a", "b"]}, {"allOf": [{"enum": ["b", "c"]}]}], {"enum": ["b"]}),
        (
            [
                {"properties": {"a": STRING}, "required": ["a"]},
                {"properties": {"allOf": STRING}, "required": ["allOf"]},
            ],
            {"properties": {"a": STRING, "allOf": STRING}, "required": ["a", "allOf"]},
        ),
    ],
)
async def test_all_of_is_merged(make_agent, parts, merged):
    values = {"type": "array", "items": {"allOf": parts}}
    agent = await make_agent(function("f", template("ok"), {"values": values}))
    sent = tools(await agent.request())["f"]["parameters"]["properties"]
    assert sent["values"]["items"] == merged


async def test_names_that_providers_refuse(make_agent):
    row = {"type": "object", "properties": {"größe": STRING}}
    properties = {
        "entity id": STRING,
        "rows": {"type": "array", "items": row},
        "data": {"type": "object"},
    }
    body = template("{{ rows[0]['größe'] }} {{ data.entity_id }}")
    agent = await make_agent(function("3d_printer", body, properties, ["entity id"]))

    [(name, tool)] = tools(await agent.request()).items()

    assert re.fullmatch(r"_3d_printer\w+", name)
    assert tool["parameters"]["required"] == ["entity_id"]
    arguments = {
        "entity_id": "a",
        "rows": [{"grosse": "XL"}],
        "data": {"entity_id": "b"},
    }
    assert await agent.call(name, arguments) == {"result": "XL b"}


async def test_changed_key_takes_no_other_keys_place(make_agent):
    properties = {"a b": STRING, "a_b": STRING, "a/b": STRING}
    agent = await make_agent(function("f", template("{{ a_b }}"), properties))
    keys = list(tools(await agent.request())["f"]["parameters"]["properties"])
    assert await agent.call("f", dict(zip(keys, "xyz", strict=True))) == {"result": "y"}
