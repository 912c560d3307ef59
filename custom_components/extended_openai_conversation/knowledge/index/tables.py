"""The tables of the index, and how a file gets into them and out again."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from hashlib import blake2b
from itertools import batched, chain
import json
import sqlite3
from typing import Any
import zlib

from ...files.errors import Cause
from .facts.months import month_in_path
from .records import Record
from .text.genres import Genre, genre_by_name
from .text.passages import Passage
from .text.terms import Script, plain, script_of, terms

# To be raised with any change to the tables, the terms or the passages.
FORMAT = 6
# A passage's row is its file's id, followed by this many bits for its place there.
PLACE_BITS = 20
DIGEST_BYTES = 8
_MIN_WORD_CHARS = 2
_BATCH = 64
# These hold only which rows have a term, which takes about a byte for each.
_TERMS = "fts5(terms, content='', contentless_delete=1, detail=none, tokenize=ascii)"
SCHEMA = f"""
CREATE TABLE files (id INTEGER PRIMARY KEY, record TEXT NOT NULL, day TEXT,
    modified REAL NOT NULL, genre INTEGER NOT NULL, passages INTEGER NOT NULL,
    digests BLOB NOT NULL);
CREATE TABLE passages (id INTEGER PRIMARY KEY, page INTEGER, line INTEGER NOT NULL,
    "column" INTEGER NOT NULL, section TEXT, header TEXT, text BLOB NOT NULL);
CREATE VIRTUAL TABLE name_terms USING {_TERMS};
CREATE VIRTUAL TABLE passage_terms USING {_TERMS};
CREATE VIRTUAL TABLE name_vocabulary USING fts5vocab(name_terms, row);
CREATE VIRTUAL TABLE passage_vocabulary USING fts5vocab(passage_terms, row);

-- Every plain word, to look up the other forms of a word that is asked for.
CREATE TABLE words (id INTEGER PRIMARY KEY, word TEXT NOT NULL UNIQUE);
CREATE VIRTUAL TABLE word_parts USING fts5(word, content=words, content_rowid=id,
    columnsize=0, tokenize='trigram case_sensitive 1');

-- How often the index has changed, and the passages dropped since words were swept.
CREATE TABLE counters (changes INTEGER NOT NULL, dropped INTEGER NOT NULL);
INSERT INTO counters VALUES (0, 0);
PRAGMA user_version = {FORMAT};
"""  # noqa: S608
_MIN_DROPPED_TO_SWEEP = 2000


def read_records(db: sqlite3.Connection) -> list[Record]:
    """Return every file's record."""
    return [_record(stored) for (stored,) in db.execute("SELECT record FROM files")]


def _record(stored: str) -> Record:
    fields = json.loads(stored)
    fields["members"] = tuple(map(tuple, fields["members"]))
    fields["problem"] = fields["problem"] and Cause(*fields["problem"])
    return Record(**fields)


def read_passages(db: sqlite3.Connection, rows: Iterable[int]) -> dict[int, Passage]:
    """Return those of these passages that exist."""
    found = db.execute(
        "SELECT * FROM passages WHERE id IN (SELECT value FROM json_each(?))",
        [json.dumps(list(rows))],
    )
    return {row: _passage(*values) for row, *values in found}


def _passage(*values: Any) -> Passage:
    return Passage._make((*values[:-1], zlib.decompress(values[-1]).decode()))


def digest_of(passage: Passage) -> bytes:
    """Return what stands for a passage's words, wherever they are."""
    return blake2b(passage.with_section.encode(), digest_size=DIGEST_BYTES).digest()


def stored_as(db: sqlite3.Connection, file_id: int) -> tuple[Genre, int, bytes] | None:
    """Return a file's genre, its number of passages and their digests."""
    query = "SELECT genre, passages, digests FROM files WHERE id = ?"
    for genre, count, digests in db.execute(query, [file_id]).fetchall():
        return Genre(genre), count, digests
    return None


def write_file(
    db: sqlite3.Connection,
    record: Record,
    genre: Genre,
    passages: Iterator[Passage],
    keep: int = 0,
) -> None:
    """Keep so many of a file's passages, and replace the rest."""
    _, _, digests = stored_as(db, record.file_id) or (genre, 0, b"")
    new_digests = [digests[: keep * DIGEST_BYTES]]
    _drop_passages(db, record.file_id, keep)
    first, count = record.file_id << PLACE_BITS, keep
    known: set[str] = set()
    room = range(first + keep, first + (1 << PLACE_BITS))
    for batch in batched(zip(room, passages, strict=False), _BATCH, strict=False):
        seen: set[str] = set()
        for row, passage in batch:
            db.execute(
                "INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?, ?)",
                (row, *passage[:-1], zlib.compress(passage.text.encode())),
            )
            held = _distinct_terms(f"{passage.header or ''}\n{passage.with_section}")
            db.execute(
                "INSERT INTO passage_terms (rowid, terms) VALUES (?, ?)",
                (row, " ".join(held)),
            )
            seen |= held
            if genre is Genre.PROSE:
                new_digests.append(digest_of(passage))
        _add_words(db, seen - known)
        known = seen
        count += len(batch)
    _describe(db, record, genre, count, b"".join(new_digests))


