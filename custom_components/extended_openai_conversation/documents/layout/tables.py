"""Put the cells of a table back into their columns, also on its later pages."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import dropwhile, groupby, pairwise, zip_longest
import re
from typing import NamedTuple

from .cells import AMOUNT, PlacedCell, PlacedRow, joined

_MAX_COLUMNS = 100
_REMEMBERED = 4
# In heights of the text.
_ROW_GAP = 3
_ALIGNED_ROW_GAP = 6
_WIDEST_SPACE = 2
_MARGIN_SHIFT = 8
_HEADING_SIZE = 1.3
_EMPTY_COLUMN_LEFT, _EMPTY_COLUMN_RIGHT = 4, 12
_LIST_MARKER = re.compile(r"[^\w\s]|o|\[[ x]\]|\(?(?:\d{1,2}|[a-z]|[ivx]+)[.)]")
_VALUE = re.compile(r"\d[\d.,:/' -]*\d|^\W*\d\W*$")
_BROKEN_WORD = re.compile(r"[^\W\d_]-$")

type _Span = tuple[float, float]


class ProseLine(NamedTuple):
    """A line that is not in a table."""

    text: str
    top: float
    height: float


class PlacedTable(NamedTuple):
    """Rows whose cells stand in columns."""

    rows: list[list[str]]
    columns: list[_Span]
    top: float
    height: float
    is_certain: bool
    """Otherwise it only counts as a table if it goes on with an earlier one."""


type PlacedBlock = ProseLine | PlacedTable


@dataclass(slots=True)
class _Column:
    left: float
    right: float
    texts: dict[int, str] = field(default_factory=dict)
    """By the number of the row."""


def blocks_of(rows: list[PlacedRow]) -> Iterator[PlacedBlock]:
    """Yield the lines and tables in a part of a page."""
    start = 0
    while start < len(rows):
        end = _table_end(rows, start)
        block = rows[start:end]
        if _is_split(block[0]) and (table := _table(block)):
            yield table
        else:
            for row in block:
                main = row[-1] if len(row) < 3 else row[0]
                yield ProseLine(
                    _plain([cell.text for cell in row]), main.top, main.height
                )
        start = end


class TableRenderer:
    """Writes out the tables of a document, and remembers the columns of the last."""

    def __init__(self) -> None:
        """Begin a document."""
        self._earlier: deque[tuple[PlacedTable, str | None]] = deque(maxlen=_REMEMBERED)

    def add(
        self, table: PlacedTable, *, is_first: bool = False
    ) -> tuple[list[str], str | None]:
        """Return a table's lines, and its header row, which may be an earlier one's.

        `is_first` says that it stands at the top of its page.
        """
        header = _header(table)
        # Without numbers below it, a first row of words may as well be one more row.
        is_new = header and any(_VALUE.search(t) for row in table.rows[:5] for t in row)
        for known in () if is_new else self._earlier:
            earlier, its_header = known
            if _may_go_on(table, earlier, is_first=is_first) and (
                places := _places(table, earlier)
            ):
                if header and header != its_header and not is_first:
                    break
                self._earlier.remove(known)
                self._earlier.appendleft(known)
                width = range(len(earlier.columns))
                rows = (dict(zip(places, row, strict=True)) for row in table.rows)
                return [
                    _line([r.get(at, "") for at in width]) for r in rows
                ], its_header
        if not table.is_certain:
            return [_plain(list(filter(None, row))) for row in table.rows], None
        if len(table.columns) > 2:
            columns = _with_room(table) if header else table.columns
            self._earlier.appendleft((table._replace(rows=[], columns=columns), header))
        return list(map(_line, _with_whole_words(table.rows))), header


def _line(texts: list[str]) -> str:
    return f"| {' | '.join(text.replace('|', r'\|') for text in texts)} |"


def _plain(texts: list[str]) -> str:
    """Join cells, so that two numbers do not look like one."""
    return texts[0] + "".join(
        f" | {text}" if before[-1].isdigit() and text[0].isdigit() else f" {text}"
        for before, text in pairwise(texts)
    )


def _with_whole_words(rows: list[list[str]]) -> list[list[str]]:
    """Bring the halves of a word together, which other cells would come between."""
    for above, row in pairwise(rows):
        for at, text in enumerate(row):
            if text[:1].islower() and _BROKEN_WORD.search(above[at][-2:]):
                rest, _, row[at] = text.partition(" ")
                above[at] += rest
    return list(filter(any, rows))


def _header(table: PlacedTable) -> str | None:
    """Return the first row that names most columns, if no value comes before it."""
    if table.is_certain and len(table.columns) > 2:
        for row in table.rows[:3]:
            if any(map(_VALUE.search, row)):
                break
            if sum(map(bool, row)) >= len(row) * 0.75:
                return _line(row)
    return None


def _with_room(table: PlacedTable) -> list[_Span]:
    """Return the columns, with the free space around each that has only a heading.

    A later page may fill it, with numbers that are aligned unlike the heading.
    """
    columns = list(table.columns)
    body = list(dropwhile(lambda row: not any(map(_VALUE.search, row)), table.rows))
    for at, (left, right) in enumerate(columns):
        if at and body and not any(row[at] for row in body):
            start = left - _EMPTY_COLUMN_LEFT * table.height
            end = right + _EMPTY_COLUMN_RIGHT * table.height
            columns[at] = (
                max(start, columns[at - 1][1]),
                columns[at + 1][0] if columns[at + 1 :] else end,
            )
    return columns


def _may_go_on(table: PlacedTable, earlier: PlacedTable, *, is_first: bool) -> bool:
    """Return whether a table has enough to tell that it belongs to an earlier one."""
    if len(table.columns) > 2:
        return True
    if len(table.columns) < 2 or not is_first:
        return False
    return (table.is_certain and len(earlier.columns) == 3) or all(
        AMOUNT.fullmatch(value) for _, value in table.rows if value
    )


def _places(table: PlacedTable, earlier: PlacedTable) -> list[int] | None:
    """Return which of an earlier table's columns a table has, if it has no others."""
    slack = table.height
    # Left and right pages have different margins.
    margin = earlier.columns[0][0] - table.columns[0][0]
    for shift in (0, margin) if abs(margin) < _MARGIN_SHIFT * table.height else (0,):
        places = [
            at
            for left, right in table.columns
            for at, (start, end) in enumerate(earlier.columns)
            if left + shift < end
            and right + shift > start
            and (
                abs(left + shift - start) < slack
                or abs(right + shift - end) < slack
                or (left + shift - start) * (right + shift - end) < 0
            )
        ]
        if len(places) == len(set(places)) == len(table.columns):
            return places
    return None


