"""The native functions that read the recorder."""

from datetime import timedelta

import pytest
from pytest_homeassistant_custom_component.components.recorder.common import (
    async_wait_recording_done,
)

from homeassistant.components.homeassistant.exposed_entities import async_expose_entity
from homeassistant.components.recorder.models import StatisticMeanType
from homeassistant.components.recorder.statistics import async_import_statistics
from homeassistant.setup import async_setup_component
from homeassistant.util import dt as dt_util
from tests.common import STRING, Caller, function

IDS = {"type": "array", "items": STRING}
KEYS = {"entity_ids": IDS, "statistic_ids": IDS} | dict.fromkeys(
    ("start_time", "end_time", "period"), STRING
)
SPECS = [
    function(name, {"type": "native", "name": f"get_{name}"}, KEYS)
    for name in ("history", "statistics", "energy")
]
METER = {"entity_ids": ["sensor.meter"], "statistic_ids": ["sensor.meter"]}
DAY = {"start_time": "2026-03-01", "end_time": "2026-03-01T23:00:00"}


@pytest.fixture
async def agent(recorder_mock, hass, make_agent):
    agent = await make_agent(*SPECS)
    for value in "123":
        hass.states.async_set("sensor.meter", value)
        hass.states.async_set("sensor.hidden", value)
    async_expose_entity(hass, "conversation", "sensor.meter", True)
    await async_wait_recording_done(hass)
    return agent


async def test_history(agent):
    [states] = (await agent.call("history", METER))["result"]
    assert [state["state"] for state in states] == ["1", "2", "3"]
    assert states[0]["entity_id"] == "sensor.meter"
    offset = dt_util.now().isoformat()[-6:]
    assert offset != "+00:00"
    assert all(state["last_changed"].endswith(offset) for state in states)


async def test_history_is_bounded(agent, hass):
    for value in range(5000):
        hass.states.async_set("sensor.meter", f"n{value}")
    await async_wait_recording_done(hass)
    assert "More than 5000 states" in (await agent.call("history", METER))["error"]


async def test_statistics(agent, hass):
    start = dt_util.as_utc(dt_util.parse_datetime(DAY["start_time"]))
    metadata = {
        "mean_type": StatisticMeanType.NONE,
        "has_sum": True,
        "name": None,
        "source": "recorder",
        "statistic_id": "sensor.meter",
        "unit_class": "energy",
        "unit_of_measurement": "kWh",
    }
    rows = [{"start": start + timedelta(hours=n), "sum": n} for n in range(4)]
    async_import_statistics(hass, metadata, rows)
    await async_wait_recording_done(hass)
    [row] = (await agent.call("statistics", METER | DAY))["sensor.meter"]
    assert (row["start"], row["change"]) == ("2026-03-01T00:00:00-08:00", 3)


@pytest.mark.parametrize(
    ("name", "arguments", "cause"),
    [
        ("history", {"entity_ids": ["sensor.hidden"]}, "nearest are: sensor.meter"),
        ("history", {"entity_ids": []}, "entity_ids is required"),
        ("history", {"start_time": "noon"}, "start_time not valid"),
        ("history", {"end_time": "2020-01-01"}, "before start_time"),
        ("statistics", {"statistic_ids": ["sensor.hidden"]}, "No exposed entity"),
        ("statistics", {"statistic_ids": []}, "statistic_ids is required"),
        ("statistics", {"statistic_ids": ["grid:use"]}, "administrator"),
        ("statistics", {"end_time": ""}, "Invalid datetime format"),
        ("statistics", {"start_time": "1970-01-01"}, "shorter time"),
        ("statistics", {"period": "decade"}, "period"),
    ],
)
async def test_refusals(agent, name, arguments, cause):
    result = await agent.call(name, METER | DAY | arguments, by=Caller.NOBODY)
    assert cause in result["error"]


async def test_energy(agent, hass):
    assert await async_setup_component(hass, "energy", {})
    assert await agent.call("energy") == {}


@pytest.mark.parametrize("name", ["history", "statistics", "energy"])
async def test_without_the_integration(make_agent, name):
    agent = await make_agent(*SPECS)
    assert "integration is not set up" in (await agent.call(name, METER))["error"]
