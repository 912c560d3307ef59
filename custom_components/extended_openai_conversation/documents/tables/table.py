"""Write one CSV's or sheet's rows into a table of a database."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import batched, chain, islice
import pickle
import sqlite3
from typing import IO

from ..model import DocumentError
from ..sql import MAX_COLUMNS
from .columns import ColumnReader, Value, name_row, shown
from .header import column_names, find_header, names_periods, with_groups
from .model import Cell, Conventions, Row, Table, quoted, some
from .stored import StoredTable
from .totals import Suspect, mentions_total

_SAMPLE_ROWS = 100
_BATCH_CELLS = 50_000
_MAX_SUSPECTS = 20_000
_MAX_NAMED = 4
# One column is kept free for `file`, which joined exports get.
_MAX_WIDTH = MAX_COLUMNS - 1
_REMARKS = {
    "title": "Skipped above the table",
    "headless": "There is no header, so the data starts at",
    "header": "Left out as repeats of the header",
    "section": "All sections count, unless rowid picks one. Later ones start at",
    "units": "Left out as a second line of the header",
    "stray": "Left out as stray lines",
    "continued": "Joined to the text of the row above",
    "wide": "These have more cells than the header, so their values may be shifted",
    "short": "These have fewer cells than the others, so their values may be shifted",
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
        self._is_regular = False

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
        if (
            header
            and body
            and body[0][1][0] == ""
            and len(header) > 2
            and names_periods(body[0][1])
        ):
            self._remark("units", *body.pop(0))
        width = _width(header, body, is_sheet=sheet is not None)
        if width > _MAX_WIDTH:
            raise DocumentError("too_complex", f"it has over {_MAX_WIDTH} columns")
        is_stacked = start and sample[start - 1][0] + 1 == sample[start][0]
        labels = with_groups(header, sample[start - 1][1] if is_stacked else [])
        self._columns = [
            ColumnReader(one, self._home) for one in column_names(labels, width)
        ]

        batches = 0
        self._is_regular = sum(len(cells) == width for _, cells in body) > 0.6 * len(
            body
        )
        # A decimal comma without quotes gives every row a cell too many.
        named = len(header) if header and sheet is None else width
        fitted = self._fitted(chain(body, rows), header, width, min(named, width))
        for batch in batched(fitted, _BATCH_CELLS // width, strict=False):
            by_column = zip(*(cells for _, cells in batch), strict=True)
            for column, column_cells in zip(self._columns, by_column, strict=True):
                column.tally(column_cells)
            pickle.dump(batch, spool)
            batches += 1
        self._decide()
        spool.seek(0)
        self._store(pickle.load(spool) for _ in range(batches))  # noqa: S301
        return self._finish(sheet)

    def _remark(self, kind: str, line: int, cells: Sequence[Cell]) -> None:
        self._remark_counts[kind] += 1
        named = self._remarks.setdefault(kind, [])
        if len(named) < (1 if kind == "continued" else _MAX_NAMED):
            named.append(name_row(line, cells))

    def _fitted(
        self, rows: Iterator[Row], header: list[Cell], width: int, named: int
    ) -> Iterator[Row]:
        """Give each row the table's width. The header spans `named` columns."""
        above: Row = (0, [])
        for row in rows:
            line, cells = row
            if cells == header:
                if len(above[1]) - above[1].count("") == 1:
                    self._remark("section", *above)
                self._remark("header", line, cells[:2])
            elif len(cells) == width == named:
                yield line, cells
            elif len(cells) == 1 and width > 2:
                self._remark("stray", line, cells)
            else:
                if any(cell != "" for cell in cells[named:]):
                    self._remark("wide", line, cells)
                elif self._is_regular and 2 < len(cells) < width:
                    self._remark("short", line, cells)
                yield line, [*cells[:width], *[""] * (width - len(cells))]
            above = row

    def _decide(self) -> None:
        for column in self._columns:
            column.decide_type()
        proofs = {column.proof for column in self._columns if column.proof}
        questions = Counter(what for what, _ in proofs)
        proven = {what: spelling for what, spelling in proofs if questions[what] == 1}
        for column in self._columns:
            column.decide_spelling(proven)
        self._stored = stored = StoredTable(self._database, self._name, self._columns)
        self._numbers, self._dates, self._texts = (
            stored.numbers,
            stored.dates,
            stored.texts,
        )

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
                has_amount = not gaps or any(values[at] for at in self._numbers)
                is_suspect = not labels.isdisjoint(cells) or (
                    gaps and self._is_unlike_a_record(values, has_amount=has_amount)
                )
                if is_suspect and self._numbers and len(self._suspects) < _MAX_SUSPECTS:
                    self._suspects.append(self._stored.suspect(line, cells, values))
                    last = None if has_amount else last
                else:
                    last = (line, cells, values) if has_amount else last
                    if gaps:
                        self._check_fit(line, cells, values)
                if held:
                    yield held
                held = [line, *values]
        if held:
            yield held
        if last and self._numbers:
            self._suspects.append(self._stored.suspect(*last))
            self._suspects.sort(key=lambda row: row.line)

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

    def _is_unlike_a_record(self, values: Sequence[Value], *, has_amount: bool) -> bool:
        """Return whether a row lacks its date or, with no dates, its name or amount."""
        lacks_label = all(
            values[at] is None for at in self._dates or self._texts or [0]
        )
        return lacks_label or not (has_amount or self._dates)

    def _check_fit(
        self, line: int, cells: Sequence[Cell], values: Sequence[Value]
    ) -> None:
        for at in self._dates + self._numbers:
            self._columns[at].check_fit(line, cells[at], values[at])

    def _finish(self, sheet: str | None) -> Table:
        removed, notes = self._stored.remove_totals(self._suspects)
        for row in self._suspects:
            if row.line not in removed:
                self._check_fit(row.line, row.cells, row.values)
        notes += (
            f"{_REMARKS[kind]}: {some(named, self._remark_counts[kind])}."
            for kind, named in self._remarks.items()
        )
        return Table(
            name=self._name,
            sheet=sheet,
            row_count=self._stored.count(),
            columns=self._stored.describe(),
            notes=notes,
        )


def _width(header: list[Cell], body: Sequence[Row], *, is_sheet: bool) -> int:
    """Return how many columns there are. A few lines that are longer add none."""

    def used(cells: list[Cell]) -> int:
        return max((at + 1 for at, cell in enumerate(cells) if cell != ""), default=0)

    if is_sheet:
        return max(len(cells) for cells in (header, *(cells for _, cells in body)))
    widths = sorted(used(cells) for _, cells in body) or [0]
    return max(used(header), widths[(len(widths) - 1) // 4]) if header else widths[-1]
