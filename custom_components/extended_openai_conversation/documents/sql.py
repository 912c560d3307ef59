"""The limits within which a model's or a spec's SQL runs."""

from collections.abc import Callable
import sqlite3

# Together these bound the memory that one row takes.
MAX_VALUE_BYTES = 1_048_576
MAX_COLUMNS = 200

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

type MayRead = Callable[[str, str, str, str | None], bool]
"""Is given a table in lower case, a column, their schema, and the view that asks."""


def restrict(
    connection: sqlite3.Connection, may_read: MayRead, must_stop: Callable[[], bool]
) -> None:
    """Let a connection only read its own database, until it is told to stop."""

    def authorize(
        action: int,
        name: str | None,
        detail: str | None,
        schema: str | None,
        view: str | None,
    ) -> int:
        name = (name or "").lower()
        if action == sqlite3.SQLITE_READ:
            allowed = name not in _CLOSED_TABLES and may_read(
                name, detail or "", schema or "", view
            )
        elif action == sqlite3.SQLITE_PRAGMA:
            allowed = name in _READING_PRAGMAS or (name in _SETTINGS and not detail)
        else:
            # SQLite asks for this when it sets up json_each and its like.
            is_setup = action == sqlite3.SQLITE_UPDATE and name == "sqlite_master"
            allowed = action in _READING or is_setup
        return sqlite3.SQLITE_OK if allowed else sqlite3.SQLITE_DENY

    # The schema is read now, so that the limits are not applied to it.
    connection.executescript("SELECT 1 FROM sqlite_master; PRAGMA query_only = ON")
    connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
    connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES)
    connection.setlimit(sqlite3.SQLITE_LIMIT_COLUMN, MAX_COLUMNS)
    connection.set_authorizer(authorize)
    connection.set_progress_handler(must_stop, 1000)


def explain(err: sqlite3.Error, seconds: float) -> str:
    """Tell a model why a query that had this long to run has failed."""
    match getattr(err, "sqlite_errorcode", None):
        case sqlite3.SQLITE_INTERRUPT:
            return f"The query took more than {seconds:g} seconds. Narrow it"
        case sqlite3.SQLITE_AUTH:
            return f"The query may only read, by plain table names: {err}"
        case sqlite3.SQLITE_TOOBIG:
            return f"A value is too large (limit: {MAX_VALUE_BYTES} bytes)"
    return f"SQL error: {str(err)[:500]}"
