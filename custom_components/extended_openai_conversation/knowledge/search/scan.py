"""Search one text that is not in the index, however large it is.

One quick pass notes which parts of the question each block holds. Only the most
promising blocks are then put into an index of their own, in memory.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from heapq import nlargest
from itertools import pairwise
from math import log
import sqlite3
from typing import NamedTuple

from ...files.read.texts import Text
from ..index.catalogue import Catalogue
from ..index.records import Record
from ..index.tables import SCHEMA, write_file
from ..index.text.genres import Genre, genre_of
from ..index.text.passages import Passage, Position, passages
from ..index.text.terms import squeeze
from .lookup import Found, Lookup
from .question import parse

_BLOCK_CHARS = 32_768
_BLOCKS_INDEXED = 24
_MAX_BLOCKS_KEPT = 2048
_MAX_PROBES = 64
_STEM_CHARS = 5
# Probes reach this far back, for words that the start of a block cuts in two.
_OVERLAP_CHARS = 100


class _Block(NamedTuple):
    start: Position
    end: Position
    run_up: Position
    """The block before, in which a passage or a private key may have begun."""
    probes: tuple[str, ...]


def scan(text: Text, query: str, offset: int = 0) -> Found:
    """Return the best passages. This blocks."""
    if not (probes := _probes(query)):
        return Found([])
    genre = genre_of(text)
    found = _passages_in(text, genre, _promising(text, probes))
    with closing(sqlite3.connect(":memory:")) as db:
        db.executescript(SCHEMA)
        write_file(db, Record(file_id=0, path="", version=""), genre, found)
        catalogue = Catalogue(db)
        return Lookup(db, catalogue, catalogue.among(None, set()), query).search(offset)


def _probes(query: str) -> list[str]:
    """Return words, pairs of words and both ends of words, to find without spaces."""
    words = [word.terms[0] for word in parse(query)]
    ends = [end for word in words for end in (word[:_STEM_CHARS], word[-_STEM_CHARS:])]
    return list(dict.fromkeys([*words, *ends, *map("".join, pairwise(words))]))[
        :_MAX_PROBES
    ]


def _promising(text: Text, probes: list[str]) -> list[_Block]:
    """Return the blocks that hold the most and the rarest probes, in order."""
    counts: Counter[str] = Counter()
    kept: list[_Block] = []
    total = 0

    def best(count: int) -> list[_Block]:
        weights = {probe: log(1 + total / (counts[probe] + 1)) for probe in probes}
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
    return sorted(best(_BLOCKS_INDEXED))


def _blocks(text: Text, probes: list[str]) -> Iterator[_Block]:
    before = here = Position()
    tail = ""
    for piece in text.lines.text_from():
        for start in range(0, len(piece), _BLOCK_CHARS):
            part = piece[start : start + _BLOCK_CHARS]
            squeezed = tail + squeeze(part)
            end = here.after(part)
            held = tuple(filter(squeezed.__contains__, probes))
            yield _Block(here, end, before, held)
            if len(part) > _BLOCK_CHARS // 2:
                before = here
            here, tail = end, squeezed[-_OVERLAP_CHARS:]


def _passages_in(text: Text, genre: Genre, blocks: list[_Block]) -> Iterator[Passage]:
    runs: list[_Block] = []
    for block in blocks:
        if runs and runs[-1].end == block.start:
            runs[-1] = runs[-1]._replace(end=block.end)
        else:
            runs.append(block)
    for start, end, run_up, _ in runs:
        for passage in passages(text, genre, run_up):
            if passage.start >= end:
                break
            if passage.start.after(passage.text) > start:
                yield passage
