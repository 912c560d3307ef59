"""Assemble a reply from Chat Completions chunks, as real servers send them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from homeassistant.helpers.json import json_dumps
from homeassistant.util.json import json_loads

from ..base import Event, ModelRequest, Reply, ThinkingDelta, ToolCall, Usage
from ..errors import Failure, ProviderError
from ..http.sse import DONE
from ..markup import MarkupFilter

_FAILURES = {
    "content_filter": Failure.BLOCKED,
    "error": Failure.STREAM_BROKEN,
    "insufficient_system_resource": Failure.STREAM_BROKEN,
}


@dataclass(slots=True)
class ReasoningFields:
    """A reply's reasoning, which its server wants back on the message and calls."""

    message: dict[str, Any] = field(default_factory=dict)
    calls: dict[int, dict[str, Any]] = field(default_factory=dict)


@dataclass(slots=True)
class _Call:
    index: int | None
    id: str = ""
    name: str = ""
    arguments: str = ""
    extra_content: Any = None

    def is_complete(self) -> bool:
        try:
            return isinstance(json_loads(self.arguments), dict)
        except ValueError:
            return False


class ChatStream:
    """One reply under way."""

    def __init__(self, request: ModelRequest) -> None:
        """Start a reply."""
        self._markup = MarkupFilter(tool.name for tool in request.tools)
        self._calls: list[_Call] = []
        self._reasoning = ReasoningFields()
        self._usage = Usage()
        self._finish_reason: str | None = None

    def feed(self, chunks: Iterable[dict[str, Any]]) -> Iterator[Event]:
        """Take the chunks that arrived together, and yield their text as one."""
        text: list[str] = []
        thinking: list[str] = []
        for chunk in chunks:
            if chunk is DONE:
                self._finish_reason = self._finish_reason or "stop"
            if usage := chunk.get("usage"):
                self._usage = _usage(usage)
            if choices := chunk.get("choices"):
                choice = choices[0]
                self._finish_reason = choice.get("finish_reason") or self._finish_reason
                if delta := choice.get("delta") or choice.get("message"):
                    self._take(delta, text, thinking)
        if thinking:
            yield ThinkingDelta("".join(thinking))
        if text:
            yield from self._markup.feed("".join(text))

    def _take(
        self, delta: dict[str, Any], text: list[str], thinking: list[str]
    ) -> None:
        content = delta.get("content") or delta.get("refusal")
        if isinstance(content, list):  # Mistral's reasoning models
            for part in content:
                text.append(part.get("text") or "")
                thinking += (one.get("text", "") for one in part.get("thinking", ()))
        elif content:
            text.append(content)
        fields = self._reasoning.message
        name = "reasoning_content" if delta.get("reasoning_content") else "reasoning"
        if thought := delta.get(name):
            fields[name] = fields.get(name, "") + thought
            thinking.append(thought)
        if details := delta.get("reasoning_details"):
            _merge_details(fields.setdefault("reasoning_details", []), details)
        for piece in delta.get("tool_calls") or ():
            self._take_call(piece)

    def _take_call(self, piece: dict[str, Any]) -> None:
        function = piece.get("function") or {}
        index, call_id, name = piece.get("index"), piece.get("id"), function.get("name")
        arguments = function.get("arguments") or ""
        if not isinstance(arguments, str):
            arguments = json_dumps(arguments)
        # Neither the index nor the id can be relied on: servers leave them out,
        # repeat them in every piece, and give all calls the same.
        candidates = [call for call in self._calls if index in (None, call.index)]
        candidates = [call for call in candidates if call.id == call_id] or candidates
        call = candidates[-1] if candidates else None
        if (
            call is None
            or (name and call.name and name != call.name)
            or (name and call_id and call.id and call_id != call.id)
            or (arguments.lstrip().startswith("{") and call.is_complete())
            or (name and not call_id and not arguments and call.is_complete())
        ):
            if call and not name and call.arguments == "{}":
                call.arguments = ""  # It was a placeholder for what follows.
            else:
                call = _Call(index, name=call.name if call else "")
                self._calls.append(call)
        call.id = call.id or call_id or ""
        call.name = name or call.name
        call.arguments += arguments
        call.extra_content = piece.get("extra_content") or call.extra_content

    def finish(self) -> Iterator[Event]:
        """Yield what was held back, then the reply."""
        if failure := _FAILURES.get(self._finish_reason or ""):
            raise ProviderError(failure, usage=self._usage)
        calls = [call for call in self._calls if call.name]
        # Some servers just hang up after a call. One with whole arguments is safe.
        if self._finish_reason is None and not (
            calls and all(call.is_complete() for call in calls)
        ):
            raise ProviderError(Failure.STREAM_BROKEN)
        yield from self._markup.finish()
        if self._markup.holds_call and not calls:
            raise ProviderError(Failure.UNPARSED_CALL, usage=self._usage)
        if "reasoning_details" in self._reasoning.message:  # They hold the same text.
            self._reasoning.message.pop("reasoning", None)
        self._reasoning.calls = {
            position: {"extra_content": call.extra_content}
            for position, call in enumerate(calls)
            if call.extra_content
        }
        yield Reply(
            calls=[ToolCall(call.id, call.name, call.arguments) for call in calls],
            usage=self._usage,
            native=self._reasoning,
            cut_off=self._finish_reason in ("length", "model_length"),
        )


def _usage(usage: dict[str, Any]) -> Usage:
    prompt = usage.get("prompt_tokens") or 0
    details = usage.get("prompt_tokens_details") or {}
    # xAI and Gemini count reasoning only in the total.
    beyond_prompt = (usage.get("total_tokens") or 0) - prompt
    return Usage(
        prompt,
        details.get("cached_tokens") or usage.get("prompt_cache_hit_tokens") or 0,
        max(usage.get("completion_tokens") or 0, beyond_prompt),
    )


def _merge_details(merged: list[dict[str, Any]], pieces: list[dict[str, Any]]) -> None:
    """Join OpenRouter's reasoning blocks, whose text is streamed in pieces."""
    for piece in pieces:
        key = {"reasoning.text": "text", "reasoning.summary": "summary"}.get(
            piece.get("type", "")
        )
        last = merged[-1] if merged else {}
        if key and all(last.get(same) == piece.get(same) for same in ("type", "index")):
            joined = (last.get(key) or "") + (piece.get(key) or "")
            last.update({name: value for name, value in piece.items() if value})
            last[key] = joined
        else:
            merged.append(dict(piece))
