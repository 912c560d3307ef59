"""Decide whether an action may run, and on what."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
import re
from typing import Any

import probatio

from homeassistant.const import ENTITY_MATCH_ALL, ENTITY_MATCH_NONE, Platform
from homeassistant.core import HomeAssistant, Service, callback, valid_entity_id
from homeassistant.helpers import config_validation as cv, entity_registry as er

from ...base import Call
from ...exposure import async_is_exposed
from ...values import FunctionError
from .entities import (
    async_exposed_ids,
    async_is_wholly_exposed,
    async_reach,
    async_require_exposed,
    not_found,
    split_ids,
)
from .targets import TARGET_KEYS, async_fits, async_narrow, async_referenced

_FOR_ANY_DOMAIN = ("turn_on", "turn_off", "toggle", "update_entity")
_PLATFORMS = frozenset(Platform)
_ENTITY_ID = re.compile(r"\b\w+\.\w+", re.ASCII)


@dataclass(frozen=True, slots=True)
class Action:
    """An action and its data, of which the target is a part."""

    domain: str
    name: str
    data: dict[str, Any]
    named_by_author: bool = False
    written: Collection[tuple[str, str]] = field(default_factory=frozenset)
    """The values that the author wrote out, each with its key."""


def values_in(value: Any, key: str = "") -> Iterator[tuple[str, str]]:
    """Yield every text in some data, split at commas, with the key it is under."""
    if isinstance(value, Mapping):
        for name, item in value.items():
            if "." in str(name):
                yield key, str(name)
            if key or name != "exclude":
                yield from values_in(item, str(name))
    elif isinstance(value, (list, tuple, set)):
        for item in value:
            yield from values_in(item, key)
    elif isinstance(value, str):
        for part in split_ids(value):
            yield key, part


@callback
def async_check_action(hass: HomeAssistant, action: Action) -> Action:
    """Return the action with its target narrowed to what is exposed, or refuse it."""
    domain, name = action.domain, action.name
    service = hass.services.async_services_for_domain(domain).get(name)
    if service is None or (
        domain == "script"
        and not action.named_by_author
        and not _async_is_open(hass, domain, name, service)
    ):
        raise not_found("Unknown action", f"{domain}.{name}", _async_open(hass, domain))
    target = {key: action.data[key] for key in TARGET_KEYS if key in action.data}
    rest = {key: value for key, value in action.data.items() if key not in target}

    if _acts_on_target(domain, name, service):
        _async_check_values(hass, action, rest)
        return replace(action, data=rest | _async_target(hass, action, service, target))
    if not action.named_by_author:
        if not _async_is_open(hass, domain, name, service):
            raise FunctionError(
                f"{domain}.{name} is not allowed. An action has to act on exposed "
                "entities, or be an exposed script or a notification"
            )
        if _is_notification(domain, name):
            # Many specs make the model name an entity for every action.
            action = replace(action, data=rest)
    _async_check_values(hass, action, action.data)
    return action


async def async_check_permission(
    call: Call, entity_ids: Iterable[str], policy: str
) -> None:
    """Refuse entities that the caller's account may not read or control."""
    user_id = call.caller.context.user_id
    if not user_id or call.caller.is_admin:
        return
    user = await call.hass.auth.async_get_user(user_id)
    for entity_id in entity_ids:
        if user is None or not user.permissions.check_entity(entity_id, policy):
            raise FunctionError(f"This user may not {policy} {entity_id}")


def _acts_on_target(domain: str, name: str, service: Service) -> bool:
    """Return whether an action does nothing beyond the entities it is given."""
    if domain == "homeassistant":
        return name in _FOR_ANY_DOMAIN
    if (schema := service.schema) is None:
        return domain in _PLATFORMS and not _is_notification(domain, name)
    return cv.is_entity_service_schema(schema) or _requires_entity(schema)


def _requires_entity(schema: Any) -> bool:
    if isinstance(schema, probatio.All):
        return any(map(_requires_entity, schema.validators))
    if isinstance(schema, probatio.Schema):
        return _requires_entity(schema.schema)
    return isinstance(schema, dict) and any(
        isinstance(key, probatio.Required) and key.schema == "entity_id"
        for key in schema
    )


