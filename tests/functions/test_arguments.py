"""Checking a call's arguments against the spec's parameters."""

import json

import pytest

from tests.common import ECHO, STRING, function, template

INTEGER = {"type": "integer"}
NUMBER = {"type": "number"}
BOOLEAN = {"type": "boolean"}
INTEGERS = {"type": "array", "items": INTEGER}
POINT = {"type": "object", "properties": {"x": INTEGER}, "required": ["x"]}


def probe(schema, required=()):
    body = template("{{ amount | default('absent') | to_json(sort_keys=true) }}")
    return function("probe", body, {"amount": schema}, required)


@pytest.mark.parametrize(
    ("schema", "given", "expected"),
    [
        (INTEGER, 3, 3),
        (INTEGER, "3", 3),
        (INTEGER, 3.0, 3),
        (INTEGER, "9007199254740993", 9007199254740993),
        (INTEGER | {"default": 5}, 0, 0),
        (INTEGER | {"default": 5}, None, 5),
        (INTEGER, None, "absent"),
        (INTEGER | {"enum": [1, 2]}, "2", 2),
        (NUMBER, "2.5", 2.5),
        (BOOLEAN, "false", False),
        (BOOLEAN | {"default": True}, False, False),
        (STRING, "007", "007"),
        (STRING, 2024, "2024"),
        (STRING | {"default": "x"}, "", ""),
        (INTEGERS, ["1", 2], [1, 2]),
        (POINT, {"x": "1", "extra": "kept"}, {"x": 1, "extra": "kept"}),
        ({"type": "object"}, {"a": {"b": 1}}, {"a": {"b": 1}}),
        ({"type": ["integer", "null"]}, "3", 3),
        ({"type": ["integer", "string"]}, "3", "3"),
        ({"anyOf": [INTEGER, INTEGERS]}, [1], [1]),
        ({"description": "Anything"}, [1, "a"], [1, "a"]),
    ],
    ids=str,
)
async def test_accepted(make_agent, schema, given, expected):
    agent = await make_agent(probe(schema))
    result = await agent.run("probe", {"amount": given})
    assert result == {
        "result": json.dumps(expected, separators=(",", ":"), sort_keys=True)
    }


@pytest.mark.parametrize(
    ("schema", "given"),
    [
        (INTEGER, "three"),
        (INTEGER, 2.5),
        (INTEGER, True),
        (INTEGER | {"minimum": 1}, 0),
        (INTEGER | {"maximum": 9}, "10"),
        (NUMBER, "nan"),
        (NUMBER, "1e999"),
        (BOOLEAN, "perhaps"),
        (STRING, {"a": 1}),
        (STRING | {"enum": ["asc", "desc"]}, "sideways"),
        (STRING | {"pattern": "^[a-z]+$"}, "../a"),
        (STRING | {"pattern": "^[a-z]+$"}, "abc\n"),
        (STRING | {"const": "only"}, "other"),
        (STRING | {"maxLength": 2}, "abc"),
        (INTEGERS, [1, "two"]),
        (INTEGERS | {"maxItems": 1}, [1, 2]),
        (POINT, {"y": 1}),
        (POINT, [1]),
        ({"anyOf": [INTEGER, BOOLEAN]}, "words"),
    ],
    ids=str,
)
async def test_refused(make_agent, schema, given):
    agent = await make_agent(probe(schema))
    result = await agent.run("probe", {"amount": given})
    assert list(result) == ["error"]
    assert "amount" in result["error"]


@pytest.mark.parametrize("arguments", [{}, {"amount": None}])
async def test_required_argument_is_missing(make_agent, arguments):
    agent = await make_agent(probe(INTEGER, ["amount"]))
    assert "amount" in (await agent.call("probe", arguments))["error"]


async def test_default_is_applied(make_agent):
    agent = await make_agent(probe(INTEGERS | {"default": [5]}))
    assert await agent.call("probe") == {"result": "[5]"}


async def test_refusal_lists_the_choices(make_agent):
    agent = await make_agent(probe(STRING | {"enum": ["rising", "falling"]}))
    assert "falling" in (await agent.run("probe", {"amount": "down"}))["error"]


async def test_undeclared_arguments_are_dropped(make_agent, config_dir):
    agent = await make_agent(
        function("probe", template("{{ extra is defined }} {{ config_dir }}"))
    )
    result = await agent.call("probe", {"extra": 1, "config_dir": "/elsewhere"})
    assert result == {"result": f"False {config_dir}"}


@pytest.mark.parametrize(
    "word", ["{{ 6 * 7 }}", "{% if", "[1, 2]", "1.10", "<b>&", "é😀"]
)
async def test_arguments_stay_text(make_agent, word):
    agent = await make_agent(ECHO)
    assert await agent.call("echo", {"word": word}) == {"result": word}
    assert await agent.run("echo", {"word": word}) == {"result": word}


@pytest.mark.parametrize("name", ["name", "states", "range", "items", "hass"])
async def test_argument_with_a_name_that_templates_use(make_agent, name):
    agent = await make_agent(
        function("probe", template("{{ " + name + " }}"), {name: STRING})
    )
    assert await agent.run("probe", {name: "mine"}) == {"result": "mine"}
