"""Assemble a reply from the chunks of Ollama's chat."""

from collections.abc import Iterator
from dataclasses import dataclass

from ollama import ChatResponse

from homeassistant.helpers.json import json_dumps

from ..base import Event, ModelRequest, Reply, ThinkingDelta, ToolCall, Usage
from ..errors import Failure, ProviderError
from ..markup import MarkupFilter


@dataclass(frozen=True, slots=True)
class OllamaThinking:
    """The reasoning that led to some calls, which goes back with their results."""

    text: str


class OllamaStream:
    """One reply under way."""

    def __init__(self, request: ModelRequest) -> None:
        """Start a reply."""
        self._markup = MarkupFilter(tool.name for tool in request.tools)
        self._thinking: list[str] = []
        self._calls: list[ToolCall] = []
        self._last: ChatResponse | None = None

    def feed(self, chunk: ChatResponse) -> Iterator[Event]:
        """Take one chunk."""
        self._last, message = chunk, chunk.message
        if message.thinking:
            self._thinking.append(message.thinking)
            yield ThinkingDelta(message.thinking)
        if message.content:
            yield from self._markup.feed(message.content)
        self._calls += (
            ToolCall("", call.function.name, json_dumps(call.function.arguments))
            for call in message.tool_calls or ()
        )

    def finish(self) -> Iterator[Event]:
        """Yield what was held back, then the reply."""
        if (last := self._last) is None or not last.done:
            raise ProviderError(Failure.STREAM_BROKEN)
        usage = Usage(last.prompt_eval_count or 0, 0, last.eval_count or 0)
        yield from self._markup.finish()
        if self._markup.holds_call and not self._calls:
            # Ollama always parses calls, and passes on as text those that it cannot.
            raise ProviderError(Failure.MALFORMED_CALL, usage=usage)
        yield Reply(
            calls=self._calls,
            usage=usage,
            native=OllamaThinking("".join(self._thinking)) if self._calls else None,
            cut_off=last.done_reason == "length",
        )
