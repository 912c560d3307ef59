"""Which entities the owner has exposed to Assist."""

from typing import Any

from homeassistant.components import conversation
from homeassistant.components.homeassistant.exposed_entities import async_should_expose
from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers import entity_registry as er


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
        {
            "entity_id": state.entity_id,
            "name": state.name,
            "state": state.state,
            # One of the aliases may be a marker that stands for the name.
            "aliases": [alias for alias in entry.aliases if isinstance(alias, str)]
            if (entry := registry.async_get(state.entity_id))
            else [],
        }
        for state in hass.states.async_all()
        if async_should_expose(hass, conversation.DOMAIN, state.entity_id)
    ]