def rename_file(db: sqlite3.Connection, record: Record) -> None:
    """Give a file another record, and keep its passages."""
    if stored := stored_as(db, record.file_id):
        genre, count, digests = stored
        genre = genre or genre_by_name(record.path)
        _describe(db, record, genre, count, b"" if genre else digests)


def remove_file(db: sqlite3.Connection, file_id: int) -> None:
    """Forget a file."""
    if db.execute("DELETE FROM files WHERE id = ?", [file_id]).rowcount:
        db.execute("DELETE FROM name_terms WHERE rowid = ?", [file_id])
        _drop_passages(db, file_id, 0)


def finish_change(db: sqlite3.Connection) -> None:
    """Count a change, and now and then forget the words that no file holds."""
    [(dropped,)] = db.execute(
        "UPDATE counters SET changes = changes + 1 RETURNING dropped"
    )
    if dropped < _MIN_DROPPED_TO_SWEEP:
        return
    [(left,)] = db.execute("SELECT total(passages) FROM files")
    if dropped > left:
        _sweep_words(db)


def erase_removed(db: sqlite3.Connection) -> None:
    """Drop the words of removed files, which are otherwise only marked as unused."""
    db.execute("INSERT INTO name_terms (name_terms) VALUES ('optimize')")
    db.execute("INSERT INTO passage_terms (passage_terms) VALUES ('optimize')")
    _sweep_words(db)


def _sweep_words(db: sqlite3.Connection) -> None:
    db.execute("UPDATE counters SET dropped = 0")
    db.execute(
        "DELETE FROM words WHERE word NOT IN (SELECT term FROM passage_vocabulary"
        " UNION ALL SELECT term FROM name_vocabulary)"
    )
    db.execute("INSERT INTO word_parts (word_parts) VALUES ('rebuild')")


def _distinct_terms(text: str) -> set[str]:
    return set(chain.from_iterable(terms(text)))


def _add_words(db: sqlite3.Connection, found: Iterable[str]) -> None:
    spelt = [
        term
        for term in found
        if len(term) >= _MIN_WORD_CHARS
        and script_of(term) is Script.SPACED
        and not term[-1].isdigit()
        and (term.isascii() or plain(term) == term)
    ]
    added = db.execute(
        "INSERT OR IGNORE INTO words (word) SELECT value FROM json_each(?)"
        " RETURNING id, word",
        [json.dumps(spelt)],
    ).fetchall()
    db.executemany("INSERT INTO word_parts (rowid, word) VALUES (?, ?)", sorted(added))


def _describe(
    db: sqlite3.Connection, record: Record, genre: Genre, count: int, digests: bytes
) -> None:
    # As JSON, since a name need not be valid Unicode.
    stored = json.dumps(asdict(record))
    db.execute(
        "REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?)",
        (
            record.file_id,
            stored,
            _own_day(record),
            record.modified,
            genre,
            count,
            digests,
        ),
    )
    held = _distinct_terms(
        f"{record.path} {record.title or ''} {record.outer_title or ''}"
    )
    db.execute(
        "REPLACE INTO name_terms (rowid, terms) VALUES (?, ?)",
        (record.file_id, " ".join(held)),
    )
    _add_words(db, held)


def _own_day(record: Record) -> str | None:
    """Return the day by which a file is ordered and found, though it may not show."""
    return (
        record.date
        or record.outer_date
        or month_in_path(record.path, record.language or "en")
    )


def _drop_passages(db: sqlite3.Connection, file_id: int, keep: int) -> None:
    rows = ((file_id << PLACE_BITS) + keep, (file_id + 1 << PLACE_BITS) - 1)
    gone = db.execute(
        "DELETE FROM passages WHERE id BETWEEN ? AND ? RETURNING id", rows
    ).fetchall()
    db.executemany("DELETE FROM passage_terms WHERE rowid = ?", gone)
    db.execute("UPDATE counters SET dropped = dropped + ?", [len(gone)])
