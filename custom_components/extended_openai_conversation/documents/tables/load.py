"""Load a CSV or a workbook into a database of its own."""

from collections.abc import Iterator
from contextlib import closing
from io import StringIO
from pathlib import Path
import sqlite3
from tempfile import TemporaryFile
from typing import BinaryIO

from ..model import DocumentError
from ..private_keys import KEY_START
from ..signatures import OLE, ZIP
from ..text_stream import read_blocks
from ..worker.jobs import open_source
from ..worker.protocol import Reply
from .delimited import read_rows
from .model import Conventions, Row, Table, quoted
from .parts import parts
from .table import TableWriter

# No sheet has this name, as theirs start with no space.
_DRAFT = " draft"


def load(source_fd: int, *, name: str, target: str, home: Conventions) -> Reply:
    """Write the tables into a new database, and return what is known of them."""
    Path(target).unlink(missing_ok=True)
    tables: list[Table] = []
    with open_source(source_fd) as source, closing(sqlite3.connect(target)) as database:
        database.execute("PRAGMA journal_mode = OFF")
        for sheet, rows in _sources(source, name, home):
            found = []
            for number, part in enumerate(parts(rows, home)):
                with TemporaryFile(dir=Path(target).parent) as spool:
                    writer = TableWriter(database, f"{_DRAFT}{number}", home)
                    if table := writer.write(part, spool, sheet):
                        found.append(table)
            # A statement may start with a summary, which is not what it is asked about.
            main = max(found, key=_dated_rows, default=None)
            for at, table in enumerate(sorted(found, key=lambda one: one is not main)):
                draft = table["name"]
                wanted = f"{sheet or 't'}_{at + 1}" if at else sheet
                table["name"] = _free_name(wanted, tables)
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


def _dated_rows(table: Table) -> int:
    is_dated = any(one["type"] in ("date", "datetime") for one in table["columns"])
    return table["row_count"] if is_dated else 0


def _sources(
    source: BinaryIO, name: str, home: Conventions
) -> Iterator[tuple[str | None, Iterator[Row]]]:
    """Yield the name and rows of each sheet, the visible ones first."""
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
        yield None, read_rows(lines)
        return
    from ..formats import format_of  # noqa: PLC0415
    from ..formats.sheets import read_sheets  # noqa: PLC0415

    source.seek(0)
    if format_of(source, name).module != "sheets":
        raise DocumentError("not_a_table")
    hidden = []
    for sheet in read_sheets(source, stored=True):
        if sheet.hidden:
            hidden.append(sheet)
        else:
            yield " ".join(sheet.name.split()), _without_keys(sheet.values())
    yield from (
        (" ".join(sheet.name.split()), _without_keys(sheet.values()))
        for sheet in hidden
    )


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
