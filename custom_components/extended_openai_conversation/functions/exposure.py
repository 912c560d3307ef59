"""Which entities the owner has exposed to Assist."""

from typing import Any

from homeassistant.components import conversation
from homeassistant.components.homeassistant.exposed_entities import async_should_expose
from homeassistant.core import HomeAssistant, State, callback
from homeassistant.helpers import (
    area_registry as ar,
    device_registry as dr,
    entity_registry as er,
)


@callback
def async_is_exposed(hass: HomeAssistant, entity_id: str) -> bool:
    """Return whether an entity exists and is exposed."""
    # Asking about any other id would store a setting for it.
    state = hass.states.get(entity_id)
    return state is not None and async_should_expose(
        hass, conversation.DOMAIN, state.entity_id
    )


@callback
def async_exposed_entities(hass: HomeAssistant) -> list[dict[str, Any]]:
    """Return the exposed entities as templates see them."""
    registry = er.async_get(hass)
    return [
        _describe(hass, state, registry.async_get(state.entity_id))
        for state in hass.states.async_all()
        if async_should_expose(hass, conversation.DOMAIN, state.entity_id)
    ]


def _describe(
    hass: HomeAssistant, state: State, entry: er.RegistryEntry | None
) -> dict[str, Any]:
    # One of the aliases may be a marker that stands for the name.
    aliases = [one for one in entry.aliases if isinstance(one, str)] if entry else []
    return {
        "entity_id": state.entity_id,
        "name": state.name,
        "state": state.state,
        "aliases": aliases,
        "area": (entry and _area_name(hass, entry)) or "",
    }


def _area_name(hass: HomeAssistant, entry: er.RegistryEntry) -> str | None:
    """Return the entity's own area, or else its device's."""
    area_id = entry.area_id
    if not area_id and entry.device_id:
        device = dr.async_get(hass).async_get(entry.device_id)
        area_id = device.area_id if device else None
    area = ar.async_get(hass).async_get_area(area_id) if area_id else None
    return area.name if area else None
