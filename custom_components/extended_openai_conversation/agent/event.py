"""The event that tells of a finished turn. It holds no file's text."""

from collections.abc import Iterable
from typing import Any

from homeassistant.components.conversation import (
    AssistantContent,
    ConversationInput,
    ToolResultContent,
)

from ..files import Citation
from .turn import Turn


def finished_data(user_input: ConversationInput, turn: Turn) -> dict[str, Any]:
    """Return the turn's words, tokens and sources."""
    messages: list[dict[str, Any]] = [{"role": "user", "content": user_input.text}]
    for content in turn.contents:
        if isinstance(content, ToolResultContent):
            failed = content.result.error
            messages.append(
                {"role": content.role, "tool_name": content.tool_name, "error": failed}
            )
        elif isinstance(content, AssistantContent) and content.content:
            messages.append({"role": content.role, "content": content.content})
    return {
        "user_input": user_input.as_dict(),
        "messages": messages,
        "response": completion(turn),
        "sources": sources(turn.citations),
    }


def sources(citations: Iterable[Citation]) -> list[dict[str, Any]]:
    """Return the places that were read or found, each once."""
    places = dict.fromkeys((one.path, one.page, one.line) for one in citations)
    return [{"path": path, "page": page, "line": line} for path, page, line in places]


def completion(turn: Turn) -> dict[str, Any]:
    """Return a turn's answer in the shape of a chat completion, whoever gave it."""
    usage = turn.usage
    message = {"role": "assistant", "content": turn.answer}
    return {
        "model": turn.model.options.model,
        "choices": [
            {
                "index": 0,
                "message": message,
                "finish_reason": "length" if turn.cut_off else "stop",
            }
        ],
        "usage": {
            "prompt_tokens": usage.input,
            "completion_tokens": usage.output,
            "total_tokens": usage.input + usage.output,
            "prompt_tokens_details": {"cached_tokens": usage.cached},
        },
    }
