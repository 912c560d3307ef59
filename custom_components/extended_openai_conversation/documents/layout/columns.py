"""Find text that is set in columns, which are read one after the other.

All else is read row by row. In doubt that is the safer way, since it keeps a value
beside its label.
"""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import groupby, pairwise
from operator import attrgetter
import re
from statistics import median

from .cells import AMOUNT, PlacedCell, PlacedRow, rows_of

_MAX_DEPTH = 8
_MAX_GUTTERS = 12
# In heights of the text.
_LONG_LINE = 9
_INDENT = 3
_LEVEL = 0.2
_BAND_GAP = 0.9
_MARGIN_GAP = 2.5
_HEADING_SIZE = 1.2
_TALLEST_CELL = 12
_ORDER = attrgetter("order")
_ITEM = re.compile(r"[^\w\s(\"']\s|\d{1,2}[.)]\s")


def regions(cells: list[PlacedCell], depth: int = 0) -> Iterator[list[PlacedRow]]:
    """Yield the parts of a page that are each read row by row."""
    rows = rows_of(cells)
    if depth == _MAX_DEPTH or not (splits := list(_splits(cells, rows))):
        yield rows
        return
    start, end, gutter = max(splits, key=lambda split: split[1] - split[0])
    beside = [cell for row in rows[start:end] for cell in row]
    for part in (
        [cell for row in rows[:start] for cell in row],
        [cell for cell in beside if cell.left < gutter],
        [cell for cell in beside if cell.left >= gutter],
        [cell for row in rows[end:] for cell in row],
    ):
        yield from regions(part, depth + 1)


def _splits(
    cells: list[PlacedCell], rows: list[PlacedRow]
) -> Iterator[tuple[int, int, float]]:
    """Yield each range of rows that has columns, with the place of their gutter."""
    for gutter in _climbs(cells):
        for run in _runs(rows, gutter):
            if _are_panels(rows[run[0] : run[-1] + 1], gutter):
                yield run[0], run[-1] + 1, gutter
    for gutter in _gutters(cells):
        for run in _runs(rows, gutter):
            for start, end in _stretches(rows, run, gutter):
                if _are_columns(rows[start:end], gutter):
                    yield start, end, gutter


def _climbs(cells: list[PlacedCell]) -> list[float]:
    """Return the places at which the drawing starts again far up and to the right."""
    drawn = sorted(cells, key=_ORDER)
    places = []
    for at, (before, cell) in enumerate(pairwise(drawn), 1):
        if (
            before.top - cell.top > _TALLEST_CELL * cell.height
            and cell.left > before.right
        ):
            edge = max(
                c.right for c in drawn[max(at - 10, 0) : at] if c.right < cell.left
            )
            left = min(c.left for c in drawn[at:] if c.left > edge)
            places.append(left - cell.height / 4)
            if len(places) == _MAX_GUTTERS:
                break
    return places


def _are_panels(rows: list[PlacedRow], gutter: float) -> bool:
    """Return whether both sides are drawn apart, and have rows of their own."""
    sides = (
        [side for row in rows if (side := [c for c in row if c.left < gutter])],
        [side for row in rows if (side := [c for c in row if c.left >= gutter])],
    )
    drawn = sorted((cell for row in rows for cell in row), key=_ORDER)
    return (
        all(sum(len(row) > 1 for row in side) > 3 for side in sides)
        and sum(a.left < gutter <= b.left for a, b in pairwise(drawn)) < 3
        and len(_level(_pairs(rows, gutter))) < min(map(len, sides)) * 0.9
    )


def _is_long(cell: PlacedCell) -> bool:
    """Return whether this could be a line of a paragraph."""
    return cell.right - cell.left > _LONG_LINE * cell.height and (
        cell.text.count(" ") > 1 or not cell.text.isascii()
    )


