"""Score every passage by which of a question's words it holds.

A word counts by its rarity. As far as a word is typical of a file, because the name
has it or many passages do, it counts for all of that file's passages alike: it then
picks the file, and leaves it to the other words to pick the passage.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from math import log
import sqlite3
from typing import NamedTuple

import numpy as np

from ..index.catalogue import Catalogue, Integers, Mask, Scores
from ..index.facts.months import Period
from ..index.text.genres import Genre
from .forms import Kinship, forms_of, misspellings
from .question import Word

_WEIGHTS = {
    Kinship.SAME_ACCENTS: 1.0,
    Kinship.SAME: 1.0,
    Kinship.INFLECTED: 0.9,
    Kinship.COMPOUND: 0.7,
    Kinship.HALF: 0.5,
    Kinship.SAME_START: 0.65,
    Kinship.SIMILAR: 0.4,
}
# Other accents are mostly another spelling, but in Vietnamese they make another word.
_OTHER_SPELLING, _OTHER_TONE = 0.9, 0.6
_EVIDENCE = {Kinship.HALF: 0.5, Kinship.SAME_START: 0.0, Kinship.SIMILAR: 0.0}
# For rarity no file counts as more passages than this, or one log would decide it.
_MAX_PASSAGES_COUNTED = 300
# Beside prose, a log or a table counts as this few: it says "dishwasher" on every line.
_MAX_ROWS_COUNTED = 20
# In a file that is longer still, some passage has a question's words by chance.
_LENGTH_DAMPING = 0.1
# Among a few notes, a word that all of them hold is not yet a common one.
_IMAGINED_PASSAGES = 30
# A word is half typical of a file if this share of its passages, and two more, hold it.
_TYPICAL_SHARE, _TYPICAL_EXTRA = 0.1, 2
_TYPICAL_OF_NAME = 0.9
# A name says more than a mention does, but a number in it is often only a counter.
_NAME_WEIGHT, _NUMBER_IN_NAME_WEIGHT = 2.0, 1.0
# A log repeats the words of a manual, and explains none of them.
_LOG_WEIGHT = 0.75
# Words that start with so many of the same letters are related, whatever follows.
_LONG_STEM_CHARS = 6
# Shares of a code add up to 1 only nearly.
_ENOUGH_EVIDENCE = 0.99


@dataclass(frozen=True, slots=True)
class Sought:
    """A word of the question that some file holds."""

    word: Word
    weights: dict[str, float]
    """Of each term that stands for it."""
    typical: Scores
    """For each file, how much less it counts in picking a passage, from 0 to 1."""


class _Forms(NamedTuple):
    """Terms that are equally close to a word, and what holds one of them."""

    kinship: Kinship
    terms: list[str]
    passages: Integers
    names: Integers
    """The files that have one in their path or title."""


class Matches:
    """What the index alone says about a question."""

    def __init__(
        self,
        db: sqlite3.Connection,
        catalogue: Catalogue,
        visible: Mask,
        words: list[Word],
        period: Period,
    ) -> None:
        """Look at the visible files, as if there were no others."""
        self._db, self._catalogue, self._visible = db, catalogue, visible
        share = np.minimum(1, _MAX_PASSAGES_COUNTED / catalogue.sizes)
        is_prose = catalogue.genres == Genre.PROSE
        of_rows = _MAX_ROWS_COUNTED / catalogue.sizes
        is_aside = ~is_prose & (visible & is_prose).any()
        self._counted = visible * np.where(is_aside, np.minimum(1, of_rows), share)
        self._total = float(self._counted @ catalogue.sizes) + _IMAGINED_PASSAGES
        self.sought: list[Sought] = []
        self.of_file: Scores = np.zeros(len(visible))
        """What every passage of a file gets for the words that are typical of it."""
        self.favour: Scores = np.where(
            catalogue.is_log, _LOG_WEIGHT, share**_LENGTH_DAMPING
        )
        """Each file's factor."""
        self.has_code: Mask = np.zeros(len(catalogue.file_of), bool)
        self._own = np.zeros(len(catalogue.file_of))
        self._evidence = np.zeros(len(catalogue.file_of))
        self._named: list[Mask] = []
        found, is_on_topic = set[str](), np.zeros(len(visible), bool)
        # May 2026 is no code, as E 24 is.
        no_codes = {one + other for one in period.names for other in period.names}
        for word in words:
            term = word.terms[-1]
            if term not in no_codes and (forms := self._forms(word)):
                self._add_score(word, forms)
                if (files := self._add_evidence(word, forms)).size:
                    found.add(word.typed)
                is_on_topic[files] |= not (term.isdigit() or term in period.names)
        dates = period.names if self._add_period(period, is_on_topic) else ()
        typed = dict.fromkeys(word.typed for word in words if word.typed)
        self.unmatched = [
            one for one in typed if one not in found and one.casefold() not in dates
        ]
        """The words, as typed, that no file holds."""

    def scores(self) -> Scores:
        """Return each passage's score, which is 0 for one that is no match."""
        file_of = self._catalogue.file_of
        total = (self.of_file[file_of] + self._own) * self.favour[file_of]
        return np.where(self._evidence > _ENOUGH_EVIDENCE, total, 0)

    def naming(self, file: int) -> frozenset[int]:
        """Return which parts of the question a file's path, title or date has."""
        return frozenset(at for at, files in enumerate(self._named) if files[file])

    def _add_period(self, period: Period, is_on_topic: Mask) -> bool:
        """Favour the files of a year or a month, and return whether there are any.

        A file needs another word too, or a month's notes would bury the answer.
        """
        catalogue, files = self._catalogue, self._visible
        for asked, own, weight in (
            (period.years, catalogue.years, _NUMBER_IN_NAME_WEIGHT),
            (period.months, catalogue.months, _NAME_WEIGHT),
        ):
            if asked:
                files = files & np.isin(own, list(asked))
                rarity = self._rarity(catalogue.starts[files])
                self.of_file += (files & is_on_topic) * weight * rarity
                self._named.append(files)
        return bool((files & is_on_topic).any())

    def _add_score(self, word: Word, forms: list[_Forms]) -> None:
        file_of, sizes = self._catalogue.file_of, self._catalogue.sizes
        own, named = np.zeros(len(file_of)), np.zeros(len(sizes))
        weights: dict[str, float] = {}
        for one, weight in zip(forms, self._weights(word, forms), strict=True):
            weights = dict.fromkeys(one.terms, weight) | weights
            own[one.passages] = np.maximum(own[one.passages], weight)
            if one.kinship <= Kinship.COMPOUND:
                named[one.names] = np.maximum(named[one.names], weight)
        holders = np.flatnonzero(own > 0)
        files, own = file_of[holders], own[holders]
        counts = np.bincount(files, minlength=len(sizes))
        mean = np.bincount(files, own, len(sizes)) / np.maximum(counts, 1)
        typical = counts / (counts + _TYPICAL_SHARE * sizes + _TYPICAL_EXTRA)
        named *= _NUMBER_IN_NAME_WEIGHT if word.terms[0].isdigit() else _NAME_WEIGHT
        self.of_file += np.maximum(typical * mean, named)
        # Most words that tell a manual's sections apart are somewhat typical of it.
        typical **= 2
        typical[named > 0] = _TYPICAL_OF_NAME
        self._own[holders] += (1 - typical[files]) * own
        self.has_code[holders] |= word.is_code
        self.sought.append(Sought(word, weights, typical))
        self._named.append(named > 0)

    def _add_evidence(self, word: Word, forms: list[_Forms]) -> Integers:
        """Note which passages a word makes a match of, and return their files."""
        shown = np.zeros(len(self._evidence))
        for one in forms:
            shown[one.passages] += _EVIDENCE.get(one.kinship, 1)
            if one.kinship <= Kinship.COMPOUND:
                shown[self._catalogue.starts[one.names]] = 1
        evidence = word.evidence * (shown >= 1)
        self._evidence += evidence
        return self._catalogue.file_of[evidence > 0]

    def _weights(self, word: Word, forms: list[_Forms]) -> Iterator[float]:
        """Weigh forms by how rare they are, taken together with all closer ones."""
        held = np.zeros(len(self._evidence), bool)
        rarities = {}
        for one in forms:
            held[one.passages] = held[self._catalogue.starts[one.names]] = True
            rarities[one.kinship] = self._rarity(held)
        for one in forms:
            rarity = rarities[one.kinship]
            # A rare inflection of a common word is not quite a rare word.
            of_stem = min(rarity, rarities.get(Kinship.INFLECTED, rarity))
            closeness = _WEIGHTS[one.kinship]
            if one.kinship is Kinship.SAME and Kinship.SAME_ACCENTS in rarities:
                closeness = _OTHER_SPELLING if word.has_forms else _OTHER_TONE
            yield word.weight * closeness * (rarity + of_stem) / 2

    def _forms(self, word: Word) -> list[_Forms]:
        """Return the forms of a word that the visible files hold, closest first."""
        plain, *marked = word.terms
        related = forms_of(self._db, plain) if word.has_forms else {}
        related |= {Kinship.SAME_ACCENTS: marked, Kinship.SAME: [plain]}
        # A passage needs both halves, so each is looked up by itself.
        halves = [(Kinship.HALF, [half]) for half in related.pop(Kinship.HALF, ())]
        close = sorted(one for one in related.items() if one[0] < Kinship.HALF)
        distant = sorted(one for one in related.items() if one[0] > Kinship.HALF)
        found = list(self._held(close))
        if not found and word.has_forms:
            # A word that is in no file should change nothing, unless it is misspelt
            # or has a long stem in common with one that is.
            similar = [term for _, terms in distant for term in terms]
            stem = plain[:_LONG_STEM_CHARS]
            akin = [one for one in similar if one[:_LONG_STEM_CHARS] == stem]
            distant = [
                (Kinship.SAME_START, akin),
                (Kinship.SIMILAR, misspellings(self._db, plain, similar)),
            ]
        # The other half may be known only from a file that the caller may not see.
        if len(held_halves := list(self._held(halves))) > 1:
            found += held_halves
        return [*found, *self._held(distant)]

    def _held(self, groups: list[tuple[Kinship, list[str]]]) -> Iterator[_Forms]:
        catalogue = self._catalogue
        for kinship, terms in groups:
            if not terms:
                continue
            passages = catalogue.numbers(self._rows("passage_terms", terms))
            passages = passages[self._visible[catalogue.file_of[passages]]]
            names = np.searchsorted(catalogue.ids, self._rows("name_terms", terms))
            names = names[self._visible[names]]
            if passages.size or names.size:
                yield _Forms(kinship, terms, passages, names)

    def _rows(self, table: str, terms: list[str]) -> Integers:
        [(rows,)] = self._db.execute(
            f"SELECT group_concat(rowid) FROM {table} WHERE {table} MATCH ?",  # noqa: S608
            [" OR ".join(f'"{term}"' for term in terms)],
        )
        return np.fromstring(rows or "", np.int64, sep=",")

    def _rarity(self, held: Mask | Integers) -> float:
        """Return the inverse document frequency."""
        count = max(self._counted[self._catalogue.file_of[held]].sum(), 0.5)
        return log(1 + (max(self._total - count, 0) + 0.5) / (count + 0.5))
