"""Put the exports that have the same columns into one table."""

from collections.abc import Sequence
import sqlite3
from urllib.parse import quote

from ..model import Column, ColumnType, Export, Table, quoted, some


def join(database: sqlite3.Connection, exports: Sequence[Export]) -> Table:
    """Create `t` from the first tables of the largest group of like exports."""
    groups: dict[frozenset[str], list[Export]] = {}
    for export in exports:
        groups.setdefault(frozenset(_columns(export)), []).append(export)
    alike = max(groups.values(), key=len)
    columns = [_merged(alike, key) for key in _columns(alike[0])]
    names = ", ".join(quoted(column["name"]) for column in columns)
    file_column = "file"
    while file_column in _columns(alike[0]):
        file_column = f"source_{file_column}"
    definitions = "".join(
        f"{quoted(one['name'])} {'NUMERIC' if one['type'] == 'number' else 'TEXT'}, "
        for one in columns
    )
    database.execute(f"CREATE TABLE t ({definitions}{file_column} TEXT)")
    for export in alike:
        uri = f"file:{quote(export['database'])}?immutable=1"
        database.execute("ATTACH ? AS export", (uri,))
        own = ", ".join(
            quoted(_columns(export)[key]["name"]) for key in _columns(alike[0])
        )
        database.execute(
            f"INSERT INTO main.t SELECT {own}, ? FROM export.t", (export["path"],)
        )
        database.execute("DETACH export")

    notes = []
    if others := [one["path"] for one in exports if one not in alike]:
        notes.append(f"Left out, as their columns differ: {some(others)}.")
    [repeated] = database.execute(
        f"SELECT count(*) FROM (SELECT 1 FROM t GROUP BY {names} "
        f"HAVING min({file_column}) <> max({file_column}))"
    ).fetchone()
    if repeated:
        notes.append(
            f"{repeated} rows stand in more than one file, and count each time. If the "
            f"exports overlap, select DISTINCT rows without {file_column} first."
        )
    if several := [one["path"] for one in alike if len(one["tables"]) > 1]:
        notes.append(f"Only the first table of each is joined: {some(several)}.")
    if own_notes := [
        f"in {one['path']}: {note.removesuffix('.')}"
        for one in alike
        for note in one["tables"][0]["notes"]
    ]:
        notes.append(f"Notes {some(own_notes)}.")
    source = Column(
        name=file_column,
        type="text",
        unit=None,
        spelling=None,
        guessed=False,
        decimals=0,
        magnitude=0,
        empty=0,
        notes=[],
    )
    count = sum(one["tables"][0]["row_count"] for one in alike)
    return Table(
        name="t", sheet=None, row_count=count, columns=[*columns, source], notes=notes
    )


def _columns(export: Export) -> dict[str, Column]:
    return {one["name"].lower(): one for one in export["tables"][0]["columns"]}


def _merged(exports: Sequence[Export], key: str) -> Column:
    """Describe a column of all the exports."""
    parts = {export["path"]: _columns(export)[key] for export in exports}
    types = {one["type"] for one in parts.values()} - {"empty"}
    kind: ColumnType = "text"
    if len(types) <= 1:
        kind = next(iter(types), "empty")
    elif types == {"date", "datetime"}:
        kind = "datetime"
    elif types == {"number", "digits"}:
        kind = "digits"
    units = sorted({one["unit"] for one in parts.values() if one["unit"]})
    own = [f"in {path} {note}" for path, one in parts.items() for note in one["notes"]]
    notes = [some(own)] if own else []
    if len(units) > 1:
        notes.append(f"mixes units, which are not converted ({some(units)})")
    if kind == "text" and len(types) > 1:
        texts = [path for path, one in parts.items() if one["type"] == "text"]
        notes.append(
            f"is not of one type in all files (text in: {some(texts) or 'none'})"
        )
    return Column(
        name=next(iter(parts.values()))["name"],
        type=kind,
        unit=units[0] if len(units) == 1 else None,
        spelling=None,
        guessed=False,
        decimals=max(one["decimals"] for one in parts.values()),
        magnitude=sum(one["magnitude"] for one in parts.values()),
        empty=sum(one["empty"] for one in parts.values()),
        notes=notes,
    )
