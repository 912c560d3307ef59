"""What Anthropic's models refuse, and what to send instead."""

from ..fallbacks import Body, Fallback, FewerTokens, matches, names_parameter, without
from .body import NO_THINKING
from .history import THINKING_TYPES

_MIN_BUDGET = 1024
_BUDGETS = {"low": 1024, "medium": 4096, "high": 8192, "xhigh": 16384, "max": 32768}


def _without_output(key: str, body: Body) -> Body:
    rest = without(key)(body.get("output_config", {}))
    return body | {"output_config": rest} if rest else without("output_config")(body)


def _without_thinking_blocks(body: Body) -> Body:
    # With `budget_tokens` the API demands thinking blocks, so thinking is turned off.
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
    if body.get("thinking") != NO_THINKING:
        return body
    output = body.get("output_config", {}) | {"effort": "low"}
    return without("thinking")(body) | {"output_config": output}


FALLBACKS: tuple[Fallback | FewerTokens, ...] = (
    FewerTokens("max_tokens"),
    Fallback(
        matches("signature|thinking`? block|redacted_thinking"),
        _without_thinking_blocks,
        remembered=False,
    ),
    # Some models take either, but not both.
    Fallback(names_parameter("top_p"), without("top_p")),
    Fallback(names_parameter("temperature"), without("temperature")),
    Fallback(names_parameter("adaptive", "effort"), _with_budget),
    Fallback(names_parameter("thinking"), _with_least_thinking),
    # The prompt has the schema too, and the next one may be simple enough.
    Fallback(
        matches("format|schema|grammar|output_config"),
        lambda body: _without_output("format", body),
        remembered=False,
    ),
)
