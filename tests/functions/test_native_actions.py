"""Actions that the model chooses, through execute_service."""

import asyncio
from types import SimpleNamespace

import probatio
import pytest
from pytest_homeassistant_custom_component.common import (
    MockConfigEntry,
    async_mock_service,
    setup_test_component_platform,
)

from homeassistant.components.fan import FanEntity, FanEntityFeature
from homeassistant.components.homeassistant.exposed_entities import async_expose_entity
from homeassistant.components.light import ColorMode, LightEntity
from homeassistant.core import SupportsResponse
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import (
    area_registry as ar,
    config_validation as cv,
    device_registry as dr,
    entity_registry as er,
    floor_registry as fr,
    label_registry as lr,
)
from homeassistant.setup import async_setup_component
from tests.common import STRING, Caller, function

EXECUTE = function(
    "execute",
    {"type": "native", "name": "execute_service"},
    {"list": {"type": "array", "items": {"type": "object"}}},
)
DONE = {"result": [{"success": True}]}


class Lamp(LightEntity):
    """A light that remembers its state."""

    _attr_color_mode = ColorMode.ONOFF
    _attr_supported_color_modes = {ColorMode.ONOFF}
    _attr_is_on = False

    def __init__(self, name):
        """Name the light."""
        self._attr_name = self._attr_unique_id = name

    async def async_turn_on(self, **kwargs):
        """Turn on."""
        self._attr_is_on = True


@pytest.fixture
async def home(hass, core):
    """Set up a den with an exposed and a hidden light, in groups of both kinds."""
    both = ["light.couch", "light.vault"]
    setup_test_component_platform(hass, "light", [Lamp("couch"), Lamp("vault")])
    lights = [
        {"platform": "test"},
        {"platform": "group", "name": "both", "entities": both},
    ]
    steps = {"sequence": [{"event": "ran"}]}
    for domain, config in {
        "conversation": {},
        "group": {"old": {"entities": both}},
        "light": lights,
        "scene": [],
        "script": {"cinema": steps, "disarm": steps},
    }.items():
        assert await async_setup_component(hass, domain, {domain: config})
    await hass.async_block_till_done()
    floor = fr.async_get(hass).async_create("Ground")
    area = ar.async_get(hass).async_create("Den", floor_id=floor.floor_id)
    label = lr.async_get(hass).async_create("Cosy")
    entry = MockConfigEntry(domain="test")
    entry.add_to_hass(hass)
    device = dr.async_get(hass).async_get_or_create(
        config_entry_id=entry.entry_id, identifiers={("test", "hub")}
    )
    for entity_id in both:
        er.async_get(hass).async_update_entity(
            entity_id, area_id=area.id, device_id=device.id, labels={label.label_id}
        )
    for entity_id in ("light.couch", "group.old", "script.cinema"):
        async_expose_entity(hass, "conversation", entity_id, True)
    for entity_id in ("light.vault", "light.both"):
        async_expose_entity(hass, "conversation", entity_id, False)
    return SimpleNamespace(
        device_id=device.id,
        lit=lambda: [one for one in both if hass.states.is_state(one, "on")],
    )


@pytest.fixture
async def execute(home, make_agent):
    agent = await make_agent(EXECUTE)

    async def run(action, *more, by=Caller.NOBODY, **data):
        domain, service = action.split(".")
        item = {"domain": domain, "service": service, "service_data": data}
        return await agent.call("execute", {"list": [item, *more]}, by=by)

    return run


@pytest.mark.parametrize("action", ["light.turn_on", "homeassistant.turn_on"])
@pytest.mark.parametrize(
    "target",
    [
        {"entity_id": "Light.Couch, light.couch"},
        {"entity_id": ["light.couch"], "area_id": []},
        {"entity_id": "all"},
        {"entity_id": "group.old"},
        {"area_id": ["den"], "entity_id": ""},
        {"floor_id": "ground"},
        {"label_id": "cosy"},
        {"target": {"area_id": "den"}},
        None,
    ],
)
async def test_only_exposed_entities_are_touched(execute, home, action, target):
    assert await execute(action, **target or {"device_id": home.device_id}) == DONE
    assert home.lit() == ["light.couch"]


async def test_exposed_light_group_stands_for_its_members(hass, execute, home):
    assert "error" in await execute("light.turn_on", entity_id="light.both")
    async_expose_entity(hass, "conversation", "light.both", True)
    assert await execute("light.turn_on", entity_id="light.both") == DONE
    assert {"light.couch", "light.vault"} <= set(home.lit())


async def test_hidden_entity_looks_like_a_missing_one(execute, home):
    hidden = await execute("light.turn_on", entity_id="light.couch,light.vault")
    missing = await execute("light.turn_on", entity_id="light.fault")
    assert "No exposed entity: light.vault. The nearest are: light." in hidden["error"]
    assert "No exposed entity: light.fault. The nearest are: light." in missing["error"]
    assert "vault" not in missing["error"]
    assert home.lit() == []


