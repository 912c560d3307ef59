"""Assemble a reply from the events of the Responses API."""

from collections.abc import Iterable, Iterator
from http import HTTPStatus
from itertools import groupby
from typing import Any

from ..base import Event, ModelRequest, Reply, ThinkingDelta, ToolCall, Usage
from ..errors import Failure, ProviderError, error_from_body
from ..markup import MarkupFilter

type Json = dict[str, Any]

CALL = "function_call"

_TEXT = ("response.output_text.delta", "response.refusal.delta")
_THINKING = ("response.reasoning_summary_text.delta", "response.reasoning_text.delta")
_ENDS = ("response.completed", "response.incomplete", "response.failed")


class ResponsesStream:
    """One reply under way."""

    def __init__(self, request: ModelRequest) -> None:
        """Start a reply."""
        self._markup = MarkupFilter(tool.name for tool in request.tools)
        self._wants_json = request.output_schema is not None
        self._items: list[Json] = []
        self._response: Json | None = None
        self._calls_begun = 0
        self._has_text = False
        self._is_commentary = False

    def feed(self, events: Iterable[Json]) -> Iterator[Event]:
        """Take the events that arrived together, and yield their text as one."""
        pieces = [piece for event in events for piece in self._take(event)]
        for is_thinking, run in groupby(pieces, lambda piece: piece[0]):
            text = "".join(piece[1] for piece in run)
            if is_thinking:
                yield ThinkingDelta(text)
            else:
                yield from self._markup.feed(text)

    def _take(self, event: Json) -> Iterator[tuple[bool, str]]:
        """Yield an event's text, and whether it is thinking."""
        kind = event.get("type")
        if kind in _TEXT:
            self._has_text = self._has_text or not self._is_commentary
            yield self._is_commentary, event["delta"]
        elif kind in _THINKING:
            yield True, event["delta"]
        elif kind == "response.output_item.added":
            item = event["item"]
            if item["type"] == CALL:
                self._calls_begun += 1
            elif item["type"] == "message":
                self._is_commentary = self._is_commentary_on_json(item)
                if self._has_text:
                    yield self._is_commentary, "\n\n"
        elif kind == "response.output_item.done":
            self._items.append(event["item"])
        elif kind in _ENDS:
            self._response = {"status": kind.partition(".")[2]} | event["response"]
        elif kind == "error":
            raise error_from_body(HTTPStatus.OK, event)
        elif event.get("object") == "response":  # It was not streamed.
            self._response = event

    def _is_commentary_on_json(self, message: Json) -> bool:
        return self._wants_json and message.get("phase") == "commentary"

    def finish(self) -> Iterator[Event]:
        """Yield what was held back, then the reply."""
        if (response := self._response) is None:
            raise ProviderError(Failure.STREAM_BROKEN)
        if response.get("status") == "failed":
            raise error_from_body(HTTPStatus.OK, response)
        counts = response.get("usage") or {}
        usage = Usage(
            counts.get("input_tokens") or 0,
            (counts.get("input_tokens_details") or {}).get("cached_tokens") or 0,
            counts.get("output_tokens") or 0,
        )
        reason = (response.get("incomplete_details") or {}).get("reason")
        if reason == "content_filter":
            raise ProviderError(Failure.BLOCKED, usage=usage)
        cut_off = response.get("status") == "incomplete"
        # Some servers send the items only at the end, and some only on the way.
        items = max(self._items, response.get("output") or [], key=len)
        calls = [
            ToolCall(
                item.get("call_id") or "", item["name"], item.get("arguments") or ""
            )
            for item in items
            if item["type"] == CALL
        ]
        if len(calls) < self._calls_begun:
            raise ProviderError(
                Failure.CUT_OFF if cut_off else Failure.STREAM_BROKEN, usage=usage
            )
        if not self._has_text:
            said = (
                _text(item) for item in items if not self._is_commentary_on_json(item)
            )
            yield from self._markup.feed("\n\n".join(filter(None, said)))
        yield from self._markup.finish()
        if self._markup.holds_call and not calls:
            raise ProviderError(Failure.UNPARSED_CALL, usage=usage)
        yield Reply(
            calls=calls,
            usage=usage,
            native=None if cut_off else _to_send_back(items),
            cut_off=cut_off,
        )


def _text(item: Json) -> str:
    if item["type"] != "message":
        return ""
    parts = item.get("content") or ()
    return "".join(part.get("text") or part.get("refusal") or "" for part in parts)


def _to_send_back(items: list[Json]) -> list[Json]:
    """Return the items as input, with a mark in the place of each call."""
    kept: list[Json] = []
    for item in items:
        if item["type"] == CALL:
            kept.append({"type": CALL})
        elif text := _text(item):
            message = {"type": "message", "role": "assistant", "content": text}
            kept.append(message | _pick(item, "phase"))
        # Nothing is stored, so an item that is only an id would not be found.
        elif item["type"] == "reasoning" and (
            state := _pick(item, "encrypted_content", "content")
        ):
            kept.append({"summary": []} | _pick(item, "type", "id", "summary") | state)
    # Reasoning is refused without the item that it led to.
    while kept and kept[-1]["type"] == "reasoning":
        kept.pop()
    return kept


def _pick(item: Json, *keys: str) -> Json:
    return {key: item[key] for key in keys if item.get(key)}
