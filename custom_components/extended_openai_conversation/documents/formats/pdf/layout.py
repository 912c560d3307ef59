"""Arrange the lines of a PDF's page as prose and tables.

The order in which a PDF draws its text is nearly always the order to read it in, also
across columns. Positions only serve to put the cells of a table back in their places.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
import re

type Box = tuple[float, float, float, float]
"""Left, right, bottom and top, with the origin at the bottom left."""

# Going further back up the page than this starts a column, not a cell.
_MAX_CELL_LINES = 12
_PROSE_CHARACTERS = 30
_MAX_COLUMNS = 100
# In heights of the text.
CELL_GAP = 0.75
_WIDEST_SPACE = 2
_MAX_ROW_GAP = 3
_LIST_MARKER = re.compile(r"[^\w\s]|o|\[[ x]\]|\(?(?:\d{1,2}|[a-z]|[ivx]+)[.)]")


@dataclass(slots=True)
class Cell:
    """Text on one line, without a wide gap."""

    left: float
    right: float
    bottom: float
    top: float
    text: str

    @property
    def height(self) -> float:
        """Return the height of the text."""
        return self.top - self.bottom

    def is_level_with(self, other: Cell) -> bool:
        """Return whether both stand on one line."""
        shared = min(self.top, other.top) - max(self.bottom, other.bottom)
        return shared > 0.4 * min(self.height, other.height)


type Line = list[Cell]


@dataclass(slots=True)
class _Column:
    left: float
    right: float
    texts: dict[int, str] = field(default_factory=dict)
    """By the number of the row."""


def arrange(lines: Iterable[Line], extras: Iterable[Cell]) -> Iterator[str]:
    """Yield the text of the lines, with the extras put where they stand."""
    rows: list[Line] = []
    for line in lines:
        if cells := [cell for cell in line if cell.text]:
            _place(rows, cells)
    for cell in extras:
        _place_extra(rows, cell)
    start = 0
    while start < len(rows):
        end = _table_end(rows, start)
        block = rows[start:end]
        yield from _table(block) or map(_plain, block)
        start = end


def _plain(row: Line) -> str:
    return " ".join(cell.text for cell in row)


def _place(rows: list[Line], line: Line) -> None:
    """Add a line, beside an earlier one if it goes on with that."""
    first = line[0]
    index = len(rows)
    while index and len(rows) - index < _MAX_CELL_LINES:
        row = rows[index - 1]
        if row[-1].right > first.left + first.height / 4:
            break
        if first.is_level_with(row[-1]) or first.is_level_with(row[0]):
            if _is_other_column(rows[index - 1 :], first):
                break
            _extend(row, line)
            return
        if row[-1].top > first.top:
            # A cell of several lines can begin above its neighbour.
            if index < len(rows) and first.bottom - rows[index][0].top < first.height:
                rows.insert(index, line)
                return
            break
        index -= 1
    rows.append(line)


def _is_other_column(rows: list[Line], right: Cell) -> bool:
    """Return whether text beside the first of these rows is no cell of it."""
    if any(_spans(row[0], rows[0]) for row in rows[1:]):
        return True
    long = sum(len(row) == 1 and len(row[0].text) > _PROSE_CHARACTERS for row in rows)
    return long > 2 and len(right.text) > _PROSE_CHARACTERS


def _extend(row: Line, line: Line) -> None:
    """Go on with a row. PDFium also breaks lines around raised and lowered text."""
    last, first = row[-1], line[0]
    gap = (first.left - last.right) / max(last.height, first.height, 1)
    if gap > CELL_GAP:
        row += line
        return
    joint = " "
    if gap < 0.1:
        if first.height < last.height and first.bottom > last.bottom + last.height / 4:
            joint = "^"
        elif not first.text[0].isalnum():
            joint = ""
    last.text += joint + first.text
    last.right = first.right
    row += line[1:]


def _place_extra(rows: list[Line], cell: Cell) -> None:
    if level := [row for row in rows if cell.is_level_with(row[0])]:
        row = min(level, key=lambda row: min(abs(c.right - cell.left) for c in row))
        row.insert(sum(other.left <= cell.left for other in row), cell)
        return
    above = [index for index, row in enumerate(rows) if row[0].top > cell.top]
    nearest = min(above, key=lambda index: rows[index][0].top, default=-1)
    rows.insert(nearest + 1, [cell])


def _is_split(row: Line) -> bool:
    return len(row) > 2 or (len(row) == 2 and not _LIST_MARKER.fullmatch(row[0].text))


def _table_end(rows: list[Line], start: int) -> int:
    """Return where the rows end that may form a table with this one."""
    end = start + 1
    if not _is_split(full := rows[start]):
        return end
    for index in range(end, len(rows)):
        row = rows[index]
        drop = rows[index - 1][0].bottom - row[0].bottom
        if not 0 < drop < (1 + _MAX_ROW_GAP) * row[0].height:
            break
        if _is_split(row):
            end = index + 1
            full = max(row, full, key=len)
        elif _spans(row[-1], full) or index - end > 1:
            break
        elif row[0].left > full[0].right:
            end = index + 1
        elif drop > 2 * row[0].height:
            break
    return end


def _table(rows: list[Line]) -> list[str] | None:
    """Return the rows with every cell in its column, if they line up."""
    if sum(map(_is_split, rows)) < 2 or _is_justified(rows):
        return None
    columns = _columns(rows)
    if sum(len(column.texts) > 1 for column in columns) < max(len(columns) / 2, 2):
        return None
    grid = [[c.texts.get(number, "") for c in columns] for number in range(len(rows))]
    # Overlapping text, as in formulas, would come out in another order.
    if any(
        " ".join(filter(None, texts)) != _plain(row)
        for texts, row in zip(grid, rows, strict=True)
    ):
        return None
    return [f"| {' | '.join(t.replace('|', r'\|') for t in texts)} |" for texts in grid]


def _is_justified(rows: list[Line]) -> bool:
    """Return whether the gaps are stretched spaces: narrow, and not lined up."""
    gaps = [(b.left - a.right) / max(b.height, 1) for r in rows for a, b in pairwise(r)]
    fullest = max(rows, key=len)
    spanning = sum(any(_spans(cell, fullest) for cell in row) for row in rows)
    return max(gaps) < _WIDEST_SPACE and (len(rows) < 3 or spanning > len(rows) / 5)


def _columns(rows: list[Line]) -> list[_Column]:
    """Find the columns from the fullest rows, whose cells span the fewest."""
    columns: list[_Column] = []
    for number, row in sorted(enumerate(rows), key=lambda item: _coarseness(item[1])):
        for cell in row:
            under = [column for column in columns if _overlap(cell, column) > 0]
            if not under:
                if len(columns) == _MAX_COLUMNS:
                    return []
                columns.append(column := _Column(cell.left, cell.right))
            else:
                column = min(under, key=lambda c: (number in c.texts, c.left))
            if len(under) == 1:
                column.left = min(column.left, cell.left)
                column.right = max(column.right, cell.right)
            column.texts[number] = f"{column.texts.get(number, '')} {cell.text}".strip()
    columns.sort(key=lambda column: column.left)
    # A heading that is aligned to the left can miss numbers aligned to the right.
    for heading, body in pairwise(columns):
        if heading.texts.keys() == {0} and 0 not in body.texts:
            body.texts[0] = heading.texts.pop(0)
    return [column for column in columns if column.texts]


def _coarseness(row: Line) -> tuple[int, float]:
    return -len(row), max(cell.right - cell.left for cell in row)


def _spans(cell: Cell, row: Line) -> bool:
    return sum(_overlap(cell, other) > 0 for other in row) > 1


def _overlap(one: Cell, other: Cell | _Column) -> float:
    return min(one.right, other.right) - max(one.left, other.left)
