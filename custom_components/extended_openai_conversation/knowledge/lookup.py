"""One search in the index: SQLite finds candidates by the rarest terms alone."""

# The statements are put together from constants, and every value is bound.
# ruff: noqa: S608

from collections.abc import Set as AbstractSet
import json
import sqlite3
from typing import Any
import zlib

from .ranking import CANDIDATES, Candidate, Question
from .records import Hit

# A passage's row is its file's id, followed by this many bits for its place there.
PLACE_BITS = 20
# How many occurrences of terms are added up, which bounds the time of a search.
_MAX_POSTINGS = 20_000
_NAMED_FILES = 5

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
), best AS (
    SELECT * FROM (
        SELECT id FROM found LEFT JOIN named ON file = id >> {PLACE_BITS}
        ORDER BY found.score + ifnull(named.score, 0) DESC LIMIT {CANDIDATES})
    UNION SELECT * FROM (
        SELECT file << {PLACE_BITS} FROM named ORDER BY score DESC LIMIT {_NAMED_FILES})
)
SELECT best.id, page, ifnull(line, 1), text, ifnull(score, 0) FROM best
    LEFT JOIN passages USING (id) LEFT JOIN named ON file = best.id >> {PLACE_BITS}
"""


class Lookup:
    """Searches some of the files, as if there were no others."""

    def __init__(
        self,
        db: sqlite3.Connection,
        allowed: AbstractSet[int] | None,
        denied: AbstractSet[int],
    ) -> None:
        """Search the allowed files, or with None all, but never the denied."""
        self._db = db
        self._scope = {
            "allowed": None if allowed is None else json.dumps(list(allowed)),
            "denied": json.dumps(list(denied)) if denied else None,
            "first": min(allowed or [0]) << PLACE_BITS,
            "last": max(allowed or [1 << 40]) + 1 << PLACE_BITS,
        }

    def search(self, question: Question) -> list[Hit]:
        """Return the best passages."""
        ((files, passages),) = self._rows(_TOTALS)
        # Counting in the vocabulary is several times as fast.
        count = _COUNT_IN_SCOPE if self._scope["allowed"] else _COUNT_ALL
        counts = json.loads(self._rows(count, terms=question.terms)[0][0])
        weights = question.weights(counts, int(passages))
        name_counts = dict(self._rows(_COUNT_NAMES, terms=question.terms))
        name_weights = question.weights(name_counts, files)
        rows = self._rows(
            _CANDIDATES,
            terms={term: weights[term] for term in _rarest(counts)},
            name_terms={
                term: min(name_weights[term], weights[term])
                for term in _rarest(name_counts)
            },
        )
        return question.best((_candidate(*row) for row in rows), weights)

    def _rows(self, statement: str, **values: dict[str, float]) -> list[Any]:
        encoded = {name: json.dumps(value) for name, value in values.items()}
        return self._db.execute(statement, {**self._scope, **encoded}).fetchall()


def _rarest(counts: dict[str, int]) -> list[str]:
    terms: list[str] = []
    postings = 0
    for term in sorted(filter(counts.get, counts), key=counts.__getitem__):
        postings += counts[term]
        if terms and postings > _MAX_POSTINGS:
            break
        terms.append(term)
    return terms


def _candidate(
    row: int, page: int | None, line: int, data: bytes | None, name_score: float
) -> Candidate:
    text = zlib.decompress(data).decode() if data else ""
    hit = Hit(file_id=row >> PLACE_BITS, page=page, line=line, text=text)
    return Candidate(hit, -row, name_score)
