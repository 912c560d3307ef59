"""Spreadsheets: XLSX, XLS and ODS, told apart by their content."""

from collections.abc import Iterator
from typing import BinaryIO

from ...model import DocumentError
from ...output import Output
from ..package import open_package
from ..tables import write_table
from . import ods, xlsx
from .sheet import Sheet


def extract(file: BinaryIO, out: Output) -> None:
    """Write each sheet as a table."""
    empty = True
    for sheet in read_sheets(file):
        name = " ".join(sheet.name.split())
        out.begin_section(name)
        out.mark(f"Sheet: {name} (hidden)" if sheet.hidden else f"Sheet: {name}")
        write_table(out, sheet.rows())
        for text in sheet.text_boxes:
            out.write(text)
        if sheet.text_boxes or any(sheet.columns.values()):
            empty = False
    if empty:
        raise DocumentError("empty_document")


def read_sheets(file: BinaryIO, *, stored: bool = False) -> Iterator[Sheet]:
    """Give each sheet with its numbers as they are shown, or as they are stored."""
    zipped = file.read(2) == b"PK"
    file.seek(0)
    if zipped:
        try:
            with open_package(file) as package:
                module = ods if "content.xml" in package else xlsx
                yield from module.read(package, stored=stored)
        except (LookupError, ValueError) as err:
            raise DocumentError(
                "damaged_file", "a part of it is missing or malformed"
            ) from err
    else:
        from . import xls  # noqa: PLC0415

        yield from xls.read(file, stored=stored)
