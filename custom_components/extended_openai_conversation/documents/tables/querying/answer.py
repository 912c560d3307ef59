"""Run a model's SELECT on loaded tables, and word its result."""

from collections.abc import Sequence
from contextlib import closing
from functools import lru_cache
import math
import re
import sqlite3
import time
from typing import Any
import unicodedata
from urllib.parse import quote

from ... import sql as limits
from ...worker.protocol import JobResult
from ..model import Column, Export, Table, quoted, some
from .joining import join
from .statement import Statement

_SECONDS = 3
_ROWS_PER_EXTRA_SECOND = 100_000
_MAX_RESULT_CHARS = 6000
_MAX_CELL_CHARS = 1000
_FIRST_ROWS = 3
_FIRST_CELL_CHARS = 60
_ISO_MONTH = re.compile(r"\d{4}-\d\d")

type _Json = dict[str, Any]


def query(*, exports: list[Export], joined: bool, sql: str) -> JobResult:
    """Answer with rows or, without SQL or after a mistake, describe the tables."""
    target, tables = ":memory:", []
    if exports and not joined:
        target = f"file:{quote(exports[0]['database'])}?immutable=1"
        tables = exports[0]["tables"]
    with closing(sqlite3.connect(target, uri=True, autocommit=True)) as database:
        database.execute("PRAGMA temp_store = MEMORY")
        if joined:
            tables = [join(database, exports)]
        return _Query(database, tables).answer(unicodedata.normalize("NFC", sql)), []


class _Query:
    """A connection that only reads, and remembers which columns it was asked for."""

    def __init__(self, database: sqlite3.Connection, tables: Sequence[Table]) -> None:
        self._database, self._tables = database, tables
        self._read: set[tuple[str, str]] = set()
        rows = sum(table["row_count"] for table in tables)
        self._seconds = _SECONDS + rows // _ROWS_PER_EXTRA_SECOND
        self._deadline = time.monotonic() + self._seconds
        # Otherwise a misspelled "column" is a text, which adds up to 0.
        database.setconfig(sqlite3.SQLITE_DBCONFIG_DQS_DML, False)
        limits.restrict(
            database, self._may_read, lambda: time.monotonic() > self._deadline
        )

    def _may_read(
        self, table: str, column: str, _schema: str, _view: str | None
    ) -> bool:
        self._read.add((table, column))
        return True

    def answer(self, sql: str) -> _Json:
        """Return the result that the model gets."""
        if not sql.strip():
            return self._describe()
        self._add_functions(sql)
        statement = Statement(sql, self._tables)
        try:
            cursor = self._database.execute(statement.meant)
            if cursor.description is None:
                return {"error": "Give one SELECT", **self._describe()}
            if problem := self._added_text(statement) or self._false_date(statement):
                return {"error": problem, **self._describe()}
            return self._rows(cursor, statement)
        except sqlite3.Error as err:
            return {"error": limits.explain(err, self._seconds), **self._describe()}

    def _add_functions(self, sql: str) -> None:
        """Replace the functions that would misread a table's cells."""
        create = self._database.create_function
        create("replace", 3, _replace, deterministic=True)
        for change in (str.lower, str.upper):
            create(
                change.__name__,
                1,
                lambda value, change=change: (
                    None if value is None else change(str(value))
                ),
                deterministic=True,
            )
        if not sql.isascii():  # SQLite's own is several times as fast.
            create("like", 2, _like, deterministic=True)
            create("like", 3, _like, deterministic=True)

    def _used(self) -> list[tuple[Table, list[Column]]]:
        """Return the tables that the statement reads, each with those columns."""
        names = {table for table, _ in self._read}
        return [
            (
                table,
                [one for one in table["columns"] if (name, one["name"]) in self._read],
            )
            for table in self._tables
            if (name := table["name"].lower()) in names
        ]

    def _added_text(self, statement: Statement) -> str | None:
        added = set(statement.added_columns())
        for _, columns in self._used():
            for column in columns:
                if column["name"].lower() in added and column["type"] in (
                    "text",
                    "date",
                    "datetime",
                ):
                    return (
                        f"{quoted(column['name'])} cannot be added up: too many of its "
                        "cells are no numbers, or they differ in their units"
                    )
        return None

    def _false_date(self, statement: Statement) -> str | None:
        dated = set(statement.dated_columns())
        for table, columns in self._used():
            for column in columns:
                if column["name"].lower() not in dated:
                    continue
                for value in self._first_cell(table, column):
                    if not _ISO_MONTH.match(str(value)):
                        return (
                            f"{quoted(column['name'])} holds no ISO dates, but cells "
                            f"such as {value!r}. Use LIKE or substr"
                        )
        return None

    def _first_cell(self, table: Table, column: Column) -> list[Any]:
        """Return a column's first value, if it has one."""
        name = quoted(column["name"])
        select = f"SELECT {name} FROM {quoted(table['name'])} WHERE {name} NOTNULL"
        found = self._database.execute(f"{select} LIMIT 1")
        return [_cell(value, (), _FIRST_CELL_CHARS) for [value] in found]

    def _rows(self, cursor: sqlite3.Cursor, statement: Statement) -> _Json:
        used = self._used()
        precisions = [
            (column["decimals"], column["magnitude"])
            for _, columns in used
            for column in columns
            if column["type"] == "number"
        ] + [(len(one.partition(".")[2]), float(one)) for one in statement.literals()]
        rows: list[list[Any]] = []
        size, notes = 0, []
        for found in cursor:
            row = [_cell(value, precisions, _MAX_CELL_CHARS) for value in found]
            if (size := size + len(str(row))) > _MAX_RESULT_CHARS and rows:
                more = 1 + sum(1 for _ in cursor)
                notes.append(
                    f"{more} more rows are left out. Aggregate, or use OFFSET."
                )
                break
            rows.append(row)
        for table, columns in used:
            notes += self._notes(table, columns)
            notes += (
                f"{quoted(one['name'])} is empty in {one['empty']} rows, which a "
                "calculation with it leaves out."
                for one in columns
                if one["empty"] and statement.skips_empty(one["name"])
            )
            if all(value is None for row in rows for value in row):
                notes += self._examples(table, columns)
        notes += self._unused([table for table, _ in used])
        names = [statement.as_written(column[0]) for column in cursor.description]
        return _noted({"columns": names, "rows": rows}, notes)

    def _examples(self, table: Table, columns: Sequence[Column]) -> list[str]:
        """Show how the cells are written that a condition has found none of."""
        examples = [
            f"{quoted(column['name'])} {value!r}"
            for column in columns
            if column["type"] != "number"
            for value in self._first_cell(table, column)
        ]
        return [f"Nothing found. First cells: {some(examples)}."] if examples else []

    def _unused(self, used: Sequence[Table]) -> list[str]:
        """Name the tables that may hold more of what was asked for."""
        others = [
            f"{quoted(table['name'])} ({', '.join(_names(table))[:_FIRST_CELL_CHARS]})"
            for table in self._tables
            if table not in used
            and any(
                table["sheet"] == one["sheet"] or _names(table) == _names(one)
                for one in used
            )
        ]
        return [f"Not included are the tables {some(others)}."] if others else []

    def _notes(self, table: Table, columns: Sequence[Column]) -> list[str]:
        notes = [
            f"{quoted(column['name'])} {note}."
            for column in columns
            for note in column["notes"]
        ] + table["notes"]
        if notes and len(self._tables) > 1:
            notes.insert(0, f"In {table['name']}:")
        return notes

    def _describe(self) -> _Json:
        self._deadline = math.inf
        described, notes = [], []
        room = _MAX_RESULT_CHARS
        for table in self._tables:
            entry: _Json = {"name": table["name"], "row_count": table["row_count"]}
            if table["sheet"] not in (None, table["name"]):
                entry["sheet"] = table["sheet"]
            if room > 0:
                select = f"SELECT * FROM {quoted(table['name'])} LIMIT {_FIRST_ROWS}"
                entry["columns"] = {one["name"]: _type(one) for one in table["columns"]}
                entry["first_rows"] = [
                    [_cell(value, (), _FIRST_CELL_CHARS) for value in row]
                    for row in self._database.execute(select)
                ]
                notes += self._notes(table, table["columns"])
            described.append(entry)
            room -= len(str(entry))
        if described and "columns" not in described[-1]:
            notes.append("The last tables' columns are left out. Select a row of one.")
        return _noted({"tables": described} if described else {}, notes)


