"""Refuse an entity that is not exposed, and name the nearest ones that are."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any

from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers import group

from ...exposure import async_exposed_entities, async_is_exposed
from ...values import FunctionError

_MAX_NAME_CHARS = 100
_MAX_MATCHES = 10


def split_ids(value: Any) -> list[str]:
    """Return the ids in a list or in comma-separated text."""
    items = value if isinstance(value, (list, tuple, set)) else [value]
    parts = (part for item in items if item for part in str(item).split(","))
    return list(dict.fromkeys(filter(None, map(str.strip, parts))))


def not_found(problem: str, name: str, known: Iterable[str]) -> FunctionError:
    """Return an error from which the model can correct a name."""
    name = name[:_MAX_NAME_CHARS]
    near = get_close_matches(name, set(known), n=_MAX_MATCHES, cutoff=0)
    return FunctionError(
        f"{problem}: {name}. The nearest are: {', '.join(near) or '-'}"
    )


@callback
def async_exposed_ids(hass: HomeAssistant) -> list[str]:
    """Return the ids of the exposed entities."""
    return [entity["entity_id"] for entity in async_exposed_entities(hass)]


@callback
def async_require_exposed(hass: HomeAssistant, entity_id: str) -> None:
    """Refuse an entity in the same words whether it is missing or hidden."""
    if not async_is_exposed(hass, entity_id):
        raise not_found("No exposed entity", entity_id, async_exposed_ids(hass))


@callback
def async_members(hass: HomeAssistant, entity_id: str) -> list[str]:
    """Return the members of a `group.` entity, which stands for them in an action.

    A light group and its like are devices of their own, as they are to Assist:
    owners expose one in place of its members.
    """
    is_group = entity_id.startswith("group.")
    return group.expand_entity_ids(hass, [entity_id]) if is_group else []


@callback
def async_reach(hass: HomeAssistant, entity_id: str) -> set[str]:
    """Return an entity and all that an action on it would touch through groups."""
    found, waiting = set(), [entity_id]
    while waiting:
        if (current := waiting.pop()) not in found:
            found.add(current)
            waiting += async_members(hass, current)
    return found


@callback
def async_is_wholly_exposed(hass: HomeAssistant, entity_id: str) -> bool:
    """Return whether an entity is exposed, and its members if it is a group."""
    return all(async_is_exposed(hass, one) for one in async_reach(hass, entity_id))
