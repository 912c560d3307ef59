"""Name the entities that an action passes over, as core does so in silence."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from homeassistant.const import EVENT_CALL_SERVICE, STATE_UNAVAILABLE, Platform
from homeassistant.core import Event, HomeAssistant, State, callback, valid_entity_id
from homeassistant.helpers import config_validation as cv, entity_registry as er
from homeassistant.helpers.target import (
    TargetSelection,
    async_extract_referenced_entity_ids,
)

from ...base import Call
from ...exposure import async_is_exposed
from .entities import async_members, split_ids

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


@contextmanager
def noting_misses(call: Call) -> Iterator[list[str]]:
    """Collect what the actions that run for a call pass over, and tell the call."""
    missed: list[str] = []

    @callback
    def note(event: Event) -> None:
        if event.context.id == call.caller.context.id:
            action = event.data["domain"], event.data["service"]
            missed.extend(_misses(call.hass, *action, event.data["service_data"]))

    unsubscribe = call.hass.bus.async_listen(EVENT_CALL_SERVICE, note)
    try:
        yield missed
    finally:
        unsubscribe()
        call.missed += missed


def _misses(
    hass: HomeAssistant, domain: str, name: str, data: Mapping[str, Any]
) -> Iterator[str]:
    # Other actions, such as a reload, may be meant for an unavailable entity.
    if not _is_for_one_kind(hass, domain, name):
        return
    named = [one.lower() for one in split_ids(data.get("entity_id"))]
    if any(valid_entity_id(one) and not hass.states.get(one) for one in named):
        yield f"{domain}.{name} names a device that does not exist"
    yield from async_of_other_kind(hass, domain, name, named)
    selected = async_extract_referenced_entity_ids(hass, TargetSelection(dict(data)))
    in_places = [
        entity_id
        for entity_id in sorted(selected.indirectly_referenced)
        if not async_of_other_kind(hass, domain, name, [entity_id])
    ]
    yield from async_unavailable(hass, domain, name, [*named, *in_places])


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
