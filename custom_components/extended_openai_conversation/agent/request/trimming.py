"""Keep a conversation within the context threshold."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
import sys

from homeassistant.components.conversation import (
    AssistantContent,
    ChatLog,
    Content,
    ToolResultContent,
    UserContent,
)
from homeassistant.helpers import llm
from homeassistant.helpers.json import json_bytes

from ...files.conversations import PerConversation
from .history import ReplyState
from .side_results import SideResults

_BYTES_PER_TOKEN = 4
_TOKENS_PER_PICTURE = 1600
# Trimming well below the threshold lets the next turns hit the provider's cache.
_TRIM_TO = 0.75
_REMOVED = llm.ToolResult({"note": "Removed to save space. Call again if needed."})


@dataclass(slots=True)
class _Window:
    start: int = 1
    """Where in the chat log the turns begin that are still sent."""


_WINDOW = PerConversation(_Window)


def kept(chat_log: ChatLog) -> list[Content]:
    """Return the messages that are still sent to the model."""
    return chat_log.content[(_WINDOW.async_get() or _Window()).start :]


def trim(chat_log: ChatLog, side_results: SideResults, threshold: int) -> None:
    """Shorten a long history before a turn: old results go first, then old turns."""
    contents, window = chat_log.content, _WINDOW.async_get() or _Window()
    starts = [
        at for at in range(window.start, len(contents)) if contents[at].role == "user"
    ]
    if len(starts) < 2:
        return
    sizes = [_tokens(content, side_results) for content in contents]
    total = max(sizes[0] + sum(sizes[window.start :]), _counted(contents, sizes))
    if total <= threshold:
        return
    excess = total - threshold * _TRIM_TO
    for at in range(window.start, starts[-1]):
        if excess > 0 and _empty(contents, at, side_results):
            size = _tokens(contents[at], side_results)
            excess, sizes[at] = excess - sizes[at] + size, size
    for start in starts[1:]:
        if excess > 0:
            excess -= sum(sizes[window.start : start])
            window.start = start


def make_room(chat_log: ChatLog, side_results: SideResults) -> None:
    """Shorten the history after a server said that the context is full."""
    contents = chat_log.content
    emptied = [at for at in range(len(contents)) if _empty(contents, at, side_results)]
    last = contents[-1]
    if not emptied and isinstance(last, AssistantContent):
        # The words alone are too many, so the next turn starts without them.
        contents[-1] = replace(last, native=replace(last.native, tokens=sys.maxsize))


def _keys(content: Content) -> list[Hashable]:
    """Return under which keys a message may have side results."""
    if isinstance(content, ToolResultContent):
        return [content.tool_call_id]
    return [*(content.attachments or ())] if isinstance(content, UserContent) else []


def _empty(contents: list[Content], at: int, side_results: SideResults) -> bool:
    """Remove what can be had again from a message. Return whether there was any."""
    content = contents[at]
    had_side_results = [key for key in _keys(content) if side_results.pop(key, None)]
    if isinstance(content, ToolResultContent):
        emptied = replace(content, result=_REMOVED)
        if had_side_results or _tokens(content, side_results) > _tokens(
            emptied, side_results
        ):
            contents[at] = emptied
            return True
    return bool(had_side_results)


def _tokens(content: Content, side_results: SideResults) -> int:
    """Estimate the size of a message."""
    shown = [side_results[key] for key in _keys(content) if key in side_results]
    if isinstance(content, ToolResultContent):
        size = len(json_bytes(content.result.data))
    else:
        size = len((content.content or "").encode(errors="replace"))
        size += sum(len(json_bytes(side.data)) for side in shown)
    if isinstance(content, AssistantContent):
        size += sum(
            len(json_bytes(call.tool_args)) for call in content.tool_calls or ()
        )
    pictures = sum(len(side.pictures) for side in shown)
    return size // _BYTES_PER_TOKEN + pictures * _TOKENS_PER_PICTURE


def _counted(contents: list[Content], sizes: list[int]) -> int:
    """Return the server's count at the last reply, plus what came after it."""
    for at, content in reversed(list(enumerate(contents))):
        if isinstance(content, AssistantContent):
            tokens = (
                content.native.tokens if isinstance(content.native, ReplyState) else 0
            )
            return tokens + sum(sizes[at + 1 :])
    return 0