def _is_notification(domain: str, name: str) -> bool:
    if domain == "notify":
        return name != "send_message"
    return (domain, name) == ("persistent_notification", "create")


@callback
def _async_is_open(
    hass: HomeAssistant, domain: str, name: str, service: Service
) -> bool:
    """Return whether the model may choose an action."""
    if _acts_on_target(domain, name, service) or _is_notification(domain, name):
        return True
    if domain == "script":
        # The action keeps its name when the entity is renamed.
        entity_id = er.async_get(hass).async_get_entity_id(domain, domain, name)
        return async_is_exposed(hass, entity_id or f"script.{name}")
    # Its targets are the keys of `entities`, which are checked like any other value.
    return (domain, name) == ("scene", "apply")


@callback
def _async_open(hass: HomeAssistant, asked: str) -> list[str]:
    """Return the actions to suggest: those of the asked domain if it has any."""
    domains = {entity_id.partition(".")[0] for entity_id in async_exposed_ids(hass)}
    domains |= {"homeassistant", "notify", "persistent_notification"}
    return [
        f"{domain}.{name}"
        for domain in ([asked] if asked in domains else domains)
        for name, service in hass.services.async_services_for_domain(domain).items()
        if _async_is_open(hass, domain, name, service)
    ]


@callback
def _async_target(
    hass: HomeAssistant, action: Action, service: Service, target: dict[str, Any]
) -> dict[str, Any]:
    """Keep what the author wrote, and name the exposed entities of the rest."""
    if not target and action.named_by_author:
        return {}
    fits = async_fits(hass, action.domain, action.name, service)
    checked: dict[str, list[str]] = {}
    for key, values in target.items():
        for value in split_ids(values):
            if (key, value) in action.written:
                checked.setdefault(key, []).append(value)
            elif value != ENTITY_MATCH_NONE:
                found = async_narrow(hass, key, value, fits)
                checked.setdefault("entity_id", []).extend(sorted(found))
    if not checked:
        raise FunctionError(
            f"{action.domain}.{action.name} needs one of {', '.join(TARGET_KEYS)}"
        )
    ids = {key: list(dict.fromkeys(values)) for key, values in checked.items()}
    # `all` and `none` are valid only as text, as is the entity of some older actions.
    return {
        key: values[0]
        if values in ([ENTITY_MATCH_ALL], [ENTITY_MATCH_NONE])
        or (len(values) == 1 and _requires_entity(service.schema))
        else values
        for key, values in ids.items()
    }


@callback
def _async_check_values(hass: HomeAssistant, action: Action, data: Any) -> None:
    """Refuse hidden entities in data whose meaning only the action knows."""
    for key, value in dict.fromkeys(values_in(data)):
        if (key, value) in action.written:
            continue
        for entity_id in _async_mentioned(hass, key, value):
            async_require_exposed(hass, entity_id)
            if not async_is_wholly_exposed(hass, entity_id):
                raise FunctionError(f"Not all members of {entity_id} are exposed")
        if key in TARGET_KEYS and key != "entity_id":
            touched = {
                member
                for entity_id in async_referenced(hass, key, value)
                for member in async_reach(hass, entity_id)
            }
            if not all(async_is_exposed(hass, entity_id) for entity_id in touched):
                raise FunctionError(
                    f"Not everything in {key} {value} is exposed. Name the entities"
                )


@callback
def _async_mentioned(hass: HomeAssistant, key: str, value: str) -> list[str]:
    """Return the entities in an id, or in an address such as a camera's."""
    value = value.lower()
    if re.search("entity|entities", key) and (
        value == ENTITY_MATCH_ALL or valid_entity_id(value)
    ):
        return [value]
    if " " in value:
        return []
    if entry := er.async_get(hass).async_get(value):
        return [entry.entity_id]
    return [word for word in _ENTITY_ID.findall(value) if hass.states.get(word)]
