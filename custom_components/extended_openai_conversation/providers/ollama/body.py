"""Write a request as the arguments of the ollama package's `chat`."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from homeassistant.helpers.json import json_dumps
from homeassistant.util.json import json_loads

from ..base import (
    AssistantMessage,
    Message,
    ModelRequest,
    ToolMessage,
    ToolSpec,
    UserMessage,
)
from ..fallbacks import Body, Fallback, matches, with_extras, without
from .stream import OllamaThinking

# The package drops every other keyword from a tool's parameter.
_KEPT_KEYWORDS = ("type", "items", "description", "enum")
_LEVELS = {"none": False, "minimal": "low", "low": "low", "medium": "medium"}
_ARGUMENTS = ("options", "keep_alive", "think", "format")


def build_body(request: ModelRequest, *, can_think: bool) -> Body:
    """Return the arguments, which name a context only if the user set one."""
    options, extras = request.options, dict(request.options.extra_body)
    # The extra fields of a `compatible` connection may be written for /v1.
    effort = extras.pop("reasoning_effort", options.reasoning_effort)
    limit = extras.pop("max_tokens", options.max_tokens)
    wanted = extras.pop("response_format", None) or {}
    if isinstance(stop := extras.get("stop"), str):
        extras["stop"] = [stop]
    sampling = {
        "num_predict": limit,
        "temperature": options.temperature,
        "top_p": options.top_p,
    }
    body = {
        "model": options.model,
        "messages": [
            {"role": "system", "content": request.system},
            *_messages(request.messages),
        ],
        # Ollama has no `tool_choice`, so an answer is forced by offering no tools.
        "tools": [] if request.must_answer else [*map(_tool, request.tools)],
        "think": _LEVELS.get(effort, "high") if effort and can_think else None,
        "format": _format(wanted) or request.output_schema,
        "options": with_extras(sampling, without(*_ARGUMENTS)(extras)),
    }
    return with_extras(body, {key: extras[key] for key in _ARGUMENTS if key in extras})


def _format(response_format: Body) -> Any:
    if response_format.get("type") == "json_object":
        return "json"
    return response_format.get("json_schema", {}).get("schema")


def _messages(messages: Sequence[Message]) -> Iterator[Body]:
    """Yield the messages. Templates show no result's pictures, so those follow."""
    for _, run in groupby(messages, type):
        shown: list[bytes] = []
        for message in run:
            yield _message(message)
            if isinstance(message, ToolMessage):
                shown += (picture.data for picture in message.pictures)
        if shown:
            label = "The pictures in the results above, in their order."
            yield {"role": "user", "content": label, "images": shown}


def _message(message: Message) -> Body:
    match message:
        case UserMessage(text, pictures):
            images = [picture.data for picture in pictures]
            return {"role": "user", "content": text, "images": images}
        case ToolMessage():
            content = json_dumps(message.data)
            return {"role": "tool", "tool_name": message.name, "content": content}
        case AssistantMessage(text, calls, native):
            return {
                "role": "assistant",
                "content": text,
                "thinking": native.text if isinstance(native, OllamaThinking) else "",
                "tool_calls": [
                    {"function": {"name": c.name, "arguments": json_loads(c.arguments)}}
                    for c in calls
                ],
            }


def _tool(tool: ToolSpec) -> Body:
    fields = tool.parameters["properties"]
    properties = {name: _parameter(schema) for name, schema in fields.items()}
    return {
        "type": "function",
        "function": {
            "name": tool.name,
            "description": tool.description,
            "parameters": tool.parameters
            | {"type": "object", "properties": properties},
        },
    }


def _parameter(schema: Any) -> Body:
    """Move what the package would drop, such as a range, into the description."""
    if not isinstance(schema, dict):
        return {}
    kept = {key: schema[key] for key in _KEPT_KEYWORDS if key in schema}
    if rest := without(*_KEPT_KEYWORDS)(schema):
        kept["description"] = (
            f"{schema.get('description', '')} {json_dumps(rest)}".strip()
        )
    return kept


def _think_at_any_level(body: Body) -> Body:
    return body | {"think": True} if body.get("think") else body


FALLBACKS = (
    Fallback(matches("think"), _think_at_any_level),
    Fallback(matches("think"), without("think")),
    # The prompt has the schema too, and the next one may be simple enough.
    Fallback(matches("format|schema|grammar"), without("format"), remembered=False),
)
