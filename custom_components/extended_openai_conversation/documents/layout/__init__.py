"""Turn words that stand somewhere on a page into lines of prose and rows of tables.

The words come from a PDF or from text recognition. Where they stand decides how they
are read. The order in which they are given only settles doubtful cases.
"""

from collections.abc import Sequence

from .cells import PlacedWord, cells_of
from .centred import align_at_top
from .columns import regions
from .direction import is_mostly_right_to_left
from .tables import PlacedBlock, PlacedTable, ProseLine, TableRenderer, blocks_of

__all__ = [
    "PlacedBlock",
    "PlacedTable",
    "PlacedWord",
    "ProseLine",
    "TableRenderer",
    "arrange",
    "text_lines",
]


def arrange(words: Sequence[PlacedWord]) -> list[PlacedBlock]:
    """Return a page's lines and tables in the order to read them in."""
    from_the_right = is_mostly_right_to_left("".join(word.text for word in words))
    cells = cells_of(words, from_the_right=from_the_right)
    if from_the_right:
        cells = [cell.mirrored() for cell in cells]
    align_at_top(cells)
    return [block for rows in regions(cells) for block in blocks_of(rows)]


def text_lines(words: Sequence[PlacedWord]) -> list[str]:
    """Return the text of a single page."""
    tables = TableRenderer()
    return [
        line
        for block in arrange(words)
        for line in (
            [block.text] if isinstance(block, ProseLine) else tables.add(block)[0]
        )
    ]
