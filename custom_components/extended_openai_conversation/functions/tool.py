"""A function as a tool that any agent can call."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any, override

import jinja2
import probatio

from homeassistant.core import HomeAssistant
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import llm
from homeassistant.helpers.json import json_bytes
from homeassistant.util.json import json_loads_object

from ..const import DOMAIN, LOGGER
from ..files import Caller, FileError, async_get_attachments
from .base import Call, Function, Toolkit
from .delayed import parse_delay
from .spec.arguments import Arguments
from .spec.parameters import JsonSchema
from .values import FunctionError, not_done

# No argument can take the place of these in a template.
_RESERVED = ("config_dir", "extended_openai")


def error_result(error: str | Exception) -> llm.ToolResult:
    """Return a failure in the form that lets a model try again."""
    if isinstance(error, FileError):
        return llm.ToolResult(error.as_result(), error=True)
    if isinstance(error, (str, FunctionError, HomeAssistantError, probatio.Invalid)):
        text = str(error) or type(error).__name__
    else:
        LOGGER.error("Unexpected error in a tool", exc_info=error)
        text = f"{type(error).__name__}: {error}"
    return llm.ToolResult({"error": text}, error=True)


def unknown_tool(name: str, names: Iterable[str]) -> llm.ToolResult:
    """Return the result of calling a tool that is not there."""
    name = name[:100]
    near = get_close_matches(name, names, n=10, cutoff=0)
    return error_result(
        f"Unknown tool: {name}. The nearest are: {', '.join(near) or '-'}"
    )


def _members(schema: JsonSchema) -> list[Any]:
    """Return the choices for an argument, or for its items."""
    items = schema.get("items")
    return list(
        schema.get("enum") or (_members(items) if isinstance(items, dict) else ())
    )


class FunctionTool(llm.Tool):
    """Checks the arguments, runs the function and words its result."""

    integration = DOMAIN
    owner = ""
    """The subentry whose spec this is."""
    can_wait = False
    """An argument named `delay` puts the call off."""

    def __init__(
        self,
        toolkit: Toolkit,
        name: str,
        description: str,
        parameters: JsonSchema,
        function: Function,
    ) -> None:
        """Compile the tool."""
        self._toolkit = toolkit
        self.name = name
        self.description = description
        self.function = function
        self.json_schema = {"type": "object", "properties": {}, **parameters}
        self._arguments = Arguments(self.json_schema)
        self.parameters = self._arguments.schema
        if function.read_only:
            self.annotations = llm.ToolAnnotations(
                read_only=True, destructive=False, idempotent=True
            )
        self._choices = {
            name: members
            for name, schema in self.json_schema["properties"].items()
            if (members := _members(schema))
        }
        self.admin_only = function.admin_only(self._choices)
        # Without these, an absent `area_id` would be Home Assistant's function.
        self._absent = {
            name: jinja2.Undefined(name=name) for name in self.json_schema["properties"]
        }

    def is_offered_to(self, caller: Caller) -> bool:
        """Return whether a caller may use this tool."""
        return caller.is_admin or not self.admin_only

    async def async_run(
        self, call: Call, arguments: dict[str, Any], *, at_once: bool = False
    ) -> llm.ToolResult:
        """Run the tool. Whatever goes wrong becomes its result."""
        if not self.is_offered_to(call.caller):
            return error_result(f"{self.name} is only for a logged-in administrator")
        call.choices = self._choices
        call.open_to_all = self.function.config.get("admin_only") is False
        try:
            checked = self._arguments.check(arguments)
            variables = self._absent | checked
            for name in _RESERVED:
                variables.pop(name, None)
            delay = arguments.get("delay") if self.can_wait and not at_once else None
            if delay and (wait := parse_delay(checked.get("delay", delay))):
                await self.function.async_check(call, variables)
                await self._toolkit.delayed.async_add(
                    self.owner, self.name, call.caller, checked, wait
                )
                return llm.ToolResult({"result": "Scheduled"})
            value = await self.function.async_run(call, variables)
            data = json_loads_object(
                json_bytes(value if isinstance(value, dict) else {"result": value})
            )
        except Exception as err:  # noqa: BLE001
            return error_result(err)
        if call.missed:  # A later step, or a script's own result, may say "Done".
            data.setdefault("error", not_done(call.missed))
        return llm.ToolResult(data, error=bool(data.get("error")))

    async def async_run_delayed(
        self, caller: Caller, arguments: dict[str, Any]
    ) -> dict[str, Any]:
        """Run a call whose delay is over."""
        call = Call(self._toolkit, caller)
        return (await self.async_run(call, arguments, at_once=True)).data

    @override
    async def async_call(
        self,
        hass: HomeAssistant,
        tool_input: llm.ToolInput,
        llm_context: llm.LLMContext,
    ) -> llm.ToolResult:
        # Home Assistant 2026.10 names only the integration.
        agent_id = getattr(llm_context, "agent_id", None) or llm_context.platform
        caller = await Caller.async_create(hass, llm_context.context, agent_id)
        call = Call(self._toolkit, caller, attachments=async_get_attachments())
        return await self.async_run(call, tool_input.tool_args)
