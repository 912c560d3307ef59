"""Excel's binary workbooks."""

from collections.abc import Iterator
from io import StringIO
from typing import BinaryIO

import xlrd  # type: ignore[import-untyped]

from ...model import DocumentError
from .numbers import number_format
from .sheet import Sheet


def read(file: BinaryIO) -> Iterator[Sheet]:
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
    styles = [
        number_format(style.format_key, codes.get(style.format_key), book.datemode)
        for style in book.xf_list
    ]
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
                    text = cell.value.strip()
                if text:
                    sheet.columns[column][row] = text
        sheet.comments = {at: note.text for at, note in source.cell_note_map.items()}
        sheet.merges = [
            (top, left, end - 1) for top, end, left, _ in source.merged_cells
        ]
        book.unload_sheet(index)
        yield sheet