def _is_split(row: PlacedRow) -> bool:
    return len(row) > 2 or (len(row) == 2 and not _LIST_MARKER.fullmatch(row[0].text))


def _table_end(rows: list[PlacedRow], start: int) -> int:
    """Return where the rows end that may form a table with this one."""
    end = start + 1
    if not _is_split(full := rows[start]):
        return end
    for index in range(end, len(rows)):
        row = rows[index]
        gap = (row[0].top - rows[index - 1][0].bottom) / row[0].height
        if _is_split(row):
            if gap > 1 and not _lines_up(row, full):
                break
            if gap > (_ALIGNED_ROW_GAP if len(row) > 2 else _ROW_GAP):
                break
            end = index + 1
            full = max(row, full, key=len)
        elif gap > _ROW_GAP or _spans(row[-1], full) or _is_heading(row[-1], full):
            break
        elif row[0].left > full[0].right and gap < 1:
            end = index + 1
        elif gap > 1 and index > end:
            break
    return end


def _is_heading(cell: PlacedCell, row: PlacedRow) -> bool:
    return cell.height > _HEADING_SIZE * max(other.height for other in row)


def _lines_up(row: PlacedRow, other: PlacedRow) -> bool:
    """Return whether two rows can have the same columns."""
    few, many = sorted((row, other), key=len)
    if any(_spans(cell, many) for cell in few) or any(_spans(c, few) for c in many):
        return False
    return sum(any(_overlap(a, b) > 0 for b in many) for a in few) * 2 >= len(few)


