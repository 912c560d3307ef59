"""One search in the index: SQLite finds candidates by the rarest terms alone."""

# The statements are put together from constants, and every value is bound.
# ruff: noqa: S608

from collections.abc import Set as AbstractSet
import json
import sqlite3
from typing import Any
import zlib

from lru import LRU

from ..index.records import Hit
from .ranking import CANDIDATES, Candidate, Question

# A passage's row is its file's id, followed by this many bits for its place there.
PLACE_BITS = 20
# How many occurrences of terms are added up, which bounds the time of a search.
_POSTINGS, _POSTINGS_PER_PASSAGE = 8000, 0.25
# A part that is at most this much more common than its word adds little to it.
_ALIKE = 6
# A passage that is this far behind the best will not catch up in the ranking.
_MIN_SHARE_OF_BEST = 0.3
# From here on a term takes long to count, and a few passages more make no difference.
_COMMON = 200
_NAMED_FILES = 5
# In a large index, the time that finding takes is saved in ranking.
_LARGE, _CANDIDATES_IF_LARGE = 10_000, 12

_MATCHES = """json_each(:terms) AS term CROSS JOIN {table}
    WHERE {table} MATCH '"' || term.key || '"'"""
_IN_SCOPE = """(:allowed IS NULL OR {file} IN (SELECT value FROM json_each(:allowed)))
    AND (:denied IS NULL OR {file} NOT IN (SELECT value FROM json_each(:denied)))"""
_NAMES = f"""{_MATCHES.format(table="name_terms")}
    AND {_IN_SCOPE.format(file="+name_terms.rowid")}"""
_PASSAGES = f"""{_MATCHES.format(table="passage_terms")}
    AND passage_terms.rowid BETWEEN :first AND :last
    AND {_IN_SCOPE.format(file=f"passage_terms.rowid >> {PLACE_BITS}")}"""

_TOTALS = f"""SELECT count(*), total(passages) FROM files
    WHERE {_IN_SCOPE.format(file="id")}"""
_COUNT_NAMES = f"SELECT term.key, count(*) FROM {_NAMES} GROUP BY 1"
_COUNT_ALL = """SELECT json_group_object(term, doc) FROM vocabulary
    WHERE term IN (SELECT key FROM json_each(:terms))"""
_COUNT_IN_SCOPE = f"""SELECT json_group_object(wanted.key,
    (SELECT count(*) FROM {_PASSAGES.replace(":terms", "json_object(wanted.key, 0)")}))
    FROM json_each(:terms) AS wanted"""
_CANDIDATES = f"""
WITH named AS MATERIALIZED (
    SELECT name_terms.rowid AS file, sum(term.value) AS score
    FROM {_NAMES.replace(":terms", ":name_terms")}
    GROUP BY 1 ORDER BY 2 DESC LIMIT 200
), found AS (
    SELECT passage_terms.rowid AS id, sum(term.value) AS score FROM {_PASSAGES}
    GROUP BY 1
), ranked AS MATERIALIZED (
    SELECT id, found.score + ifnull(named.score, 0) AS score
    FROM found LEFT JOIN named ON file = id >> {PLACE_BITS}
    ORDER BY 2 DESC LIMIT CAST(:limit AS INTEGER)
), best AS (
    SELECT id FROM ranked
    WHERE score >= {_MIN_SHARE_OF_BEST} * (SELECT max(score) FROM ranked)
    UNION SELECT * FROM (
        SELECT file << {PLACE_BITS} FROM named ORDER BY score DESC LIMIT {_NAMED_FILES})
)
SELECT best.id, page, ifnull(line, 1), text, ifnull(score, 0) FROM best
    LEFT JOIN passages USING (id) LEFT JOIN named ON file = best.id >> {PLACE_BITS}
"""


class Lookup:
    """Searches the files that a caller may see."""

    def __init__(
        self,
        db: sqlite3.Connection,
        common: LRU[str, int],
        allowed: AbstractSet[int] | None,
        denied: AbstractSet[int],
    ) -> None:
        """Search the allowed files, or with None all, but never the denied."""
        self._db = db
        self._common = common
        self._scope = {
            "allowed": None if allowed is None else json.dumps(list(allowed)),
            "denied": json.dumps(list(denied)) if denied else None,
            "first": min(allowed or [0]) << PLACE_BITS,
            "last": max(allowed or [1 << 40]) + 1 << PLACE_BITS,
        }

    def search(self, question: Question) -> list[Hit]:
        """Return the best passages."""
        ((files, passages),) = self._rows(_TOTALS)
        counts = self._counts(question.terms)
        weights = question.weights(counts, int(passages))
        name_counts = dict(self._rows(_COUNT_NAMES, terms=question.terms))
        name_weights = question.weights(name_counts, files)
        budget = max(_POSTINGS, _POSTINGS_PER_PASSAGE * passages)
        rows = self._rows(
            _CANDIDATES,
            limit=CANDIDATES if passages < _LARGE else _CANDIDATES_IF_LARGE,
            terms=_rarest(question, counts, weights, budget),
            name_terms={
                term: min(name_weights[term], weights[term]) for term in name_counts
            },
        )
        return question.best((_candidate(*row) for row in rows), weights)

    def _counts(self, terms: dict[str, float]) -> dict[str, int]:
        """Return how many passages hold each term."""
        if self._scope["allowed"]:
            return dict(json.loads(self._rows(_COUNT_IN_SCOPE, terms=terms)[0][0]))
        known = {term: count for term in terms if (count := self._common.get(term))}
        unknown = {term: terms[term] for term in terms if term not in known}
        counts = dict(json.loads(self._rows(_COUNT_ALL, terms=unknown)[0][0]))
        self._common.update(
            {t: count for t, count in counts.items() if count > _COMMON}
        )
        return counts | known

    def _rows(self, statement: str, **values: object) -> list[Any]:
        encoded = {name: json.dumps(value) for name, value in values.items()}
        return self._db.execute(statement, {**self._scope, **encoded}).fetchall()


def _rarest(
    question: Question, counts: dict[str, int], weights: dict[str, float], budget: float
) -> dict[str, float]:
    """Return the terms that tell the most for their cost, with their weights."""
    worth = {term: weights[term] for term, count in counts.items() if count}
    if sum(counts.values()) > budget:
        for word, *parts in question.by_word.values():
            if word.startswith("_") and word in worth:
                limit = _ALIKE * counts[word]
                alike = [part for part in parts if counts.get(part, limit) < limit]
                # The first part stays, to find the word's other forms.
                for part in alike[1:]:
                    worth[word] += worth.pop(part, 0)
    chosen: dict[str, float] = {}
    postings = 0
    for term in sorted(worth, key=lambda term: counts[term] / worth[term]):
        postings += counts[term]
        if chosen and postings > budget:
            break
        chosen[term] = worth[term]
    return chosen


def _candidate(
    row: int, page: int | None, line: int, data: bytes | None, name_score: float
) -> Candidate:
    text = zlib.decompress(data).decode() if data else ""
    hit = Hit(file_id=row >> PLACE_BITS, page=page, line=line, text=text)
    return Candidate(hit, -row, name_score)
