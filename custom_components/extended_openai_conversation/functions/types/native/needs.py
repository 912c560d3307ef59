"""What the jobs ask of the installation and of their arguments."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any

from homeassistant.auth.permissions.const import POLICY_READ
from homeassistant.core import HomeAssistant
from homeassistant.util import dt as dt_util

from ...base import Call
from ...values import FunctionError
from ..actions import async_check_permission, async_require_exposed

MAX_ROWS = 5000


def require_integration(hass: HomeAssistant, domain: str) -> None:
    """Refuse if an integration is not running."""
    if domain not in hass.config.components:
        raise FunctionError(f"Home Assistant's {domain} integration is not set up")


async def async_require_readable(call: Call, entity_ids: list[str]) -> None:
    """Refuse entities that are not exposed, or that the caller may not read."""
    for entity_id in entity_ids:
        async_require_exposed(call.hass, entity_id)
    await async_check_permission(call, entity_ids, POLICY_READ)


def parse_time(value: Any, problem: str) -> datetime:
    """Read a time, which is local unless it says otherwise."""
    try:
        return dt_util.as_utc(dt_util.parse_datetime(str(value), raise_on_error=True))
    except (ValueError, OverflowError) as err:
        raise FunctionError(f"{problem}. Use the form 2026-01-31T18:00:00") from err


def with_local_times(row: Mapping[str, Any], keys: Iterable[str]) -> dict[str, Any]:
    """Return a row with these times as the home's clocks show them."""
    return dict(row) | {
        key: _local(row[key]) for key in keys if row.get(key) is not None
    }


def _local(time: str | float) -> str:
    moment = (
        datetime.fromisoformat(time)
        if isinstance(time, str)
        else dt_util.utc_from_timestamp(time)
    )
    return dt_util.as_local(moment).isoformat(timespec="seconds")


def require_order(start: datetime, end: datetime) -> None:
    """Refuse a period that ends before it starts."""
    if end < start:
        raise FunctionError("end_time is before start_time")
