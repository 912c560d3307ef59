"""Rank a few dozen candidates for a question: BM25 over terms, and over word pairs."""

from collections.abc import Iterable, Mapping
from itertools import pairwise
from math import log
from typing import NamedTuple

from .records import Hit
from .terms import codes, fold, word_terms

CANDIDATES = 40
_RESULTS = 5
_MAX_QUESTION_CHARS = 1000
_MAX_TERMS = 400
_K1, _B = 0.9, 0.5
# A long word has more terms than a short one, but does not say as much more.
_LENGTH_DAMPING = 0.4
_PAIR_WEIGHT = 0.3
_CODE_WEIGHT = 1.0
# A passage shares text with its neighbours, so they add less than their score says.
_NEIGHBOUR_SHARE = 0.7
_MIN_SHARE_OF_BEST = 0.25
_MIN_SHARE_OF_QUESTION = 0.0


class Candidate(NamedTuple):
    """A passage that holds some of a question's terms."""

    hit: Hit
    place: int
    """Neighbours differ by one. Of equal passages, the higher place wins."""
    name_score: float = 0


class Question:
    """The terms of a question, in which nothing is syntax."""

    def __init__(self, query: str) -> None:
        """Take a question as it was spoken or typed."""
        folded = fold(query[:_MAX_QUESTION_CHARS])
        self.words = [word for word in folded.split("_") if word]
        self.terms = dict.fromkeys(codes(folded), _CODE_WEIGHT)
        """How much each term counts, before it is known how rare it is."""
        self._parts: dict[str, list[str]] = {}
        for word in self.words:
            parts = self._parts[word] = word_terms(word) or [word]
            is_one_word = parts[0].startswith("_")
            share = (len(parts) if is_one_word else 3) ** -_LENGTH_DAMPING
            for term in parts[: max(0, _MAX_TERMS - len(self.terms))]:
                self.terms[term] = max(share, self.terms.get(term, 0))

    def weights(self, counts: Mapping[str, int], total: int) -> dict[str, float]:
        """Weigh each term, given how many of all passages hold it."""
        return {
            term: share * rarity(counts.get(term, 0), total)
            for term, share in self.terms.items()
        }

    def best(
        self, candidates: Iterable[Candidate], weights: Mapping[str, float]
    ) -> list[Hit]:
        """Return the best few, and none that match too little to be of use."""
        folded = {candidate: fold(candidate.hit.text) for candidate in candidates}
        if not folded:
            return []
        usual_length = sum(map(len, folded.values())) / len(folded)
        weighted = [*weights.items(), *self._pairs(weights)]
        scores = {}
        for candidate, text in folded.items():
            damping = _K1 * (1 - _B + _B * len(text) / usual_length)
            scores[candidate] = candidate.name_score + (_K1 + 1) * sum(
                weight * count / (count + damping)
                for term, weight in weighted
                if (count := text.count(term))
            )
        floor = max(
            _MIN_SHARE_OF_BEST * max(scores.values()),
            _MIN_SHARE_OF_QUESTION * sum(weights.values()),
        )
        return _pick({one: score for one, score in scores.items() if score > floor})

    def _pairs(self, weights: Mapping[str, float]) -> Iterable[tuple[str, float]]:
        """Yield what shows that two words follow each other, whatever their ending."""
        for pair in dict.fromkeys(pairwise(self.words)):
            weight = min(
                sum(weights.get(term, 0) for term in self._parts[word]) for word in pair
            )
            yield f"{pair[0][-4:]}_{pair[1][:4]}", _PAIR_WEIGHT * weight


def rarity(count: int, total: int) -> float:
    """Return the inverse document frequency."""
    return log(1 + (max(total - count, 0) + 0.5) / (count + 0.5))


def _pick(scores: dict[Candidate, float]) -> list[Hit]:
    hits: list[Hit] = []
    while scores and len(hits) < _RESULTS:
        best = max(scores, key=lambda one: (scores[one], one.place))
        del scores[best]
        hits.append(best.hit)
        for other in scores:
            if abs(other.place - best.place) == 1 and other.hit.page == best.hit.page:
                scores[other] *= _NEIGHBOUR_SHARE
    return hits
