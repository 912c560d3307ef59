"""Assemble a reply from the events of the Messages API."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from homeassistant.helpers.json import json_dumps

from ..base import Event, ModelRequest, Reply, ThinkingDelta, ToolCall, Usage
from ..errors import Failure, ProviderError
from ..markup import MarkupFilter
from .history import THINKING_TYPES, ContentBlock, ThinkingReplay, outline_of

_DELTA_FIELDS = {
    "text_delta": "text",
    "thinking_delta": "thinking",
    "signature_delta": "signature",
    "input_json_delta": "partial_json",
}
_FAILURES = {
    None: Failure.STREAM_BROKEN,
    "refusal": Failure.BLOCKED,
    "model_context_window_exceeded": Failure.CONTEXT_FULL,
}


class AnthropicStream:
    """One reply under way."""

    def __init__(self, request: ModelRequest) -> None:
        """Start a reply."""
        self._markup = MarkupFilter(tool.name for tool in request.tools)
        self._outline = outline_of(request.messages)
        self._starts: list[ContentBlock] = []
        self._positions: dict[int, int] = {}
        self._pieces: defaultdict[tuple[int, str], list[str]] = defaultdict(list)
        self._unsent: dict[str, list[str]] = {}
        self._usage: dict[str, Any] = {}
        self._stop_reason: str | None = None

    def feed(self, events: Iterable[dict[str, Any]]) -> Iterator[Event]:
        """Take the events that arrived together, and yield their text as one."""
        self._unsent = {"thinking": [], "text": []}
        for event in events:
            match event.get("type"):
                case "content_block_delta":
                    delta = event["delta"]
                    if field := _DELTA_FIELDS.get(delta["type"]):
                        self._add(event["index"], field, delta.get(field))
                case "content_block_start":
                    self._start(event["index"], event["content_block"])
                case "message_start":
                    self._take_message(event["message"])
                case "message":  # The reply was not streamed.
                    self._take_message(event)
                case "message_delta":
                    self._take_message(event["delta"] | {"usage": event.get("usage")})
                case "message_stop":
                    self._stop_reason = self._stop_reason or "end_turn"
        if thinking := "".join(self._unsent["thinking"]):
            yield ThinkingDelta(thinking)
        if text := "".join(self._unsent["text"]):
            yield from self._markup.feed(text)

    def _take_message(self, message: dict[str, Any]) -> None:
        for index, block in enumerate(message.get("content") or ()):
            self._start(index, block)
        self._stop_reason = message.get("stop_reason") or self._stop_reason
        # The counts are running totals, and a later event may leave some out.
        usage = message.get("usage") or {}
        self._usage |= {key: count for key, count in usage.items() if count}

    def _start(self, index: int, block: ContentBlock) -> None:
        # Some servers give several blocks the same index.
        self._positions[index] = len(self._starts)
        self._starts.append(block)
        for field in ("text", "thinking", "signature"):
            self._add(index, field, block.get(field))

    def _add(self, index: int, field: str, piece: str | None) -> None:
        if piece:
            self._pieces[self._positions[index], field].append(piece)
            if field in self._unsent:
                self._unsent[field].append(piece)

    def _joined(self, at: int, *fields: str) -> dict[str, str]:
        return {field: "".join(self._pieces[at, field]) for field in fields}

    def finish(self) -> Iterator[Event]:
        """Yield what was held back, then the reply."""
        fresh, written, cached, output = (
            self._usage.get(f"{kind}_tokens", 0)
            for kind in ("input", "cache_creation_input", "cache_read_input", "output")
        )
        usage = Usage(fresh + written + cached, cached, output)
        if failure := _FAILURES.get(self._stop_reason):
            raise ProviderError(failure, usage=usage)
        yield from self._markup.finish()
        blocks: list[ContentBlock] = []
        calls: list[ToolCall] = []
        for at, start in enumerate(self._starts):
            match start["type"]:
                case "text":
                    blocks.append({"type": "text"} | self._joined(at, "text"))
                case "thinking":
                    blocks.append(start | self._joined(at, "thinking", "signature"))
                case "redacted_thinking":
                    blocks.append(start)
                case "tool_use":
                    blocks.append(start)
                    arguments = "".join(self._pieces[at, "partial_json"])
                    arguments = arguments or json_dumps(start.get("input") or {})
                    calls.append(
                        ToolCall(start.get("id") or "", start["name"], arguments)
                    )
        if self._markup.holds_call and not calls:
            raise ProviderError(Failure.UNPARSED_CALL, usage=usage)
        thought = any(block["type"] in THINKING_TYPES for block in blocks)
        yield Reply(
            calls=calls,
            usage=usage,
            native=ThinkingReplay(blocks, self._outline) if thought and calls else None,
            cut_off=self._stop_reason == "max_tokens",
        )
