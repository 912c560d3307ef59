"""Gather RTF's flat run of text, paragraph ends and cell ends into blocks."""

from bisect import bisect_right

from ..blocks import Block, TableCell, heading, table
from ..fonts import join_pieces

_HEADING_LEVELS = 9
# Cells whose right edges are this many twips apart end at the same column.
_EDGE_TOLERANCE = 60


class Story:
    """One flow of text: the body, or a header, note or text box."""

    def __init__(self) -> None:
        """Begin with no text."""
        self.pieces: list[str] = []
        """The text of the paragraph so far."""
        self.floating: list[Block] = []
        """The text boxes that come after this paragraph."""
        self.edges: list[int] = []
        """Where each cell of the row ends."""
        self._blocks: list[Block] = []
        self._cell: list[Block] = []
        self._row: list[list[Block]] = []
        self._rows: list[tuple[list[list[Block]], list[int]]] = []

    def take_text(self) -> str:
        """Return the paragraph's text, and begin a new one."""
        text = join_pieces(self.pieces).strip()
        self.pieces.clear()
        # RTF spells a character beyond 16 bits as two halves.
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")

    def end_paragraph(self, *, in_table: bool, outline: int = _HEADING_LEVELS) -> None:
        """End a paragraph, which may be a heading of a level from 0."""
        if not in_table:
            self._end_table()
        blocks = self._cell if in_table else self._blocks
        if text := self.take_text():
            is_heading = 0 <= outline < _HEADING_LEVELS
            blocks.append(heading(outline + 1, text) if is_heading else text)
        blocks += self.floating
        self.floating.clear()

    def end_cell(self) -> None:
        """End a cell of a table."""
        self.end_paragraph(in_table=True)
        self._row.append(self._cell)
        self._cell = []

    def end_row(self) -> None:
        """End a row of a table."""
        self._rows.append((self._row, [*self.edges]))
        self._row = []

    def finish(self) -> list[Block]:
        """Return the blocks."""
        if self._row:
            self.end_row()
        self.end_paragraph(in_table=False)
        return [*self._blocks, *self._cell]

    def _end_table(self) -> None:
        if self._rows:
            grid = max((edges for _, edges in self._rows), key=len)
            self._blocks += table([_cells(*row, grid) for row in self._rows])
            self._rows = []


def _cells(
    row: list[list[Block]], edges: list[int], grid: list[int]
) -> list[TableCell]:
    """Return a row. One with fewer cells than the table has columns has merged some."""
    if len(row) != len(edges) or len(row) == len(grid):
        return [TableCell(blocks) for blocks in row]
    cells, column = [], 0
    for blocks, edge in zip(row, edges, strict=True):
        width = max(bisect_right(grid, edge + _EDGE_TOLERANCE) - column, 1)
        cells.append(TableCell(blocks, width))
        column += width
    return cells
