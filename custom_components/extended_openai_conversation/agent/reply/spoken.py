"""Take the Markdown out of a streamed reply, as a voice would read it out."""

import re

_MAX_MARKED_CHARS = 300  # Speech waits while marked words are being held back.
_FENCE = "```"
_START = re.compile(r"[*_`\[#]")
_CODE = re.compile(r"`(?P<words>[^`\n]+)`")
# 2*3*4, *.pdf, pass**wo**rd, snake_case and __init__.py are no emphasis. Chinese has
# no spaces around it.
_EMPHASIS = re.compile(
    r"(?:(?<![\w*/])(?=\*[^*.]|__?[^_])|(?<![A-Za-z\d*])(?=\*\*))"
    r"(?P<mark>(?P<bold>\*{2,3})|\*|_{1,2})(?![\s*])(?(bold)|(?!_))"
    r"(?P<words>(?:`[^`\n]*`|[^`\n])+?(?<!\s))(?(bold)|(?<!_))"
    r"(?P=mark)(?(bold)(?!\*)|(?![\w*/]|\.\w))"
)
_LINK = re.compile(r"(?<!!)\[(?P<words>[^\[\]\n]+)\]\((?:[^()\n]|\([^()\n]*\))*\)")
_HEADING = re.compile(r"#{1,6} +(?P<words>)")
_FENCE_LINE = re.compile(r"```\w*(?P<words>)(?=\n|\Z)")


class SpokenFilter:
    """Passes text on as soon as it cannot be markup.

    Assist shows and speaks the same text, so there only asterisks and underscores go.
    With `voice_only`, so do headings, backticks and the addresses of links.
    """

    def __init__(self, *, voice_only: bool) -> None:
        """Start with nothing held back."""
        self._voice_only = voice_only
        self._line = ""
        """The start of the current line, which has been passed on."""
        self._held = ""
        self._in_fence = False

    def feed(self, text: str, *, final: bool = False) -> str:
        """Return the text that is now known to be plain."""
        text, position = self._line + self._held + text, len(self._line)
        plain = []
        while found := _START.search(text, position):
            plain.append(text[position : found.start()])
            position = found.start()
            if (step := self._step(text, position, final=final)) is None:
                break
            words, position = step
            plain.append(words)
        else:
            plain.append(text[position:])
            position = len(text)
        self._line = text[:position].rpartition("\n")[2][-_MAX_MARKED_CHARS:]
        self._held = text[position:]
        return "".join(plain)

    def _step(self, text: str, start: int, *, final: bool) -> tuple[str, int] | None:
        """Return what to say for the markup at a place and its end, or None to wait."""
        char, limit = text[start], start + _MAX_MARKED_CHARS
        before = text[text.rfind("\n", 0, start) + 1 : start]
        is_settled = final or len(text) > limit or "\n" in text[start:]
        if not before.strip() and _FENCE.startswith(text[start : start + 3]):
            if not is_settled:
                return None
            if fence := _FENCE_LINE.match(text, start):
                self._in_fence = not self._in_fence
                return "" if self._voice_only else fence[0], fence.end()
        pattern = self._pattern(char, before)
        if not pattern:
            return char, start + 1
        if char == "*" and text[start + 1 : start + 2] == " ":
            return "*" if before.strip() else "-", start + 1
        marked = pattern.match(text, start, limit)
        # Only what follows a full stop tells a sentence's end from a file's name.
        if marked and (is_settled or text[marked.end() :] not in ("", ".")):
            if char == "`":
                return marked["words" if self._voice_only else 0], marked.end()
            inner = SpokenFilter(voice_only=self._voice_only)
            return inner.feed(marked["words"], final=True), marked.end()
        return (char, start + 1) if is_settled else None

    def _pattern(self, char: str, before: str) -> re.Pattern[str] | None:
        """Return the pattern of the markup that a character can begin here."""
        if self._in_fence or (char == "_" and before[-1:].isalnum()):
            return None
        if char in "*_":
            return _EMPHASIS
        if char == "`":
            return _CODE
        if not self._voice_only:
            return None
        return _LINK if char == "[" else None if before else _HEADING