def _gutters(cells: list[PlacedCell]) -> list[float]:
    """Return the places, from the left, at which a further column may begin."""
    long = [cell for cell in cells if _is_long(cell)]
    first_end = min((cell.right for cell in long), default=0)
    starts = sorted(cell.left for cell in long if cell.left > first_end)
    if len(starts) < 2:
        return []
    height = median(cell.height for cell in long)
    counts: dict[float, int] = {}
    last = first_end - height
    for left in sorted(cell.left for cell in cells if cell.left > first_end):
        count = bisect_left(starts, left + _INDENT * height) - bisect_left(starts, left)
        if count > 1 and left - last > height / 2:
            counts[left - height / 4] = count
            last = left
    return sorted(sorted(counts, key=lambda at: -counts[at])[:_MAX_GUTTERS])


def _runs(rows: list[PlacedRow], gutter: float) -> Iterator[list[int]]:
    """Yield the numbers of successive rows that leave a gutter free."""
    for crossed, group in groupby(
        range(len(rows)), lambda at: any(c.left < gutter < c.right for c in rows[at])
    ):
        if not crossed and len(run := list(group)) > 2:
            yield run


def _stretches(
    rows: list[PlacedRow], run: list[int], gutter: float
) -> Iterator[tuple[int, int]]:
    """Yield the ranges of a run's rows that lie between tables across the gutter."""
    bands: list[list[int]] = []
    for at in run:
        if not bands or _gap_above(rows, at) > _BAND_GAP:
            bands.append([])
        bands[-1].append(at)
    for across, group in groupby(
        bands, lambda band: _is_read_across(rows[band[0] : band[-1] + 1], gutter)
    ):
        if across:
            continue
        kept = list(group)
        # A running head or foot, or the next heading, belongs to neither column.
        if kept[1:] and not kept[0][2:] and _is_margin(rows, kept[1][0], run[-1]):
            del kept[0]
        if (
            kept[1:]
            and not kept[-1][2:]
            and _is_margin(rows, kept[-1][0], kept[-1][-1])
        ):
            del kept[-1]
        yield kept[0][0], kept[-1][-1] + 1


def _gap_above(rows: list[PlacedRow], at: int) -> float:
    return (rows[at][0].top - rows[at - 1][0].bottom) / rows[at][0].height


def _is_margin(rows: list[PlacedRow], at: int, last: int) -> bool:
    gap = _gap_above(rows, at)
    # A heading is larger, or much nearer to what follows it.
    is_heading = rows[at][0].height > _HEADING_SIZE * rows[at - 1][0].height or (
        at + 1 < len(rows) and _gap_above(rows, at + 1) < gap / 2
    )
    return gap > _MARGIN_GAP or (is_heading and at == last)


def _pairs(rows: list[PlacedRow], gutter: float) -> list[tuple[PlacedCell, PlacedCell]]:
    """Return the cells that face each other across a gutter."""
    return [
        (left, right)
        for row in rows
        for left, right in pairwise(row)
        if left.left < gutter <= right.left
    ]


def _is_read_across(rows: list[PlacedRow], gutter: float) -> bool:
    """Return whether a band of rows is labels and values, and has no paragraph."""
    pairs = _pairs(rows, gutter)
    # An amount that stands alone, far from the gutter, has its label on the other side.
    if any(
        value.left - gutter > _LONG_LINE * value.height and AMOUNT.fullmatch(value.text)
        for _, value in pairs
    ):
        return True
    if len(pairs) * 2 <= len(rows):
        return False
    if len(pairs) == 1:
        value = pairs[0][1]
        return not _is_long(value) and (
            value.left - gutter > _INDENT * value.height or value.text[-1].isdigit()
        )
    if sum(_is_long(left) and _is_long(right) for left, right in pairs) * 3 > len(
        pairs
    ):
        return False
    if sum(r.text[-1].isdigit() and not _is_long(r) for _, r in pairs) * 2 > len(pairs):
        return True
    return all(
        len(_beginnings(list(side), sentences=False)) + 1 > len(pairs) * 2 / 3
        for side in zip(*pairs, strict=True)
    )


