"""What servers with OpenAI's two APIs refuse, and what to send instead."""

from collections.abc import Callable
from hashlib import sha256
from itertools import groupby, pairwise

from ..errors import Failure, ProviderError
from ..fallbacks import (
    Body,
    BodyChange,
    Fallback,
    FewerTokens,
    matches,
    names_parameter,
    without,
)
from .schemas import with_items

# Both APIs


def _for_each(key: str, change: BodyChange) -> BodyChange:
    """Return a change to each item of a list, where a body has that list."""
    return lambda body: body | {key: [*map(change, body[key])]} if key in body else body


def _format_fallbacks(
    refused: Callable[[ProviderError], bool], drop: BodyChange
) -> tuple[Fallback, ...]:
    """Leave the output schema to the prompt: this one schema, or else all."""
    this_one = matches(r"invalid.{0,6} schema|grammar|\btools?\b|function call")
    return (
        Fallback(lambda err: refused(err) and this_one(err), drop, remembered=False),
        Fallback(refused, drop),
    )


_COMMON = (
    # Some models take either of these, but not both.
    Fallback(names_parameter("top_p", "topP"), without("top_p")),
    Fallback(names_parameter("temperature"), without("temperature")),
    Fallback(names_parameter("tool_choice"), without("tool_choice")),
    # A tier that this model or account lacks, and a flex tier that is busy.
    Fallback(matches(r"service[_ ]tier|\bflex\b"), without("service_tier")),
    Fallback(
        matches(r"resource.unavailable|\bflex\b"),
        without("service_tier"),
        remembered=False,
        failure=Failure.RATE_LIMITED,
    ),
    Fallback(matches("array schema missing items"), _for_each("tools", with_items)),
    Fallback(
        matches(r"^stream |verified to stream|support streaming|streaming is not supp"),
        without("stream", "stream_options"),
    ),
)

# Chat Completions

_ABOUT_EFFORT = names_parameter(
    "reasoning_effort", "reasoningEffort", "support thinking"
)
_REASONING_FIELDS = ("reasoning_content", "reasoning_details", "reasoning")
_ALWAYS_THINKS = matches(r"(reasoning|thinking)\b.*(mandatory|required|be disabled)")
_UNSIGNED = {"google": {"thought_signature": "skip_thought_signature_validator"}}


def _rename_limit(body: Body) -> Body:
    return {
        "max_completion_tokens" if key == "max_tokens" else key: value
        for key, value in body.items()
    }


def _no_effort_with_tools(body: Body) -> Body:
    return body | {"reasoning_effort": "none"} if "tools" in body else body


def _low_effort(body: Body) -> Body:
    too_low = body.get("reasoning_effort") in ("none", "minimal")
    return body | {"reasoning_effort": "low"} if too_low else body


def _short_id(call_id: str) -> str:
    fits = len(call_id) == 9 and call_id.isascii() and call_id.isalnum()
    return call_id if fits else sha256(call_id.encode()).hexdigest()[:9]


def _for_each_call(change: BodyChange) -> BodyChange:
    return _for_each("messages", _for_each("tool_calls", change))


def _short_ids(body: Body) -> Body:
    body = _for_each_call(lambda call: call | {"id": _short_id(call["id"])})(body)
    return _for_each("messages", _short_result_id)(body)


def _short_result_id(message: Body) -> Body:
    if message["role"] != "tool":
        return message
    return message | {"tool_call_id": _short_id(message["tool_call_id"])}


def _with_reasoning(message: Body) -> Body:
    if message["role"] != "assistant":
        return message
    return {"reasoning_content": ""} | message


def _assistant_between(body: Body) -> Body:
    messages = body["messages"][:1]
    for before, message in pairwise(body["messages"]):
        if message["role"] == "user" and before["role"] in ("tool", "user"):
            messages.append({"role": "assistant", "content": "..."})
        messages.append(message)
    return body | {"messages": messages}


def _system_as_user(body: Body) -> Body:
    if body["messages"][0]["role"] != "system":
        return body
    system, first, *rest = body["messages"]
    content = first["content"]
    if isinstance(content, str):
        content = f"{system['content']}\n\n{content}"
    else:
        content = [{"type": "text", "text": system["content"]}, *content]
    return body | {"messages": [first | {"content": content}, *rest]}


