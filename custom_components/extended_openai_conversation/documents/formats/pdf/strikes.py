"""Which characters of a PDF's page are struck out, by a drawn line or an annotation.

A PDF does not say what a line is for. In doubt, it strikes nothing out.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from ctypes import c_float
from itertools import chain, islice, pairwise, repeat
import re
from typing import Any

import pypdfium2 as pdfium  # type: ignore[import-untyped]
from pypdfium2 import raw

from ...layout import PlacedBlock, ProseLine
from ..fonts import Struck, join_pieces
from .annotations import annotations
from .characters import NOTHING, Characters, Rect
from .words import ASCENT, END_STRUCK, STRUCK, Words

_MAX_OBJECTS = 10_000
_MAX_PATHS = 2000
_MAX_STRIKES = 500
_MAX_IN_A_ROW = 50
_MIN_DASH_GAPS = 3
_MAX_STACKED = 2
"""A double line. More are shading, or a bar code."""
# In points.
_MAX_THICKNESS = 8
_JOINT = 2
_DASH, _DASH_GAP = 20, 10
# In sizes of the font.
_THIN = 0.25
_MID_HEIGHT = 0.17, 0.45
_ANY_HEIGHT = 0, 0.7
_SHORT, _BEYOND = 0.15, 0.5
_WIDEST_SPACE = 1.5

_IN_GROUP = raw.FPDFFormObj_CountObjects, raw.FPDFFormObj_GetObject
# Two numbers keep a mark each, so that they are not read as one.
_SEAM = re.compile(rf"{END_STRUCK}(?!(?<=\d.) ?{STRUCK}\d)( ?){STRUCK}")
_STRETCH = re.compile(f"{STRUCK}([^{END_STRUCK}]*){END_STRUCK}?|{END_STRUCK}")

type Letter = tuple[float, float, float]
"""Its left and right edge, and the size of its font."""


def struck_out(page: Any, characters: Characters, words: Words, turns: int) -> set[int]:
    """Return the indexes of what is struck out in the text that has these turns."""
    struck: set[int] = set()
    for line in islice(_lines_in_text(page, words, turns), _MAX_STRIKES):
        run = _crossed(characters, words, turns, line, _MID_HEIGHT)
        text = "".join(characters.text[index] for index in run)
        # One letter with a bar is a sign of its own, such as Planck's constant.
        if (text.isdigit() or sum(map(str.isalnum, text)) > 1) and _fits(line, run):
            struck.update(range(min(run), max(run) + 1))
    for box in islice(_annotated(page), _MAX_STRIKES):
        line = words.turned(box, turns)
        if run := _crossed(characters, words, turns, line, _ANY_HEIGHT):
            struck.update(range(min(run), max(run) + 1))
    return struck


def marked(block: PlacedBlock) -> PlacedBlock:
    """Return a line or a table with the mark that all formats give struck-out text."""
    if isinstance(block, ProseLine):
        return block._replace(text=_marked(block.text))
    return block._replace(rows=[list(map(_marked, row)) for row in block.rows])


def _marked(text: str) -> str:
    text = _SEAM.sub(r"\1", text)
    return _STRETCH.sub(lambda found: join_pieces([Struck(found[1] or "")]), text)


def _annotated(page: Any) -> Iterator[Rect]:
    """Yield the box of each line of text that a StrikeOut annotation covers."""
    quad = raw.FS_QUADPOINTSF()
    for kind, annotation in annotations(page):
        if kind == raw.FPDF_ANNOT_STRIKEOUT:
            for index in range(raw.FPDFAnnot_CountAttachmentPoints(annotation)):
                raw.FPDFAnnot_GetAttachmentPoints(annotation, index, quad)
                xs = quad.x1, quad.x2, quad.x3, quad.x4
                ys = quad.y1, quad.y2, quad.y3, quad.y4
                yield min(xs), max(ys), max(xs), min(ys)


def _paths(page: Any) -> list[tuple[Any, Any]]:
    """Return each path with the matrix of its group, or none if there are too many."""
    paths: list[tuple[Any, Any]] = []
    groups = [(page.raw, raw.FPDFPage_CountObjects, raw.FPDFPage_GetObject, None)]
    kind_of, text, total = raw.FPDFPageObj_GetType, raw.FPDF_PAGEOBJ_TEXT, 0
    for group, count_of, object_of, matrix in groups:
        total += (count := count_of(group))
        if total > _MAX_OBJECTS:
            return []
        for drawn in map(object_of, repeat(group), range(count)):
            if (kind := kind_of(drawn)) == text:
                continue
            if kind == raw.FPDF_PAGEOBJ_PATH:
                paths.append((drawn, matrix))
                if len(paths) > _MAX_PATHS:
                    return []
            elif kind == raw.FPDF_PAGEOBJ_FORM:
                raw.FPDFPageObj_GetMatrix(drawn, own := raw.FS_MATRIX())
                inner = pdfium.PdfMatrix.from_raw(own)
                inner = inner.multiply(matrix) if matrix else inner
                groups.append((drawn, *_IN_GROUP, inner))
    return paths


def _lines(page: Any, words: Words, turns: int) -> list[Rect]:
    """Return the level lines from the top."""
    levels: dict[float, list[Rect]] = defaultdict(list)
    x1, y1, x2, y2 = (c_float() for _ in range(4))
    for path, matrix in _paths(page):
        raw.FPDFPageObj_GetBounds(path, x1, y1, x2, y2)
        box = x1.value, y1.value, x2.value, y2.value
        left, bottom, right, top = matrix.on_rect(*box) if matrix else box
        left, top, right, bottom = box = words.turned((left, top, right, bottom), turns)
        if bottom - top < min(right - left, _MAX_THICKNESS):
            levels[round(_middle(box), 1)].append(box)
    return sorted(chain.from_iterable(map(_solid, levels.values())), key=_middle)


def _solid(pieces: list[Rect]) -> list[Rect]:
    """Join the pieces on one level that touch, and leave out a row of dashes."""
    if len(pieces) == 1:
        return pieces
    first, *rest = sorted(pieces)
    lines = [first]
    for piece in rest:
        left, top, right, bottom = lines[-1]
        if piece[0] - right < _JOINT:
            lines[-1] = left, top, max(right, piece[2]), bottom
        else:
            lines.append(piece)
    gaps = sum(
        b[0] - a[2] < _DASH_GAP and a[2] - a[0] < _DASH for a, b in pairwise(lines)
    )
    return lines if gaps < _MIN_DASH_GAPS else []


def _lines_in_text(page: Any, words: Words, turns: int) -> Iterator[Rect]:
    """Yield the lines that begin in a phrase at mid-height, which few rules do."""
    phrases = words.by_turns.get(turns)
    if not phrases or not (lines := _lines(page, words, turns)):
        return
    levels = list(map(_middle, lines))
    for left, top, right, bottom, _ in phrases:
        size = bottom - top
        baseline = top + ASCENT * size
        start = bisect_left(levels, top)
        if start == (end := bisect_left(levels, baseline, start)):
            continue
        inside = [
            line
            for line in lines[start : min(end, start + _MAX_IN_A_ROW)]
            if left - _BEYOND * size < line[0] < right
        ]
        lefts = [round(line[0]) for line in inside]
        for line in inside:
            if (
                _MID_HEIGHT[0] < (baseline - _middle(line)) / size < _MID_HEIGHT[1]
                and line[3] - line[1] < _THIN * size
                and lefts.count(round(line[0])) <= _MAX_STACKED
            ):
                yield line


def _crossed(
    characters: Characters,
    words: Words,
    turns: int,
    line: Rect,
    heights: tuple[float, float],
) -> dict[int, Letter]:
    """Return the run of characters whose middle a line passes at such a height."""
    left, _, right, _ = line
    level = _middle(line)
    x, y, width, height = (left + right) / 2, level, right - left, 1.0
    for _ in range(turns):
        x, y, width, height = y, -x, height, width
    hit = raw.FPDFText_GetCharIndexAtPos(characters.handle, x, -y, width, height)
    run: dict[int, Letter] = {}
    if hit < 0:
        return run
    for indexes in range(hit, len(characters.text)), range(hit - 1, -1, -1):
        for index in indexes:
            if characters.text[index].isspace() or characters.text[index] == NOTHING:
                continue
            rect = characters.rect(index)
            own_turns, _, baseline, size = words.place(index, rect)
            start, _, end, _ = words.turned(rect, turns)
            if not (
                own_turns == turns
                and left < (start + end) / 2 < right
                and heights[0] < (baseline - level) / size < heights[1]
            ):
                break
            run[index] = start, end, size
    return run


def _fits(line: Rect, run: dict[int, Letter]) -> bool:
    """Return whether a line has text all along it, and ends where that ends."""
    letters = sorted(run.values())
    start, _, size = letters[0]
    return all(
        -_SHORT < beyond / size < _BEYOND
        for beyond in (start - line[0], line[2] - letters[-1][1])
    ) and all(b[0] - a[1] < _WIDEST_SPACE * size for a, b in pairwise(letters))


def _middle(line: Rect) -> float:
    return (line[1] + line[3]) / 2
