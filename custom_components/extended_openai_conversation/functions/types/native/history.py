"""`get_history`: the recorded states of exposed entities."""

from datetime import timedelta
from typing import Any, override

from sqlalchemy import func, select

from homeassistant.components.recorder import history
from homeassistant.components.recorder.db_schema import States, StatesMeta
from homeassistant.components.recorder.history.const import SIGNIFICANT_DOMAINS
from homeassistant.core import HomeAssistant, State, split_entity_id
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers.json import json_bytes
from homeassistant.helpers.recorder import get_instance, session_scope
from homeassistant.util import dt as dt_util

from ...base import Call, Function
from ...values import FunctionError, Variables
from ..actions import split_ids
from .needs import (
    MAX_ROWS,
    async_require_readable,
    parse_time,
    require_integration,
    require_order,
    with_local_times,
)

_DAY = timedelta(days=1)
_MAX_BYTES = 1_048_576
_ADVICE = "Ask for a shorter period or fewer entities"
_TIMES = ("last_changed", "last_reported", "last_updated")
_SWITCHES = (
    "include_start_time_state",
    "significant_changes_only",
    "minimal_response",
    "no_attributes",
)


class GetHistory(Function):
    """Gives a list of states for each entity."""

    read_only = True

    @override
    async def async_check(self, call: Call, variables: Variables) -> None:
        await _async_query(call, variables)

    @override
    async def async_run(self, call: Call, variables: Variables) -> Any:
        query = await _async_query(call, variables)
        return await get_instance(call.hass).async_add_executor_job(
            _read, call.hass, query
        )


async def _async_query(call: Call, variables: Variables) -> dict[str, Any]:
    require_integration(call.hass, "recorder")
    entity_ids = [one.lower() for one in split_ids(variables.get("entity_ids"))]
    if not entity_ids:
        raise FunctionError("entity_ids is required")
    await async_require_readable(call, entity_ids)
    start = dt_util.utcnow() - _DAY
    if text := variables.get("start_time"):
        start = parse_time(text, "start_time not valid")
    end = start + _DAY
    if text := variables.get("end_time"):
        end = parse_time(text, "end_time not valid")
    require_order(start, end)
    return {"start_time": start, "end_time": end, "entity_ids": entity_ids} | {
        name: cv.boolean(variables.get(name, True)) for name in _SWITCHES
    }


def _read(hass: HomeAssistant, query: dict[str, Any]) -> list[list[Any]]:
    if _count(hass, query) > MAX_ROWS:
        raise FunctionError(f"More than {MAX_ROWS} states. {_ADVICE}")
    result = [
        [
            with_local_times(
                state.as_dict() if isinstance(state, State) else state, _TIMES
            )
            for state in states
        ]
        for states in history.get_significant_states(hass, **query).values()
    ]
    if len(json_bytes(result)) > _MAX_BYTES:
        raise FunctionError(f"More than {_MAX_BYTES} bytes of states. {_ADVICE}")
    return result


def _count(hass: HomeAssistant, query: dict[str, Any]) -> int:
    """Count rows up to the limit. The recorder's own query would load them all."""
    rows = (
        select(States.state_id)
        .join(StatesMeta, States.metadata_id == StatesMeta.metadata_id)
        .where(
            StatesMeta.entity_id.in_(query["entity_ids"]),
            States.last_updated_ts > query["start_time"].timestamp(),
            States.last_updated_ts < query["end_time"].timestamp(),
        )
    )
    if query["significant_changes_only"]:
        rows = rows.where(
            States.last_changed_ts.is_(None)
            | (States.last_changed_ts == States.last_updated_ts)
            | StatesMeta.entity_id.in_(
                entity_id
                for entity_id in query["entity_ids"]
                if split_entity_id(entity_id)[0] in SIGNIFICANT_DOMAINS
            )
        )
    count = select(func.count()).select_from(rows.limit(MAX_ROWS + 1).subquery())
    with session_scope(hass=hass, read_only=True) as session:
        return session.scalar(count) or 0
