"""OpenDocument spreadsheets, which store each cell as it was shown.

Expat loads no external entity, and it limits how far internal ones expand.
"""

from collections.abc import Iterator
from xml.etree.ElementTree import Element, iterparse

from ...model import DocumentError
from ..fonts import Font, join_pieces
from ..opendocument.styles import (
    CONTENT,
    OFFICE,
    STYLE,
    TABLE,
    TEXT,
    NamedStyles,
    refuse_if_locked,
)
from ..package import Package
from .sheet import Sheet, StoredNumber

MAX_FILLED_CELLS = 10_000_000


def read(package: Package, *, stored: bool) -> Iterator[Sheet]:
    """Give the sheets in order."""
    refuse_if_locked(package)
    styles = NamedStyles()
    if (common := package.xml("styles.xml")) is not None:
        styles.add(common)
    table = _TableReader(styles, stored=stored)
    with package.open(CONTENT) as content:
        for _, element in iterparse(content):  # noqa: S314
            if element.tag == f"{TABLE}table-row":
                table.add_rows(element)
                element.clear()
            elif element.tag == f"{TABLE}table-column":
                table.add_columns(element)
            elif element.tag == f"{TABLE}table":
                properties = styles.properties(element.get(f"{TABLE}style-name"))
                table.sheet.name = element.get(f"{TABLE}name", "")
                table.sheet.hidden = properties.get(f"{TABLE}display") == "false"
                element.clear()
                yield table.sheet
                table = _TableReader(styles, stored=stored)
            elif element.tag in (f"{STYLE}style", f"{STYLE}font-face"):
                styles.add(element)


class _TableReader:
    """Fills one sheet. Each element stands for as many as it says it repeats."""

    def __init__(self, styles: NamedStyles, *, stored: bool) -> None:
        self._stored = stored
        self.sheet = Sheet("", hidden=False)
        self._styles = styles
        self._rows = self._columns = self._filled = 0
        self._column_fonts: list[tuple[range, Font]] = []

    def add_columns(self, element: Element) -> None:
        width = int(element.get(f"{TABLE}number-columns-repeated", 1))
        columns = range(self._columns, self._columns + width)
        self._columns += width
        if _is_hidden(element):
            self.sheet.hidden_columns.append(columns)
        font = self._styles.font(element.get(f"{TABLE}default-cell-style-name"), Font())
        if not font.is_plain:
            self._column_fonts.append((columns, font))

    def add_rows(self, element: Element) -> None:
        height = int(element.get(f"{TABLE}number-rows-repeated", 1))
        rows = range(self._rows, self._rows + height)
        self._rows += height
        filled_before, left = self._filled, 0
        for cell in element:
            width = int(cell.get(f"{TABLE}number-columns-repeated", 1))
            font = self._font(cell, left)
            if text := self._text(cell, font):
                self._fill(text, rows, range(left, left + width))
                if span := cell.get(f"{TABLE}number-rows-spanned"):
                    bottom = rows.start + int(span) - 1
                    self.sheet.merges.append((rows.start, left, bottom))
            if (note := cell.find(f"{OFFICE}annotation")) is not None:
                self.sheet.comments[rows.start, left] = self._paragraphs(note, Font())
            left += width
        if self._filled > filled_before and _is_hidden(element):
            self.sheet.hidden_rows.update(rows)

    def _text(self, cell: Element, font: Font) -> str:
        if self._stored and font.is_plain and (value := cell.get(f"{OFFICE}value")):
            return StoredNumber(float(value))
        return _date(cell, font) or _shown(cell, self._paragraphs(cell, font))

    def _fill(self, text: str, rows: range, columns: range) -> None:
        self._filled += max(len(rows) * len(columns), 1)
        if self._filled > MAX_FILLED_CELLS:
            raise DocumentError(
                "too_complex", f"a sheet fills over {MAX_FILLED_CELLS:,} cells"
            )
        for column in columns:
            self.sheet.columns[column].update(dict.fromkeys(rows, text))

    def _font(self, cell: Element, column: int) -> Font:
        if style := cell.get(f"{TABLE}style-name"):
            return self._styles.font(style, Font())
        fonts = (font for columns, font in self._column_fonts if column in columns)
        return next(fonts, Font())

    def _paragraphs(self, parent: Element, font: Font) -> str:
        return "\n".join(
            self._styles.text(paragraph, font, lambda _: None)
            for paragraph in parent.findall(f"{TEXT}p")
        ).strip()


def _is_hidden(element: Element) -> bool:
    return element.get(f"{TABLE}visibility") in ("collapse", "filter")


def _date(cell: Element, font: Font) -> str:
    """Return a cell's date as ISO, with as much of the time as the cell shows."""
    if not (moment := cell.get(f"{OFFICE}date-value")):
        return ""
    day, _, time = moment.partition("T")
    shown = cell.findtext(f"{TEXT}p", "")
    if time and (":" in shown or not shown):
        day += f" {time[:5] if shown.count(':') == 1 else time[:8]}"
    return join_pieces([font.piece(day)])


def _shown(cell: Element, text: str) -> str:
    """Return a cell's text or, if none is stored, its value or formula."""
    if text or cell.find(f"{TEXT}p") is not None:
        return text
    for kind in ("value", "string-value", "boolean-value", "time-value"):
        if (value := cell.get(OFFICE + kind)) is not None:
            return value
    return cell.get(f"{TABLE}formula", "").removeprefix("of:")