@pytest.mark.parametrize(
    ("action", "data", "hint"),
    [
        ("light.switch_on", {"entity_id": "light.couch"}, "light.turn_on"),
        ("light.turn_on", {"area_id": "Denn"}, "are: den"),
        ("light.turn_on", {}, "needs one of entity_id"),
        ("light.turn_on", {"entity_id": "light.couch", "glow": 1}, "glow"),
        ("script.disarm", {}, "are: script.cinema"),
        ("script.turn_on", {"entity_id": "script.disarm"}, "No exposed entity"),
        ("script.cinema", {"lamp": "light.vault"}, "No exposed entity"),
        ("script.cinema", {"area_id": "den"}, "Not everything"),
        ("script.cinema", {"player_entity_id": "all"}, "No exposed entity"),
        ("script.reload", {"entity_id": "script.cinema"}, "Unknown action"),
        ("scene.apply", {"entities": {"light.vault": "on"}}, "No exposed entity"),
        ("scene.apply", {"entities": {"group.old": "on"}}, "Not all members"),
        ("homeassistant.restart", {"entity_id": "light.couch"}, "not allowed"),
        ("homeassistant.reload_config_entry", {"area_id": "den"}, "not allowed"),
        ("group.remove", {"entity_id": "group.old"}, "not allowed"),
    ],
)
async def test_refusal_goes_back_to_the_model(execute, home, action, data, hint):
    assert hint in (await execute(action, **data))["error"]
    assert home.lit() == []


async def test_one_refusal_stops_the_whole_list(execute, home):
    result = await execute("light.turn_on", {"service": "a.b"}, entity_id="light.couch")
    assert result["error"].startswith("Nothing was run")
    assert home.lit() == []


async def test_actions_without_a_target(hass, execute, home):
    sent = async_mock_service(hass, "notify", "phone")
    assert await execute("notify.phone", message="Hi", entity_id="notify.x") == DONE
    assert sent[0].data == {"message": "Hi"}
    result = await execute("notify.phone", data={"image": "/api/proxy/light.vault"})
    assert "No exposed entity" in result["error"]
    assert await execute("script.cinema") == DONE
    assert hass.states.get("script.cinema").attributes["last_triggered"]
    assert await execute("scene.apply", entities={"light.couch": "on"}) == DONE
    assert home.lit() == ["light.couch"]


async def test_action_is_awaited_for_its_response(hass, execute, user_ids):
    async def answer(call):
        await asyncio.sleep(0)
        if call.data.get("fail"):
            raise HomeAssistantError("Out of reach")
        return {"user": call.context.user_id}

    schema = cv.make_entity_service_schema({probatio.Optional("fail"): bool})
    hass.services.async_register("light", "ask", answer, schema, SupportsResponse.ONLY)
    other = {"service": "light.ask", "entity_id": "light.couch", "data": {"fail": True}}
    result = await execute("light.ask", other, entity_id="light.couch", by=Caller.USER)
    assert result["result"] == [
        {"success": True, "response": {"user": user_ids[Caller.USER]}},
        {"error": "Out of reach"},
    ]


async def test_all_skips_entities_without_the_feature(hass, execute):
    class Fan(FanEntity):
        def __init__(self, name, features):
            self._attr_name, self._attr_supported_features = name, features

        async def async_oscillate(self, oscillating):
            self._attr_oscillating = oscillating

    fans = [Fan("tower", FanEntityFeature.OSCILLATE), Fan("plain", FanEntityFeature(0))]
    setup_test_component_platform(hass, "fan", fans)
    assert await async_setup_component(hass, "fan", {"fan": {"platform": "test"}})
    await hass.async_block_till_done()
    assert await execute("fan.oscillate", entity_id="all", oscillating=True) == DONE
    assert hass.states.get("fan.tower").attributes["oscillating"]


async def test_single_action_with_the_entity_beside_the_data(home, make_agent):
    body = {"type": "native", "name": "execute_service_single"}
    keys = dict.fromkeys(("domain", "service", "entity_id", "service_data"), STRING)
    agent = await make_agent(function("one", body, keys))
    arguments = {"domain": "light", "service": "turn_on", "entity_id": "light.couch"}
    assert await agent.call("one", arguments) == {"success": True}
    assert home.lit() == ["light.couch"]


@pytest.mark.parametrize(
    ("by", "name"), [(Caller.USER, "Test user"), (Caller.NOBODY, "Unknown")]
)
async def test_user_name(make_agent, by, name):
    body = {"type": "native", "name": "get_user_from_user_id"}
    agent = await make_agent(function("who", body))
    assert await agent.call("who", by=by) == {"name": name}


@pytest.mark.parametrize("kind", ["native", "script"])
async def test_delayed_action_is_checked_when_asked_for(home, make_agent, kind):
    step = {"action": "{{ service }}", "target": {"entity_id": "{{ entity_id }}"}}
    keys = (
        {"name": "execute_service_single"} if kind == "native" else {"sequence": step}
    )
    properties = {"service": STRING, "entity_id": STRING, "delay": {"type": "object"}}
    agent = await make_agent(function("later", {"type": kind, **keys}, properties))
    later = {"service": "light.turn_on", "delay": {"hours": 1}}
    result = await agent.call("later", later | {"entity_id": "light.vault"})
    assert "No exposed entity" in result["error"]
    assert "error" not in await agent.call(
        "later", later | {"entity_id": "light.couch"}
    )
    assert home.lit() == []
