"""Turn a target into the exposed entities that it stands for."""

from collections.abc import Callable

from homeassistant.const import ENTITY_MATCH_ALL
from homeassistant.core import HomeAssistant, Service, State, callback
from homeassistant.helpers import (
    area_registry as ar,
    entity_registry as er,
    floor_registry as fr,
    label_registry as lr,
)
from homeassistant.helpers.target import (
    TargetSelection,
    async_extract_referenced_entity_ids,
)

from ...exposure import async_is_exposed
from ...values import FunctionError
from .entities import (
    async_exposed_ids,
    async_is_wholly_exposed,
    async_members,
    async_reach,
    async_require_exposed,
    not_found,
)

TARGET_KEYS = ("entity_id", "device_id", "area_id", "floor_id", "label_id")

type Fits = Callable[[State], bool]


@callback
def async_fits(hass: HomeAssistant, domain: str, name: str, service: Service) -> Fits:
    """Return a test for the entities that an action picks out of an area.

    Home Assistant skips the others there, but fails if they are named one by one.
    """
    registry = er.async_get(hass)
    limits = getattr(service.job.target, "keywords", {})
    features = limits.get("required_features")
    classes = limits.get("entity_device_classes")

    def fits(state: State) -> bool:
        if domain == "homeassistant":
            return name == "update_entity" or hass.services.has_service(
                state.domain, name
            )
        entry = registry.async_get(state.entity_id)
        supported = state.attributes.get("supported_features") or 0
        return (
            domain in (state.domain, entry and entry.platform)
            and (not features or any(supported & one == one for one in features))
            and (not classes or state.attributes.get("device_class") in classes)
        )

    return fits


@callback
def async_referenced(hass: HomeAssistant, key: str, value: str) -> set[str]:
    """Return the entities of a device, area, floor or label."""
    selection = TargetSelection({key: [value]})
    return async_extract_referenced_entity_ids(hass, selection).indirectly_referenced


@callback
def async_narrow(hass: HomeAssistant, key: str, value: str, fits: Fits) -> set[str]:
    """Return the exposed entities that one id of a target stands for."""
    if key != "entity_id":
        if found := _async_exposed(hass, async_referenced(hass, key, value), fits):
            return found
        raise not_found(
            f"No exposed entity for this action in {key}",
            value,
            (
                other
                for other in _async_ids(hass, key)
                if _async_exposed(hass, async_referenced(hass, key, other), fits)
            ),
        )
    value = value.lower()
    if value == ENTITY_MATCH_ALL:
        candidates = set(async_exposed_ids(hass))
    else:
        async_require_exposed(hass, value)
        if async_is_wholly_exposed(hass, value):
            return {value}
        candidates = {value}
    if found := _async_exposed(hass, candidates, fits):
        return found
    raise FunctionError(f"No exposed entity for this action in {value}")


@callback
def _async_exposed(hass: HomeAssistant, entity_ids: set[str], fits: Fits) -> set[str]:
    """Return those that are exposed and fit, with members in place of groups."""
    return {
        member
        for entity_id in entity_ids
        if async_is_exposed(hass, entity_id)
        for member in async_reach(hass, entity_id)
        if async_is_exposed(hass, member)
        and not async_members(hass, member)
        and (state := hass.states.get(member))
        and fits(state)
    }


@callback
def _async_ids(hass: HomeAssistant, key: str) -> list[str]:
    """Return the ids worth suggesting. Those of devices are random."""
    if key == "area_id":
        return list(ar.async_get(hass).areas)
    if key == "floor_id":
        return list(fr.async_get(hass).floors)
    if key == "label_id":
        return list(lr.async_get(hass).labels)
    return []
