"""A value arrives at the server as the one value that it was."""

import json
from random import Random
from urllib.parse import parse_qsl, unquote

import pytest
import xmltodict

from tests.common import STRING
from tests.files.web import run_site

from .asking import URL, asking

BITS = [*"\"'\\/?#&=+%;:@<>{}[], aé😀", "%2F", "%2e", "..", "]]>", "{{ 1 }}", "\\u0041"]


@pytest.fixture
async def site(hass, monkeypatch, socket_enabled):
    async with run_site(hass, monkeypatch) as running:
        yield running


def texts(*extra):
    random = Random(6)
    return ["".join(random.choices([*BITS, *extra], k=6)) for _ in range(40)]


@pytest.mark.parametrize("hole", ["{{ q }}", "{{ q | urlencode }}"])
async def test_url(site, make_agent, hole):
    agent = await make_agent(
        asking(
            "rest",
            resource_template=f"{URL}/a/{hole}/b?x={hole}&y=1",
            params={"z": hole},
        )
    )
    for text in texts("\n"):
        assert await agent.run("ask", {"q": text}) == {"result": "Hello"}
        path, _, query = site.requests[-1].raw_path.partition("?")
        assert [unquote(part) for part in path.split("/")] == ["", "a", text, "b"]
        assert parse_qsl(query) == [("x", text), ("y", "1"), ("z", text)]


def form(body):
    return dict(parse_qsl(body))


def xml(body):
    return xmltodict.parse(body, strip_whitespace=False)["r"]


@pytest.mark.parametrize(
    ("source", "parse"),
    [
        ('{"a": "{{ q }}", "b": "1"}', json.loads),
        ('{"a": {{ q }}, "b": "1"}', json.loads),
        ('{"a": {{ q | to_json }}, "b": "1"}', json.loads),
        ('{"a": "{{ q | tojson }}", "b": "1"}', json.loads),
        ('{{ {"a": q, "b": "1"} | to_json }}', json.loads),
        ('{{ {"a": q, "b": "1"} | tojson }}', json.loads),
        ('{% set body = {"a": q, "b": "1"} %}\n{{ body }}\n', json.loads),
        ("a={{ q }}&b=1", form),
        ("a={{ q | urlencode }}&b=1", form),
        ('{{ {"a": q, "b": "1"} | urlencode }}', form),
        ("<r><a>{{ q }}</a><b>1</b></r>", xml),
        ("<r><a>{{ q | e }}</a><b>1</b></r>", xml),
        ("<r><a><![CDATA[{{ q }}]]></a><b>1</b></r>", xml),
    ],
)
async def test_body(site, make_agent, source, parse):
    agent = await make_agent(asking("rest", method="POST", payload_template=source))
    for text in texts("\n"):
        assert await agent.run("ask", {"q": text}) == {"result": "Hello"}
        assert parse(site.requests[-1]["body"].decode()) == {"a": text, "b": "1"}


@pytest.mark.parametrize(
    ("schema", "value"),
    [
        ({"enum": ['say "hi"']}, 'say "hi"'),
        ({"type": "boolean"}, True),
        ({"type": "number"}, 1.5),
        ({"type": "array", "items": {"enum": ["a"]}}, ["a"]),
        ({"type": "object"}, {"k": [None, "'"]}),
        (STRING, None),
    ],
)
async def test_json_types(site, make_agent, schema, value):
    agent = await make_agent(
        asking("rest", {"q": schema}, method="POST", payload_template='{"a": {{ q }} }')
    )
    await agent.run("ask", {"q": value})
    assert json.loads(site.requests[0]["body"]) == {"a": value}


async def test_plain_text_is_not_escaped(site, make_agent):
    source = "[{{ q }}] said"
    agent = await make_agent(asking("rest", method="POST", payload_template=source))
    await agent.run("ask", {"q": '"&'})
    assert site.requests[0]["body"] == b'["&] said'


async def test_headers(site, make_agent):
    headers = {"X-A": "<{{ q }}>", "X-B": '{"a": "{{ q }}"}'}
    agent = await make_agent(asking("rest", headers=headers))
    for text in texts():
        await agent.run("ask", {"q": text})
        assert site.requests[-1].headers["X-A"] == f"<{text}>"
        assert json.loads(site.requests[-1].headers["X-B"]) == {"a": text}


@pytest.mark.parametrize("text", ["a\r\nX-Admin: 1", "a; admin=1"])
async def test_value_adds_no_header_or_cookie(site, make_agent, text):
    agent = await make_agent(asking("rest", headers={"Cookie": "q={{ q }}"}))
    assert "cannot hold" in (await agent.run("ask", {"q": text}))["error"]
    assert not site.requests
