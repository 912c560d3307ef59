"""Run one read-only query within limits. This blocks, so it runs in the executor."""

from collections.abc import Set
from contextlib import closing
from dataclasses import dataclass, field
import sqlite3
import threading
import time
from typing import Any
from urllib.parse import quote

from ...values import FunctionError
from .recorder import EntityFilter

MAX_SECONDS = 30
_MAX_ROWS = 5000
_MAX_CHARS = 250_000
# Together these bound the memory that one row takes.
_MAX_VALUE_BYTES = 1_048_576
_MAX_COLUMNS = 200

_READING = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE)
_READING_PRAGMAS = (
    *("table_info", "table_xinfo", "table_list", "foreign_key_list"),
    *("index_list", "index_info", "index_xinfo"),
)
_SETTINGS = (
    "page_count",
    "page_size",
    "freelist_count",
    "user_version",
    "data_version",
)
# These hold samples or raw pages of the other tables.
_CLOSED_TABLES = ("sqlite_dbpage", "sqlite_stat4")


@dataclass(slots=True)
class Query:
    """A statement for one database."""

    path: str
    statement: str
    single: bool
    entity_ids: Set[str] | None
    """All that it may see of a recorder's database. None is everything."""
    cancelled: threading.Event = field(default_factory=threading.Event)
    _filter: EntityFilter | None = None

    @property
    def was_filtered(self) -> bool:
        """Return whether entities were hidden from it."""
        return bool(self._filter and self._filter.tables)

    def run(self) -> list[dict[str, Any]]:
        """Return the rows."""
        uri = f"file://{quote(self.path)}?mode=ro"
        try:
            with closing(sqlite3.connect(uri, uri=True, autocommit=True)) as connection:
                self._restrict(connection)
                return self._rows(connection.execute(self.statement))
        except sqlite3.Error as err:
            raise FunctionError(self._explain(err)) from err

    def _restrict(self, connection: sqlite3.Connection) -> None:
        deadline = time.monotonic() + MAX_SECONDS
        connection.text_factory = lambda data: data.decode(errors="replace")
        if self.entity_ids is not None:
            self._filter = EntityFilter(connection, self.entity_ids)
        # The schema is read now, so that the limits are not applied to it.
        connection.executescript("SELECT 1 FROM sqlite_master; PRAGMA query_only = ON")
        connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
        connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _MAX_VALUE_BYTES)
        connection.setlimit(sqlite3.SQLITE_LIMIT_COLUMN, _MAX_COLUMNS)
        connection.set_authorizer(self._authorize)
        connection.set_progress_handler(
            lambda: self.cancelled.is_set() or time.monotonic() > deadline, 1000
        )

    def _authorize(
        self,
        action: int,
        name: str | None,
        detail: str | None,
        schema: str | None,
        view: str | None,
    ) -> int:
        name = (name or "").lower()
        if action == sqlite3.SQLITE_READ:
            allowed = name not in _CLOSED_TABLES and (
                self._filter is None
                or self._filter.allows(name, detail or "", schema or "", view)
            )
        elif action == sqlite3.SQLITE_PRAGMA:
            allowed = name in _READING_PRAGMAS or (name in _SETTINGS and not detail)
        else:
            # SQLite asks for this when it sets up json_each and its like.
            is_setup = action == sqlite3.SQLITE_UPDATE and name == "sqlite_master"
            allowed = action in _READING or is_setup
        return sqlite3.SQLITE_OK if allowed else sqlite3.SQLITE_DENY

    def _rows(self, cursor: sqlite3.Cursor) -> list[dict[str, Any]]:
        names = [column[0] for column in cursor.description or ()]
        rows: list[dict[str, Any]] = []
        size = 0
        for found in cursor:
            cells = [cell.hex() if isinstance(cell, bytes) else cell for cell in found]
            size += sum(len(str(one)) for one in (*names, *cells))
            if len(rows) == _MAX_ROWS or size > _MAX_CHARS:
                raise FunctionError(
                    f"The result is too large (limit: {_MAX_ROWS} rows, {_MAX_CHARS} "
                    "characters). Ask for fewer rows or columns"
                )
            rows.append(dict(zip(names, cells, strict=True)))
            if self.single:
                break
        return rows

    def _explain(self, err: sqlite3.Error) -> str:
        match getattr(err, "sqlite_errorcode", None):
            case sqlite3.SQLITE_INTERRUPT:
                return f"The query took more than {MAX_SECONDS} seconds. Narrow it"
            case sqlite3.SQLITE_AUTH:
                return f"The query may only read, by plain table names: {err}"
            case sqlite3.SQLITE_TOOBIG:
                return f"A value is too large (limit: {_MAX_VALUE_BYTES} bytes)"
            case sqlite3.SQLITE_CANTOPEN:
                return f"Cannot open the database {self.path}"
        return f"SQL error: {str(err)[:500]}"
