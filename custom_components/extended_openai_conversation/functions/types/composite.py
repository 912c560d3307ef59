"""The `composite` type: run steps in order, each seeing the earlier results."""

from collections.abc import Iterator
from typing import Any, override

import probatio

from homeassistant.core import HomeAssistant

from ..base import Call, Function
from ..templating.templates import Templates
from ..values import Choices, FunctionError, Variables, rough_size
from . import build_function

# The model may choose the list, and each item may be a whole file.
_MAX_ITEMS = 1000
_MAX_RESULT_CHARS = 8_000_000


class Composite(Function):
    """Gives the result of its last step."""

    def __init__(self, config: dict[str, Any]) -> None:
        """Keep the steps."""
        super().__init__(config)
        self.steps: list[Function] = config["sequence"]

    @classmethod
    @override
    def schema(cls, templates: Templates) -> dict[Any, Any]:
        step_keys = {
            probatio.Optional("response_variable"): str,
            probatio.Optional("for_each"): templates.compile,
        }
        return {
            probatio.Required("sequence"): probatio.All(
                probatio.EnsureList(),
                probatio.Length(min=1),
                [lambda step: build_function(templates, step, step_keys)],
            )
        }

    @property
    @override
    def read_only(self) -> bool:
        return all(step.read_only for step in self.steps)

    @override
    def admin_by_default(self, choices: Choices) -> bool:
        return any(step.admin_only(choices) for step in self.steps)

    @override
    def caveats(self) -> Iterator[str]:
        for step in self.steps:
            yield from step.caveats()

    @override
    async def async_prepare(self, hass: HomeAssistant) -> None:
        for number, step in enumerate(self.steps):
            try:
                await step.async_prepare(hass)
            except probatio.Invalid as err:
                err.prepend(["sequence", number])
                raise

    @override
    async def async_check(self, call: Call, variables: Variables) -> None:
        for step in self.steps:
            if "for_each" not in step.config:
                await step.async_check(call, variables)
            if "response_variable" in step.config:
                break  # What follows may depend on a result.

    @override
    async def async_run(self, call: Call, variables: Variables) -> Any:
        known, result = dict(variables), None
        for step in self.steps:
            if "for_each" in step.config:
                result = await _async_repeat(step, call, known)
            else:
                result = await step.async_run(call, known)
            if name := step.config.get("response_variable"):
                known[name] = result
        return result


async def _async_repeat(step: Function, call: Call, variables: Variables) -> list[Any]:
    items = await step.config["for_each"].async_value(variables)
    if not isinstance(items, (list, tuple)):
        raise FunctionError(f"for_each needs a list, not {items!r:.80}")
    if len(items) > _MAX_ITEMS:
        raise FunctionError(f"Too many items: {len(items)} (limit: {_MAX_ITEMS})")
    results, size = [], 0
    for item in items:
        results.append(await step.async_run(call, {**variables, "item": item}))
        if (
            size := size + rough_size(results[-1], _MAX_RESULT_CHARS)
        ) > _MAX_RESULT_CHARS:
            raise FunctionError(
                f"The results exceed {_MAX_RESULT_CHARS} characters. Use fewer items"
            )
    return results
