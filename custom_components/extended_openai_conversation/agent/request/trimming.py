"""Keep each request within the context threshold, and within what the server takes.

Old turns' results go first, then old turns, then this turn's results.
"""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from math import ceil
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

from ...files.conversations import PerConversation
from ...providers.tokens import TOKENS_PER_PICTURE, estimate_tokens
from ..calls.toolbox import Toolbox
from .history import ReplyState

# Trimming well below the threshold lets the next turns hit the provider's cache.
_TRIM_TO = 0.75
# This turn's results get this share of the threshold, however long the prompt is.
_LEAST_SHARE = 0.25
# A result this short stays. It may be all that says that an action has run.
_SHORT_TOKENS = 150
_SHORT_FIELD_TOKENS = 20
_MOST_SHORT_FIELDS = 6

_REMOVED = "This call ran. Its result was removed to save space."
_WITHHELD = "This call ran, but there is no room for its result. Ask for less at once."
_CUT = "The result is cut off here, for lack of room. Ask for a smaller part."


@dataclass(slots=True)
class _Window:
    """What a conversation remembers of being trimmed."""

    start: int = 1
    """Where in the chat log the turns begin that are still sent."""
    ceiling: int | None = None
    """The size to stay under, since the server refused a request as too large."""


_WINDOW = PerConversation(_Window)


