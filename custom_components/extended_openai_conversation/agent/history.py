"""Turn the chat log into messages, and keep it within the context threshold."""

from dataclasses import dataclass, replace
import sys
from typing import Any

from homeassistant.components.conversation import (
    AssistantContent,
    ChatLog,
    Content,
    ToolResultContent,
    UserContent,
)
from homeassistant.helpers import llm
from homeassistant.helpers.json import json_bytes, json_dumps

from ..files import Attachments
from ..providers.base import (
    AssistantMessage,
    Message,
    ToolCall,
    ToolMessage,
    UserMessage,
)

_BYTES_PER_TOKEN = 4
# Trimming well below the threshold lets the next turns hit the provider's cache.
_TRIM_TO = 0.75
_REMOVED = llm.ToolResult({"note": "Removed to save space. Call again if needed."})


@dataclass(frozen=True, slots=True)
class Native:
    """What the chat log keeps of a reply besides its text."""

    origin: tuple[type, str]
    """The adapter and the model, as no other can use the state."""
    state: Any
    tokens: int
    """The size of the conversation up to here, as the server counted it."""


def to_messages(
    chat_log: ChatLog, origin: tuple[type, str], attachments: Attachments | None
) -> list[Message]:
    """Return the conversation without its system prompt."""
    messages: list[Message] = []
    for content in chat_log.content:
        if isinstance(content, UserContent):
            text = content.content
            if content.attachments and attachments:
                paths = ", ".join(map(attachments.add_upload, content.attachments))
                text += f"\n\n[Attached files: {paths}]"
            messages.append(UserMessage(text))
        elif isinstance(content, ToolResultContent):
            result = content.result
            messages.append(
                ToolMessage(
                    content.tool_call_id, content.tool_name, result.data, result.error
                )
            )
        elif isinstance(content, AssistantContent) and (
            content.content or content.tool_calls
        ):
            native = content.native
            is_ours = isinstance(native, Native) and native.origin == origin
            calls = [
                ToolCall(call.id, call.tool_name, json_dumps(call.tool_args))
                for call in content.tool_calls or ()
            ]
            messages.append(
                AssistantMessage(
                    content.content or "", calls, native.state if is_ours else None
                )
            )
    return messages


def trim(chat_log: ChatLog, threshold: int) -> None:
    """Shorten a long history before a turn: old results go first, then old turns."""
    contents = chat_log.content
    starts = [at for at, content in enumerate(contents) if content.role == "user"]
    if len(starts) < 2:
        return
    sizes = [_tokens(content) for content in contents]
    total = max(sum(sizes), _counted(contents, sizes))
    if total <= threshold:
        return
    excess = total - threshold * _TRIM_TO
    for at in range(starts[-1]):
        if excess > 0 and isinstance(content := contents[at], ToolResultContent):
            emptied = replace(content, result=_REMOVED)
            if (saved := sizes[at] - _tokens(emptied)) > 0:
                contents[at] = emptied
                sizes[at] -= saved
                excess -= saved
    keep_from = 1
    for start in starts[1:]:
        if excess > 0:
            excess -= sum(sizes[keep_from:start])
            keep_from = start
    del contents[1:keep_from]
    # Home Assistant 2026.12 traces a turn from this position.
    if turn_start := vars(chat_log).get("turn_start"):
        vars(chat_log)["turn_start"] = max(1, turn_start - keep_from + 1)


def make_room(chat_log: ChatLog) -> None:
    """Shorten the history after a server said that the context is full."""
    contents, emptied = chat_log.content, False
    for at, content in enumerate(contents):
        if isinstance(content, ToolResultContent) and content.result is not _REMOVED:
            contents[at], emptied = replace(content, result=_REMOVED), True
    last = contents[-1]
    if not emptied and isinstance(last, AssistantContent):
        # The words alone are too many, so the next turn starts without them.
        contents[-1] = replace(last, native=replace(last.native, tokens=sys.maxsize))


def _tokens(content: Content) -> int:
    """Estimate the size of a message."""
    if isinstance(content, ToolResultContent):
        return len(json_bytes(content.result.data)) // _BYTES_PER_TOKEN
    size = len((content.content or "").encode(errors="replace"))
    if isinstance(content, AssistantContent):
        size += sum(
            len(json_bytes(call.tool_args)) for call in content.tool_calls or ()
        )
    return size // _BYTES_PER_TOKEN


def _counted(contents: list[Content], sizes: list[int]) -> int:
    """Return the server's count at the last reply, plus what came after it."""
    for at, content in reversed(list(enumerate(contents))):
        if isinstance(content, AssistantContent):
            tokens = content.native.tokens if isinstance(content.native, Native) else 0
            return tokens + sum(sizes[at + 1 :])
    return 0
