"""Search one text that is not in the index, however large it is.

One quick pass notes which parts of the question each block holds. Only the most
promising blocks are then cut into passages and ranked.
"""

from collections import Counter
from collections.abc import Iterator
from heapq import nlargest
from itertools import compress, pairwise
from typing import NamedTuple

from ...files.read.texts import Text
from ..index.passages import PASSAGE_CHARS, Passage, passages
from ..index.records import Hit
from ..index.terms import fold, squeeze, word_terms
from .ranking import CANDIDATES, Candidate, Question, rarity

_BLOCK_CHARS = 32_768
_BLOCKS_RANKED = 24
_MAX_BLOCKS_KEPT = 2048
_MAX_PROBES = 64
# Probes reach this far back, for words that the start of a block cuts in two.
_OVERLAP_CHARS = 100
# Repeats of one message score a little differently, and the latest matters most.
_LOG_LEAN = 0.3


class _Position(NamedTuple):
    offset: int = 0
    line: int = 1
    column: int = 1

    def after(self, text: str) -> _Position:
        ends = text.count("\n")
        column = len(text) - text.rfind("\n") if ends else self.column + len(text)
        return _Position(self.offset + len(text), self.line + ends, column)


class _Block(NamedTuple):
    start: int
    end: int
    run_up: _Position
    """The block before, in which a passage or a private key may have begun."""
    probes: tuple[str, ...]


def scan(text: Text, query: str) -> list[Hit]:
    """Return the best passages, and of equal ones the later. This blocks."""
    question = Question(query)
    if not question.words:
        return []
    terms = list(question.terms)
    counts: Counter[str] = Counter()
    seen = []
    for passage in _passages_in(text, _promising(text, _probes(question))):
        held = bytes(map(fold(passage.text).__contains__, terms))
        counts.update(compress(terms, held))
        seen.append((passage, held))
    weights = question.weights(counts, len(seen))
    lean = _LOG_LEAN if ".log" in text.lines.file.name.lower() else 0
    places = nlargest(
        CANDIDATES,
        range(len(seen)),
        key=lambda place: (sum(compress(weights.values(), seen[place][1])), place),
    )
    candidates = []
    for order, place in enumerate(sorted(places)):
        page, line, body, _ = seen[place][0]
        hit = Hit(file_id=0, page=page, line=line, text=body)
        candidates.append(Candidate(hit, place, favour=1 + lean * order / len(places)))
    return question.best(candidates, weights)


def _probes(question: Question) -> list[str]:
    """Return words, pairs of words and some parts of words, to find without spaces."""
    probes = [*question.words, *map("".join, pairwise(question.words))]
    for word in question.words:
        probes += [term.strip("_") for term in word_terms(word)[2::2]]
    return list(dict.fromkeys(probes))[:_MAX_PROBES]


def _promising(text: Text, probes: list[str]) -> list[_Block]:
    """Return the blocks that hold the most and the rarest probes, in order."""
    counts: Counter[str] = Counter()
    kept: list[_Block] = []
    total = 0

    def best(count: int) -> list[_Block]:
        weights = {probe: rarity(counts[probe], total) for probe in probes}
        return nlargest(
            count,
            kept,
            key=lambda block: (sum(map(weights.__getitem__, block.probes)), block),
        )

    for block in _blocks(text, probes):
        total += 1
        counts.update(block.probes)
        kept.append(block)
        if len(kept) == _MAX_BLOCKS_KEPT:
            kept = best(_MAX_BLOCKS_KEPT // 4)
    return sorted(best(_BLOCKS_RANKED))


def _blocks(text: Text, probes: list[str]) -> Iterator[_Block]:
    before = here = _Position()
    tail = ""
    for piece in text.lines.text_from():
        for start in range(0, len(piece), _BLOCK_CHARS):
            part = piece[start : start + _BLOCK_CHARS]
            squeezed = tail + squeeze(part)
            end = here.after(part)
            held = tuple(filter(squeezed.__contains__, probes))
            yield _Block(here.offset, end.offset, before, held)
            if len(part) > _BLOCK_CHARS // 2:
                before = here
            here, tail = end, squeezed[-_OVERLAP_CHARS:]


def _passages_in(text: Text, blocks: list[_Block]) -> Iterator[Passage]:
    runs: list[_Block] = []
    for block in blocks:
        if runs and runs[-1].end == block.start:
            runs[-1] = runs[-1]._replace(end=block.end)
        else:
            runs.append(block)
    for start, end, (offset, line, column), _ in runs:
        for passage in passages(text, line, column):
            if offset + passage.offset >= end:
                break
            if offset + passage.offset + PASSAGE_CHARS > start:
                yield passage
