"""The tools of one turn: our functions beside those of other LLM APIs."""

from collections.abc import Awaitable, Callable, Iterable
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any, override

import probatio

from homeassistant.components.conversation import (
    ChatLog,
    ConversationTraceEventType,
    async_conversation_trace_append,
)
from homeassistant.core import HomeAssistant
from homeassistant.helpers import llm
from homeassistant.helpers.json import json_bytes
from homeassistant.util.json import json_loads
from homeassistant.util.ulid import ulid_now

from ...const import DOMAIN
from ...files import Abilities, Caller, Citation, async_get_attachments
from ...functions import Call, FunctionTool, Toolkit, error_result, unknown_tool
from ...providers.base import ToolCall, ToolSpec
from ...providers.schemas import PortableSchema, portable_name
from ..request.side_results import SideResult, current_side_results
from .order import CallOrder

type _Runner = Callable[[llm.ToolInput], Awaitable[llm.ToolResult]]


class SchemaCache:
    """Remembers tools' JSON Schemas, though other APIs rebuild theirs each turn."""

    def __init__(self) -> None:
        """Start empty."""
        self._known: dict[str, tuple[list[Any], dict[str, Any]]] = {}
        self._portable: dict[str, PortableSchema] = {}

    def portable(self, name: str, schema: dict[str, Any]) -> PortableSchema:
        """Rewrite a schema for the model, unless it is the very same object."""
        known = self._portable.get(name)
        if known is None or known.original is not schema:
            known = self._portable[name] = PortableSchema(schema)
        return known

    def json_schema(self, tool: llm.Tool, api: llm.APIInstance) -> dict[str, Any]:
        """Convert a tool's parameters, unless they are the very same objects."""
        schema = tool.parameters.schema
        parts = [*chain(*schema.items())] if isinstance(schema, dict) else [schema]
        known = self._known.get(tool.name)
        if known is None or [*map(id, known[0])] != [*map(id, parts)]:
            converted = probatio.to_openapi(
                tool.parameters,
                custom_serializer=api.custom_serializer,
                openapi_version="3.1.0",
            )
            known = self._known[tool.name] = (parts, converted)
        return known[1]


