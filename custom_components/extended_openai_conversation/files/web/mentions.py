"""Finding the URLs of one host in text that people and tools wrote."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
import re

from yarl import URL

from ..errors import FileError
from .urls import parse_url

_BRACKETS = re.compile(r"[][(){}]")
# Each can be part of a URL, or end it: a CSV cell, a quotation, Chinese prose.
_SEPARATORS = re.compile(r"[,;']|(?<=[!-~])[^!-~]|[^\w!-~]")
_PUNCTUATION = ".,;:!?*_~'"
_MAX_CUTS = 4


def find_urls(text: str, like: URL) -> set[URL]:
    """Return each https URL on the same host that the text can be read to give.

    A bare `example.com/a` and `http://example.com/a` give `https://example.com/a`.
    """
    names = {like.host_subcomponent or "", like.host or ""}
    lowered = text.lower()
    if not any(name in lowered for name in names):
        return set()
    pattern = (
        r"(?:https?://(?P<user>[^\s/@]{1,256}@)?|(?<![\w@./-]))"
        rf"(?=(?P<rest>(?:{'|'.join(map(re.escape, names))})[^\s<>\"`|\\]{{0,4096}}))"
    )
    found = set()
    for match in re.finditer(pattern, text.replace("\\/", "/"), re.IGNORECASE):
        for reading in set(_readings(match["rest"])):
            with suppress(FileError):
                found.add(parse_url(f"https://{match['user'] or ''}{reading}"))
    return found


def _readings(word: str) -> Iterator[str]:
    """Yield what a word may mean, as prose does not say where a URL ends."""
    word = _inside_brackets(word)
    cuts = [match.start() for match in islice(_SEPARATORS.finditer(word), _MAX_CUTS)]
    for end in (len(word), *cuts):
        whole = word[:end]
        for reading in (whole, whole.rstrip(_PUNCTUATION), whole.removesuffix(".")):
            yield reading
            yield reading.replace("&amp;", "&")


def _inside_brackets(word: str) -> str:
    """Cut at the first bracket that closes one opened before the word."""
    depth = 0
    for match in _BRACKETS.finditer(word):
        depth += 1 if match[0] in "([{" else -1
        if depth < 0:
            return word[: match.start()]
    return word
