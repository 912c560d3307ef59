"""The `delay` argument."""

from datetime import timedelta

import pytest
from pytest_homeassistant_custom_component.common import (
    async_fire_time_changed,
    async_mock_service,
)

from homeassistant.components import persistent_notification
from homeassistant.exceptions import ServiceValidationError
from tests.common import DOMAIN, STRING, Caller, function, template

SWITCH = function(
    "switch",
    {"type": "native", "name": "execute_service_single"},
    {
        "domain": STRING,
        "service": STRING,
        "service_data": {"type": "object"},
        "delay": {"type": "object"},
    },
)
LIGHT_OFF = {
    "domain": "light",
    "service": "turn_off",
    "service_data": {"entity_id": "light.hall"},
}
LATER = LIGHT_OFF | {"delay": {"minutes": "5", "hours": None}}


@pytest.fixture
def calls(hass):
    hass.states.async_set("light.hall", "on")
    return async_mock_service(hass, "light", "turn_off")


@pytest.fixture
async def agent(make_agent, calls):
    return await make_agent(SWITCH)


@pytest.fixture
def wait(hass, freezer):
    async def run(**time):
        freezer.tick(timedelta(**time))
        async_fire_time_changed(hass)
        await hass.async_block_till_done()

    return run


@pytest.fixture
def notices(hass):
    seen = []
    persistent_notification.async_register_callback(
        hass, lambda _, added: seen.extend(one["message"] for one in added.values())
    )
    return seen


async def test_runs_once_as_the_caller_after_a_reload(
    hass, agent, calls, wait, hass_storage, notices
):
    assert await agent.call("switch", LATER, by=Caller.USER) == {"result": "Scheduled"}
    assert len(hass_storage[f"{DOMAIN}.delayed"]["data"]) == 1
    await hass.config_entries.async_reload(agent.entry.entry_id)
    await wait(minutes=4)
    assert not calls
    await wait(minutes=1, seconds=1)
    await wait(minutes=10)
    assert [one.context.user_id for one in calls] == [agent.user_ids[Caller.USER]]
    assert not notices
    assert hass_storage[f"{DOMAIN}.delayed"]["data"] == []


@pytest.mark.parametrize(("hours", "ran"), [(0.5, 1), (3, 0)])
async def test_due_while_down(hass, agent, calls, wait, notices, hours, ran):
    await agent.call("switch", LATER)
    await hass.config_entries.async_unload(agent.entry.entry_id)
    await wait(hours=hours)
    await hass.config_entries.async_setup(agent.entry.entry_id)
    await wait(seconds=1)
    assert (len(calls), len(notices)) == (ran, 1 - ran)


async def test_list_and_cancel(hass, agent, calls, wait):
    await agent.call("switch", LATER)
    [job] = (await agent.action("list_delayed"))["jobs"]
    assert job["name"] == "switch"
    await hass.services.async_call(DOMAIN, "cancel_delayed", {"id": job["id"]}, True)
    await wait(minutes=6)
    assert not calls
    with pytest.raises(ServiceValidationError, match="No delayed call"):
        await hass.services.async_call(
            DOMAIN, "cancel_delayed", {"id": job["id"]}, True
        )


@pytest.mark.parametrize("delay", [None, {}, {"seconds": 0}])
async def test_no_delay_gives_the_real_result(agent, calls, delay):
    assert await agent.call("switch", LIGHT_OFF | {"delay": delay}) == {"success": True}
    assert len(calls) == 1


@pytest.mark.parametrize(
    "change",
    [
        {"delay": {"minutes": -1}},
        {"delay": {"moons": 1}},
        {"delay": {"days": 40}},
        {"delay": {"days": 1e30}},
        {"service_data": {"entity_id": "light.attic"}},
    ],
)
async def test_refused_when_it_is_asked_for(agent, change):
    assert "error" in await agent.call("switch", LATER | change)
    assert (await agent.action("list_delayed"))["jobs"] == []


@pytest.mark.parametrize("gone", ["entity", "function", "user"])
async def test_failure_reaches_the_user(hass, agent, calls, wait, notices, gone):
    await agent.call("switch", LATER, by=Caller.USER)
    if gone == "entity":
        hass.states.async_remove("light.hall")
    elif gone == "function":
        await agent.update(functions="")
    else:
        await hass.auth.async_remove_user(
            await hass.auth.async_get_user(agent.user_ids[Caller.USER])
        )
    await wait(minutes=6)
    assert not calls
    [notice] = notices
    assert {"entity": "light.hall"}.get(gone, gone) in notice


async def test_notification_tells_nothing_that_is_for_administrators(
    make_agent, wait, notices, caplog
):
    edit = {"type": "edit_file", "path": "{{ file }}", "old_text": "a", "new_text": "b"}
    keys = {"file": STRING, "delay": {"type": "object"}}
    agent = await make_agent(function("edit", edit, keys))
    await agent.call("edit", {"file": "private/Biopsy.txt", "delay": {"minutes": 5}})
    await wait(minutes=6)
    [notice] = notices
    assert "only in the log" in notice
    assert "Biopsy" not in notice
    assert "edit failed: File not found: private/Biopsy.txt" in caplog.text


async def test_function_that_uses_the_argument_itself_runs_at_once(make_agent):
    agent = await make_agent(
        function("own", template("{{ delay }}"), {"delay": {"type": "integer"}})
    )
    assert await agent.call("own", {"delay": 5}) == {"result": "5"}
