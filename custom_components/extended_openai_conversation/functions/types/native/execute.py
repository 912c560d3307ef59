"""`execute_service` and `execute_service_single`: actions that the model chooses."""

from typing import Any, override

import probatio

from homeassistant.auth.permissions.const import POLICY_CONTROL
from homeassistant.core import SupportsResponse
from homeassistant.exceptions import HomeAssistantError
from homeassistant.util.json import json_loads

from ....const import LOGGER
from ...base import Call, Function
from ...values import FunctionError, Variables, not_done
from ..actions import (
    TARGET_KEYS,
    Action,
    async_check_action,
    async_check_permission,
    async_of_other_kind,
    async_unavailable,
    split_ids,
)

_MAX_ACTIONS = 100


class ExecuteSingle(Function):
    """Runs one action."""

    @override
    async def async_check(self, call: Call, variables: Variables) -> None:
        await _async_checked(call, variables)

    @override
    async def async_run(self, call: Call, variables: Variables) -> Any:
        return await _async_execute(call, await _async_checked(call, variables))


class ExecuteList(Function):
    """Runs actions in order. If one is refused none runs, so a retry repeats none."""

    @override
    async def async_check(self, call: Call, variables: Variables) -> None:
        await _async_all_checked(call, variables)

    @override
    async def async_run(self, call: Call, variables: Variables) -> Any:
        actions = await _async_all_checked(call, variables)
        return [await _async_execute(call, action) for action in actions]


async def _async_all_checked(call: Call, variables: Variables) -> list[Action]:
    items = probatio.EnsureList()(variables.get("list"))
    if not 0 < len(items) <= _MAX_ACTIONS:
        raise FunctionError(f"list needs 1 to {_MAX_ACTIONS} actions")
    try:
        return [await _async_checked(call, _mapping(item, "list")) for item in items]
    except FunctionError as err:
        raise FunctionError(f"Nothing was run. {err}") from err


def _mapping(value: Any, key: str) -> dict[str, Any]:
    """Return an object, which some specs declare as JSON text."""
    try:
        value = json_loads(value) if value and isinstance(value, str) else value or {}
    except ValueError as err:
        raise FunctionError(f"{key} is not valid JSON: {err}") from err
    if not isinstance(value, dict):
        raise FunctionError(f"Expected an object in {key}")
    return dict(value)


def _action(item: Variables) -> Action:
    """Read an action from any of the shapes that specs and models give it."""
    named = str(item.get("service") or item.get("action") or "").strip().lower()
    domain, _, name = named.rpartition(".")
    domain = domain or str(item.get("domain") or "").strip().lower()
    if not domain or not name:
        raise FunctionError("An action needs a domain and a service")
    data = _mapping(item.get("service_data") or item.get("data"), "service_data")
    places = [data, item, _mapping(item.get("target"), "target")]
    # The `target` of a notification is text or a list, and is part of its data.
    if isinstance(data.get("target"), dict):
        places.append(data.pop("target"))
    for key in TARGET_KEYS:
        value = next((one[key] for one in places if split_ids(one.get(key))), None)
        if value is None:
            data.pop(key, None)
        else:
            data[key] = value
    return Action(domain, name, data)


async def _async_checked(call: Call, item: Variables) -> Action:
    action = async_check_action(call.hass, _action(item))
    entity_ids = split_ids(action.data.get("entity_id"))
    await async_check_permission(call, entity_ids, POLICY_CONTROL)
    if wrong := async_of_other_kind(call.hass, action.domain, action.name, entity_ids):
        raise FunctionError(f"{'; '.join(wrong)}. Use an action of its own domain")
    service = call.hass.services.async_services_for_domain(action.domain)[action.name]
    if service.schema:
        try:
            service.schema(dict(action.data))
        except probatio.Invalid as err:
            raise FunctionError(
                f"Invalid data for {action.domain}.{action.name}: {err}"
            ) from err
    return action


async def _async_execute(call: Call, action: Action) -> dict[str, Any]:
    services = call.hass.services
    entity_ids = split_ids(action.data.get("entity_id"))
    missed = async_unavailable(call.hass, action.domain, action.name, entity_ids)
    try:
        answers = services.supports_response(action.domain, action.name)
        response = await services.async_call(
            action.domain,
            action.name,
            action.data,
            blocking=True,
            context=call.caller.context,
            return_response=answers is not SupportsResponse.NONE,
        )
    except Exception as err:  # noqa: BLE001
        # The model has to learn which of the other actions ran.
        if not isinstance(err, (HomeAssistantError, probatio.Invalid)):
            LOGGER.exception("Error in %s.%s", action.domain, action.name)
        return {"error": str(err) or type(err).__name__}
    call.missed += missed
    outcome: dict[str, Any] = (
        {"error": not_done(missed)} if missed else {"success": True}
    )
    return outcome | ({"response": response} if response else {})
