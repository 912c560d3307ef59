"""What the household asked an agent to remember: a Markdown list, oldest first."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
import re

from ..files import FileError
from ..files.guard.names import fold
from ..files.write.edits import Original

MEMORY_FILE = "memory.md"
MAX_FACT_CHARS = 1000
_MAX_SUGGESTIONS = 5
_LINE = re.compile(r"[^\r\n]+(?:\r\n|\r|\n|\Z)")
_MARKER = re.compile(r"\s*(?:[-*+]|\d+[.)])\s+")
_DATE = re.compile(r"\d{4}-\d\d-\d\d: ")
_NO_FACT = re.compile(r"\s*+#+\s|[-=*_\s]*+$")


def newest_memories(text: str) -> Iterator[str]:
    """Yield the facts, last line first, each with its date if it has one.

    The owner may have typed some, so every line counts but headings and rules.
    """
    for line in reversed(_LINE.findall(text)):
        if not _NO_FACT.match(line):
            yield _unmarked(line)


@dataclass(slots=True)
class Remembering:
    """A change that adds one line, and drops at most one."""

    fact: str
    replaces: str
    today: date
    dropped: str | None = None

    def __call__(self, file: Original) -> bytes:
        """Return the file's new bytes."""
        if not 0 < len(fact := _one_line(self.fact)) <= MAX_FACT_CHARS:
            raise FileError("invalid_fact", MEMORY_FILE, limit=MAX_FACT_CHARS)
        if old := self._outdated(file.text):
            self.dropped = _unmarked(old[0])
            file = replace(file, text=file.text[: old.start()] + file.text[old.end() :])
        dated = f"{self.today.isoformat()}: {fact}"
        # Of two equal lines, `replaces` could never name one.
        is_known = fold(dated) in map(fold, newest_memories(file.text))
        return file.appended("" if is_known else f"- {dated}\n")

    def _outdated(self, text: str) -> re.Match[str] | None:
        if not (wanted := fold(_one_line(self.replaces))):
            return None
        found = [
            one for one in _LINE.finditer(text) if wanted in fold(_one_line(one[0]))
        ]
        if len(found) > 1:
            # A fact that is part of a longer one is named by quoting all of it.
            whole = [one for one in found if wanted in _spellings(one[0])]
            if len(whole) == 1:
                return whole[0]
            error = FileError("memory_not_unique", MEMORY_FILE, count=len(found))
            error.suggestions = [
                _unmarked(one[0])[:MAX_FACT_CHARS] for one in found[-_MAX_SUGGESTIONS:]
            ]
            raise error
        return found[0] if found else None


def _spellings(line: str) -> tuple[str, str]:
    """Return a line's folded fact, with and without its date."""
    dated = fold(_unmarked(line))
    return dated, dated[found.end() :] if (found := _DATE.match(dated)) else dated


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _unmarked(line: str) -> str:
    marker = _MARKER.match(line)
    return _one_line(line[marker.end() :] if marker else line)