CHAT_FALLBACKS: tuple[Fallback | FewerTokens, ...] = (
    FewerTokens("max_tokens"),
    Fallback(
        lambda err: err.param == "max_tokens" or "max_completion_tokens" in err.detail,
        _rename_limit,
    ),
    Fallback(
        names_parameter("stream_options", "include_usage"), without("stream_options")
    ),
    Fallback(
        lambda err: _ABOUT_EFFORT(err) and matches("tools")(err), _no_effort_with_tools
    ),
    Fallback(_ALWAYS_THINKS, _low_effort),
    Fallback(_ALWAYS_THINKS, without("reasoning_effort", "reasoning")),
    Fallback(_ABOUT_EFFORT, _low_effort),
    Fallback(_ABOUT_EFFORT, without("reasoning_effort")),
    Fallback(_ABOUT_EFFORT, _no_effort_with_tools),  # Its default effort is refused.
    *_format_fallbacks(
        matches("response[_ ]format|json[_ ](schema|mode)|response mime type|grammar"),
        without("response_format"),
    ),
    # Mistral takes nine letters and digits, and OpenAI forty characters.
    Fallback(matches(r"tool[_ ]call[_ ]id|tool_calls\[\d+\]\.id"), _short_ids),
    # Pictures follow the results of tools in a user message.
    Fallback(matches("after role 'tool'|roles must alternate"), _assistant_between),
    Fallback(
        matches(
            "system (role|message|prompt)|support 'system'|developer instruction"
            "|user and assistant roles|roles must alternate"
        ),
        _system_as_user,
    ),
    # Calls that another model made lack the state that this one demands.
    Fallback(
        matches("missing.*reasoning_content|reasoning_content.*(missing|passed back)"),
        _for_each("messages", _with_reasoning),
    ),
    Fallback(
        matches("thought[_ ]signature"),
        _for_each_call(lambda call: {"extra_content": _UNSIGNED} | call),
    ),
    Fallback(
        matches(r"\breasoning(_content|_details)?\b"),
        _for_each("messages", without(*_REASONING_FIELDS)),
    ),
    *_COMMON,
)

# Responses


def _low_reasoning(body: Body) -> Body:
    if body.get("reasoning", {}).get("effort") not in ("none", "minimal"):
        return body
    return body | {"reasoning": body["reasoning"] | {"effort": "low"}}


def _without_reasoning_items(body: Body) -> Body:
    return body | {"input": [i for i in body["input"] if i["type"] != "reasoning"]}


def _pictures_after_results(body: Body) -> Body:
    items: list[Body] = []
    for _, run in groupby(body["input"], lambda item: item["type"]):
        shown: list[Body] = []
        for item in run:
            if isinstance(item.get("output"), list):
                text, *pictures = item["output"]
                label = f"Pictures in the result of {item['call_id']}:"
                shown += [text | {"text": label}, *pictures]
                items.append(item | {"output": text["text"]})
            else:
                items.append(item)
        if shown:
            items.append({"type": "message", "role": "user", "content": shown})
    return body | {"input": items}


_ABOUT_REASONING = matches(r"^reasoning |reasoning[._]effort|support thinking")
RESPONSES_FALLBACKS = (
    Fallback(_ALWAYS_THINKS, _low_reasoning),
    Fallback(_ABOUT_REASONING, _low_reasoning),
    Fallback(_ABOUT_REASONING, without("reasoning")),
    Fallback(matches(r"^include |reasoning\.encrypted_content"), without("include")),
    # Only the account and region that encrypted an item can read it.
    Fallback(
        matches(r"encrypted[_ ]content|'rs_|type 'reasoning'"),
        _without_reasoning_items,
        remembered=False,
    ),
    Fallback(names_parameter("prompt_cache_key"), without("prompt_cache_key")),
    Fallback(matches(r"\bphase\b"), _for_each("input", without("phase"))),
    *_format_fallbacks(
        matches(r"text\.format|response_format|json_schema|grammar"), without("text")
    ),
    Fallback(matches(r"\boutput\b"), _pictures_after_results),
    *_COMMON,
)
