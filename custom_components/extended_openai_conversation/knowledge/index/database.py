"""The search index: an SQLite database that can always be built again."""

from collections.abc import Callable, Iterable, Iterator, Set as AbstractSet
from contextlib import contextmanager, suppress
from itertools import batched, islice
import json
import os
import sqlite3
import threading
import zlib

from lru import LRU

from ...files.read.texts import Text
from ..search.lookup import PLACE_BITS, Lookup
from ..search.ranking import Question
from .passages import passages
from .records import Hit, Record
from .terms import fold, index_terms

# To be raised with any change to the tables, the terms or the passages.
_FORMAT = 1
_BATCH = 16
_MAX_IDLE_READERS = 2
_MAX_COMMON_TERMS = 10_000
# These hold only which rows have a term, which takes about a byte for each.
_TERMS = """fts5(terms, content='', contentless_delete=1, detail=none,
    tokenize="ascii tokenchars '_'")"""
_SCHEMA = f"""
PRAGMA auto_vacuum = INCREMENTAL;
PRAGMA journal_mode = WAL;
BEGIN;
CREATE TABLE files (id INTEGER PRIMARY KEY, path BLOB NOT NULL, version TEXT NOT NULL,
    pages INTEGER, problem TEXT, passages INTEGER NOT NULL);
CREATE TABLE passages (id INTEGER PRIMARY KEY, page INTEGER, line INTEGER NOT NULL,
    text BLOB NOT NULL);
CREATE VIRTUAL TABLE name_terms USING {_TERMS};
CREATE VIRTUAL TABLE passage_terms USING {_TERMS};
CREATE VIRTUAL TABLE vocabulary USING fts5vocab(passage_terms, row);
PRAGMA user_version = {_FORMAT};
COMMIT;
"""
# A power cut may lose the last few files, which are then indexed again.
_WRITING = """
PRAGMA synchronous = NORMAL;
PRAGMA cache_size = -4000;
PRAGMA wal_autocheckpoint = 4000;
PRAGMA journal_size_limit = 20000000;
"""


class _StoppedError(Exception):
    """Rolls back a file that was given up."""


