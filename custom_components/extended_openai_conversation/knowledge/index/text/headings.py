"""Find the headings of Markdown and plain text, which no extraction has marked."""

from collections.abc import Iterator
from pathlib import PurePosixPath
import re

_PROSE_SUFFIXES = ("", ".md", ".markdown", ".txt", ".text", ".rst")
_HEADING = re.compile(
    r"""^(?:
        (?P<fence>```|~~~).*
      | \#{1,6}[ \t]+(?P<hashed>\S.{0,200}?)[ \t\#]*
      | (?<![^\n]\n)(?:
            (?P<underlined>\w.{0,80})\n(?:={3,}|-{3,})[ \t]*
          | (?P<numbered>\d{1,2}(?:\.\d{1,2})+\.?[ \t]+[^\W\d].{2,60}(?<![.,;]))
          | (?P<alone>\w.{2,60}(?<![.,;!]))(?=\n\n?(?P<below>.+))
        )
    )$""",
    re.MULTILINE | re.VERBOSE,
)
_SPELT_OUT = re.compile(r"[^\W\d]{3}")
_MIN_PARAGRAPH_CHARS = 65


def may_have_headings(name: str) -> bool:
    """Return whether a # starts a heading in a text file, and not a comment."""
    return PurePosixPath(name).suffix.lower() in _PROSE_SUFFIXES


class Headings:
    """Follows one text from start to end, to know when it is within a code block."""

    def __init__(self, name: str) -> None:
        """Only plain text has headings without any markup."""
        self._is_plain = name.lower().endswith((".txt", ".text"))
        self._in_code = False

    def find(self, text: str, start: int, end: int) -> Iterator[tuple[int, int, str]]:
        """Yield the start, end and words of each heading in a stretch."""
        in_code = self._in_code
        for match in _HEADING.finditer(text, start, end):
            if match["fence"]:
                in_code = not in_code
            elif not in_code and match.end() < end and (title := self._title(match)):
                yield match.start(), match.end(), title.strip()

    def passed(self, text: str) -> None:
        """Take note of text that has been dealt with."""
        fences = sum(f"\n{text}".count(fence) for fence in ("\n```", "\n~~~"))
        self._in_code ^= bool(fences % 2)

    def _title(self, match: re.Match[str]) -> str | None:
        if title := match["hashed"] or match["underlined"]:
            return title
        title = match["numbered"] or match["alone"]
        if not self._is_plain or not _SPELT_OUT.search(title):
            return None
        stands_out = (
            match["numbered"]
            or title.isupper()
            or (
                len(match["below"]) >= _MIN_PARAGRAPH_CHARS
                and not match["below"][0].islower()
            )
        )
        return title if stands_out else None
