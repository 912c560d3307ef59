"""Choose from scored passages what fits in one result."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from math import inf
import re
from typing import NamedTuple

from ..index.text.passages import Passage

RESULT_CHARS = 4000
_MAX_FILES = 10
# After so many passages of one file, another file goes first if it has the words of
# the best passage, or has words that are still missing and this share of its score.
_CROWDING, _OTHER_WORDS_SHARE = 2, 0.55
# Passages with the same words of the question are equal unless one is this much worse.
_EQUAL_SHARE = 0.75
# Two files may well share a short sentence without one being a copy.
_MIN_COPY_CHARS = 120
_MAX_BLANK_LINES = 3
# Passages of different files that share so much of their wording are a series, as
# bills are. After the first few, they keep only a share of their score.
_SERIES_LIKENESS, _SERIES_LEAD, _SERIES_SHARE = 0.8, 2, 0.7
# Short notes crowd out nothing, and stay in the order of their days.
_MIN_SERIES_CHARS = 250
# This far behind the best passage, more of the same is not worth its room.
_FILLER_SHARE = 0.5
_LETTERS = re.compile(r"[^\W\d]+")


@dataclass(slots=True, kw_only=True)
class Candidate:
    """A passage that matches."""

    number: int
    """Neighbours in a file differ by one."""
    file_id: int
    passage: Passage
    score: float = 0
    words: frozenset[int] = frozenset()
    """The words of the question that it holds close together."""
    names: frozenset[int] = frozenset()
    """Those that its file's path, title or date holds."""
    day: int = 0
    modified: float = 0
    in_log: int = 0
    """Its number if it is in a log, where later is newer."""
    is_routine: bool = False
    """Better passages of other files say nearly the same."""

    @property
    def cost(self) -> int:
        """Return how many characters it adds to a result."""
        _, _, _, section, header, text = self.passage
        return len(section or "") + len(header or "") + len(text.rstrip())


class Hit(NamedTuple):
    """A passage of a result, or several that follow each other."""

    file_id: int
    page: int | None
    line: int
    section: str | None
    text: str


def in_order(candidates: Iterable[Candidate]) -> list[Candidate]:
    """Return the best first, and of equal ones the newest. They swap their scores."""
    ranked = sorted(candidates, key=_best_first)
    groups: list[list[Candidate]] = []
    latest: dict[tuple[frozenset[int], ...], list[Candidate]] = {}
    for one in ranked:
        group = latest.get(key := (one.words, one.names))
        if group and one.words and one.score >= _EQUAL_SHARE * group[0].score:
            group.append(one)
        else:
            groups.append([one])
            latest[key] = groups[-1]
    for group in groups:
        scores = [one.score for one in group]
        for one, score in zip(sorted(group, key=_newest_first), scores, strict=True):
            one.score = score
    _mark_series(sorted(ranked, key=_best_first))
    return sorted(ranked, key=_best_first)


def _mark_series(ranked: list[Candidate]) -> None:
    """Let other files go before a year's bills."""
    series: dict[frozenset[str], list[int]] = {}
    seen: set[str] = set()
    for one in ranked:
        if len(one.passage.text) < _MIN_SERIES_CHARS:
            continue
        wording = frozenset(_LETTERS.findall(one.passage.text))
        # A passage with many new words is like no other, and need not be compared.
        is_familiar = len(wording & seen) >= _SERIES_LIKENESS * len(wording)
        others = series if is_familiar else ()
        like = next((other for other in others if _is_like(wording, other)), wording)
        seen |= wording
        files = series.setdefault(like, [])
        if one.file_id not in files:
            files.append(one.file_id)
        if files.index(one.file_id) >= _SERIES_LEAD:
            one.is_routine, one.score = True, one.score * _SERIES_SHARE


def _is_like(one: frozenset[str], other: frozenset[str]) -> bool:
    needed = _SERIES_LIKENESS * max(len(one), len(other))
    return min(len(one), len(other)) >= needed and len(one & other) >= needed


def _newest_first(one: Candidate) -> tuple[int, int]:
    return -one.day, -one.in_log


def _best_first(one: Candidate) -> tuple[float, ...]:
    return -round(one.score, 6), *_newest_first(one), -one.modified, one.number


def file_order(ranked: list[Candidate]) -> list[int]:
    """Return the files by their best passage, with those that repeat another last."""
    first_with: dict[str, int] = {}
    is_copy: dict[int, bool] = {}
    for one in ranked:
        text = _squeezed(one)
        owner = first_with.setdefault(text, one.file_id)
        is_copy.setdefault(
            one.file_id, owner != one.file_id and len(text) >= _MIN_COPY_CHARS
        )
    return sorted(is_copy, key=is_copy.__getitem__)


def choose(ranked: list[Candidate], files: list[int]) -> list[Hit]:
    """Return what fits. Files join in the order given, so the rest can be asked for."""
    waiting = files[:_MAX_FILES]
    left = [one for one in ranked if one.file_id in waiting]
    chosen: list[Candidate] = []
    shown, room = Counter[int](), RESULT_CHARS
    owners: dict[str, int] = {}

    def worth(one: Candidate) -> float:
        if one.file_id in shown or max(shown.values(), default=0) < _CROWDING:
            return one.score
        best = chosen[0]
        adds_words = one.words.difference(*(other.words for other in chosen))
        is_due = one.words >= best.words or (
            adds_words and one.score >= _OTHER_WORDS_SHARE * best.score
        )
        return inf if one.words and is_due else one.score

    while open_to := [
        one for one in left if one.file_id in shown or [one.file_id] == waiting[:1]
    ]:
        best = max(open_to, key=worth)
        left.remove(best)
        text = _squeezed(best)
        is_repeat = text in owners and (
            owners[text] == best.file_id or len(text) >= _MIN_COPY_CHARS
        )
        if is_repeat or best.cost > room or _is_filler(best, chosen):
            if best.file_id not in shown:
                waiting = []
            continue
        if best.file_id not in shown:
            waiting = waiting[1:]
        owners[text] = best.file_id
        chosen.append(best)
        shown[best.file_id] += 1
        room -= best.cost
    return _joined(chosen)


def _is_filler(one: Candidate, chosen: list[Candidate]) -> bool:
    """Return whether a weak passage continues a series, or a file beside the best."""
    if not chosen or one.score >= _FILLER_SHARE * chosen[0].score:
        return False
    others = {other.file_id for other in chosen} - {chosen[0].file_id}
    return one.is_routine or one.file_id in others


def _squeezed(one: Candidate) -> str:
    return " ".join(one.passage.text.split())


def _joined(chosen: list[Candidate]) -> list[Hit]:
    """Make one hit of the passages that follow each other, at the best one's rank."""
    runs: list[list[Candidate]] = []
    for one in sorted(chosen, key=lambda one: one.number):
        if runs and _follows(runs[-1][-1], one):
            runs[-1].append(one)
        else:
            runs.append([one])
    runs.sort(key=lambda run: min(map(chosen.index, run)))
    hits = []
    for first, *rest in runs:
        page, line, _, section, header, text = first.passage
        for one in rest:
            text += (
                "\n" * (one.passage.line - line - text.count("\n")) + one.passage.text
            )
        text = f"{header}\n{text}" if header else text
        hits.append(Hit(first.file_id, page, line, section, text.rstrip()))
    return hits


def _follows(first: Candidate, second: Candidate) -> bool:
    one, other = first.passage, second.passage
    return (
        (first.file_id, first.number + 1) == (second.file_id, second.number)
        and (one.page, one.section) == (other.page, other.section)
        and other.line - one.start.after(one.text).line <= _MAX_BLANK_LINES
    )
