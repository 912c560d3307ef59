"""A worksheet, holding only the cells that show something."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import repeat

from ...model import DocumentError

MAX_CELLS = 100_000_000


def check_size(rows: int, columns: int) -> None:
    """Refuse a table too large to be written out."""
    if rows * columns > MAX_CELLS:
        raise DocumentError("too_complex", f"a sheet spans over {MAX_CELLS:,} cells")


class Sheet:
    """Texts by column and then by row, both counted from 0."""

    def __init__(self, name: str, hidden: bool) -> None:
        """Begin with no cells."""
        self.name = name
        self.hidden = hidden
        self.columns: defaultdict[int, dict[int, str]] = defaultdict(dict)
        self.comments: dict[tuple[int, int], str] = {}
        """By row and column."""
        self.merges: list[tuple[int, int, int]] = []
        """The first row, first column and last row of each merged range."""
        self.text_boxes: list[str] = []

    def rows(self) -> Iterator[Sequence[str]]:
        """Give the table, once, without its empty rows and columns.

        A cell merged downwards is repeated, so that each row stands alone.
        """
        used = sorted(
            {row for row, _ in self.comments}.union(*self.columns.values()),
        )
        check_size(len(used), len(self.columns))
        for top, column, bottom in self.merges:
            if text := self.columns[column].get(top):
                below = used[bisect_right(used, top) : bisect_right(used, bottom)]
                self.columns[column].update(zip(below, repeat(text)))
        for (row, column), comment in self.comments.items():
            cells = self.columns[column]
            cells[row] = f"{cells.get(row, '')} [Comment: {comment.strip()}]".lstrip()
        return zip(
            *(
                map(cells.get, used, repeat(""))
                for _, cells in sorted(self.columns.items())
                if cells
            ),
            strict=True,
        )
