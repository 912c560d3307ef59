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
_FIRST_CHARACTERS = frozenset(mark[0] for mark in _MARKS)
_LONGEST = max(map(len, _MARKS))

# A reply that begins like this may be a call written as bare JSON.
_JSON_START = re.compile(r"(?:```(?:json)?\s*)?(?:\[\s*)?\{")
_BEFORE_JSON = re.compile(r"(?:`{1,3}(?:j|js|jso|json)?\s*)?(?:\[\s*)?")
_CALLED = re.compile(r'"(?:name|function|tool)"\s*:\s*"([^"]+)"')

# This much of what follows a call's mark tells a call from words about the mark.
_LOOK_AHEAD = 200
# The rest of the mark, perhaps a name, and then the arguments or a further tag.
_CALL_BODY = re.compile(r"[^\s{[(<]*\s*[^\s{[(<]*(?:[{[]|<(?!/)|(?<=\w)\()|\s*$")
_FENCE_ONLY = re.compile(r"(?:```\w{0,10}\s{0,2})?")
_OPENING_CHARS = 20
_WORD = re.compile(r"[\w-]+")


class MarkupFilter:
    """Splits streamed text into answer and thinking, and withholds tool calls."""

    def __init__(self, tool_names: Iterable[str]) -> None:
        """Start a reply."""
        self.holds_call = False
        self._tool_names = set(tool_names)
        self._held = ""
        self._thinking_ends: str | None = None
        self._opening = ""
        """How the answer began. It is empty until the answer does."""
        self._in_code = False
        self._quoted_ends: set[str] = set()

    def feed(self, text: str) -> Iterator[TextDelta | ThinkingDelta]:
        """Yield as much as cannot turn out to be markup."""
        if self.holds_call:
            return
        self._held += text
        if self._opening and _FIRST_CHARACTERS.isdisjoint(self._held):
            yield from self._release(len(self._held))
            return
        yield from self._take_marks(more_follows=True)
        if not self._next_mark() and not self._may_be_json_call():
            tail = self._held[-_LONGEST:]
            unsure = next(
                (len(tail) - at for at in range(len(tail)) if tail[at:] in _STARTS), 0
            )
            yield from self._release(len(self._held) - unsure)

    def finish(self) -> Iterator[TextDelta | ThinkingDelta]:
        """Yield the rest."""
        yield from self._take_marks(more_follows=False)
        if self._may_be_json_call() and self._tool_names.intersection(
            _CALLED.findall(self._held)
        ):
            self.holds_call = True
        else:
            yield from self._release(len(self._held))

    def _take_marks(self, *, more_follows: bool) -> Iterator[TextDelta | ThinkingDelta]:
        """Act on each mark that is held, up to one that cannot be judged yet."""
        while mark := self._next_mark():
            yield from self._release(self._held.index(mark))
            after = self._held.removeprefix(mark)
            if mark in _CALLS:
                if more_follows and len(after) < _LOOK_AHEAD:
                    return
                if self._is_call(after[:_LOOK_AHEAD]):
                    self.holds_call, self._held = True, ""
                else:
                    yield from self._release(len(mark))
            elif self._is_quoted(mark):
                self._quoted_ends.add(_THINKING.get(mark, mark))
                yield from self._release(len(mark))
            else:
                self._held, self._thinking_ends = after, _THINKING.get(mark)

    def _is_call(self, after: str) -> bool:
        """Tell a call from a quoted mark. After words, it has to name a real tool."""
        words = _WORD.findall(after)
        has_body = bool(_CALL_BODY.match(after)) or after.startswith(
            tuple(f"{name}>" for name in self._tool_names)
        )
        if _FENCE_ONLY.fullmatch(self._opening):
            return has_body
        return has_body and not self._in_code and not self._tool_names.isdisjoint(words)

    def _is_quoted(self, mark: str) -> bool:
        """Return whether a mark of thinking is only a part of the answer."""
        if self._thinking_ends or not self._opening:
            return False
        return mark in _THINKING or mark in self._quoted_ends or self._in_code

    def _next_mark(self) -> str | None:
        if self._thinking_ends:
            return self._thinking_ends if self._thinking_ends in self._held else None
        return match[0] if (match := _MARK.search(self._held)) else None

    def _may_be_json_call(self) -> bool:
        if self._opening or self._thinking_ends or not self._tool_names:
            return False
        start = self._held.lstrip()
        return bool(_JSON_START.match(start) or _BEFORE_JSON.fullmatch(start))

    def _release(self, count: int) -> Iterator[TextDelta | ThinkingDelta]:
        text, self._held = self._held[:count], self._held[count:]
        if not (self._thinking_ends or self._opening):
            text = text.lstrip()
        if text and self._thinking_ends:
            yield ThinkingDelta(text)
        elif text:
            self._opening = (self._opening + text)[:_OPENING_CHARS]
            if text.count("`") % 2:
                self._in_code = not self._in_code
            yield TextDelta(text)