def _table(rows: list[PlacedRow]) -> PlacedTable | None:
    """Return the rows with every cell in its column, if they line up."""
    if not (columns := _columns(rows)):
        return None
    grid = [[c.texts.get(number, "") for c in columns] for number in range(len(rows))]
    # Overlapping text, as in formulas, would come out in another order.
    for texts, row in zip(grid, rows, strict=True):
        given = "".join(cell.text for cell in row)
        if "".join(texts).replace(" ", "") != given.replace(" ", ""):
            return None
    is_certain = (
        sum(map(_is_split, rows)) > 1
        and sum(len(column.texts) > 1 for column in columns) >= max(len(columns) / 3, 2)
        and not _is_justified(rows)
    )
    spans = [(column.left, column.right) for column in columns]
    return PlacedTable(grid, spans, rows[0][0].top, rows[0][0].height, is_certain)


def _is_justified(rows: list[PlacedRow]) -> bool:
    """Return whether the gaps are stretched spaces: narrow, and not lined up."""
    gaps = ((b.left - a.right) / b.height for row in rows for a, b in pairwise(row))
    if any(gap > _WIDEST_SPACE for gap in gaps):
        return False
    fullest = max(rows, key=len)
    spanning = sum(any(_spans(cell, fullest) for cell in row) for row in rows)
    return len(rows) < 3 or spanning > len(rows) / 5


def _columns(rows: list[PlacedRow]) -> list[_Column]:
    """Find the columns from the fullest rows, whose cells span the fewest."""
    columns: list[_Column] = []
    for number, row in sorted(enumerate(rows), key=lambda item: _coarseness(item[1])):
        cells = row[::-1]
        while cells:
            cell = cells.pop()
            under = [c for c in columns if c.left < cell.right and c.right > cell.left]
            if len(under) > 1 and (pieces := _cut(cell, under)):
                cells += reversed(pieces)
                continue
            if not under:
                if len(columns) == _MAX_COLUMNS:
                    return []
                columns.append(column := _Column(cell.left, cell.right))
            elif len(under) == 1:
                column = under[0]
                column.left = min(column.left, cell.left)
                column.right = max(column.right, cell.right)
            else:
                column = _best(
                    cell, [c for c in under if number not in c.texts] or under
                )
            before = column.texts.get(number)
            text = cell.text.strip()
            column.texts[number] = _plain([before, text]) if before else text
    columns.sort(key=lambda column: column.left)
    _join_headings(columns)
    return [column for column in columns if column.texts]


def _join_headings(columns: list[_Column]) -> None:
    """Move each heading to the column that it misses, being aligned in another way."""
    # A heading that stands right of its column is still nearer to it than to the next.
    leftward = [
        (heading, body)
        for (body, heading), after in zip_longest(pairwise(columns), columns[2:])
        if not after or heading.left - body.right < after.left - heading.right
    ]
    for heading, body in (*pairwise(columns), *reversed(leftward)):
        if (
            0 < len(heading.texts) < 3
            and max(heading.texts) < min(body.texts, default=0)
            and not any(map(_VALUE.search, heading.texts.values()))
        ):
            body.texts |= heading.texts
            body.left, body.right = (
                min(body.left, heading.left),
                max(body.right, heading.right),
            )
            heading.texts.clear()


def _best(cell: PlacedCell, columns: list[_Column]) -> _Column:
    """Return the column of a cell that reaches into others."""
    for column in columns if cell.text[-1].isdigit() else ():
        if abs(column.right - cell.right) < cell.height / 5 and not cell.parts:
            return column
    return min(columns, key=lambda column: column.left)


def _cut(cell: PlacedCell, columns: list[_Column]) -> list[PlacedCell] | None:
    """Return a cell's parts by column, where neighbours came too close to tell."""
    if not cell.parts or cell.text != joined(list(cell.parts)).text:
        return None
    groups = [
        (under, list(parts))
        for under, parts in groupby(
            cell.parts, lambda part: [c.left for c in columns if _overlap(part, c) > 0]
        )
    ]
    if len(groups) < 2 or any(len(under) != 1 for under, _ in groups):
        return None
    return [joined(parts) for _, parts in groups]


def _coarseness(row: PlacedRow) -> tuple[int, float]:
    return -len(row), max(cell.right - cell.left for cell in row)


def _spans(cell: PlacedCell, row: PlacedRow) -> bool:
    return sum(c.left < cell.right and c.right > cell.left for c in row) > 1


def _overlap(one: PlacedCell, other: PlacedCell | _Column) -> float:
    return min(one.right, other.right) - max(one.left, other.left)
