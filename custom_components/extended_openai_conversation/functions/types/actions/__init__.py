"""Check an action whose name or target the model had a say in."""

from .check import Action, async_check_action, async_check_permission, values_in
from .entities import async_require_exposed, split_ids
from .outcome import async_of_other_kind, async_unavailable, noting_misses
from .targets import TARGET_KEYS

__all__ = [
    "TARGET_KEYS",
    "Action",
    "async_check_action",
    "async_check_permission",
    "async_of_other_kind",
    "async_require_exposed",
    "async_unavailable",
    "noting_misses",
    "split_ids",
    "values_in",
]
