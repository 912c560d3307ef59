"""`get_statistics`: the long-term statistics of exposed entities."""

from datetime import timedelta
from functools import partial
from typing import Any, override

import probatio

from homeassistant.components.recorder import statistics
from homeassistant.helpers.recorder import get_instance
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

# The recorder loads every hour of the period, also to give days or months.
_MAX_HOURS = 250_000
_ADVICE = "Ask for a shorter time, a longer period or fewer statistic_ids"
_TYPES = ("change", "last_reset", "max", "mean", "min", "state", "sum")
_TIMES = ("start", "end", "last_reset")
_PERIODS = ("5minute", "hour", "day", "week", "month", "year")
_OPTIONS = probatio.Schema(
    {
        probatio.Optional("period", default="day"): probatio.In(_PERIODS),
        probatio.Optional("units", default=None): probatio.Any(None, {str: str}),
        probatio.Optional("types", default="change"): probatio.All(
            split_ids, [probatio.In(_TYPES)], probatio.Coerce(set)
        ),
    },
    extra=probatio.REMOVE_EXTRA,
)


class GetStatistics(Function):
    """Gives the rows of each statistic."""

    read_only = True

    @override
    async def async_check(self, call: Call, variables: Variables) -> None:
        await _async_query(call, variables)

    @override
    async def async_run(self, call: Call, variables: Variables) -> Any:
        query = await _async_query(call, variables)
        result = await get_instance(call.hass).async_add_executor_job(
            partial(statistics.statistics_during_period, call.hass, **query)
        )
        if sum(map(len, result.values())) > MAX_ROWS:
            raise FunctionError(f"More than {MAX_ROWS} rows. {_ADVICE}")
        return {
            name: [with_local_times(row, _TIMES) for row in rows]
            for name, rows in result.items()
        }


async def _async_query(call: Call, variables: Variables) -> dict[str, Any]:
    require_integration(call.hass, "recorder")
    ids = {one.lower() for one in split_ids(variables.get("statistic_ids"))}
    if not ids:
        raise FunctionError("statistic_ids is required")
    external = set(filter(statistics.valid_statistic_id, ids))
    if external and not call.caller.is_admin:
        raise FunctionError(
            f"{min(external)} is no entity and cannot be exposed, so only a "
            "logged-in administrator may read it"
        )
    await async_require_readable(call, sorted(ids - external))
    start, end = (
        parse_time(variables.get(name), f"Invalid datetime format in {name}")
        for name in ("start_time", "end_time")
    )
    require_order(start, end)
    hours = (min(end, dt_util.utcnow()) - start) / timedelta(hours=1)
    if hours * len(ids) > _MAX_HOURS:
        raise FunctionError(
            f"More than {_MAX_HOURS} hours of statistics. "
            "Ask for a shorter time or fewer statistic_ids"
        )
    options: dict[str, Any] = _OPTIONS(
        {name: value for name, value in variables.items() if value}
    )
    return options | {"start_time": start, "end_time": end, "statistic_ids": ids}
