"""A worksheet, holding only the cells that show something."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import repeat
import pickle
import zlib

from ...model import DocumentError
from ..blocks import SCHEMES, linked

MAX_CELLS = 100_000_000


def check_table_size(rows: int, columns: int) -> None:
    """Refuse a table too large to be written out."""
    if rows * columns > MAX_CELLS:
        raise DocumentError("too_complex", f"a sheet spans over {MAX_CELLS:,} cells")


def _below(used: list[int], top: int, bottom: int) -> list[int]:
    """Return the rows of a merged range after its first."""
    return used[bisect_right(used, top) : bisect_right(used, bottom)]


class StoredNumber(str):
    """A number as a workbook stores it, unlike a text that someone has typed."""

    __slots__ = ()


class Sheet:
    """Texts by column and then by row, both counted from 0."""

    def __init__(self, name: str, hidden: bool) -> None:
        """Begin with no cells."""
        self.name = name
        self.hidden = hidden
        self.columns: defaultdict[int, dict[int, str]] = defaultdict(dict)
        self.comments: dict[tuple[int, int], str] = {}
        """By row and column."""
        self.links: dict[tuple[int, int], str] = {}
        """The addresses that cells lead to, by row and column."""
        self.hidden_rows: set[int] = set()
        self.hidden_columns: list[range] = []
        self.merges: list[tuple[int, int, int]] = []
        """The first row, first column and last row of each merged range."""
        self.text_boxes: list[str] = []
        self._packs: list[bytes] = []
        self._packed_columns: set[int] = set()

    def rows(self) -> Iterator[Sequence[str]]:
        """Give the table, once, without its empty rows and columns.

        A cell merged downwards is repeated, so that each row stands alone.
        """
        used = sorted(
            {row for row, _ in self.comments}.union(*self.columns.values()),
        )
        check_table_size(len(used), len(self.columns))
        for (row, column), address in self.links.items():
            if address.startswith(SCHEMES) and (text := self.columns[column].get(row)):
                self.columns[column][row] = linked(text, address)
        self._repeat_merged(used)
        for (row, column), comment in self.comments.items():
            cells = self.columns[column]
            cells[row] = f"{cells.get(row, '')} [Comment: {comment.strip()}]".lstrip()
        columns = {at: cells for at, cells in sorted(self.columns.items()) if cells}
        self._mark_hidden(columns)
        return zip(
            *(map(cells.get, used, repeat("")) for cells in columns.values()),
            strict=True,
        )

    def pack(self) -> None:
        """Compress the rows so far, which only `values` gives from then on."""
        columns = {
            column: {
                row: float(text) if isinstance(text, StoredNumber) else text
                for row, text in cells.items()
            }
            for column, cells in self.columns.items()
            if cells
        }
        self._packed_columns.update(columns)
        self._packs.append(zlib.compress(pickle.dumps(columns), 1))
        self.columns.clear()

    def values(self) -> Iterator[tuple[int, list[str | float]]]:
        """Give the number of each row that holds something, and its bare values."""
        self.pack()
        order = sorted(self._packed_columns)
        labels: dict[tuple[int, int], str] = {}
        count, last = 0, -1
        for pack in self._packs:
            columns = defaultdict(dict, pickle.loads(zlib.decompress(pack)))  # noqa: S301
            # A tick box may be added to a row that was packed before.
            used = sorted(row for row in set().union(*columns.values()) if row > last)
            check_table_size(count := count + len(used), len(order))
            for top, column, bottom in self.merges:
                # An amount that spans three rows counts once.
                if isinstance(text := columns[column].get(top), str):
                    labels[top, column] = text
                if label := labels.get((top, column)):
                    columns[column].update(
                        zip(_below(used, top, bottom), repeat(label))
                    )
            filled = [columns[column] for column in order]
            for last in used:
                yield last + 1, [cells.get(last, "") for cells in filled]

    def _repeat_merged(self, used: list[int]) -> None:
        for top, column, bottom in self.merges:
            if text := self.columns[column].get(top):
                below = _below(used, top, bottom)
                self.columns[column].update(zip(below, repeat(text)))

    def _mark_hidden(self, columns: dict[int, dict[int, str]]) -> None:
        """Put a mark in the first filled cell of each hidden column and row."""
        unmarked = set(self.hidden_rows)
        for column, cells in columns.items():
            if any(column in hidden for hidden in self.hidden_columns):
                top = min(cells)
                cells[top] = f"[hidden column] {cells[top]}"
            for row in cells.keys() & unmarked:
                cells[row] = f"[hidden row] {cells[row]}"
                unmarked.remove(row)
