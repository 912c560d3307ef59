"""The `script` type: run a sequence of Home Assistant's script steps."""

import asyncio
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, override
from weakref import WeakKeyDictionary

import probatio

from homeassistant.auth.permissions.const import POLICY_CONTROL
from homeassistant.components.script.config import SCRIPT_ENTITY_SCHEMA
from homeassistant.core import HomeAssistant
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import config_validation as cv, entity_registry as er, trace
from homeassistant.helpers.script import (
    Script,
    ScriptRunResult,
    async_validate_actions_config,
)
from homeassistant.helpers.service import async_prepare_call_from_config
from homeassistant.helpers.template import Template, is_complex

from ...const import DOMAIN
from ..base import Call, Function
from ..templating.templates import Templates
from ..values import FunctionError, Variables, given, not_done
from .actions import (
    TARGET_KEYS,
    Action,
    async_check_action,
    async_check_permission,
    noting_misses,
    split_ids,
    values_in,
)
from .script_text import keep_text

type _Step = dict[str, Any]

_OUR_KEYS = ("type", "admin_only", "response_variable", "for_each")
_CALL_KEYS = (
    "action",
    "service_template",
    "target",
    "entity_id",
    "data",
    "data_template",
)


class RunScript(Function):
    """Gives a `stop` step's response, `_function_result`, or "Success"."""

    _script: dict[str, Any]
    _chooses_target = False

    @classmethod
    @override
    def schema(cls, templates: Templates) -> dict[Any, Any]:
        # Core's schema compiles templates, which it does only on the event loop.
        return {probatio.Required("sequence"): object, str: object}

    @override
    def caveats(self) -> Iterator[str]:
        if self._chooses_target:
            yield "function_chosen_target"

    @override
    async def async_prepare(self, hass: HomeAssistant) -> None:
        script = SCRIPT_ENTITY_SCHEMA(
            {key: value for key, value in self.config.items() if key not in _OUR_KEYS}
        )
        try:
            steps = await async_validate_actions_config(hass, script["sequence"])
        except (probatio.Invalid, HomeAssistantError) as err:
            raise probatio.Invalid(str(err), path=["sequence"]) from err
        self._script = keep_text(script | {"sequence": steps})
        for step in _calls(self._script["sequence"]):
            self._chooses_target |= _has_templated_target(step)
            _CheckedCall(hass, step).take_over(step)

    @override
    async def async_check(self, call: Call, variables: Variables) -> None:
        known = _run_variables(call, variables) | {"context": call.caller.context}
        if defaults := self._script.get("variables"):
            known = defaults.async_render(call.hass, known)
        for step in self._script["sequence"]:
            kind = cv.determine_script_action(step)
            if kind == cv.SCRIPT_ACTION_DELAY or step.get("enabled") is False:
                continue
            if step.get("enabled", True) is not True:
                break
            if kind == cv.SCRIPT_ACTION_VARIABLES:
                known |= step["variables"].async_simple_render(known)
                continue
            if kind == cv.SCRIPT_ACTION_CALL_SERVICE:
                params = async_prepare_call_from_config(call.hass, step, known)
                data = params["service_data"] | (params["target"] or {})
                entity_ids = split_ids(data.get("entity_id"))
                await async_check_permission(call, entity_ids, POLICY_CONTROL)
            if kind != cv.SCRIPT_ACTION_CALL_SERVICE or "response_variable" in step:
                break  # What follows depends on how this step turns out.

    @override
    async def async_run(self, call: Call, variables: Variables) -> Any:
        with noting_misses(call) as missed:
            # A task has its own trace, apart from that of an automation that asks.
            result = await call.hass.async_create_task(self._async_run(call, variables))
        if result.service_response is not None:
            return result.service_response
        outcome = {"error": not_done(missed)} if missed else "Success"
        return result.variables.get("_function_result", outcome)

    async def _async_run(self, call: Call, variables: Variables) -> ScriptRunResult:
        script = Script(
            call.hass,
            self._script["sequence"],
            self._script.get("alias", "function"),
            DOMAIN,
            log_exceptions=False,
            variables=self._script.get("variables"),
        )
        trace.trace_clear()
        try:
            result = await script.async_run(
                _run_variables(call, variables), call.caller.context
            )
        finally:
            await script.async_unload()
        ending = trace.script_execution_get()
        if result is None or ending == "cancelled":
            raise FunctionError("The script was stopped")
        if ending == "aborted":
            # Core returns as usual from `error: true` and from a wait that ran out.
            steps = trace.trace_get(clear=False) or {}
            last = steps[max(filter(str.isdigit, steps), key=int)][-1].as_dict()
            if "error" in last:
                raise FunctionError(last["error"] or "The script timed out")
        return result


