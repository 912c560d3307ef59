"""Excel's binary workbooks."""

from collections.abc import Iterator
from io import StringIO
from itertools import pairwise
from typing import Any, BinaryIO

import xlrd  # type: ignore[import-untyped]

from ...model import DocumentError
from ..fonts import Font, join_pieces
from .numbers import number_format, stored_format
from .sheet import Sheet


def read(file: BinaryIO, *, stored: bool) -> Iterator[Sheet]:
    """Give the sheets in order."""
    try:
        book = xlrd.open_workbook(
            file_contents=file.read(),
            logfile=StringIO(),
            formatting_info=True,
            on_demand=True,
            ragged_rows=True,
        )
    except xlrd.XLRDError as err:
        if "encrypted" in str(err):
            raise DocumentError("password_protected") from err
        raise
    codes = {key: entry.format_str for key, entry in book.format_map.items()}
    formatter = stored_format if stored else number_format
    styles = [
        formatter(style.format_key, codes.get(style.format_key), book.datemode)
        for style in book.xf_list
    ]
    fonts = {
        index: font
        for index, entry in enumerate(book.font_list)
        if not (font := Font(entry.name, bool(entry.struck_out))).is_plain
    }
    for index, source in enumerate(book):
        sheet = Sheet(source.name, bool(source.visibility))
        for row in range(source.nrows):
            for column, cell in enumerate(source.row(row)):
                if cell.ctype in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
                    text = styles[cell.xf_index](cell.value)
                elif cell.ctype == xlrd.XL_CELL_BOOLEAN:
                    text = "TRUE" if cell.value else "FALSE"
                elif cell.ctype == xlrd.XL_CELL_ERROR:
                    text = xlrd.error_text_from_code.get(cell.value, "#N/A")
                else:
                    text = cell.value
                font = book.xf_list[cell.xf_index].font_index
                changes = source.rich_text_runlist_map.get((row, column), ())
                if changes or font in fonts:
                    text = _in_fonts(text, [(0, font), *changes], fonts)
                if text := text.strip():
                    sheet.columns[column][row] = text
        _read_layout(sheet, source)
        book.unload_sheet(index)
        yield sheet


def _in_fonts(text: str, starts: list[tuple[int, int]], fonts: dict[int, Font]) -> str:
    """Return a text as it looks, given where in it each font starts."""
    return join_pieces(
        fonts.get(font, Font()).piece(text[start:end])
        for (start, font), (end, _) in pairwise([*starts, (len(text), 0)])
    )


def _read_layout(sheet: Sheet, source: Any) -> None:
    sheet.comments = {at: note.text for at, note in source.cell_note_map.items()}
    sheet.merges = [(top, left, end - 1) for top, end, left, _ in source.merged_cells]
    sheet.links = {
        (link.frowx, link.fcolx): link.url_or_path
        for link in source.hyperlink_list
        if link.type == "url"
    }
    sheet.hidden_rows = {at for at, row in source.rowinfo_map.items() if row.hidden}
    sheet.hidden_columns = [
        range(at, at + 1) for at, column in source.colinfo_map.items() if column.hidden
    ]
