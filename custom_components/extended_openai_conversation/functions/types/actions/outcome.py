"""Name the entities that an action passes over, as core does so in silence."""

from collections.abc import Iterable

from homeassistant.const import STATE_UNAVAILABLE, Platform
from homeassistant.core import HomeAssistant, State, callback
from homeassistant.helpers import config_validation as cv, entity_registry as er

from ...exposure import async_is_exposed
from .entities import async_members

_PLATFORMS = frozenset(Platform)
_SWITCHES = ("turn_on", "turn_off", "toggle")


@callback
def async_of_other_kind(
    hass: HomeAssistant, domain: str, name: str, entity_ids: Iterable[str]
) -> list[str]:
    """Say of each entity that the action is not for it. A group needs one member."""
    if not _is_for_one_kind(hass, domain, name):
        return []
    return [
        f"{domain}.{name} is no action for {_shown(hass, entity_id)}"
        for entity_id in entity_ids
        if (states := _states(hass, entity_id))
        and not any(_is_for(hass, domain, name, state) for state in states)
    ]


@callback
def async_unavailable(
    hass: HomeAssistant, domain: str, name: str, entity_ids: Iterable[str]
) -> list[str]:
    """Say of each entity that the action cannot reach it now."""
    if (domain, name) != ("homeassistant", "update_entity"):
        return [
            f"{_shown(hass, state.entity_id)} is unavailable"
            for entity_id in entity_ids
            for state in _states(hass, entity_id)
            if state.state == STATE_UNAVAILABLE
        ]
    return []


def not_done(reasons: Iterable[str]) -> str:
    """Return the error of a call that ran, but passed over some entities."""
    return f"Not done: {'; '.join(dict.fromkeys(reasons))}. Anything else was done"


def _states(hass: HomeAssistant, entity_id: str) -> list[State]:
    entity_ids = async_members(hass, entity_id) or [entity_id]
    return [state for one in entity_ids if (state := hass.states.get(one))]


def _is_for_one_kind(hass: HomeAssistant, domain: str, name: str) -> bool:
    """Return whether the action's domain says which entities it takes."""
    if domain == "homeassistant":
        return name in _SWITCHES
    service = hass.services.async_services_for_domain(domain).get(name)
    return (
        service is not None
        and (service.schema is None or cv.is_entity_service_schema(service.schema))
        and (domain in _PLATFORMS or hass.states.async_entity_ids_count(domain) > 0)
    )


def _is_for(hass: HomeAssistant, domain: str, name: str, state: State) -> bool:
    if domain == "homeassistant":
        return hass.services.has_service(state.domain, name)
    entry = er.async_get(hass).async_get(state.entity_id)
    return domain in (state.domain, entry and entry.platform)


def _shown(hass: HomeAssistant, entity_id: str) -> str:
    return entity_id if async_is_exposed(hass, entity_id) else "a device"
