"""Tell the page where an answer came from, and which words to mark there."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import takewhile
from operator import itemgetter
from pathlib import PurePosixPath
import re
from typing import Any, NamedTuple

from homeassistant.components import conversation
from homeassistant.helpers import llm

from ..files import Citation
from ..files.read.notes import section_at
from ..knowledge.search.marks import Marker
from .lines import MARK

_ESCAPE = re.compile(r"\\[a-zA-Z]|\{[\d,]*\}|\[[^]]{0,40}\]")
_SQL_TEXT = re.compile(r"'([^']*)'")
_SQL_TABLE = re.compile(r"""\bFROM\s+(["'`[][^]"'`]+|\w+)""", re.IGNORECASE)
# A token with a digit, such as an amount or a code. Shorter ones are everywhere.
_FIGURE = re.compile(r"\b(?=[\w.,:/-]{0,40}\d)\w[\w.,:/-]{1,40}\w")
# In a language that is not among these, the words alone lead to the page.
_NAMED_PAGE = re.compile(
    r"\b(?:pages?|p[aá]gin[ae]s?|seiten?|bladzijde|sid[ae]n?|stron\w+"
    r"|(?:p[aá]g|pp?|s|blz)\.) ?(\d{1,5})\b"
)
_MAX_SOUGHT_CHARS = 700
_MAX_READ_CHARS = 100_000
# A sentence of a PDF runs over several lines.
_LINES_TOGETHER = 3


class _Source(NamedTuple):
    path: str
    page: int | None
    line: int | None
    found: bool
    words: str = ""
    """What this place has in common with the question and the answer."""


def sources_of(
    citations: Iterable[Citation], words: str, answer: str
) -> list[dict[str, Any]]:
    """Return each page or place once. Those that the answer names come first."""
    said = answer.casefold()
    pages = set(map(int, _NAMED_PAGE.findall(said)))
    marker = Marker(f"{words} {answer[:_MAX_SOUGHT_CHARS]}")
    places: dict[object, _Source] = {}
    for citation in citations:
        for one in _places(citation, marker, pages):
            places.setdefault((one.path, one.page or one.line), one)

    def order(one: _Source) -> tuple[bool, bool, bool]:
        stem = PurePosixPath(one.path.removeprefix("attachment:")).stem.casefold()
        return stem not in said, one.page not in pages, one.found

    return [one._asdict() for one in sorted(places.values(), key=order)]


def _places(read: Citation, marker: Marker, named: set[int]) -> Iterator[_Source]:
    """Yield where the answer is in what was read: on each named page, or anywhere."""
    if not read.text:
        yield _Source(read.path, read.page, read.line, read.found)
        return
    # For each line, the terms that it has, and how it writes them.
    pages: dict[int | None, dict[int, dict[str, str]]] = {}
    counts = Counter[str]()
    lines = read.text[:_MAX_READ_CHARS].removesuffix("\n").split("\n")
    for number, line in enumerate(lines, read.line or 1):
        is_page_mark = read.page and MARK.fullmatch(line)
        marks = () if is_page_mark else marker.marks(line)
        terms = {term: line[start:end] for start, end, term in marks}
        pages.setdefault(section_at(read.sections, number).page, {})[number] = terms
        counts.update(terms.keys())

    def rarity(terms: Collection[str]) -> float:
        return sum(1 / counts[term] for term in terms)

    def best_on(page: int | None) -> tuple[float, _Source]:
        lines = pages[page]

        def around(number: int) -> dict[str, str]:
            near = (lines.get(number + at, {}) for at in range(_LINES_TOGETHER))
            return {term: word for terms in near for term, word in terms.items()}

        def score(number: int) -> float:
            return rarity(lines[number]) + rarity(around(number))

        line = max(lines, key=score)
        words = " ".join(around(line).values())
        return score(line), _Source(read.path, page, line, False, words)

    if cited := [page for page in pages if page in named]:
        yield from (best_on(page)[1] for page in cited)
    else:
        yield max(map(best_on, pages), key=itemgetter(0))[1]


def last_calls(content: Sequence[conversation.Content]) -> list[llm.ToolInput]:
    """Return the tool calls of the last turn."""
    turn = takewhile(lambda one: one.role != "user", reversed(content))
    return [
        call
        for one in turn
        if isinstance(one, conversation.AssistantContent)
        for call in one.tool_calls or ()
    ]


def sought_words(calls: Sequence[llm.ToolInput], question: str, answer: str) -> str:
    """Return what the model looked for, and the figures that it gave.

    Its own words are in the language of the files, which the question may not be.
    """
    sought = [
        *_arguments(calls, "search_files", "query"),
        *(_ESCAPE.sub(" ", one) for one in _arguments(calls, "grep_files", "pattern")),
        *_in_sql(calls, _SQL_TEXT),
    ]
    words = (" ".join(sought) or question)[:_MAX_SOUGHT_CHARS]
    return " ".join([words, *_FIGURE.findall(answer)])


def sheets_of(calls: Sequence[llm.ToolInput]) -> list[str]:
    """Return the names of the tables that the model queried."""
    return [name.lstrip("\"'`[") for name in _in_sql(calls, _SQL_TABLE)]


def _in_sql(calls: Sequence[llm.ToolInput], pattern: re.Pattern[str]) -> list[str]:
    queries = _arguments(calls, "query_table", "sql")
    return [found for sql in queries for found in pattern.findall(sql)]


def _arguments(calls: Sequence[llm.ToolInput], tool: str, key: str) -> list[str]:
    """Return an argument of each call of a tool. An API gives its name a prefix."""
    return [
        str(call.tool_args.get(key, ""))
        for call in calls
        if call.tool_name.endswith(tool)
    ]
