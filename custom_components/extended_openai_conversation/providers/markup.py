"""Keep a model's own markup out of speech when its server leaves it in the text."""

from collections.abc import Iterable, Iterator
import re

from .base import TextDelta, ThinkingDelta

_THINKING = {f"<{tag}>": f"</{tag}>" for tag in ("think", "thinking", "thought")} | {
    "[THINK]": "[/THINK]"
}
_CALLS = (
    *("<tool_call>", "<toolcall>", "<function=", "<function_call", "[TOOL_CALLS]"),
    *("<|tool_call", "<|python_tag|>", "<\uff5ctool\u2581call", "```tool_c"),
)
# Some chat templates open the thinking themselves, so only its end is seen.
_MARKS = (*_THINKING, *_THINKING.values(), *_CALLS)
_MARK = re.compile("|".join(map(re.escape, _MARKS)))
_STARTS = frozenset(mark[:end] for mark in _MARKS for end in range(1, len(mark)))
_LONGEST = max(map(len, _MARKS))

# A reply that begins like this may be a call written as bare JSON.
_JSON_START = re.compile(r"(?:```(?:json)?\s*)?(?:\[\s*)?\{")
_BEFORE_JSON = re.compile(r"(?:`{1,3}(?:j|js|jso|json)?\s*)?(?:\[\s*)?")
_CALLED = re.compile(r'"(?:name|function|tool)"\s*:\s*"([^"]+)"')


class MarkupFilter:
    """Splits streamed text into answer and thinking, and withholds tool calls."""

    def __init__(self, tool_names: Iterable[str]) -> None:
        """Start a reply."""
        self.holds_call = False
        self._tool_names = set(tool_names)
        self._held = ""
        self._thinking_ends: str | None = None
        self._answering = False

    def feed(self, text: str) -> Iterator[TextDelta | ThinkingDelta]:
        """Yield as much as cannot turn out to be markup."""
        if self.holds_call:
            return
        self._held += text
        while mark := self._next_mark():
            yield from self._release(self._held.index(mark))
            if self._answering and mark in _THINKING:
                yield from self._release(len(mark))  # The answer only quotes it.
                continue
            self._held = self._held.partition(mark)[2]
            if mark in _CALLS:
                self.holds_call, self._held = True, ""
            self._thinking_ends = _THINKING.get(mark)
        if not self._may_be_json_call():
            tail = self._held[-_LONGEST:]
            unsure = next(
                (len(tail) - at for at in range(len(tail)) if tail[at:] in _STARTS), 0
            )
            yield from self._release(len(self._held) - unsure)

    def finish(self) -> Iterator[TextDelta | ThinkingDelta]:
        """Yield the rest."""
        if self._may_be_json_call() and self._tool_names.intersection(
            _CALLED.findall(self._held)
        ):
            self.holds_call = True
        else:
            yield from self._release(len(self._held))

    def _next_mark(self) -> str | None:
        if self._thinking_ends:
            return self._thinking_ends if self._thinking_ends in self._held else None
        return match[0] if (match := _MARK.search(self._held)) else None

    def _may_be_json_call(self) -> bool:
        if self._answering or self._thinking_ends or not self._tool_names:
            return False
        start = self._held.lstrip()
        return bool(_JSON_START.match(start) or _BEFORE_JSON.fullmatch(start))

    def _release(self, count: int) -> Iterator[TextDelta | ThinkingDelta]:
        text, self._held = self._held[:count], self._held[count:]
        if not (self._thinking_ends or self._answering):
            text = text.lstrip()
        if text and self._thinking_ends:
            yield ThinkingDelta(text)
        elif text:
            self._answering = True
            yield TextDelta(text)