def _names(table: Table) -> list[str]:
    return [column["name"] for column in table["columns"]]


def _type(column: Column) -> str:
    kind = "text" if column["type"] == "digits" else column["type"]
    return f"{kind} ({column['unit']})" if column["unit"] else kind


def _noted(result: _Json, notes: list[str]) -> _Json:
    return result | {"note": " ".join(notes)} if notes else result


def _cell(value: Any, precisions: Sequence[tuple[int, float]], most: int) -> Any:
    if isinstance(value, float):
        return _without_dust(value, precisions)
    if isinstance(value, bytes):
        value = value.hex()
    return f"{value[:most]}…" if isinstance(value, str) and len(value) > most else value


def _without_dust(
    value: float, precisions: Sequence[tuple[int, float]]
) -> float | None:
    """Drop what binary arithmetic adds to numbers with these decimals and sizes."""
    if not math.isfinite(value):
        return None
    if precisions:
        decimals = max(decimals for decimals, _ in precisions)
        dust = 4 * math.ulp(max(size for _, size in precisions))
        rounded = round(value, decimals)
        if abs(value - rounded) <= min(dust, 10.0 ** -(decimals + 3)):
            value = rounded
    value = float(f"{value:.15g}")
    return int(value) if value.is_integer() and abs(value) < 2**53 else value


def _replace(value: Any, old: Any, new: Any) -> Any:
    """Spare a number from SQL that cleans it as if it were still written 1.234,56."""
    if None in (value, old, new):
        return None
    text = str(value)
    if isinstance(value, int | float) and (
        (old, new) == (".", "") or str(old) not in text
    ):
        return value
    if len(text) + text.count(str(old)) * len(str(new)) > limits.MAX_VALUE_BYTES:
        raise OverflowError
    return text.replace(str(old), str(new)) if old != "" else text


def _like(pattern: Any, value: Any, escape: str = "") -> bool | None:
    if pattern is None or value is None:
        return None
    return _like_pattern(str(pattern), escape).fullmatch(_fold(str(value))) is not None


def _fold(text: str) -> str:
    return text.replace("İ", "i").casefold()


@lru_cache
def _like_pattern(pattern: str, escape: str) -> re.Pattern[str]:
    """Compile a pattern so that no text makes it backtrack."""
    pieces = [""]
    letters = iter(pattern)
    for letter in letters:
        if letter == escape:
            pieces[-1] += re.escape(_fold(next(letters, "")))
        elif letter == "%":
            pieces.append("")
        else:
            pieces[-1] += "." if letter == "_" else re.escape(_fold(letter))
    first, *rest = pieces
    middle = "".join(f"(?>.*?{piece})" for piece in rest[:-1])
    return re.compile(first + middle + (f".*{rest[-1]}" if rest else ""), re.DOTALL)
