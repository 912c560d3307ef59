"""Tell apart the tables that stand below each other in one CSV or sheet."""

from collections.abc import Iterator
from itertools import chain

from .columns import is_stand_in, kind_of, shown
from .model import Cell, Conventions, Row

_MAX_TITLE_ROWS = 5
_OPENING_ROWS = 30
_MAX_PARTS = 50
_MIN_RECORDS = 2


def parts(rows: Iterator[Row], home: Conventions) -> Iterator[Iterator[Row]]:
    """Yield the rows of each table, which are to be used up before the next.

    A table ends where an empty line is followed by another header.
    """
    ahead: list[Row] = []
    for _ in range(_MAX_PARTS):
        start, ahead = ahead, []
        yield _until_next_header(chain(start, rows), ahead, home)
        if not ahead:
            return
    yield chain(ahead, rows)


def _until_next_header(
    rows: Iterator[Row], ahead: list[Row], home: Conventions
) -> Iterator[Row]:
    """Yield rows, and leave in `ahead` those that were read of the next table."""
    opening: list[Row] = []
    previous: Row = (0, [])
    for row in rows:
        if row[0] > previous[0] + 1 and not _has_values(row[1], home):
            block = [row]
            while len(block) <= _MAX_TITLE_ROWS and (more := next(rows, None)):
                block.append(more)
                if _has_values(more[1], home):
                    break
            if _starts_a_table(block, opening, home):
                ahead += block
                return
            opening += block[: _OPENING_ROWS - len(opening)]
            yield from block
            previous = block[-1]
            continue
        if len(opening) < _OPENING_ROWS:
            opening.append(row)
        yield (previous := row)


def _has_values(cells: list[Cell], home: Conventions) -> bool:
    return any(kind_of(cell, home) in ("number", "date") for cell in cells)


def _labels(cells: list[Cell]) -> list[str]:
    return [shown(cell) for cell in cells if cell != ""]


def _starts_a_table(block: list[Row], opening: list[Row], home: Conventions) -> bool:
    """Return whether rows of words, and then one of values, differ from those above."""
    if len(block) < 2:
        return False
    (_, header), (_, record) = block[-2:]
    labels = _labels(header)
    over_values = [
        shown(label)
        for label, cell in zip(header, record, strict=False)
        if _has_values([cell], home)
    ]
    if len(labels) < 2 or not over_values or not all(over_values):
        return False
    # "Gym, free" is a record with a word in place of its amount.
    if any(map(is_stand_in, over_values)) or (
        over_values[0].islower() and not labels[0].islower()
    ):
        return False
    if any(_labels(cells) == labels for _, cells in opening):
        return False
    is_statement = any(kind_of(cell, home) == "date" for cell in record)
    return _is_a_table(opening, home, least_width=3 if is_statement else 2)


def _is_a_table(rows: list[Row], home: Conventions, least_width: int) -> bool:
    """Return whether rows are more than a title, or a block such as "Account,12345"."""
    dated = sum(kind_of(cells[0], home) == "date" for _, cells in rows)
    if dated >= _MIN_RECORDS or (
        len(rows) == _OPENING_ROWS
        and all(_has_values(cells, home) for _, cells in rows[1:])
    ):
        return True
    wide = [
        _has_values(cells, home)
        for _, cells in rows
        if len(_labels(cells)) >= least_width
    ]
    return len(wide) > _MIN_RECORDS and not wide[0] and sum(wide) >= 0.8 * len(wide[1:])