class Toolbox(llm.APIInstance):
    """Names each tool for the model, and gives every call a result."""

    def __init__(
        self,
        toolkit: Toolkit,
        llm_context: llm.LLMContext,
        caller: Caller,
        abilities: Abilities,
        schemas: SchemaCache,
    ) -> None:
        """Start with no tools."""
        super().__init__(_ToolboxAPI(toolkit.hass, self), "", llm_context, [])
        self.specs: list[ToolSpec] = []
        self.caller = caller
        self.abilities = abilities
        self.attachments = async_get_attachments()
        self.citations: list[Citation] = []
        """The places that this turn's calls have read or found."""
        self._toolkit = toolkit
        self._schemas = schemas
        self.side_results = current_side_results()
        self._runners: dict[str, _Runner] = {}
        self._read_only: set[str] = set()
        self._order = CallOrder()
        self._broken: dict[str, str] = {}

    async def async_attach(
        self, chat_log: ChatLog, prompt: str, extra_prompt: str | None = None
    ) -> None:
        """Have the chat log run calls with these tools, and show the prompt."""
        # Core renders a user's prompt as a template, but takes an API's as it is.
        self.api_prompt = prompt
        await chat_log.async_provide_llm_data(
            self.llm_context, self.api, " ", extra_prompt
        )

    def new_call(self, *, vision: bool = True) -> Call:
        """Return a call for this turn. Without `vision` it gets no pictures."""
        abilities = self.abilities if vision else replace(self.abilities, vision=False)
        return Call(self._toolkit, self.caller, abilities, self.attachments)

    def add_functions(self, tools: Iterable[FunctionTool]) -> None:
        """Add our own tools. They come first, so they keep their names."""
        for tool in tools:
            if tool.is_offered_to(self.caller):
                self._add(tool.name, tool, tool.json_schema, partial(self._run, tool))

    def add_api(self, api: llm.APIInstance) -> None:
        """Add the tools of another API."""
        for tool in api.tools:
            name = tool.name
            if portable_name(name) in self._runners:
                if any(_is_same(tool, other) for other in self.tools):
                    continue
                name = f"{api.api.id}__{name}"
            if isinstance(tool, FunctionTool):
                self._add(name, tool, tool.json_schema, partial(self._run, tool))
            else:
                runner = partial(_run_foreign, api, tool)
                self._add(name, tool, self._schemas.json_schema(tool, api), runner)

    def _add(
        self, name: str, tool: llm.Tool, schema: dict[str, Any], runner: _Runner
    ) -> None:
        name = portable_name(name)
        portable = self._schemas.portable(name, schema)
        self.tools.append(tool)
        self.specs.append(ToolSpec(name, tool.description or "", portable.schema))
        self._runners[name] = lambda made: runner(
            replace(made, tool_args=portable.restore(made.tool_args))
        )
        if tool.annotations.read_only:
            self._read_only.add(name)

    def accept(self, call: ToolCall, call_id: str) -> llm.ToolInput:
        """Parse a call. A broken one is answered with an error when it is run."""
        arguments: Any
        try:
            arguments = json_loads(call.arguments.strip() or "{}") or {}
            if isinstance(arguments, str):  # Some models encode twice.
                arguments = json_loads(arguments)
            json_bytes(arguments)  # Refuses nesting too deep to be sent back.
        except (ValueError, TypeError) as err:
            arguments = err
        if not isinstance(arguments, dict):
            cause = f": {arguments}" if isinstance(arguments, Exception) else ""
            self._broken[call_id] = f"The arguments are not a valid JSON object{cause}"
            arguments = {}
        return llm.ToolInput(call.name, arguments, call_id)

    @override
    async def async_call_tool(self, tool_input: llm.ToolInput) -> llm.ToolResult:
        name = portable_name(tool_input.tool_name)  # A prompt may give the original.
        if (runner := self._runners.get(name)) is None:
            return unknown_tool(tool_input.tool_name, self._runners)
        if problem := self._broken.get(tool_input.id):
            return error_result(problem)
        try:
            async with self._order.wait_for_turn(read_only=name in self._read_only):
                return await runner(tool_input)
        except Exception as err:  # noqa: BLE001
            return error_result(err)

    async def _run(
        self, tool: FunctionTool, tool_input: llm.ToolInput
    ) -> llm.ToolResult:
        async_conversation_trace_append(
            ConversationTraceEventType.TOOL_CALL,
            {"tool_name": tool.name, "tool_args": tool_input.tool_args},
        )
        call = self.new_call()
        result = await tool.async_run(call, tool_input.tool_args)
        self.citations += call.citations
        if call.pictures:
            without = partial(self._run_without_vision, tool, tool_input, result.data)
            self.side_results[tool_input.id] = SideResult(
                result.data, call.pictures, without
            )
        return result

    async def _run_without_vision(
        self, tool: FunctionTool, tool_input: llm.ToolInput, data: dict[str, Any]
    ) -> dict[str, Any]:
        """Return a result for a model that cannot see. What acts never runs twice."""
        if not tool.function.read_only:
            return {**data, "note": "This model cannot see the pictures."}
        call = self.new_call(vision=False)
        return (await tool.async_run(call, tool_input.tool_args)).data


class _ToolboxAPI(llm.API):
    """The form in which the chat log takes a toolbox."""

    def __init__(self, hass: HomeAssistant, toolbox: Toolbox) -> None:
        # Under one id, core would keep the first turn's tools for the conversation.
        super().__init__(hass=hass, id=f"{DOMAIN}.{ulid_now()}", name=DOMAIN)
        self._toolbox = toolbox

    @override
    async def async_get_api_instance(
        self, llm_context: llm.LLMContext
    ) -> llm.APIInstance:
        return self._toolbox


async def _run_foreign(
    api: llm.APIInstance, tool: llm.Tool, tool_input: llm.ToolInput
) -> llm.ToolResult:
    result = await api.async_call_tool(replace(tool_input, tool_name=tool.name))
    json_bytes(result.data)  # What cannot be sent would spoil every later request.
    return result


def _is_same(one: llm.Tool, other: llm.Tool) -> bool:
    if isinstance(one, FunctionTool) and isinstance(other, FunctionTool):
        return one.function is other.function
    return one == other
