"""Find the words of a question in a text, to highlight them."""

from functools import cache
from itertools import pairwise
import re
from typing import NamedTuple

from ..index.text.terms import MAX_WORD_CHARS, Script, code_of, plain, script_of, words
from .forms import is_form_of
from .question import parse

_ACCENTS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0980-\u0dff"
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u9fff\uac00-\ud7a3"
_TOKEN = re.compile(rf"[{_UNSPACED}]+|\d+|(?:[^\W\d_{_UNSPACED}]|[{_ACCENTS}])+")
# An amount, a date or a time, which is marked only as a whole.
_FIGURE = re.compile(r"\d+(?:[.,:/-]\d+)+")
_NOT_DIGIT = re.compile(r"\D")


class Mark(NamedTuple):
    """A stretch of a text, and the term of the question that it matches."""

    start: int
    end: int
    term: str


class Marker:
    """Marks the words that a search would match, in all their forms."""

    def __init__(self, query: str) -> None:
        """Take the question apart."""
        self._figures = {_NOT_DIGIT.sub("", one) for one in _FIGURE.findall(query)}
        wanted = [one for one in parse(_FIGURE.sub(" ", query)) if one.evidence]
        self._terms = {one.terms[0] for one in wanted}
        self._with_forms = [one.terms[0] for one in wanted if one.has_forms]
        self._runs = [one for one in self._terms if one and _is_unspaced(one)]
        self._term_of = cache(self._find_term)

    def marks(self, text: str) -> list[Mark]:
        """Return the matches in order, none overlapping another."""
        if not (self._terms or self._figures):
            return []
        tokens = [(one, plain("".join(words(one[0])))) for one in _TOKEN.finditer(text)]
        tokens = [(one, word) for one, word in tokens if word]
        found = [
            Mark(*one.span(), digits)
            for one in _FIGURE.finditer(text)
            if (digits := _NOT_DIGIT.sub("", one[0])) in self._figures
        ]
        found += (
            Mark(*one.span(), term)
            for one, word in tokens
            if (term := self._term_of(word))
        )
        for (first, before), (second, after) in pairwise(tokens):
            joined = code_of(before, after) or before + after
            if joined in self._terms and second.start() - first.end() <= 1:
                found.append(Mark(first.start(), second.end(), joined))
        for run in self._runs:
            found += (
                Mark(one.start(), one.start() + len(run), run)
                for one in re.finditer(f"(?={re.escape(run)})", text)
            )
        return _merged(found)

    def _find_term(self, word: str) -> str | None:
        if word in self._terms:
            return word
        if len(word) > MAX_WORD_CHARS or script_of(word) is not Script.SPACED:
            return None
        return next((one for one in self._with_forms if is_form_of(one, word)), None)


def weight(marks: list[Mark]) -> int:
    """Return how many different words of the question these marks show."""
    return len({mark.term for mark in marks})


def _is_unspaced(term: str) -> bool:
    return script_of(term) in (Script.DENSE, Script.UNSPACED)


def _merged(marks: list[Mark]) -> list[Mark]:
    merged: list[Mark] = []
    for mark in sorted(marks):
        if merged and mark.start < merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(mark.end, merged[-1].end))
        else:
            merged.append(mark)
    return merged
