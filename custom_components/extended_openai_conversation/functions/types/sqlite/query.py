"""Run one read-only query within limits. This blocks, so it runs in the executor."""

from collections.abc import Set
from contextlib import closing
from dataclasses import dataclass, field
import sqlite3
import threading
import time
from typing import Any
from urllib.parse import quote

from ....documents.sql import explain, restrict
from ...values import FunctionError
from .recorder import EntityFilter

MAX_SECONDS = 30
_MAX_ROWS = 5000
_MAX_CHARS = 250_000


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
        restrict(
            connection,
            self._filter.allows if self._filter else lambda *_: True,
            lambda: self.cancelled.is_set() or time.monotonic() > deadline,
        )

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
        if getattr(err, "sqlite_errorcode", None) == sqlite3.SQLITE_CANTOPEN:
            return f"Cannot open the database {self.path}"
        return explain(err, MAX_SECONDS)
