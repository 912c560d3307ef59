"""Group words into rows, and into cells: text on one line without a wide gap."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from operator import attrgetter
import re
from typing import NamedTuple

from .direction import RIGHT_TO_LEFT, in_reading_order

# In heights of the text.
_KERNING = -0.3
_SPACE = 0.12
_CELL_GAP = 0.8
_STRETCHED_SPACE = 2
_JUSTIFIED_SPACE = 4
_BULLET_GAP = 3
_BULLET = re.compile("[•·▪■●◦‣►▶➢➤❖◆\ue000-\uf8ff]")
_LEFT = attrgetter("left")

AMOUNT = re.compile(r"\D{0,5}\d[\d.,' ]*[.,]\d\d\D{0,6}")
"""A sum of money, with its sign or currency."""


class PlacedWord(NamedTuple):
    """Upright text on one line, in a box as high as its font. y grows downward.

    Words that touch are joined without a space, unless the second begins with one.
    """

    left: float
    top: float
    right: float
    bottom: float
    text: str


@dataclass(slots=True, eq=False)
class PlacedCell:
    """One word, or several that are read together."""

    left: float
    top: float
    right: float
    bottom: float
    text: str
    height: float
    order: int
    """Its place among the words as they were given."""
    parts: Sequence[PlacedCell] = ()

    def mirrored(self) -> PlacedCell:
        """Return the cell as a mirror shows it, so that the right comes first."""
        parts = [part.mirrored() for part in reversed(self.parts)]
        box = -self.right, self.top, -self.left, self.bottom
        return PlacedCell(*box, self.text, self.height, self.order, parts)


type PlacedRow = list[PlacedCell]


def rows_of(cells: Iterable[PlacedCell]) -> list[PlacedRow]:
    """Return the cells that stand level, from the top and from the left."""
    rows: list[PlacedRow] = []
    # The lowest type in a row measures it, so that a large letter joins no two lines.
    gauge = None
    for cell in sorted(cells, key=lambda cell: cell.top + cell.bottom):
        if gauge and (
            min(cell.bottom, gauge.bottom) - max(cell.top, gauge.top)
            > min(cell.height, gauge.height) / 2
        ):
            rows[-1].append(cell)
            if cell.height < gauge.height:
                gauge = cell
        else:
            rows.append([gauge := cell])
    for row in rows:
        row.sort(key=_LEFT)
    return rows


def cells_of(words: Iterable[PlacedWord], *, from_the_right: bool) -> list[PlacedCell]:
    """Return the cells of a page."""
    rows = rows_of(
        PlacedCell(*word, word.bottom - word.top, order)
        for order, word in enumerate(words)
        if word.text.strip() and word.bottom > word.top
    )
    cells = []
    for index, row in enumerate(rows):
        if len(row) == 1:
            cells += row
            continue
        around = rows[max(index - 1, 0) : index] + rows[index + 1 : index + 2]
        groups = [[row[0]]]
        end = row[0].right
        stretched = _justified(row)
        for word in row[1:]:
            last = groups[-1][-1]
            if word.left < last.right and _repeats(word, last):
                continue
            if word.left < last.right and _repeats(last, word):
                groups[-1][-1] = word
            elif word in stretched or _goes_on(last, end, word, around):
                groups[-1].append(word)
            else:
                groups.append([word])
            end = max(end, word.right)
        cells += (joined(group, from_the_right=from_the_right) for group in groups)
    for cell in cells:
        cell.text = cell.text.strip()
    return cells


def joined(parts: list[PlacedCell], *, from_the_right: bool = False) -> PlacedCell:
    """Return one cell for words that are given from left to right."""
    if len(parts) == 1:
        return parts[0]
    pieces = [parts[0].text.strip()]
    end = parts[0].right
    for part in parts[1:]:
        if (
            not _KERNING < (part.left - end) / part.height < _SPACE
            or part.text[0] == " "
        ):
            pieces.append(" ")
        pieces.append(part.text.strip())
        end = max(end, part.right)
    if RIGHT_TO_LEFT.search(text := "".join(pieces)):
        text = in_reading_order(pieces, from_the_right=from_the_right)
        parts_to_split = []
    else:
        parts_to_split = parts
    main = max(parts, key=lambda part: len(part.text))
    box = parts[0].left, main.top, end, main.bottom
    return PlacedCell(*box, text, main.height, main.order, parts_to_split)


def _repeats(copy: PlacedCell, word: PlacedCell) -> bool:
    """Return whether text is drawn again on top, to look bold or to cast a shadow."""
    width = (word.right - word.left) / len(word.text)
    if copy.text == word.text:
        reach = word.height / (8 if len(word.text) == 1 else 3)
        return abs(copy.left - word.left) < reach
    return len(copy.text) > 1 and any(
        abs(word.left + found.start() * width - copy.left) < 2 * word.height
        and copy.right < word.right + width
        for found in re.finditer(rf"(?<!\d){re.escape(copy.text)}(?!\d)", word.text)
    )


def _goes_on(
    last: PlacedCell, end: float, word: PlacedCell, around: list[PlacedRow]
) -> bool:
    """Return whether no more than a space lies between a cell's end and a word."""
    gap = (word.left - end) / min(word.height, last.height)
    if gap < _CELL_GAP or (gap < _BULLET_GAP and _BULLET.fullmatch(last.text)):
        return True
    if gap > _STRETCHED_SPACE or abs(word.order - last.order) > 1:
        return False
    # The gap between two columns goes on in the row above or below.
    near = [row for row in around if abs(row[0].top - word.top) < 2 * word.height]
    width = _CELL_GAP * min(word.height, last.height)
    return bool(near) and not any(_is_open(row, end, word.left, width) for row in near)


def _justified(row: PlacedRow) -> set[PlacedCell]:
    """Return the words that follow one of several spaces that are equally stretched."""
    found: set[PlacedCell] = set()
    run: PlacedRow = []
    width = 0.0
    for before, word in pairwise([*row, row[0]]):
        gap = (word.left - before.right) / word.height
        if abs(gap - width) > _SPACE / 2 or word.order != before.order + 1:
            if len(run) > 2 and sum(one.text.islower() for one in run) * 2 > len(run):
                found.update(run[1:])
            run, width = [], gap
        if 0 < gap < _JUSTIFIED_SPACE and word.order == before.order + 1:
            run = run or [before]
            run.append(word)
    return found if not any(" " in word.text.strip() for word in found) else set()


def _is_open(row: PlacedRow, left: float, right: float, width: float) -> bool:
    """Return whether a row leaves this much room in one piece between two edges."""
    for cell in row:
        if cell.left >= right or cell.left - left >= width:
            break
        left = max(left, cell.right)
    return right - left >= width
