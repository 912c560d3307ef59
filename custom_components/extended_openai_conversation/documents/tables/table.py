"""Write one CSV's or sheet's rows into a table of a database."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import batched, chain, islice
import pickle
import sqlite3
from typing import IO

from ..model import DocumentError
from ..sql import MAX_COLUMNS
from .columns import ColumnReader, Value, shown
from .header import column_names, find_header
from .model import Cell, Conventions, Row, Table, quoted, some
from .totals import Suspect, find_totals, mentions_total, name_row

_SAMPLE_ROWS = 100
_BATCH_CELLS = 50_000
_MAX_SUSPECTS = 20_000
_MAX_NAMED = 4
# One more is for the column that names the file.
_MAX_WIDTH = MAX_COLUMNS - 1
_REMARKS = {
    "title": "Skipped above the table",
    "headless": "There is no header, so the data starts at",
    "header": "Left out as repeats of the header",
    "units": "Left out as a second line of the header",
    "stray": "Left out as stray lines",
    "continued": "Joined to the text of the row above",
    "wide": "These have more cells than the header, so their values may be shifted",
}


class TableWriter:
    """Goes over the rows twice: to learn what the columns hold, and to store them."""

    def __init__(
        self, database: sqlite3.Connection, name: str, home: Conventions
    ) -> None:
        """Store nothing yet."""
        self._database, self._name, self._home = database, name, home
        self._columns: list[ColumnReader] = []
        self._suspects: list[Suspect] = []
        self._remarks: dict[str, list[str]] = {}
        self._remark_counts = Counter[str]()

    def write(
        self, rows: Iterator[Row], spool: IO[bytes], sheet: str | None
    ) -> Table | None:
        """Store the rows, if there are any. They wait in `spool` in the meantime."""
        if not (sample := list(islice(rows, _SAMPLE_ROWS))):
            return None
        start, has_header = find_header(sample, self._home)
        for line, cells in sample[:start]:
            if any(one.isdecimal() for cell in cells for one in shown(cell)):
                self._remark("title", line, cells)
        header = sample[start][1] if has_header else []
        if not has_header:
            self._remark("headless", *sample[start])
        body = sample[start + has_header :]
        width = _width(header, body, is_sheet=sheet is not None)
        if width > _MAX_WIDTH:
            raise DocumentError("too_complex", f"it has over {_MAX_WIDTH} columns")
        self._columns = [
            ColumnReader(one, self._home) for one in column_names(header, width)
        ]

        batches = 0
        fitted = self._fitted(chain(body, rows), header, width)
        for batch in batched(fitted, _BATCH_CELLS // width, strict=False):
            by_column = zip(*(cells for _, cells in batch), strict=True)
            for column, column_cells in zip(self._columns, by_column, strict=True):
                column.tally(column_cells)
            pickle.dump(batch, spool)
            batches += 1
        self._decide()
        spool.seek(0)
        self._store(pickle.load(spool) for _ in range(batches))  # noqa: S301
        notes = self._remove_totals()
        return self._describe(sheet, notes)

    def _remark(self, kind: str, line: int, cells: Sequence[Cell]) -> None:
        self._remark_counts[kind] += 1
        named = self._remarks.setdefault(kind, [])
        if len(named) < (1 if kind == "continued" else _MAX_NAMED):
            named.append(name_row(line, cells))

    def _fitted(
        self, rows: Iterator[Row], header: list[Cell], width: int
    ) -> Iterator[Row]:
        """Give each row the table's width."""
        for line, cells in rows:
            if cells == header:
                self._remark("header", line, cells[:2])
            elif len(cells) == width:
                yield line, cells
            elif len(cells) == 1 and width > 2:
                self._remark("stray", line, cells)
            else:
                if any(cell != "" for cell in cells[width:]):
                    self._remark("wide", line, cells)
                yield line, [*cells[:width], *[""] * (width - len(cells))]

    def _decide(self) -> None:
        for column in self._columns:
            column.decide_type()
        proofs = {column.proof for column in self._columns if column.proof}
        questions = Counter(what for what, _ in proofs)
        proven = {what: spelling for what, spelling in proofs if questions[what] == 1}
        for column in self._columns:
            column.decide_spelling(proven)
        self._numbers = [
            at for at, one in enumerate(self._columns) if one.type == "number"
        ]
        self._dates = [at for at, one in enumerate(self._columns) if one.is_date]
        self._texts = [at for at, one in enumerate(self._columns) if one.type == "text"]

    def _store(self, batches: Iterator[Sequence[Row]]) -> None:
        """Create and fill the table. Each row's id is its number in the file."""
        table = quoted(self._name)
        definitions = (
            f"{quoted(one.name)} {'NUMERIC' if one.type == 'number' else 'TEXT'}"
            for one in self._columns
        )
        self._database.execute(f"CREATE TABLE {table} ({', '.join(definitions)})")
        names = ", ".join(quoted(one.name) for one in self._columns)
        marks = ", ".join("?" * (1 + len(self._columns)))
        self._database.executemany(
            f"INSERT INTO {table} (_rowid_, {names}) VALUES ({marks})",
            self._records(batches),
        )

    def _records(self, batches: Iterator[Sequence[Row]]) -> Iterator[list[Value]]:
        """Yield each row's number and values, with the lines that continue it."""
        typed = self._dates + self._numbers
        held: list[Value] = []
        last: tuple[int, Sequence[Cell], Sequence[Value]] | None = None
        for batch in batches:
            by_column = [*zip(*(cells for _, cells in batch), strict=True)]
            labels = {
                cell
                for at in (*self._texts, *self._dates)
                for cell in set(by_column[at])
                if mentions_total(cell)
            }
            converted = map(ColumnReader.convert, self._columns, by_column, strict=True)
            for (line, cells), values in zip(
                batch, zip(*converted, strict=True), strict=True
            ):
                gaps = None in values
                if (
                    gaps
                    and typed
                    and all(values[at] is None for at in typed)
                    and self._absorb(line, cells, values, held)
                ):
                    continue
                is_suspect = not labels.isdisjoint(cells) or (
                    gaps and self._is_bare(values)
                )
                if is_suspect and self._numbers and len(self._suspects) < _MAX_SUSPECTS:
                    self._suspects.append(self._suspect(line, cells, values))
                    last = None
                else:
                    last = line, cells, values
                    if gaps:
                        self._check_fit(line, cells, values)
                if held:
                    yield held
                held = [line, *values]
        if held:
            yield held
        if last and self._numbers and None not in last[2]:
            self._suspects.append(self._suspect(*last))

    def _absorb(
        self,
        line: int,
        cells: Sequence[Cell],
        values: Sequence[Value],
        above: list[Value],
    ) -> bool:
        """Deal with a row that has no date and no number, if it is no record."""
        filled = [at for at, cell in enumerate(cells) if cell != ""]
        if (
            len(filled) == 1
            and filled[0] == 0
            and self._columns[0].is_typed
            and len(cells) > 1
        ):
            self._remark("stray", line, cells)
            return True
        if not above and any(self._columns[at].is_typed for at in filled):
            self._remark("units", line, cells)
            return True
        if not (
            above
            and self._numbers
            and any(above[1 + at] for at in self._dates)
            and all(at in self._texts and at > 0 for at in filled)
        ):
            return False
        self._remark("continued", line, cells)
        for at in filled:
            above[1 + at] = f"{above[1 + at] or ''} {values[at]}".lstrip()
        return True

    def _is_bare(self, values: Sequence[Value]) -> bool:
        return all(values[at] is None for at in self._dates or self._texts) and bool(
            self._dates or self._texts
        )

    def _suspect(
        self, line: int, cells: Sequence[Cell], values: Sequence[Value]
    ) -> Suspect:
        is_dated = any(values[at] for at in self._dates)
        amounts = [values[at] for at in self._numbers]
        return Suspect(line, cells, values, amounts, is_dated, self._is_bare(values))

    def _check_fit(
        self, line: int, cells: Sequence[Cell], values: Sequence[Value]
    ) -> None:
        for at in self._dates + self._numbers:
            self._columns[at].check_fit(line, cells[at], values[at])

    def _select(
        self, function: str, where: str = "1", *bounds: int
    ) -> tuple[int, list[float]]:
        """Count rows, and apply SQL such as `total({})` to each column of numbers."""
        parts = (
            function.format(quoted(self._columns[at].name)) for at in self._numbers
        )
        wanted = ", ".join(("count(*)", *parts))
        count, *results = self._database.execute(
            f"SELECT {wanted} FROM {quoted(self._name)} WHERE {where}",
            bounds,
        ).fetchone()
        return count, results

    def _remove_totals(self) -> list[str]:
        if not self._suspects:
            return []
        table = quoted(self._name)
        [last_line] = self._database.execute(
            f"SELECT max(_rowid_) FROM {table}"
        ).fetchone()
        totals, notes = find_totals(
            self._suspects,
            last_line,
            lambda *bounds: self._select(
                "total({})", "_rowid_ > ? AND _rowid_ < ?", *bounds
            ),
        )
        removed = {row.line for row in totals}
        self._database.executemany(
            f"DELETE FROM {table} WHERE _rowid_ = ?",
            [(line,) for line in removed],
        )
        for row in self._suspects:
            if row.line not in removed:
                self._check_fit(row.line, row.cells, row.values)
        return notes

    def _describe(self, sheet: str | None, notes: list[str]) -> Table:
        count, sums = self._select("total(abs({}))")
        magnitudes = dict(zip(self._numbers, sums, strict=True))
        notes += (
            f"{_REMARKS[kind]}: {some(named, self._remark_counts[kind])}."
            for kind, named in self._remarks.items()
        )
        columns = [
            one.describe(magnitudes.get(at, 0)) for at, one in enumerate(self._columns)
        ]
        return Table(
            name=self._name, sheet=sheet, row_count=count, columns=columns, notes=notes
        )


def _width(header: list[Cell], body: Sequence[Row], *, is_sheet: bool) -> int:
    """Return how many columns there are. A few lines that are longer add none."""

    def used(cells: list[Cell]) -> int:
        return max((at + 1 for at, cell in enumerate(cells) if cell != ""), default=0)

    if is_sheet:
        return max(len(cells) for cells in (header, *(cells for _, cells in body)))
    widths = sorted(used(cells) for _, cells in body) or [0]
    return max(used(header), widths[(len(widths) - 1) // 4]) if header else widths[-1]
