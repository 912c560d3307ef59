"""Raise the cells of a row that are centred in its height to its first line.

Read line by line, the top of a tall cell would seem to belong to the row above.
"""

from collections.abc import Iterator
from itertools import pairwise
from operator import attrgetter

from .cells import Cell

_MAX_LINES = 12

type _Stack = list[Cell]
"""The lines of one cell of a table."""


def align_at_top(cells: list[Cell]) -> None:
    """Move the cells. Only the order of drawing tells which lines belong together."""
    for row in _rows(_stacks(cells)):
        tallest = max(row, key=len)
        if 1 < len(tallest) <= _MAX_LINES and _is_one_row(row, len(tallest)):
            for stack in row:
                for cell, line in zip(stack, tallest, strict=False):
                    cell.top, cell.bottom = line.bottom - cell.height, line.bottom


def _is_one_row(row: list[_Stack], lines: int) -> bool:
    """Return whether these are not the columns of a table that has empty cells."""
    if any((lines - len(stack)) % 2 for stack in row):
        return True  # The lines of one lie between those of another.
    numbers = [sum(any(map(str.isdigit, c.text[-2:])) for c in stack) for stack in row]
    return max(numbers) < 2 and (len(row[0]) < lines or not any(numbers[1:]))


def _stacks(cells: list[Cell]) -> list[_Stack]:
    drawn = sorted(cells, key=attrgetter("order"))
    stacks = [drawn[:1]] if drawn else []
    for above, cell in pairwise(drawn):
        if (
            -cell.height / 2 < cell.top - above.bottom < cell.height
            and cell.left < above.right
            and cell.right > above.left
        ):
            stacks[-1].append(cell)
        else:
            stacks.append([cell])
    return stacks


def _rows(stacks: list[_Stack]) -> Iterator[list[_Stack]]:
    """Yield the stacks that follow each other to the right, about one middle."""
    row = stacks[:1]
    for before, stack in pairwise(stacks):
        apart = stack[0].top + stack[-1].bottom - before[0].top - before[-1].bottom
        if abs(apart) / 2 > stack[0].height * 0.4 or stack[0].left < before[0].right:
            if len(row) > 1:
                yield row
            row = []
        row.append(stack)
    if len(row) > 1:
        yield row