def _are_columns(rows: list[PlacedRow], gutter: float) -> bool:
    """Return whether the text on each side of a gutter goes its own way."""
    left = [side[-1] for row in rows if (side := [c for c in row if c.left < gutter])]
    right = [side[0] for row in rows if (side := [c for c in row if c.left >= gutter])]
    # A third column's lines may lie between those of the second.
    reach = min((cell.right for cell in right if _is_long(cell)), default=gutter)
    right = [cell for cell in right if cell.left < reach]
    if any(sum(map(_is_long, side)) < max(len(side) / 4, 2) for side in (left, right)):
        return False
    pairs = _level(_pairs(rows, gutter))
    fewest = min(len(left), len(right))
    records = sum(
        len(row) > 2 and not all(map(_is_long, row)) and bool(_pairs([row], gutter))
        for row in rows
    )
    if min(records, len(pairs)) > fewest * 0.6 or _is_drawn_by_cell(left, right):
        return False

    drawn = sorted(left + right, key=_ORDER)
    by_row = sum(a.left < gutter <= b.left for a, b in pairwise(drawn)) > 2
    headed = bool(pairs) and pairs[0][0] is left[0] and not any(map(_is_long, pairs[0]))
    begun = [_beginnings(side, sentences=by_row or headed) for side in (left, right)]
    flowing = len(left) + len(right) - len(begun[0]) - len(begun[1])
    if flowing < 3 and (fewest < 4 or len(pairs) * 2 > fewest):
        return False
    if not (by_row or headed) and all(
        len(starts) < len(side) * 0.4
        or sum(bool(_ITEM.match(cell.text)) for cell in starts) > len(starts) * 0.3
        for starts, side in zip(begun, (left, right), strict=True)
    ):
        return True
    # The cells of a table's row begin together. Paragraphs do so only by chance.
    together = sum(a in begun[0] and b in begun[1] for a, b in pairs) - 1
    counts = [len(starts) - 1 for starts in begun]
    return together < max((min if by_row else max)(counts) * 0.6, 2)


def _level(
    pairs: list[tuple[PlacedCell, PlacedCell]],
) -> list[tuple[PlacedCell, PlacedCell]]:
    """Keep the pairs that share a line. Values may all be printed a little off."""
    usual = median(b.bottom - a.bottom for a, b in pairs) if pairs else 0
    return [
        (a, b) for a, b in pairs if abs(b.bottom - a.bottom - usual) < _LEVEL * a.height
    ]


def _is_drawn_by_cell(left: list[PlacedCell], right: list[PlacedCell]) -> bool:
    """Return whether the drawing went back up a few lines, time and again."""
    if any(a.order > b.order for side in (left, right) for a, b in pairwise(side)):
        return False
    drawn = sorted(left + right, key=_ORDER)
    climbs = [(a.top - b.top) / a.height for a, b in pairwise(drawn)]
    return sum(0.5 < climb < _TALLEST_CELL for climb in climbs) > 2


def _beginnings(lines: list[PlacedCell], *, sentences: bool) -> set[PlacedCell]:
    """Return the lines that do not just go on because the one above was full."""
    edge = sorted(line.right for line in lines)[len(lines) * 9 // 10]
    found = {lines[0]}
    for above, line in pairwise(lines):
        word = line.text.find(" ") + 1 or 1
        room = (line.right - line.left) * word / len(line.text) + line.height
        leading = 1.0
        if line.text[0].islower():
            room, leading = max(room, (edge - line.left) * 0.3), 1.6
        if (
            not _is_long(above)
            or above.right + room < edge
            or line.top - above.bottom > leading * 0.9 * line.height
            or above.text.endswith((":", *(".?!" if sentences else "")))
        ):
            found.add(line)
    return found
