"""Raise the cells that stand in the middle or at the foot of a row to its first line.

Read line by line, the top of a tall cell would seem to belong to the row above.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise
from operator import attrgetter

from .cells import AMOUNT, PlacedCell

_MAX_LINES = 12

type _Stack = list[PlacedCell]
"""The lines of one cell of a table."""


def align_at_top(cells: list[PlacedCell]) -> None:
    """Move the cells. Only the order of drawing tells which lines belong together."""
    stacks = _stacks(cells)
    for row in _rows(stacks, _middle):
        if _is_uneven(row) and _is_centred_row(row):
            _raise(row)
    for above, row in pairwise([[], *_rows(stacks, _foot)]):
        if _is_uneven(row) and _is_standing_row(row, above):
            _raise(row)


def _is_uneven(row: list[_Stack]) -> bool:
    return len(row) > 1 and min(map(len, row)) < max(map(len, row)) <= _MAX_LINES


def _raise(row: list[_Stack]) -> None:
    tallest = max(row, key=len)
    for stack in row:
        for cell, line in zip(stack, tallest, strict=False):
            cell.top, cell.bottom = line.bottom - cell.height, line.bottom


def _middle(stack: _Stack) -> float:
    return (stack[0].top + stack[-1].bottom) / 2


def _foot(stack: _Stack) -> float:
    return stack[-1].bottom


def _is_standing_row(row: list[_Stack], above: list[_Stack]) -> bool:
    """Return whether a line was drawn first, then wrapped text that ends beside it."""
    first_line = max(row, key=len)[0]
    if len(row[0]) > 1 or (above and _foot(above[-1]) > _middle([first_line])):
        return False
    return all(
        " " in stack[0].text and not any(AMOUNT.fullmatch(cell.text) for cell in stack)
        for stack in row
        if len(stack) > 1
    )


def _is_centred_row(row: list[_Stack]) -> bool:
    """Return whether these are not the columns of a table that has empty cells."""
    lines = max(map(len, row))
    if any((lines - len(stack)) % 2 for stack in row):
        return True  # The lines of one lie between those of another.
    numbers = [sum(any(map(str.isdigit, c.text[-2:])) for c in stack) for stack in row]
    return max(numbers) < 2 and (len(row[0]) < lines or not any(numbers[1:]))


def _stacks(cells: list[PlacedCell]) -> list[_Stack]:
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


def _rows(
    stacks: list[_Stack], level: Callable[[_Stack], float]
) -> Iterator[list[_Stack]]:
    """Yield the stacks that follow each other to the right, on one level."""
    row = stacks[:1]
    for before, stack in pairwise(stacks):
        apart = abs(level(stack) - level(before))
        if apart > stack[0].height * 0.4 or stack[0].left < before[0].right:
            yield row
            row = []
        row.append(stack)
    yield row
