"""The search index: an SQLite database that can always be built again."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
import os
import sqlite3
import threading
import zlib

from ...files.read.texts import Text
from . import tables
from .catalogue import Catalogue
from .records import Record
from .text.genres import Genre, genre_of
from .text.passages import Passage, passages

_MAX_IDLE_READERS = 2
_CREATE = f"""
PRAGMA auto_vacuum = INCREMENTAL;
PRAGMA journal_mode = WAL;
BEGIN;
{tables.SCHEMA}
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
        self._catalogue: tuple[int, Catalogue] | None = None
        """The last one that was read, and the count of changes that it is of."""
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
            return tables.read_records(db)

    def put(
        self, record: Record, text: Text | None, stopped: Callable[[], bool]
    ) -> None:
        """Replace a file as a whole, or once stopped not at all."""
        genre = genre_of(text) if text else Genre.PROSE
        found = passages(text, genre) if text else ()
        with self._writing() as db:
            tables.write_file(db, record, genre, _until(stopped, found))

    def append(self, record: Record, text: Text, stopped: Callable[[], bool]) -> None:
        """Take in the new end of a plain text that has only grown since it was put."""
        genre = genre_of(text)
        old_genre, count, _ = tables.stored_as(self._writer, record.file_id) or (
            0,
            0,
            0,
        )
        if not count or genre != old_genre:
            self.put(record, text, stopped)
            return
        with self._writing() as db:
            # The last passage may have been short, or have ended within a line.
            row = (record.file_id << tables.PLACE_BITS) + count - 1
            with _noticing_damage():
                last = tables.read_passages(db, [row])[row]
            found = passages(text, genre, last.start, last.section)
            tables.write_file(db, record, genre, _until(stopped, found), count - 1)

    def rename(self, record: Record) -> None:
        """Give a file another record, and keep its passages."""
        with self._writing() as db:
            tables.rename_file(db, record)

    def remove(self, file_ids: Iterable[int]) -> None:
        """Forget files, and give their room back."""
        with self._writing() as db:
            for file_id in file_ids:
                tables.remove_file(db, file_id)
        self._writer.executescript("PRAGMA incremental_vacuum")

    def erase_removed(self) -> None:
        """Leave nothing of removed files on disk. This rewrites the whole database."""
        with self._writing() as db:
            tables.erase_removed(db)
        self._writer.executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")

    @contextmanager
    def snapshot(self) -> Iterator[tuple[sqlite3.Connection, Catalogue]]:
        """Lend a connection that sees one state of the index, and its catalogue."""
        with self._reading() as db:
            [(changes,)] = db.execute("SELECT changes FROM counters")
            known = self._catalogue
            if known is None or known[0] != changes:
                known = self._catalogue = changes, Catalogue(db)
            yield db, known[1]

    def _connect(self) -> sqlite3.Connection:
        return sqlite3.connect(self._path, check_same_thread=False)

    def _prepare(self) -> None:
        db = self._writer
        db.executescript(_WRITING)
        if not db.execute("SELECT 1 FROM sqlite_schema").fetchall():
            db.executescript(_CREATE)
        if db.execute("PRAGMA user_version").fetchall() != [(tables.FORMAT,)]:
            raise sqlite3.DatabaseError("The index has another format")

    @contextmanager
    def _reading(self) -> Iterator[sqlite3.Connection]:
        """Lend a connection that sees one state of the index throughout."""
        with self._lock:
            if self._closed:
                raise sqlite3.ProgrammingError("The index is closed")
            db = self._idle.pop() if self._idle else self._connect()
        try:
            with _noticing_damage(), db:
                db.execute("BEGIN")
                yield db
        finally:
            with self._lock:
                if self._closed or len(self._idle) >= _MAX_IDLE_READERS:
                    db.close()
                else:
                    self._idle.append(db)

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        with suppress(_StoppedError), self._writer as db:
            yield db
            tables.finish_change(db)


@contextmanager
def _noticing_damage() -> Iterator[None]:
    """Raise for damage inside a value, which SQLite does not notice."""
    try:
        yield
    except (zlib.error, ValueError, TypeError, LookupError) as err:
        raise sqlite3.DatabaseError("The index is damaged") from err


def _until(stopped: Callable[[], bool], found: Iterable[Passage]) -> Iterator[Passage]:
    for passage in found:
        if stopped():
            raise _StoppedError
        yield passage
    if stopped():
        raise _StoppedError