class Trimmer:
    """Shortens the conversation during one turn. No message changes its place."""

    def __init__(self, chat_log: ChatLog, toolbox: Toolbox, prompt: str) -> None:
        """Start at the user's message, which the chat log ends with."""
        self._contents = chat_log.content
        self._turn_start = len(self._contents) - 1
        self._side_results = toolbox.side_results
        self._window = _WINDOW.async_get() or _Window()
        self._window.start = min(self._window.start, self._turn_start)
        self._prompt_and_tools = _tokens(prompt) + _tokens(toolbox.specs)
        self._undercount = 0
        """By how much the server's last count was above our estimate."""

    @property
    def kept(self) -> list[Content]:
        """Return the messages that are still sent to the model."""
        return self._contents[self._window.start :]

    def fit(self, threshold: int) -> None:
        """Make room for the next request."""
        last = self._last_reply()
        state = getattr(self._contents[last], "native", None)
        counted = state.tokens if isinstance(state, ReplyState) else 0
        self._undercount = max(0, counted - self._total(last + 1))
        self._trim(threshold)

    def shrink(self, threshold: int) -> bool:
        """Halve a conversation that a server refused. Return whether any of it went."""
        refused, ceiling = self._total(), self._window.ceiling
        self._window.ceiling = (self._prompt_and_tools + refused) // 2
        self._trim(threshold)
        if self._total() < refused:
            return True
        self._window.ceiling = ceiling
        return False

    def _trim(self, threshold: int) -> None:
        ceiling, total = self._window.ceiling, self._total()
        limit = threshold - self._undercount
        if ceiling is not None:
            limit = min(limit, ceiling)
        if total <= limit:
            return
        self._trim_old_turns(total - int(limit * _TRIM_TO))

        results = [
            at
            for at in range(self._turn_start, len(self._contents))
            if self._contents[at].role == "tool_result"
        ]
        total, size = self._total(), sum(map(self._size, results))
        excess = min(total - limit, size - int(threshold * _LEAST_SHARE))
        if ceiling is not None:
            excess = max(excess, total - ceiling)
        self._trim_results(results, excess)

    def _trim_old_turns(self, excess: int) -> None:
        window = self._window
        for at in range(window.start, self._turn_start):
            if excess > 0:
                excess -= self._remove(at)
        for at in range(window.start + 1, self._turn_start + 1):
            if excess > 0 and self._contents[at].role == "user":
                excess -= sum(map(self._size, range(window.start, at)))
                window.start = at

    def _trim_results(self, results: list[int], excess: int) -> None:
        """Remove those that the model has seen, and then the new ones from the end."""
        last_reply = self._last_reply()
        new = [at for at in results if at > last_reply and not self._is_short(at)]
        for at in results:
            if excess > 0 and at < last_reply:
                excess -= self._remove(at)
        for at in reversed(new[1:]):
            if excess > 0:
                excess -= self._replace(at, {"note": _WITHHELD})
        # A function's whole result reaches the model, unless its server refuses that.
        if new and excess > 0 and self._window.ceiling is not None:
            self._cut(new[0], excess)

    def _remove(self, at: int) -> int:
        """Take what can be had again out of a message. Return the tokens saved."""
        content, before = self._contents[at], self._size(at)
        if not isinstance(content, ToolResultContent):
            for key in _keys(content):
                self._side_results.pop(key, None)
            return before - self._size(at)
        if self._is_short(at):
            return 0
        # Such as `path` and `next_offset`, by which the model knows where it was
        fields = [
            field
            for field in self._data(content).items()
            if _tokens(field) <= _SHORT_FIELD_TOKENS
        ]
        return self._replace(at, dict(fields[:_MOST_SHORT_FIELDS]) | {"note": _REMOVED})

    def _cut(self, at: int, excess: int) -> None:
        """Drop a result's first pictures, or keep the start of its longest field."""
        content = self._contents[at]
        assert isinstance(content, ToolResultContent)
        side = self._side_results.get(content.tool_call_id)
        if side and side.pictures:
            side.remove(ceil(excess / TOKENS_PER_PICTURE))
            return
        key, value = max(self._data(content).items(), key=_tokens)
        text = value if isinstance(value, str) else json_dumps(value)
        share = max(0, 1 - (excess + _tokens(_CUT)) / self._size(at))
        self._replace(at, {key: text[: int(len(text) * share)], "note": _CUT})

    def _replace(self, at: int, data: dict[str, Any]) -> int:
        """Put other data in a result's place. Return the tokens saved."""
        content, before = self._contents[at], self._size(at)
        assert isinstance(content, ToolResultContent)
        failed = content.result.error or bool(self._data(content).get("error"))
        self._side_results.pop(content.tool_call_id, None)
        self._contents[at] = replace(content, result=llm.ToolResult(data, error=failed))
        return before - self._size(at)

    def _data(self, content: ToolResultContent) -> dict[str, Any]:
        """Return a result as the model gets it. Another API's may be no mapping."""
        side = self._side_results.get(content.tool_call_id)
        data: object = side.data if side else content.result.data
        return data if isinstance(data, dict) else {"result": data}

    def _last_reply(self) -> int:
        places = reversed(range(len(self._contents)))
        return next((at for at in places if self._contents[at].role == "assistant"), 0)

    def _is_short(self, at: int) -> bool:
        return self._size(at) <= _SHORT_TOKENS

    def _total(self, end: int | None = None) -> int:
        """Estimate the tokens of a request, with the messages before `end` or all."""
        places = range(self._window.start, end or len(self._contents))
        return self._prompt_and_tools + sum(map(self._size, places))

    def _size(self, at: int) -> int:
        """Estimate the tokens of a message."""
        content = self._contents[at]
        sides = list(filter(None, map(self._side_results.get, _keys(content))))
        size = sum(len(side.pictures) for side in sides) * TOKENS_PER_PICTURE
        if isinstance(content, ToolResultContent):
            return size + _tokens(self._data(content))
        if isinstance(content, AssistantContent):
            size += sum(_tokens(call.tool_args) for call in content.tool_calls or ())
        size += sum(_tokens(side.data) for side in sides)
        return size + _tokens(content.content or "")


def _keys(content: Content) -> list[Hashable]:
    """Return under which keys a message may have side results."""
    if isinstance(content, ToolResultContent):
        return [content.tool_call_id]
    return [*(content.attachments or ())] if isinstance(content, UserContent) else []


def _tokens(value: object) -> int:
    """Estimate the tokens of a text, or of data as JSON."""
    return estimate_tokens(value if isinstance(value, str) else json_bytes(value))
