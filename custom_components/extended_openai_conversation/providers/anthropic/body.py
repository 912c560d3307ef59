"""The body of a Messages request."""

from typing import Any

from anthropic import transform_schema

from ..base import ModelRequest, ToolSpec
from ..fallbacks import Body
from .history import CACHED, text_blocks, to_turns

# The API insists on a limit, and thinking counts towards it.
_DEFAULT_MAX_TOKENS = 16_000
NO_THINKING = {"type": "disabled"}


def build_body(request: ModelRequest) -> Body:
    """Return the JSON of a request."""
    options = request.options
    effort = options.reasoning_effort
    thinking = None
    if effort == "none":
        thinking, effort = NO_THINKING, None
    elif effort:
        thinking = {"type": "adaptive", "display": "summarized"}
    output = {
        "effort": "low" if effort == "minimal" else effort,
        "format": _output_format(request.output_schema),
    }
    body = {
        "model": options.model,
        "max_tokens": options.max_tokens or _DEFAULT_MAX_TOKENS,
        "stream": True,
        "tools": [_tool(tool) for tool in request.tools] or None,
        # The tools come before the system prompt, so this mark covers them too.
        "system": [block | CACHED for block in text_blocks(request.system)] or None,
        "messages": to_turns(request.messages),
        "temperature": options.temperature,
        "top_p": options.top_p,
        "thinking": thinking,
        "output_config": {key: value for key, value in output.items() if value} or None,
    }
    if request.tools and request.must_answer:
        body["tool_choice"] = {"type": "none"}
    body.update(options.extra_body)
    return {key: value for key, value in body.items() if value is not None}


def _tool(tool: ToolSpec) -> dict[str, Any]:
    return {
        "name": tool.name,
        "description": tool.description,
        "input_schema": tool.parameters,
    }


def _output_format(schema: dict[str, Any] | None) -> dict[str, Any] | None:
    """Return the schema as the API enforces it, if the API can express it."""
    if schema is None:
        return None
    try:
        strict = transform_schema(schema)
    except AssertionError, TypeError, ValueError:  # A value of any or several types.
        return None
    return (
        None
        if _has_keyless_object(strict)
        else {"type": "json_schema", "schema": strict}
    )


def _has_keyless_object(node: Any) -> bool:
    """Find an object with free keys, which the API would force to be empty."""
    if isinstance(node, dict):
        return node.get("properties") == {} or _has_keyless_object([*node.values()])
    return isinstance(node, list) and any(map(_has_keyless_object, node))
