"""Rank a few dozen candidates for a question.

The score is BM25 over the question's terms. Three things that would be too large to
index are added to it: pairs of words, shorter and longer parts of words, and how much
of the question one sentence holds.
"""

from collections.abc import Iterable, Iterator, Mapping
from itertools import compress, pairwise
from math import log
import re
from typing import NamedTuple

from ..index.records import Hit
from ..index.terms import codes, fold, grams, word_terms

CANDIDATES = 40
_RESULTS = 5
_MAX_QUESTION_CHARS = 1000
_MAX_TERMS = 400
_K1, _B = 0.9, 0.6
# A long word has more terms than a short one, but does not say as much more.
_LENGTH_DAMPING = 0.4
_PAIR_WEIGHT = 0.2
_PART_WEIGHTS = {3: 1.0, 5: 2.5}
_SENTENCE_WEIGHT = 0.35
_NEGLIGIBLE_SHARE = 0.001
# A passage shares text with its neighbours, so they add less than their score says.
_NEIGHBOUR_SHARE = 0.7
_MIN_SHARE_OF_BEST = 0.15
_MIN_SHARE_OF_QUESTION = 0.1
# If no passage holds more of a question than this, the answer is hardly there.
_DOUBTFUL_SHARE, _DOUBTFUL_RESULTS = 0.25, 2
_SENTENCE_END = re.compile(r"[.!?\u061f\u0964]\s|[\u3002\uff01\uff1f]")


class Candidate(NamedTuple):
    """A passage that holds some of a question's terms."""

    hit: Hit
    place: int
    """Neighbours differ by one. Of equal passages, the higher place wins."""
    name_score: float = 0
    """The weight of the terms in the name of its file."""
    favour: float = 1


class Question:
    """The terms of a question, in which nothing is syntax."""

    def __init__(self, query: str) -> None:
        """Take a question as it was spoken or typed."""
        folded = fold(query[:_MAX_QUESTION_CHARS])
        self.words = [word for word in folded.split("_") if word]
        self._codes = codes(folded)
        self.terms = dict.fromkeys(self._codes, 1.0)
        """How much each term counts, before it is known how rare it is."""
        self.by_word = {word: word_terms(word) for word in self.words}
        self._parts: dict[str, float] = {}
        for word, terms in self.by_word.items():
            if len(self.terms) > _MAX_TERMS:
                break
            is_one_word = terms[0].startswith("_")
            share = (len(terms) if is_one_word else 3) ** -_LENGTH_DAMPING
            for term in terms:
                self.terms[term] = max(share, self.terms.get(term, 0))
            for size, weight in _PART_WEIGHTS.items() if is_one_word else ():
                for part in grams(f"_{word}_", size):
                    self._parts[part] = weight * len(word) ** -_LENGTH_DAMPING

    def weights(self, counts: Mapping[str, int], total: int) -> dict[str, float]:
        """Weigh each term, given how many of all passages hold it."""
        return {
            term: share * rarity(counts.get(term) or 1, total)
            for term, share in self.terms.items()
        }

    def best(
        self, candidates: Iterable[Candidate], weights: Mapping[str, float]
    ) -> list[Hit]:
        """Return the best few, and none that match too little to be of use."""
        sentences = {
            one: [fold(part) for part in _SENTENCE_END.split(one.hit.text)]
            for one in candidates
        }
        texts = ["".join(parts) for parts in sentences.values()]
        whole = sum(weights.values())
        telling = {t: w for t, w in weights.items() if w > _NEGLIGIBLE_SHARE * whole}
        pairs = dict(self._pairs(weights))
        terms = [*telling, *pairs, *self._parts]
        table = [list(map(text.count, terms)) for text in texts]
        weighted = [*telling.values(), *pairs.values()]
        columns = list(zip(*table, strict=True))[len(weighted) :]
        for share, column in zip(self._parts.values(), columns, strict=False):
            weighted.append(share * rarity(len(texts) - column.count(0), len(texts)))
        usual_length = sum(map(len, texts)) / (len(texts) or 1)
        scores, count = {}, _DOUBTFUL_RESULTS
        for one, text, row in zip(sentences, texts, table, strict=True):
            held = dict(compress(telling.items(), row))
            matched = sum(held.values()) + one.name_score
            if any(code in held for code in self._codes):
                matched = whole
            if matched > _DOUBTFUL_SHARE * whole:
                count = _RESULTS
            if matched > _MIN_SHARE_OF_QUESTION * whole:
                in_sentence = max(_weight_in(part, held) for part in sentences[one])
                scores[one] = one.favour * (
                    _bm25(weighted, row, len(text) / usual_length)
                    + _SENTENCE_WEIGHT * in_sentence
                    + one.name_score
                )
        return _pick(scores, count)

    def _pairs(self, weights: Mapping[str, float]) -> Iterator[tuple[str, float]]:
        """Yield what shows that two words follow each other."""
        for pair in dict.fromkeys(pairwise(self.words)):
            weight = min(
                sum(weights.get(term, 0) for term in self.by_word[word])
                for word in pair
            )
            yield f"{pair[0][-4:]}_{pair[1][:4]}", _PAIR_WEIGHT * weight


def rarity(count: int, total: int) -> float:
    """Return the inverse document frequency."""
    return log(1 + (max(total - count, 0) + 0.5) / (count + 0.5))


def _bm25(weights: list[float], counts: list[int], relative_length: float) -> float:
    damping = _K1 * (1 - _B + _B * relative_length)
    held = compress(zip(weights, counts, strict=True), counts)
    return sum(weight * count / (count + damping) for weight, count in held)


def _weight_in(text: str, weights: Mapping[str, float]) -> float:
    return sum(compress(weights.values(), map(text.__contains__, weights)))


def _pick(scores: dict[Candidate, float], count: int) -> list[Hit]:
    floor = _MIN_SHARE_OF_BEST * max(scores.values(), default=0)
    scores = {one: score for one, score in scores.items() if score > floor}
    hits: list[Hit] = []
    while scores and len(hits) < count:
        best = max(scores, key=lambda one: (scores[one], one.place))
        del scores[best]
        hits.append(best.hit)
        for other in scores:
            if abs(other.place - best.place) == 1 and other.hit.page == best.hit.page:
                scores[other] *= _NEIGHBOUR_SHARE
    return hits
