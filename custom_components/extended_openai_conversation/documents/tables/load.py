"""Load a CSV or a workbook into a database of its own."""

from collections.abc import Iterator
from contextlib import closing
from io import StringIO
from itertools import count
from operator import itemgetter
from pathlib import Path
import sqlite3
from tempfile import TemporaryFile
from typing import BinaryIO

from ..model import DocumentError
from ..private_keys import KEY_START
from ..signatures import OLE, ZIP
from ..text_stream import read_blocks
from ..worker.jobs import open_source
from ..worker.protocol import JobResult
from .delimited import read_rows
from .model import Conventions, Row, Table, quoted
from .parts import parts
from .table import TableWriter

# Starts the names of tables while they load. No sheet's name starts with a space.
_DRAFT = " draft"
_MAX_COVER_ROWS = 10


def load(source_fd: int, *, name: str, target: str, home: Conventions) -> JobResult:
    """Write the tables into a new database, and return what is known of them."""
    Path(target).unlink(missing_ok=True)
    tables: list[Table] = []
    with open_source(source_fd) as source, closing(sqlite3.connect(target)) as database:
        database.execute("PRAGMA journal_mode = OFF")
        drafts = (f"{_DRAFT}{number}" for number in count())
        ranked: list[tuple[tuple[bool, bool], str | None, Table]] = []
        for sheet, is_hidden, rows in _sources(source, name, home):
            found = []
            for part in parts(rows, home):
                with TemporaryFile(dir=Path(target).parent) as spool:
                    writer = TableWriter(database, next(drafts), home)
                    if table := writer.write(part, spool, sheet):
                        found.append(table)
            # A statement may start with a summary, which is not what it is asked about.
            main = max(found, key=_dated_rows, default=None)
            for at, table in enumerate(sorted(found, key=lambda one: one is not main)):
                wanted = f"{sheet or 't'}_{at + 1}" if at else sheet
                ranked.append(((is_hidden, _is_cover(table)), wanted, table))
        for _, wanted, table in sorted(ranked, key=itemgetter(0)):
            draft, table["name"] = table["name"], _free_name(wanted, tables)
            database.execute(
                f"ALTER TABLE {quoted(draft)} RENAME TO {quoted(table['name'])}"
            )
            tables.append(table)
        if not tables:
            raise DocumentError("empty_document")
        if (first := tables[0]["sheet"]) and _free_name(first, tables) == first:
            database.execute(f"CREATE VIEW {quoted(first)} AS SELECT * FROM t")
        database.commit()
    return {"tables": tables}, []


def _is_cover(table: Table) -> bool:
    """Return whether a sheet holds only a few lines of notes."""
    types = [one["type"] for one in table["columns"]]
    return types in (["text"], ["empty"]) and table["row_count"] <= _MAX_COVER_ROWS


def _dated_rows(table: Table) -> int:
    is_dated = any(one["type"] in ("date", "datetime") for one in table["columns"])
    return table["row_count"] if is_dated else 0


def _sources(
    source: BinaryIO, name: str, home: Conventions
) -> Iterator[tuple[str | None, bool, Iterator[Row]]]:
    """Yield each sheet's name, whether it is hidden, and its rows."""
    if not source.read(len(OLE)).startswith((ZIP, OLE)):
        source.seek(0)
        texts = (
            one.decode(errors="replace") for one in read_blocks(source, home["country"])
        )
        lines = (
            line
            for text in texts
            for line in StringIO(text.replace("\0", ""), newline=None)
        )
        yield None, False, read_rows(lines)
        return
    from ..formats import format_of  # noqa: PLC0415
    from ..formats.sheets import read_sheets  # noqa: PLC0415

    source.seek(0)
    if format_of(source, name).module != "sheets":
        raise DocumentError("not_a_table")
    for sheet in read_sheets(source, stored=True):
        yield " ".join(sheet.name.split()), sheet.hidden, _without_keys(sheet.values())


def _without_keys(rows: Iterator[Row]) -> Iterator[Row]:
    """Refuse a sheet that holds a private key, which SQL could hand out in pieces."""
    for row in rows:
        if KEY_START.search(repr(row).encode()):
            raise DocumentError("access_denied")
        yield row


def _free_name(sheet: str | None, tables: list[Table]) -> str:
    """Return `t` for the first table, and for the others their sheet's name."""
    if not tables:
        return "t"
    name = sheet or "sheet"
    taken = {table["name"].lower() for table in tables}
    while name.lower() in taken or name.lower().startswith("sqlite_"):
        name = f"_{name}"
    return name
