"""The rows of a CSV, whichever delimiter it has."""

from collections.abc import Iterator
import csv
from itertools import chain, islice
import re

from ..model import DocumentError
from .model import Cell, Row
from .numbers import parse_number

_SAMPLE_LINES = 200
_MAX_CELL_CHARS = 1_000_000
_DECLARED = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
_COMMA_IN_NUMBER = re.compile(r"(?<=\d),(?=\d)")
# How exports keep a spreadsheet from taking a cell for a number or a formula.
_SHIELDED = re.compile(r"""="(.*)"|'([-+=@\d].*)""")


def read_rows(lines: Iterator[str]) -> Iterator[Row]:
    """Yield the rows that hold something."""
    csv.field_size_limit(_MAX_CELL_CHARS)
    sample = list(islice(lines, _SAMPLE_LINES))
    if sample and (declared := _DECLARED.fullmatch(sample[0])):
        delimiter, sample[0] = declared[1], ""
    else:
        delimiter = _delimiter(sample)
    last_line = ""

    def remembered() -> Iterator[str]:
        nonlocal last_line
        for line in chain(sample, lines):
            last_line = line
            yield line

    reader = csv.reader(
        remembered(), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    width = 0
    while True:
        number = reader.line_num + 1
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as err:
            # A quote that is never closed would swallow the rows below it.
            if reader.line_num != number or last_line.count('"') % 2:
                raise DocumentError("unclosed_quote", line=number) from err
            [cells] = _split([last_line], delimiter)
        # Excel saves a line in quotes if it had opened it as a single cell.
        if len(cells) == 1 < width and delimiter in cells[0]:
            inner, *_ = _split(cells[0].splitlines(), delimiter)
            cells = inner if len(inner) == width else cells
        width = max(width, len(cells))
        row: list[Cell] = [*map(str.strip, cells)]
        if "'" in last_line or '="' in last_line:
            row = [*map(_unshielded, map(str.strip, cells))]
        if any(row):
            yield number, row


def _unshielded(cell: str) -> str:
    match = _SHIELDED.fullmatch(cell)
    return (match[1] or match[2] or "") if match else cell


def _split(lines: list[str], delimiter: str) -> list[list[str]]:
    try:
        return list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
    except csv.Error as err:
        raise DocumentError("too_complex", str(err)) from err


def _delimiter(sample: list[str]) -> str:
    """Return the character that splits the most rows.

    The sniffer of the csv module is misled by a title, and by decimal commas.
    """

    def rows_split(lines: list[str], delimiter: str) -> int:
        return sum(len(row) > 1 for row in _split(lines, delimiter))

    by_any_comma = rows_split(sample, ",")
    by_sure_comma = rows_split([_COMMA_IN_NUMBER.sub("", one) for one in sample], ",")
    best = max("\t;|", key=lambda one: rows_split(sample, one))
    if rows_split(sample, best) >= max(by_sure_comma, by_any_comma / 2, 1):
        return best
    first, *rest = [line.strip() for line in sample if line.strip()] or [""]
    if "," not in first and all(parse_number(one) for one in rest if "," in one):
        return ";"  # One column, with commas only in its numbers.
    return ","
