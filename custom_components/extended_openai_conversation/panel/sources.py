"""Tell the page where an answer came from, and which words to mark there."""

from collections.abc import Iterable, Sequence
from itertools import takewhile
from pathlib import PurePosixPath
import re
from typing import Any

from homeassistant.components import conversation

from ..files import Citation

_SOUGHT_BY = {"search_files": "query", "grep_files": "pattern"}
_ESCAPE = re.compile(r"\\[a-zA-Z]|\{[\d,]*\}|\[[^]]{0,40}\]")
# A token with a digit, such as an amount or a code. A lone digit is everywhere.
_FIGURE = re.compile(r"\b(?=[\w.,:/-]{0,40}\d)\w[\w.,:/-]{0,40}\w")
_MAX_SOUGHT_CHARS = 700


def sources_of(citations: Iterable[Citation], answer: str) -> list[dict[str, Any]]:
    """Return each page or place once. Those that the answer names come first."""
    places: dict[object, Citation] = {}
    for one in citations:
        places.setdefault((one.path, one.page or one.line), one)
    said = answer.casefold()
    numbers = set(re.findall(r"\d+", said))

    def order(one: Citation) -> tuple[bool, bool, bool]:
        stem = PurePosixPath(one.path.removeprefix("attachment:")).stem.casefold()
        return stem not in said, str(one.page) not in numbers, one.found

    return [
        {"path": one.path, "page": one.page, "line": one.line, "found": one.found}
        for one in sorted(places.values(), key=order)
    ]


def words_of(
    content: Sequence[conversation.Content], question: str, answer: str
) -> str:
    """Return what the model looked for in the last turn, and the figures that it gave.

    Its own words are in the language of the files, which the question may not be.
    """
    turn = takewhile(lambda one: one.role != "user", reversed(content))
    sought = [
        _ESCAPE.sub(" ", str(call.tool_args.get(key, "")))
        for one in turn
        if isinstance(one, conversation.AssistantContent)
        for call in one.tool_calls or ()
        for name, key in _SOUGHT_BY.items()
        if call.tool_name.endswith(name)
    ]
    words = (" ".join(sought) or question)[:_MAX_SOUGHT_CHARS]
    return " ".join([words, *_FIGURE.findall(answer)])
