"""The values that a function works with, and how it fails."""

from collections.abc import Collection, Mapping
from typing import Any

import jinja2

type Variables = Mapping[str, Any]
type Choices = Mapping[str, Collection[Any]]
"""The `enum` of each argument that has one. These are the author's own words."""


class FunctionError(Exception):
    """A failure that ends a call. Its text goes to the model."""


def given(variables: Variables) -> dict[str, Any]:
    """Return the variables without the arguments that the model left out."""
    return {
        name: value
        for name, value in variables.items()
        if not isinstance(value, jinja2.Undefined)
    }


def rough_size(value: Any, most: int) -> int:
    """Return roughly how many characters a value holds, stopping once past most."""
    total, waiting = 0, [value]
    while waiting and total <= most:
        item = waiting.pop()
        total += len(item) if isinstance(item, (str, dict, list, tuple)) else 1
        if total <= most and isinstance(item, (dict, list, tuple)):
            waiting += item.values() if isinstance(item, dict) else item
    return total


def not_done(reasons: list[str]) -> str:
    """Return the error of a call that ran, but passed over some entities."""
    return f"Not done: {'; '.join(dict.fromkeys(reasons))}. Anything else was done"
