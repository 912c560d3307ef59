"""Score a few dozen passages by reading them.

The score is BM25, with more for words in the heading, for words that stand close
together, and for words that follow each other as they do in the question.
"""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from ..index.text.passages import Passage
from ..index.text.terms import Script, script_of, terms
from .matching import Sought

_K1, _B = 1.0, 0.5
_HEADING_WEIGHT = 0.5
_CLOSE_WEIGHT, _CLOSE_PLACES = 0.3, 14
_PAIR_WEIGHT, _PAIR_PLACES = 0.4, 2
# In Thai a place is a letter, and not a word.
_LETTERS_IN_WORD = 4


class Reading(NamedTuple):
    """What a passage's own words are worth."""

    score: float
    close_together: frozenset[int]
    """The words of the question in its best stretch."""


class _Occurrence(NamedTuple):
    place: int
    word: int
    weight: float


class Ranker:
    """Reads passages for the words of one question."""

    def __init__(self, sought: list[Sought]) -> None:
        """Note which words each term stands for."""
        self._sought = sought
        self._reach = _CLOSE_PLACES
        if any(script_of(one.word.terms[0]) is Script.UNSPACED for one in sought):
            self._reach *= _LETTERS_IN_WORD
        self._by_term: dict[str, list[tuple[int, float]]] = defaultdict(list)
        for number, one in enumerate(sought):
            for term, weight in one.weights.items():
                self._by_term[term].append((number, weight))

    def read(self, passages: Mapping[int, tuple[int, Passage]]) -> dict[int, Reading]:
        """Score passages, each given with the number of its file."""
        usual = sum(len(one.text) for _, one in passages.values()) / (
            len(passages) or 1
        )
        return {
            number: self._read(file, passage, len(passage.text) / (usual or 1))
            for number, (file, passage) in passages.items()
        }

    def _read(self, file: int, passage: Passage, length: float) -> Reading:
        shares = [1 - float(one.typical[file]) for one in self._sought]
        text = f"{passage.header or ''}\n{passage.with_section}"
        found = self._occurrences(text, shares)
        close = _best_stretch(found, self._reach)
        in_heading = _best_weights(self._occurrences(passage.section or "", shares))
        score = (
            _bm25(found, length)
            + _HEADING_WEIGHT * sum(in_heading.values())
            + _CLOSE_WEIGHT * sum(close.values())
            + _PAIR_WEIGHT * self._pairs(found)
        )
        return Reading(score, frozenset(close))

    def _occurrences(self, text: str, shares: list[float]) -> list[_Occurrence]:
        by_term = self._by_term
        return [
            _Occurrence(place, word, weight * shares[word])
            for place, here in enumerate(terms(text))
            for term in here
            if term in by_term
            for word, weight in by_term[term]
        ]

    def _pairs(self, found: list[_Occurrence]) -> float:
        """Return the weight of the words that follow each other in both texts."""
        pairs: dict[tuple[int, int], float] = {}
        for at, first in enumerate(found):
            asked = self._sought[first.word].word.place
            for second in found[at + 1 : at + 6]:
                if (
                    0 < second.place - first.place <= _PAIR_PLACES
                    and 0 < self._sought[second.word].word.place - asked <= _PAIR_PLACES
                ):
                    pair, weight = (
                        (first.word, second.word),
                        min(first.weight, second.weight),
                    )
                    pairs[pair] = max(weight, pairs.get(pair, 0))
        return sum(pairs.values())


def _best_weights(found: list[_Occurrence]) -> dict[int, float]:
    best: dict[int, float] = {}
    for _, word, weight in found:
        if weight > best.get(word, 0):
            best[word] = weight
    return best


def _bm25(found: list[_Occurrence], relative_length: float) -> float:
    """Return the score, in which a distant form is a fraction of an occurrence."""
    best = _best_weights(found)
    counts: dict[int, dict[int, float]] = defaultdict(dict)
    for place, word, weight in found:
        counts[word][place] = max(weight / best[word], counts[word].get(place, 0))
    damping = _K1 * (1 - _B + _B * relative_length)
    return sum(
        best[word] * (_K1 + 1) * (count := sum(at.values())) / (count + damping)
        for word, at in counts.items()
    )


def _best_stretch(found: list[_Occurrence], reach: int) -> dict[int, float]:
    """Return the weights of the words in the stretch that holds the most."""
    best: dict[int, float] = {}
    most, end = 0.0, 0
    for start, first in enumerate(found):
        before = end
        while end < len(found) and found[end].place < first.place + reach:
            end += 1
        if end > before:
            weights = _best_weights(found[start:end])
            if (total := sum(weights.values())) > most:
                best, most = weights, total
    return best
