"""Assemble a reply from the chunks of streamGenerateContent."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from homeassistant.helpers.json import json_dumps

from ..base import ModelRequest, Reply, TextDelta, ThinkingDelta, ToolCall, Usage
from ..errors import Failure, ProviderError
from ..markup import MarkupFilter

_BLOCKED = ("SAFETY", "RECITATION", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII")
_BAD_CALL = ("MALFORMED_FUNCTION_CALL", "UNEXPECTED_TOOL_CALL", "TOO_MANY_TOOL_CALLS")


@dataclass(slots=True)
class SignedParts:
    """The thought signatures of a reply, which Gemini wants back with it."""

    signature: str | None = None
    """The signature of the text."""
    calls: list[dict[str, Any]] = field(default_factory=list)
    """The parts as they came, each with its id and signature."""


class GeminiStream:
    """One reply under way."""

    def __init__(self, request: ModelRequest) -> None:
        """Start a reply."""
        self._usage = Usage()
        names = (tool.name for tool in request.tools)
        # Data may quote anything, and is not spoken.
        self._markup = None if request.output_schema else MarkupFilter(names)
        self._signed = SignedParts()
        self._finish_reason = ""

    def feed(
        self, chunks: Iterable[dict[str, Any]]
    ) -> Iterator[TextDelta | ThinkingDelta]:
        """Take the chunks that arrived together, and yield their text as one."""
        text: list[str] = []
        thinking: list[str] = []
        for chunk in chunks:
            if counts := chunk.get("usageMetadata"):
                self._usage = _usage(counts)
            if candidates := chunk.get("candidates"):
                first = candidates[0]
                self._finish_reason = first.get("finishReason") or self._finish_reason
                for part in (first.get("content") or {}).get("parts") or ():
                    self._take(part, thinking if part.get("thought") else text)
            elif (chunk.get("promptFeedback") or {}).get("blockReason"):
                raise ProviderError(Failure.BLOCKED, usage=self._usage)
        if thinking:
            yield ThinkingDelta("".join(thinking))
        if words := "".join(text):
            yield from self._markup.feed(words) if self._markup else [TextDelta(words)]

    def _take(self, part: dict[str, Any], words: list[str]) -> None:
        if "functionCall" in part:
            self._signed.calls.append(part)
            return
        if text := part.get("text"):
            words.append(text)
        self._signed.signature = part.get("thoughtSignature") or self._signed.signature

    def finish(self) -> Iterator[TextDelta | ThinkingDelta | Reply]:
        """Yield the rest and the Reply, or raise why there is none."""
        if self._finish_reason.endswith(_BLOCKED):
            raise ProviderError(Failure.BLOCKED, usage=self._usage)
        if self._markup:
            yield from self._markup.finish()
        as_text = self._markup and self._markup.holds_call and not self._signed.calls
        if as_text or self._finish_reason in _BAD_CALL:
            raise ProviderError(Failure.MALFORMED_CALL, usage=self._usage)
        if self._finish_reason not in ("STOP", "MAX_TOKENS"):
            raise ProviderError(Failure.STREAM_BROKEN, usage=self._usage)
        calls = [part["functionCall"] for part in self._signed.calls]
        yield Reply(
            calls=[
                ToolCall(
                    call.get("id") or "",
                    call["name"],
                    json_dumps(call.get("args") or {}),
                )
                for call in calls
            ],
            usage=self._usage,
            native=self._signed,
            cut_off=self._finish_reason == "MAX_TOKENS",
        )


def _usage(counts: dict[str, int]) -> Usage:
    return Usage(
        counts.get("promptTokenCount", 0) + counts.get("toolUsePromptTokenCount", 0),
        counts.get("cachedContentTokenCount", 0),
        counts.get("candidatesTokenCount", 0) + counts.get("thoughtsTokenCount", 0),
    )