class Index:
    """Blocking. One thread may write while any number of others search.

    Damage, and a file of another format, raise sqlite3.DatabaseError.
    """

    def __init__(self, path: str) -> None:
        """Open the database, or create it."""
        os.makedirs(os.path.dirname(path), exist_ok=True)
        self._path = path
        self._lock = threading.Lock()
        self._idle: list[sqlite3.Connection] = []
        self._common: LRU[str, int] = LRU(_MAX_COMMON_TERMS)
        """How many passages hold a common term, since the last change."""
        self._closed = False
        self._writer = self._connect()
        try:
            self._prepare()
        except sqlite3.DatabaseError:
            self._writer.close()
            raise
        except UnicodeDecodeError as err:
            # SQLite's message may quote the damaged bytes.
            self._writer.close()
            raise sqlite3.DatabaseError("The index is damaged") from err

    @staticmethod
    def delete(path: str) -> None:
        """Remove a closed database."""
        for suffix in ("-wal", "-shm", "-journal", ""):
            with suppress(FileNotFoundError):
                os.remove(path + suffix)

    def close(self) -> None:
        """Close the database. A search that is under way still finishes."""
        with self._lock:
            self._closed = True
            while self._idle:
                self._idle.pop().close()
        self._writer.close()

    def records(self) -> list[Record]:
        """Return every file that is indexed."""
        with self._reading() as db:
            return [
                Record(
                    file_id=file_id,
                    path=os.fsdecode(path),
                    version=version,
                    pages=pages,
                    problem=problem and json.loads(problem),
                )
                for file_id, path, version, pages, problem in db.execute(
                    "SELECT id, path, version, pages, problem FROM files"
                )
            ]

    def put(
        self, record: Record, text: Text | None, stopped: Callable[[], bool]
    ) -> None:
        """Replace a file as a whole, or once stopped not at all."""
        first = record.file_id << PLACE_BITS
        found = islice(passages(text) if text else (), 1 << PLACE_BITS)
        count = 0
        with suppress(_StoppedError), self._writer as db:
            self._remove(record.file_id)
            for batch in batched(enumerate(found, first), _BATCH, strict=False):
                if stopped():
                    raise _StoppedError
                for row, (page, line, body, _) in batch:
                    db.execute(
                        "INSERT INTO passages VALUES (?, ?, ?, ?)",
                        (row, page, line, zlib.compress(body.encode())),
                    )
                    db.execute(
                        "INSERT INTO passage_terms (rowid, terms) VALUES (?, ?)",
                        (row, index_terms(fold(body))),
                    )
                count += len(batch)
            if stopped():
                raise _StoppedError
            self._describe(record, count)
        self._common.clear()

    def rename(self, record: Record) -> None:
        """Give a file a new path and version, and keep its passages."""
        with self._writer as db:
            for (count,) in db.execute(
                "SELECT passages FROM files WHERE id = ?", (record.file_id,)
            ).fetchall():
                self._describe(record, count)

    def remove(self, file_ids: Iterable[int]) -> None:
        """Forget files, and give their room back."""
        with self._writer:
            for file_id in file_ids:
                self._remove(file_id)
        self._common.clear()
        self._writer.executescript("PRAGMA incremental_vacuum")

    def search(
        self,
        query: str,
        allowed: AbstractSet[int] | None,
        denied: AbstractSet[int] = frozenset(),
    ) -> list[Hit]:
        """Return the best passages of the allowed files, or with None of all."""
        with self._reading() as db:
            return Lookup(db, self._common, allowed, denied).search(Question(query))

    def _connect(self) -> sqlite3.Connection:
        return sqlite3.connect(self._path, check_same_thread=False)

    def _prepare(self) -> None:
        db = self._writer
        db.executescript(_WRITING)
        if not db.execute("SELECT 1 FROM sqlite_schema").fetchall():
            db.executescript(_SCHEMA)
        if db.execute("PRAGMA user_version").fetchall() != [(_FORMAT,)]:
            raise sqlite3.DatabaseError("The index has another format")

    @contextmanager
    def _reading(self) -> Iterator[sqlite3.Connection]:
        """Lend a connection that sees one state of the index throughout."""
        with self._lock:
            if self._closed:
                raise sqlite3.ProgrammingError("The index is closed")
            db = self._idle.pop() if self._idle else self._connect()
        try:
            with db:
                db.execute("BEGIN")
                yield db
        except (zlib.error, ValueError, TypeError) as err:
            # SQLite does not notice damage inside a value.
            raise sqlite3.DatabaseError("The index is damaged") from err
        finally:
            with self._lock:
                if self._closed or len(self._idle) >= _MAX_IDLE_READERS:
                    db.close()
                else:
                    self._idle.append(db)

    def _describe(self, record: Record, count: int) -> None:
        # A name need not be valid Unicode, and a problem may quote the name.
        path = os.fsencode(record.path)
        problem = record.problem and json.dumps(record.problem)
        self._writer.execute(
            "REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?)",
            (record.file_id, path, record.version, record.pages, problem, count),
        )
        self._writer.execute(
            "REPLACE INTO name_terms (rowid, terms) VALUES (?, ?)",
            (record.file_id, index_terms(fold(record.path))),
        )

    def _remove(self, file_id: int) -> None:
        db = self._writer
        if not db.execute("DELETE FROM files WHERE id = ?", (file_id,)).rowcount:
            return
        rows = (file_id << PLACE_BITS, (file_id + 1 << PLACE_BITS) - 1)
        db.execute("DELETE FROM name_terms WHERE rowid = ?", (file_id,))
        db.execute(
            "DELETE FROM passage_terms WHERE rowid IN"
            " (SELECT id FROM passages WHERE id BETWEEN ? AND ?)",
            rows,
        )
        db.execute("DELETE FROM passages WHERE id BETWEEN ? AND ?", rows)
