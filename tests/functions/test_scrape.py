"""Functions of type scrape."""

from unittest.mock import patch

import pytest

from custom_components.extended_openai_conversation.functions import (
    Toolkit,
    async_parse_specs,
)
from homeassistant import loader
from homeassistant.components.scrape import COMBINED_SCHEMA, SENSOR_SCHEMA
from homeassistant.requirements import RequirementsNotFound
from tests.common import ECHO, stored
from tests.files.web import run_site

from .asking import URL, asking

PAGE = """<!doctype html><meta charset="windows-1252"><h1>Version: 4</h1>
<ul><li class="a b">Tea<li><a href="/c">Café</a></ul><script>{"n": 7}</script>"""


@pytest.fixture
async def site(hass, monkeypatch, socket_enabled):
    async with run_site(hass, monkeypatch) as running:
        yield running


@pytest.fixture
def scrape(site, make_agent):
    async def run(sensor, page=PAGE, content_type="text/html", **keys):
        site.serve("/", page.encode("cp1252"), content_type=content_type)
        agent = await make_agent(asking("scrape", sensor=sensor, **keys))
        return await agent.run("ask", {"q": "x"})

    return run


async def problems(hass, *specs):
    text = stored({"functions": list(specs)})["functions"]
    return [
        one.cause for one in (await async_parse_specs(Toolkit(hass), text)).problems
    ]


@pytest.mark.parametrize(
    ("sensor", "expected"),
    [
        ({"select": "li", "index": 1}, "Café"),
        ({"select": "li:contains('Caf') a", "attribute": "href"}, "/c"),
        ({"select": "li:-soup-contains(Tea)", "attribute": "class"}, ["a", "b"]),
        ({"select": "script", "value_template": "{{ value_json.n }}{{ q }}"}, "7x"),
        ({"select": "li", "index": 2}, None),
        ({"select": "li", "attribute": "id"}, None),
        ({"select": "b", "value_template": "{{ value.split(':')[1] }}"}, None),
        ({"select": "b", "value_template": "{{ value or 'none' }}"}, "none"),
    ],
)
async def test_sensor(scrape, sensor, expected):
    assert await scrape(sensor) == {"result": expected}


async def test_names_and_the_last_value(scrape):
    sensors = [
        {"name": "v", "select": "h1", "value_template": "{{ value.split(':')[1] }}"},
        {"select": "li"},
    ]
    result = await scrape(sensors, value_template="{{ v }} {{ value }} {{ q }}")
    assert result == {"result": "4 Tea x"}


async def test_failing_template(scrape):
    result = await scrape({"select": "h1", "value_template": "{{ value | int }}"})
    assert "Template error" in result["error"]


@pytest.mark.parametrize("content_type", ["application/rss+xml", "text/plain"])
async def test_feed(scrape, content_type):
    feed = '<?xml version="1.0"?><rss><item><link><![CDATA[u]]></link></item></rss>'
    assert await scrape({"select": "item link"}, feed, content_type) == {"result": "u"}


@pytest.mark.parametrize(
    "page", ["<br>" * 100_001, "<div>" * 5000], ids=["many", "deep"]
)
async def test_too_complex(scrape, page):
    assert "too complex" in (await scrape({"select": "p"}, page))["error"]


async def test_takes_every_key_of_core(hass):
    sensor = dict.fromkeys(map(str, SENSOR_SCHEMA.schema), "1") | {"select": "p"}
    keys = dict.fromkeys(map(str, COMBINED_SCHEMA.schema), "1") | {
        "resource_template": URL,
        "authentication": "digest",
        "headers": {},
        "params": {},
        "method": "POST",
        "ssl_cipher_list": "intermediate",
        "encoding": "UTF-8",
        "sensor": [sensor],
    }
    del keys["resource"], keys["payload"]
    assert await problems(hass, asking("scrape", **keys)) == []


async def test_mistakes_are_refused_on_saving(hass):
    [cause] = await problems(hass, asking("scrape", sensor={"select": "p["}))
    assert cause.startswith("select: invalid selector")
    [cause] = await problems(hass, asking("scrape"))
    assert cause.startswith("sensor: required")


async def test_parsers_are_installed_only_when_needed(hass):
    hass.config.skip_pip = False
    pins = (await loader.async_get_integration(hass, "scrape")).requirements
    with patch(
        "homeassistant.requirements.async_process_requirements",
        side_effect=RequirementsNotFound("scrape", pins),
    ):
        assert await problems(hass, ECHO) == []
        assert await problems(hass, asking("rest")) == []
        assert await problems(hass, asking("scrape", sensor={"select": "p"})) == [
            f"type: Requirements for scrape not found: {pins}."
        ]
