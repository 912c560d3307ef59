"""Tables as text: one line a row, with pipes between the cells."""

from collections.abc import Iterable, Sequence
from itertools import batched, islice

from ..output import Output

HEADER_SEARCH_ROWS = 20
ROWS_PER_WRITE = 100


def write_table(out: Output, rows: Iterable[Sequence[str]]) -> None:
    """Write the rows that hold something, and note which of them is the header."""
    filled = filter(any, rows)
    top = list(islice(filled, HEADER_SEARCH_ROWS))
    if not top:
        return
    lines = [_line(row) for row in top]
    header = header_index(top)
    for index, line in enumerate(lines):
        out.write(line)
        if index == header:
            out.header(line)
    for batch in batched(filled, ROWS_PER_WRITE, strict=False):
        out.write("\n".join(map(_line, batch)))
    out.header(None)


def header_index(rows: Iterable[Sequence[str]]) -> int:
    """Return which of a table's first rows is its header.

    Titles and notes above it fill at most half of the table's width.
    """
    counts = [sum(map(bool, row)) for row in rows]
    widest = max(counts, default=0)
    return next((at for at, count in enumerate(counts) if count * 2 > widest), 0)


def _line(row: Sequence[str]) -> str:
    end = len(row)
    while not row[end - 1]:
        end -= 1
    cells = row[:end]
    if "|" in (text := "".join(cells)) or not text.isprintable():
        cells = [" ".join(cell.split()).replace("|", r"\|") for cell in cells]
    return f"| {' | '.join(cells)} |"
