"""The body of a Messages request, and what to change when a model refuses it."""

from typing import Any

from anthropic import transform_schema

from ..base import Request, ToolSpec
from ..fallbacks import Body, Remedy, objects_to, says, without
from .history import CACHED, THINKING_TYPES, text_blocks, to_turns

# The API insists on a limit, and thinking counts towards it.
_DEFAULT_MAX_TOKENS = 16_000
_MIN_BUDGET = 1024
_BUDGETS = {"low": 1024, "medium": 4096, "high": 8192, "xhigh": 16384, "max": 32768}
_NO_THINKING = {"type": "disabled"}


def build_body(request: Request) -> Body:
    """Return the JSON of a request."""
    options = request.options
    effort = options.reasoning_effort
    thinking = None
    if effort == "none":
        thinking, effort = _NO_THINKING, None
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
    schema = without("oneOf", "anyOf", "allOf")(tool.parameters)  # Refused at the top.
    return {
        "name": tool.name,
        "description": tool.description,
        "input_schema": schema | {"type": "object"},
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


def _without_output(key: str, body: Body) -> Body:
    rest = without(key)(body.get("output_config", {}))
    return body | {"output_config": rest} if rest else without("output_config")(body)


def _without_thinking_blocks(body: Body) -> Body:
    # Thinking on a budget insists on the blocks, so it has to go with them.
    if "budget_tokens" in body.get("thinking", {}):
        body = without("thinking")(body)
    turns = [
        turn
        | {"content": [b for b in turn["content"] if b["type"] not in THINKING_TYPES]}
        for turn in body["messages"]
    ]
    return body | {"messages": turns}


def _with_budget(body: Body) -> Body:
    """Say the effort in tokens, as models before adaptive thinking take it."""
    budget = _BUDGETS.get(body.get("output_config", {}).get("effort"))
    if budget is None:
        return body
    body = without("thinking")(_without_output("effort", body))
    if (budget := min(budget, body["max_tokens"] // 2)) < _MIN_BUDGET:
        return body
    return body | {"thinking": {"type": "enabled", "budget_tokens": budget}}


def _with_least_thinking(body: Body) -> Body:
    """Come as near to none as a model allows that always thinks."""
    if body.get("thinking") != _NO_THINKING:
        return body
    output = body.get("output_config", {}) | {"effort": "low"}
    return without("thinking")(body) | {"output_config": output}


REMEDIES = (
    Remedy(
        says("signature|thinking`? block|redacted_thinking"),
        _without_thinking_blocks,
        lasting=False,
    ),
    # Some models take either, but not both.
    Remedy(objects_to("top_p"), without("top_p")),
    Remedy(objects_to("temperature"), without("temperature")),
    Remedy(objects_to("adaptive", "effort"), _with_budget),
    Remedy(objects_to("thinking"), _with_least_thinking),
    # The prompt has the schema too, and the next one may be simple enough.
    Remedy(
        says("format|schema|grammar|output_config"),
        lambda body: _without_output("format", body),
        lasting=False,
    ),
)
