"""Score every passage by which of a question's words it holds.

A word counts by its rarity. As far as a word is typical of a file, because the name
has it or many passages do, it counts for all of that file's passages alike: it then
picks the file, and leaves it to the other words to pick the passage.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from math import log
import sqlite3

import numpy as np

from ..index.catalogue import Catalogue, Integers, Mask, Scores
from .forms import Kinship, forms_of
from .question import Word

_WEIGHTS = {
    Kinship.SAME_ACCENTS: 1.0,
    Kinship.SAME: 1.0,
    Kinship.INFLECTED: 0.85,
    Kinship.COMPOUND: 0.6,
    Kinship.HALF: 0.5,
    Kinship.SIMILAR: 0.45,
}
_EVIDENCE = {Kinship.HALF: 0.5, Kinship.SIMILAR: 0.0}
# For rarity no file counts as more passages than this, or one log would decide it.
_MAX_PASSAGES_COUNTED = 300
# A word is half typical of a file if this share of its passages, and two more, hold it.
_TYPICAL_SHARE, _TYPICAL_EXTRA = 0.1, 2
_TYPICAL_OF_NAME = 0.9
_NAME_WEIGHT = 1.3
# A log repeats the words of a manual, and explains none of them.
_LOG_WEIGHT = 0.75


@dataclass(frozen=True, slots=True)
class Sought:
    """A word of the question that some file holds."""

    word: Word
    weights: dict[str, float]
    """Of each term that stands for it."""
    typical: Scores
    """For each file, from 0 to 1."""


class Matches:
    """What the index alone says about a question."""

    def __init__(
        self,
        db: sqlite3.Connection,
        catalogue: Catalogue,
        visible: Mask,
        words: list[Word],
    ) -> None:
        """Look at the visible files, as if there were no others."""
        self._db, self._catalogue, self._visible = db, catalogue, visible
        self._counted = visible * np.minimum(1, _MAX_PASSAGES_COUNTED / catalogue.sizes)
        self._total = float(self._counted @ catalogue.sizes)
        passages = len(catalogue.file_of)
        self.sought: list[Sought] = []
        self.of_file: Scores = np.zeros(len(visible))
        """What every passage of a file gets for the words that are typical of it."""
        self.own: Scores = np.zeros(passages)
        """What each passage gets beyond that."""
        self.has_code: Mask = np.zeros(passages, bool)
        self.favour: Scores = np.where(catalogue.is_log, _LOG_WEIGHT, 1)
        """Each file's factor."""
        self._evidence = np.zeros(passages)
        self._halves = np.zeros(passages)
        found: dict[str, float] = {}
        for word in words:
            found[word.typed] = found.get(word.typed, 0) + self._add(word)
        self.unmatched = [
            typed
            for typed, evidence in found.items()
            if typed
            and evidence < 0.99
            and any(word.evidence for word in words if word.typed == typed)
        ]
        """The words, as typed, that no file holds."""

    def scores(self) -> Scores:
        """Return each passage's score, which is 0 for one that is no match."""
        file_of = self._catalogue.file_of
        total = (self.of_file[file_of] + self.own) * self.favour[file_of]
        return np.where(self._evidence > 0.99, total, 0)

    def _add(self, word: Word) -> float:
        """Add a word's part to the scores, and return the best evidence for it."""
        catalogue = self._catalogue
        file_of, files = catalogue.file_of, len(catalogue.ids)
        own, evidence = np.zeros(len(file_of)), np.zeros(len(file_of))
        named, weights = np.zeros(files), dict[str, float]()
        groups = list(self._groups(word))
        held = np.zeros(len(file_of), bool)
        rarities = {}
        for kinship, _, passages, names in groups:
            held[passages] = held[catalogue.starts[names]] = True
            rarities[kinship] = self._rarity(held)
        # A rare inflection of a common word is not a rare word.
        for kinship, terms, passages, names in groups:
            rarity = rarities[kinship]
            if kinship < Kinship.INFLECTED:
                rarity = (
                    rarity + min(rarity, rarities.get(Kinship.INFLECTED, rarity))
                ) / 2
            weight = word.weight * _WEIGHTS[kinship] * rarity
            weights |= dict.fromkeys(terms, weight)
            proof = word.evidence * _EVIDENCE.get(kinship, 1)
            if kinship is Kinship.HALF:
                own[passages] += weight * (own[passages] <= weight)
                evidence[passages] += proof
                continue
            own[passages] = np.maximum(own[passages], weight)
            evidence[passages] = np.maximum(evidence[passages], proof)
            if kinship is not Kinship.SIMILAR:
                named[names] = np.maximum(named[names], weight)
                evidence[catalogue.starts[names]] = word.evidence
        if not groups:
            return 0
        holders = np.flatnonzero(own)
        counts = np.bincount(file_of[holders], minlength=files)
        mean = np.bincount(file_of[holders], own[holders], files) / np.maximum(
            counts, 1
        )
        typical = counts / (counts + _TYPICAL_SHARE * catalogue.sizes + _TYPICAL_EXTRA)
        self.of_file += np.maximum(typical * mean, _NAME_WEIGHT * named)
        typical[named > 0] = _TYPICAL_OF_NAME
        self.own[holders] += (1 - typical[file_of[holders]]) * own[holders]
        self._evidence += evidence
        self.has_code[holders] |= word.is_code
        self.sought.append(Sought(word, weights, typical))
        return float(evidence.max())

    def _groups(
        self, word: Word
    ) -> Iterator[tuple[Kinship, list[str], Integers, Integers]]:
        """Yield a word's terms by kinship, and the passages and names with one."""
        plain, *marked = word.terms
        groups = [(Kinship.SAME_ACCENTS, marked), (Kinship.SAME, [plain])]
        if word.has_forms:
            for kinship, terms in sorted(forms_of(self._db, plain).items()):
                if kinship is Kinship.HALF:
                    groups += [(kinship, [half]) for half in terms]
                else:
                    groups.append((kinship, terms))
        catalogue = self._catalogue
        for kinship, terms in groups:
            if not terms:
                continue
            passages = catalogue.numbers(self._rows("passage_terms", terms))
            passages = passages[self._visible[catalogue.file_of[passages]]]
            names = np.searchsorted(catalogue.ids, self._rows("name_terms", terms))
            names = names[self._visible[names]]
            if passages.size or names.size:
                yield kinship, terms, passages, names

    def _rows(self, table: str, terms: list[str]) -> Integers:
        [(rows,)] = self._db.execute(
            f"SELECT group_concat(rowid) FROM {table} WHERE {table} MATCH ?",  # noqa: S608
            [" OR ".join(f'"{term}"' for term in terms)],
        )
        return np.fromstring(rows or "", np.int64, sep=",")

    def _rarity(self, held: Mask) -> float:
        """Return the inverse document frequency."""
        count = max(self._counted[self._catalogue.file_of[held]].sum(), 0.5)
        return log(1 + (max(self._total - count, 0) + 0.5) / (count + 0.5))
