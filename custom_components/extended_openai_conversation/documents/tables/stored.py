"""Work on a table once its rows are stored: take out the totals, and describe it."""

from collections.abc import Sequence
from itertools import pairwise
import sqlite3
from typing import Any

from .columns import ColumnReader, Value, is_pending, name_row
from .model import Cell, Column, quoted, some
from .numbers import is_currency
from .totals import (
    Sums,
    Suspect,
    find_group_feet,
    find_group_heads,
    find_totals,
    has_coarse_amounts,
    mentions_total,
)

_MAX_GROUPED_ROWS = 2000
# What banks write in a column of its own, in place of a sign: debit, then credit.
_SIDES = (
    *(("debit", "credit"), ("d", "c"), ("dr", "cr"), ("dbit", "crdt"), ("af", "bij")),
    *(("s", "h"), ("soll", "haben"), ("débit", "crédit"), ("débito", "crédito")),
    *(("cargo", "abono"), ("expense", "income"), ("ausgabe", "einnahme")),
    *(("out", "in"), ("withdrawal", "deposit"), ("支出", "收入")),
)


class StoredTable:
    """A table whose rows have their number in the file as their id."""

    def __init__(
        self, database: sqlite3.Connection, name: str, columns: Sequence[ColumnReader]
    ) -> None:
        """Sort the columns by their type."""
        self._database, self._table, self._columns = database, quoted(name), columns
        self.numbers = [at for at, one in enumerate(columns) if one.type == "number"]
        self.dates = [at for at, one in enumerate(columns) if one.is_date]
        self.texts = [at for at, one in enumerate(columns) if one.type == "text"]
        self._names = [quoted(one.name) for one in columns]

    def _select(self, *wanted: str, where: str = "1") -> Any:
        return self._database.execute(
            f"SELECT {', '.join(wanted)} FROM {self._table} WHERE {where}"
        )

    def _each(self, function: str, columns: Sequence[int], where: str = "1") -> Any:
        """Apply SQL such as `total({})` to some columns."""
        parts = (function.format(self._names[at]) for at in columns)
        return self._select("count(*)", *parts, where=where).fetchone()[1:]

    def count(self) -> int:
        """Return the number of rows."""
        return int(self._select("count(*)").fetchone()[0])

    def _sum_between(self, first: int, last: int, sign: int = 0) -> Sums:
        where = f"_rowid_ > {first} AND _rowid_ < {last}"
        term = {0: "{}", 1: "max({}, 0)", -1: "min({}, 0)"}[sign]
        counts = self._each(f"count(nullif({term}, 0))", self.numbers, where)
        sums = self._each(f"total({term})", self.numbers, where)
        return [*zip(counts, sums, strict=True)]

    def _short_list(self) -> list[Suspect]:
        """Return all rows of a table of names and amounts, which may be in groups."""
        if self.dates or not self.texts or self.count() > _MAX_GROUPED_ROWS:
            return []
        return [
            self.suspect(line, [one or "" for one in values], values)
            for line, *values in self._select("_rowid_", "*")
        ]

    def suspect(
        self, line: int, cells: Sequence[Cell], values: Sequence[Value]
    ) -> Suspect:
        """Return what speaks for a row being a total."""
        is_dated = any(values[at] or is_pending(cells[at]) for at in self.dates)
        labels = [*self.dates, *self.texts] or [0]
        return Suspect(
            line,
            cells,
            values,
            amounts=[float(values[at] or 0) for at in self.numbers],
            is_dated=is_dated,
            lacks_date=bool(self.dates) and not is_dated,
            is_bare=not is_dated and all(values[at] is None for at in labels),
        )

    def remove_totals(self, suspects: Sequence[Suspect]) -> tuple[set[int], list[str]]:
        """Return the rows that were taken out, and the notes."""
        if not suspects:
            return set(), []
        is_coarse = bool(rows := self._short_list()) and has_coarse_amounts(rows)
        totals, doubtful = find_totals(
            suspects, self.count(), self._sum_between, is_coarse=is_coarse
        )
        for row in totals:
            self._remove(row)
        rows = self._short_list()
        grouping = find_group_heads(rows) or find_group_feet(rows)
        if is_coarse or len(grouping) == 1:
            doubtful += grouping
        else:
            for row in grouping:
                self._remove(row)
            totals += grouping
        removed = {row.line for row in totals}
        doubtful = [
            *{one.line: one for one in doubtful if one.line not in removed}.values()
        ]
        return removed, [
            f"{lead}: {some([name_row(row.line, row.cells) for row in rows])}."
            for lead, rows in (
                ("Left out as totals", totals),
                ("Counted, but may be totals", doubtful),
            )
            if rows
        ]

    def _remove(self, row: Suspect) -> None:
        """Delete a row, but for the part that belongs to a list beside the total's."""
        width = len(self._columns)
        starts = [
            at
            for at in range(1, width)
            if at not in self.numbers
            and self._columns[at].type != "empty"
            and any(number < at for number in self.numbers)
            and (at - 1 in self.numbers or self._columns[at - 1].type == "empty")
        ]
        lists = [range(*ends) for ends in pairwise((0, *starts, width))]
        kept = [
            at for one in lists if starts and self._is_record(row, one) for at in one
        ]
        where = f"WHERE _rowid_ = {row.line}"
        if 0 < len(kept) < width and row.is_mentioned:
            emptied = (
                f"{self._names[at]} = NULL" for at in range(width) if at not in kept
            )
            self._database.execute(
                f"UPDATE {self._table} SET {', '.join(emptied)} {where}"
            )
        else:
            self._database.execute(f"DELETE FROM {self._table} {where}")

    def _is_record(self, row: Suspect, columns: range) -> bool:
        """Return whether part of a row has an amount, and a name that is no unit."""
        return (
            not any(mentions_total(row.cells[at]) for at in columns)
            and any(row.values[at] for at in columns if at in self.numbers)
            and any(
                row.values[at] and len(self._columns[at].words) > 1
                for at in columns
                if at in self.texts
            )
        )

    def describe(self) -> list[Column]:
        """Return the columns, with what a sum of one has to know of the others."""
        count = self.count()
        filled = self._each("count({})", range(len(self._columns)))
        sizes = self._each("total(abs({}))", self.numbers)
        magnitudes = dict(zip(self.numbers, sizes, strict=True))
        columns = [
            one.describe(magnitudes.get(at, 0), count - filled[at])
            for at, one in enumerate(self._columns)
        ]
        for at in self.texts:
            self._note_qualifier(at, columns)
        # A ledger writes its date or its category only where that changes.
        for at in (self.dates or self.texts)[:1]:
            if (blanks := self._blanks_beside_amounts(at)) and self.numbers:
                columns[at]["notes"].append(
                    f"is empty in {blanks} rows with amounts, where it may be "
                    "meant as in the row above"
                )
        return columns

    def _blanks_beside_amounts(self, at: int) -> int:
        where = f"{self._names[at]} IS NULL"
        blanks = self._each("count({})", self.numbers[:1], where)
        return max(sum(blanks) - self._columns[at].unfit_count, 0)

    def _note_qualifier(self, at: int, columns: list[Column]) -> None:
        """Tell of a column of text that holds the amounts' signs or currencies."""
        words, name = sorted(self._columns[at].words - {""}), self._names[at]
        if len(words) < 2:
            return
        if any({word.lower() for word in words} == set(pair) for pair in _SIDES):
            least = self._each("min({})", self.numbers)
            for number, value in zip(self.numbers, least, strict=True):
                if (value or 0) >= 0 and not columns[number]["empty"]:
                    columns[number]["notes"].append(
                        f"has no signs: {name} tells money out from money in "
                        f"({some(words)})"
                    )
        elif all(len(word) <= 3 and is_currency(word) for word in words):
            for number in self.numbers:
                columns[number]["notes"].append(
                    f"may mix currencies: see {name} ({some(words)})"
                )
