"""Specs as people wrote them when nothing checked them."""

import json

import pytest

from tests.common import STRING, function, tools
from tests.support.model_server import Reply

BODY = """  function: {type: template, value_template: "{{ a | default('-') }}"}\n"""


@pytest.mark.parametrize(
    ("rest", "given"),
    [
        ("parameters: {type: dict, properties: {a: {type: String}}}", "x"),
        ("parameters: {properties: {a: {type: int, description: }}}", 1),
        ("parameters: {properties: {a: str, b: The other one}}", "x"),
        ("parameters: {properties: {a: {type: list}, required: [a, null]}}", ["x"]),
        ("parameters: {properties: {a: {}, additionalProperties: false}}", "x"),
        ("parameters: {properties: {a: {}, type: object}, required: }", "x"),
        ("parameters: {properties: [{a: {type: bool}}]}", True),
        ("parameters: {properties: [{name: a, type: float}]}", 1.5),
        ("parameters: {a: {type: string}}", "x"),
        ("parameters: {type: object}, properties: {a: {}}, required: [a]", "x"),
        ("parameters: {required: [a, gone]}", "x"),
        ("parameters: []", None),
        ("parameters: {properties: {a: {type: integer, enum: ['1', '2']}}}", 2),
        ("parameters: {properties: {a: {type: boolean, enum: [yes, no]}}}", False),
        ("parameters: {properties: {a: {type: array, enum: [x, y]}}}", ["y"]),
        ("parameters: {properties: {a: {type: string, enum: 'x, y'}}}", "y"),
        ("parameters: {properties: {a: {type: string, enum: []}}}", "y"),
        ("parameters: {properties: {a: {type: array, items: string}}}", ["y"]),
        ("parameters: {properties: {a: {type: array, items: [{type: str}]}}}", ["y"]),
        ("parameters: {properties: {a: {type: int, maximum: 1e3}}}", 1000),
        ("parameters: {properties: {a: {type: int, default: none}}}", None),
        ("parameters: {properties: {a: {enum: [x], default: ''}}}", None),
    ],
)
async def test_parameters(make_agent, rest, given):
    agent = await make_agent(functions=f"- spec: {{name: f, {rest}}}\n{BODY}")
    expected = "-" if given is None else str(given)
    assert await agent.call("f", {"a": given}) == {"result": expected}


async def test_the_model_gets_a_valid_schema(make_agent):
    agent = await make_agent(
        functions="- spec: {name: Wetter.Köln}\n"
        "  parameters: {properties: {a: {type: list}, required: a}}\n"
        f"  note: Mine\n{BODY}"
        f"- spec: {{name: notify.Phone}}\n{BODY}-\n"
    )
    offered = tools(await agent.request())
    assert list(offered) == ["wetter_koln", "notify_Phone"]
    assert offered["wetter_koln"]["parameters"] == {
        "type": "object",
        "properties": {"a": {"type": "array", "items": {}}},
        "required": ["a"],
    }


async def test_list_of_ids_for_text(make_agent):
    body = {"type": "template", "value_template": "{{ entity_id }}"}
    agent = await make_agent(function("f", body, {"entity_id": STRING}))
    result = await agent.call("f", {"entity_id": ["light.a", "light.b"]})
    assert result == {"result": "light.a, light.b"}


@pytest.mark.parametrize(
    "escaped",
    [
        r"""a | replace('\\', '\\\\') | replace('"', '\\"') | replace('\n', '\\n')""",
        r"""a.replace('\\', '\\\\').replace('"', '\\"').replace('\n', '\\n')""",
    ],
)
async def test_escapes_made_by_hand(make_agent, server, escaped):
    body = {
        "type": "rest",
        "resource": server.base_url,
        "method": "POST",
        "payload_template": '{"q": "{{ ' + escaped + ' }}"}',
    }
    agent = await make_agent(function("f", body, {"a": STRING}))
    server.queue(Reply(body=1))
    await agent.run("f", {"a": 'a "b"\n\\'})
    assert json.loads(server.requests[-1].raw) == {"q": 'a "b"\n\\'}


async def test_yes_and_no_in_a_script(make_agent):
    agent = await make_agent(
        functions="""
- spec: {name: f}
  function:
    type: script
    sequence:
      - variables: {_function_result: {a: no, b: "no", c: Yes, d: on}}
"""
    )
    assert await agent.call("f") == {"a": False, "b": "no", "c": True, "d": "on"}
