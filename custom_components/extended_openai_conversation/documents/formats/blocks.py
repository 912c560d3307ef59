"""Lines and tables, as the formats with flowing text make them."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..output import Output
from .tables import write_table

type TextTable = list[list[str]]
type Block = str | TextTable

SCHEMES = ("https://", "http://", "mailto:")
"""The links that are worth showing."""
MAX_SPAN = 1000
# A merged cell of up to this many characters is repeated in each of its rows.
MAX_REPEATED = 200

_SUPERSCRIPTS = str.maketrans("0123456789+-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻")


class Heading(str):
    """A line that starts with a `#` for each level."""

    __slots__ = ()

    @property
    def text(self) -> str:
        """Return the heading without its marks."""
        return self.lstrip("#").strip()


class TableCell(NamedTuple):
    """A table cell, which may be merged with those to its right and below."""

    blocks: list[Block]
    columns: int = 1
    rows: int = 1


def to_int(text: str | None, default: int = 0) -> int:
    """Return the whole number in an attribute."""
    try:
        return int(text or "")
    except ValueError:
        return default


def heading(level: int, text: str) -> Heading:
    """Return the line for a heading."""
    return Heading(f"{'#' * level} {' '.join(text.split())}")


def linked(text: str, target: str) -> str:
    """Return the text of a link with its address, unless it says that already."""
    shown = text.strip()
    if not shown or shown.rstrip("/") == target.removeprefix("mailto:").rstrip("/"):
        return text
    return f"{text.rstrip()} <{target}>{text[len(text.rstrip()) :]}"


def superscript(text: str) -> str:
    """Return superscript text, whose digits must not join the number before them."""
    return text.translate(_SUPERSCRIPTS)


def one_line(blocks: Iterable[Block]) -> str:
    """Return blocks as the text of a cell or a note."""
    return " / ".join(
        (block.text if isinstance(block, Heading) else block.strip())
        if isinstance(block, str)
        else "; ".join(", ".join(filter(None, row)) for row in block if any(row))
        for block in blocks
    )


def table(rows: list[list[TableCell]]) -> list[Block]:
    """Return a table, or the content of one that is only a frame around text."""
    filled = [[cell for cell in row if cell.blocks] for row in rows]
    grid = list(_grid(rows))
    columns = {index for row in grid for index, text in enumerate(row) if text}
    if len(columns) > 1:
        return [grid]
    return [block for row in filled for cell in row for block in cell.blocks]


def _grid(rows: list[list[TableCell]]) -> Iterator[list[str]]:
    """Put each cell in its column, beside those that reach down from above."""
    above: dict[int, tuple[str, int]] = {}
    for index, row in enumerate(rows):
        above = {column: held for column, held in above.items() if held[1] > index}
        texts = {column: held[0] for column, held in above.items()}
        column = 0
        for cell in row:
            while column in texts:
                column += 1
            text = one_line(cell.blocks)
            for _ in range(min(max(cell.columns, 1), MAX_SPAN)):
                texts[column] = text
                if cell.rows > 1:
                    repeated = text if len(text) <= MAX_REPEATED else ""
                    above[column] = (repeated, index + cell.rows)
                column += 1
                text = ""
        yield [texts.get(column, "") for column in range(max(texts, default=-1) + 1)]


def first_heading(blocks: Iterable[Block]) -> str | None:
    """Return the text of the first heading."""
    return next((block.text for block in blocks if isinstance(block, Heading)), None)


def write_slide(out: Output, number: int, blocks: list[Block]) -> None:
    """Write a slide as a section. The first one's heading is the deck's title."""
    title = first_heading(blocks)
    if number == 1:
        out.set_title(title)
    out.begin_section(title)
    out.mark(f"Slide {number}", number)
    write_blocks(out, blocks)


def write_blocks(out: Output, blocks: Iterable[Block]) -> None:
    """Write the blocks, with an empty line between tables that would touch."""
    after_table = False
    for block in blocks:
        if isinstance(block, Heading):
            out.begin_section(block.text)
        if isinstance(block, str):
            out.write(block)
        else:
            if after_table:
                out.write("")
            write_table(out, block)
        after_table = not isinstance(block, str)