class _Computed(Template):
    """Stands where a step may have a template, and gives what a function returns.

    Core has no hook between rendering a step and calling its action. If it ever
    renders this like any other template, the step fails and nothing is called.
    """

    def __init__(self, hass: HomeAssistant, compute: Callable[[Any], Any]) -> None:
        super().__init__("{{ the_exposure_check.was_skipped }}", hass)
        self._compute = compute

    @override
    def async_render(self, variables: Any = None, *args: Any, **kwargs: Any) -> Any:
        return self._compute(variables)


class _CheckedCall:
    """Renders an action step once, so that what is checked is what runs."""

    def __init__(self, hass: HomeAssistant, step: _Step) -> None:
        self._hass = hass
        self._step = {key: step[key] for key in _CALL_KEYS if key in step}
        self._rendered: WeakKeyDictionary[object, _Step] = WeakKeyDictionary()
        """The checked keys that core has yet to ask for, by the task that runs them."""

    def take_over(self, step: _Step) -> None:
        """Put the check in place of a step's templates, if it has any."""
        if is_complex(self._step):
            for key in self._step:
                del step[key]
            for key in ("action", "data"):
                step[key] = _Computed(self._hass, partial(self._checked, key))

    def _checked(self, key: str, variables: Variables) -> Any:
        """Return the name or the data. Whichever is asked for first renders both."""
        task = asyncio.current_task()
        if key not in self._rendered.get(task, ()):
            self._rendered[task] = self._render(variables)
        return self._rendered[task].pop(key)

    def _render(self, variables: Variables) -> _Step:
        params = async_prepare_call_from_config(self._hass, self._step, variables)
        written = set(values_in(self._step))
        registry = er.async_get(self._hass)
        # A target may name an entity by its registry id, which core has resolved.
        written |= {
            (key, entry.entity_id)
            for key, value in written
            if (entry := registry.async_get(value))
        }
        name = self._step.get("action", self._step.get("service_template"))
        action = Action(
            params["domain"],
            params["service"],
            params["service_data"] | (params["target"] or {}),
            named_by_author=isinstance(name, str),
            written=written,
        )
        return {
            "action": f"{action.domain}.{action.name}",
            "data": async_check_action(self._hass, action).data,
        }


def _has_templated_target(step: _Step) -> bool:
    chosen = [step.get(key) for key in _CALL_KEYS if not key.startswith("data")]
    for data in (step.get("data", {}), step.get("data_template", {})):
        chosen += map(data.get, TARGET_KEYS) if isinstance(data, dict) else [data]
    return is_complex(chosen)


def _calls(steps: list[_Step]) -> Iterator[_Step]:
    """Yield the steps that call an action, however deep they are."""
    for step in steps:
        if any(key in step for key in ("action", "service_template")):
            yield step
            continue
        for key in ("sequence", "then", "else", "default", "choose", "parallel"):
            yield from _calls(step.get(key, []))
        if "repeat" in step:
            yield from _calls(step["repeat"]["sequence"])


def _run_variables(call: Call, variables: Variables) -> dict[str, Any]:
    names = call.toolkit.templates.environment.globals
    return (
        # Without this, an absent `area_id` would be Home Assistant's function.
        {name: value for name, value in variables.items() if name in names}
        | given(variables)
        | {key: names[key] for key in ("config_dir", "extended_openai") if key in names}
    )
