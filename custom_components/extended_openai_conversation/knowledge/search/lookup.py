"""One search in the index, from the question to the hits."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import date
import re
import sqlite3
from typing import NamedTuple

import numpy as np

from ..index.catalogue import Catalogue, Integers, Mask, Scores
from ..index.facts.months import period_in
from ..index.tables import read_passages
from ..index.text.genres import Genre
from ..index.text.passages import Passage
from .matching import Matches
from .question import MAX_QUESTION_CHARS, parse
from .ranking import Ranker
from .selection import Candidate, Hit, choose, file_order, in_order

# So many passages are read: the best of all, and the best of each of the best files.
_PASSAGES_READ, _FILES_READ, _LOG_PASSAGES_READ = 48, 16, 8
# A passage that is this far behind the best is no match.
_MIN_SHARE_OF_BEST = 0.25
# Nor is one that has little but what the whole file has, beside one that has more.
_MIN_SHARE_IN_FILE = 0.2
# An answer often runs on past the passage that has the question's words.
# And the start of a section says what it is about, or where in the menus to go.
_WITH_CONTEXT, _CONTEXT_REACH = 3, 6
_NEXT_SHARE, _PREVIOUS_SHARE, _OPENING_SHARE = 0.85, 0.5, 0.8
# A recipe or a letter that the question names is shown whole, if there is room left.
_WHOLE_PASSAGES, _WHOLE_CHARS = 4, 1500
_MEANING_WEIGHT = 0.5
_NEAREST, _MIN_NEARNESS = 16, 0.5
_NO_TEXT = Passage(None, 1, 1, None, None, "")
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")


class Found(NamedTuple):
    """The outcome of a search."""

    hits: list[Hit]
    more: int = 0
    """How many matching files come after those of the hits."""
    unmatched: tuple[str, ...] = ()


class Lookup:
    """Searches the files that a caller may see."""

    def __init__(
        self,
        db: sqlite3.Connection,
        catalogue: Catalogue,
        visible: Mask,
        query: str,
        similarity: Scores | None = None,
        language: str = "en",
    ) -> None:
        """Take each passage's similarity in meaning, with NaN where it is unknown."""
        self._db, self._catalogue = db, catalogue
        query = query[:MAX_QUESTION_CHARS]
        period = period_in(query, language)
        self._matches = Matches(db, catalogue, visible, parse(query), period)
        self._nearness = _nearness(similarity, visible[catalogue.file_of])

    def search(self, offset: int = 0) -> Found:
        """Return the best passages, leaving out so many of the best files."""
        matching = self._matching()
        file_of, ids = self._catalogue.file_of, self._catalogue.ids
        _, firsts = np.unique(file_of[matching], return_index=True)
        best_of_files = matching[np.sort(firsts)]
        ranked = self._ranked(
            [*self._worth_reading(matching), *best_of_files[:_FILES_READ]]
        )
        files = file_order(ranked)
        rest = best_of_files[np.isin(ids[file_of[best_of_files]], files, invert=True)]
        total = len(files) + len(rest)
        # These files were not read, and keep the order that the index gave them.
        upcoming = rest[max(offset - len(files), 0) :][: _FILES_READ if offset else 0]
        unread = self._candidates(upcoming)
        files = [*files[offset:], *(one.file_id for one in unread)]
        wanted = [one for one in ranked if one.file_id in files]
        hits = choose([*self._with_context(wanted), *unread], files)
        more = max(total - offset - len({hit.file_id for hit in hits}), 0)
        return Found(hits, more, tuple(self._matches.unmatched))

    def _matching(self) -> Integers:
        """Return the passages that match, best first, and of equal ones the newest."""
        catalogue, scores = self._catalogue, self._matches.scores()
        scores /= scores.max(initial=0) or 1
        is_match = scores > _MIN_SHARE_OF_BEST
        if self._nearness is not None:
            nearness = np.nan_to_num(self._nearness)
            nearest = np.argsort(-nearness)[:_NEAREST]
            is_match[nearest[nearness[nearest] > _MIN_NEARNESS]] = True
            scores = self._with_meaning(np.arange(len(scores)), scores)
        found = np.flatnonzero(is_match)
        files = catalogue.file_of[found]
        later = np.where(catalogue.is_log[files], found, 0)
        keys = (
            later,
            catalogue.modified[files],
            catalogue.days[files],
            scores[found].round(2),
        )
        order: Integers = np.lexsort([-key for key in keys])
        return found[order]

    def _worth_reading(self, matching: Integers) -> Integers:
        in_log = self._catalogue.is_log[self._catalogue.file_of[matching]]
        few_of_logs = ~in_log | (np.cumsum(in_log) <= _LOG_PASSAGES_READ)
        return matching[few_of_logs][:_PASSAGES_READ]

    def _ranked(self, numbers: Iterable[int]) -> list[Candidate]:
        """Read passages, and return them in the order of what they hold."""
        matches, file_of = self._matches, self._catalogue.file_of
        candidates = self._candidates(numbers)
        at = np.array([one.number for one in candidates], np.int64)
        files = file_of[at]
        readings = Ranker(matches.sought).read(
            {one.number: (int(file_of[one.number]), one.passage) for one in candidates}
        )
        own = np.array([reading.score for reading in readings.values()])
        scores = (own + matches.of_file[files]) * matches.favour[files]
        scores = self._with_meaning(at, scores / (scores.max(initial=0) or 1))
        best_in_file = np.zeros(len(self._catalogue.ids))
        np.maximum.at(best_in_file, files, own)
        adds = own >= _MIN_SHARE_IN_FILE * best_in_file[files]
        if self._nearness is not None:
            adds |= self._nearness[at] > _MIN_NEARNESS
        for one, score in zip(candidates, scores.tolist(), strict=True):
            one.score, one.words = score, readings[one.number].close_together
            one.names = matches.naming(file_of[one.number])
        return in_order(one for one, keep in zip(candidates, adds, strict=True) if keep)

    def _with_meaning(self, numbers: Integers, scores: Scores) -> Scores:
        """Mix in the nearness. A passage without one, or with a code, loses nothing."""
        if self._nearness is None:
            return scores
        nearness = self._nearness[numbers]
        mixed = scores + _MEANING_WEIGHT * np.nan_to_num(nearness - scores)
        return np.where(
            self._matches.has_code[numbers], np.maximum(mixed, scores), mixed
        )

    def _with_context(self, ranked: list[Candidate]) -> list[Candidate]:
        """Add what stands around the best passages of prose, in the same section."""
        catalogue = self._catalogue
        known = {one.number: one for one in ranked}
        for one in ranked[:_WITH_CONTEXT]:
            file = catalogue.file_of[one.number]
            if catalogue.genres[file] != Genre.PROSE:
                continue
            first = int(catalogue.starts[file])
            near = range(
                max(first, one.number - _CONTEXT_REACH),
                min(first + int(catalogue.sizes[file]), one.number + 2),
            )
            section = [
                other
                for other in self._candidates(near)
                if (other.passage.page, other.passage.section)
                == (one.passage.page, one.passage.section)
            ]
            shares = {one.number - 1: _PREVIOUS_SHARE, one.number + 1: _NEXT_SHARE}
            if section[0].passage.opens_section:
                shares[section[0].number] = _OPENING_SHARE
            score = one.score
            for other in section:
                if other.number != one.number and (share := shares.get(other.number)):
                    kept = known.setdefault(other.number, other)
                    kept.score = max(kept.score, share * score)
        for other in self._whole_file(ranked[0]) if ranked else ():
            known.setdefault(other.number, other)
        return list(known.values())

    def _whole_file(self, best: Candidate) -> list[Candidate]:
        """Return all of a passage's file, if that is short prose and is named."""
        catalogue = self._catalogue
        file = catalogue.file_of[best.number]
        first, size = catalogue.starts[file], catalogue.sizes[file]
        is_prose = catalogue.genres[file] == Genre.PROSE
        if not (best.names and is_prose and size <= _WHOLE_PASSAGES):
            return []
        whole = self._candidates(range(first, first + size))
        return whole if sum(one.cost for one in whole) <= _WHOLE_CHARS else []

    def _candidates(self, numbers: Iterable[int]) -> list[Candidate]:
        catalogue = self._catalogue
        rows = {int(number): catalogue.row(number) for number in numbers}
        passages = read_passages(self._db, rows.values())
        candidates = []
        for number, row in rows.items():
            file, passage = catalogue.file_of[number], passages.get(row, _NO_TEXT)
            candidates.append(
                Candidate(
                    number=number,
                    file_id=int(catalogue.ids[file]),
                    passage=passage,
                    day=_day_in(passage.section) or int(catalogue.days[file]),
                    in_log=number if catalogue.is_log[file] else 0,
                    modified=float(catalogue.modified[file]),
                )
            )
        return candidates


def _nearness(similarity: Scores | None, visible: Mask) -> Scores | None:
    """Scale similarities, whose range differs by model, from usual (0) to best (1)."""
    if similarity is None or not (known := visible & ~np.isnan(similarity)).any():
        return None
    usual, best = np.percentile(similarity[known], (50, 100))
    scaled = (
        (similarity - usual) / (best - usual) if best > usual else similarity >= best
    )
    return np.where(known, np.clip(scaled, 0, 1), np.nan)


def _day_in(heading: str | None) -> int | None:
    """Return the day that the heading of a diary's entry names."""
    if match := _ISO_DAY.search(heading or ""):
        with suppress(ValueError):
            return date.fromisoformat(match[0]).toordinal()
    return None
