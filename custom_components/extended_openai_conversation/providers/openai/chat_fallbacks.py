"""What Chat Completions servers refuse, and how each refusal is cured."""

from collections.abc import Callable
from hashlib import sha256
from itertools import pairwise

from ..fallbacks import Body, Remedy, objects_to, says, without
from .fallbacks import COMMON, for_each, format_remedies

_EFFORT = objects_to("reasoning_effort", "reasoningEffort", "support thinking")
_ECHOED = ("reasoning_content", "reasoning_details")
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


def _for_each_call(change: Callable[[Body], Body]) -> Callable[[Body], Body]:
    return for_each("messages", for_each("tool_calls", change))


def _short_ids(body: Body) -> Body:
    body = _for_each_call(lambda call: call | {"id": _short_id(call["id"])})(body)
    return for_each("messages", _short_result_id)(body)


def _short_result_id(message: Body) -> Body:
    if message["role"] != "tool":
        return message
    return message | {"tool_call_id": _short_id(message["tool_call_id"])}


def _with_reasoning(message: Body) -> Body:
    if message["role"] != "assistant":
        return message
    return {"reasoning_content": ""} | message


def _assistant_after_tools(body: Body) -> Body:
    messages = body["messages"][:1]
    for before, message in pairwise(body["messages"]):
        if (before["role"], message["role"]) == ("tool", "user"):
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


REMEDIES = (
    Remedy(
        lambda err: err.param == "max_tokens" or "max_completion_tokens" in err.detail,
        _rename_limit,
    ),
    Remedy(objects_to("stream_options", "include_usage"), without("stream_options")),
    Remedy(lambda err: _EFFORT(err) and says("tools")(err), _no_effort_with_tools),
    Remedy(_EFFORT, _low_effort),
    Remedy(_EFFORT, without("reasoning_effort")),
    Remedy(_EFFORT, _no_effort_with_tools),  # It objects to its own default.
    *format_remedies(
        says("response[_ ]format|json[_ ](schema|mode)|response mime type|grammar"),
        without("response_format"),
    ),
    # Mistral takes nine letters and digits, and OpenAI forty characters.
    Remedy(says(r"tool[_ ]call[_ ]id|tool_calls\[\d+\]\.id"), _short_ids),
    # Pictures follow the results of tools in a user message.
    Remedy(says("after role 'tool'|roles must alternate"), _assistant_after_tools),
    Remedy(
        says("system (role|message|prompt)|support 'system'|developer instruction"),
        _system_as_user,
    ),
    # Calls that another model made lack the state that this one demands.
    Remedy(
        says("missing.*reasoning_content|reasoning_content.*(missing|passed back)"),
        for_each("messages", _with_reasoning),
    ),
    Remedy(
        says("thought[_ ]signature"),
        _for_each_call(lambda call: {"extra_content": _UNSIGNED} | call),
    ),
    Remedy(says("|".join(_ECHOED)), for_each("messages", without(*_ECHOED))),
    *COMMON,
)
