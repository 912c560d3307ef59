"""OpenDocument spreadsheets, which store each cell as it was shown.

Expat loads no external entity, and it limits how far internal ones expand.
"""

from collections.abc import Iterator
from xml.etree.ElementTree import Element, iterparse
from zipfile import ZipFile

from ...model import DocumentError
from .sheet import Sheet

MAX_FILLED_CELLS = 10_000_000
MANIFEST = "META-INF/manifest.xml"

_OFFICE, _STYLE, _TABLE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("office", "style", "table", "text")
)


def read(archive: ZipFile) -> Iterator[Sheet]:
    """Give the sheets in order."""
    if b"encryption-data" in archive.read(MANIFEST):
        raise DocumentError("password_protected")
    hidden_styles = set()
    sheet = Sheet("", hidden=False)
    row = filled = 0
    with archive.open("content.xml") as content:
        for _, element in iterparse(content):  # noqa: S314
            if element.tag == f"{_TABLE}table-row":
                height = int(element.get(f"{_TABLE}number-rows-repeated", 1))
                filled = _add_rows(sheet, element, range(row, row + height), filled)
                row += height
                element.clear()
            elif element.tag == f"{_TABLE}table":
                sheet.name = element.get(f"{_TABLE}name", "")
                sheet.hidden = element.get(f"{_TABLE}style-name") in hidden_styles
                element.clear()
                yield sheet
                sheet, row, filled = Sheet("", hidden=False), 0, 0
            elif element.tag == f"{_STYLE}style" and any(
                child.get(f"{_TABLE}display") == "false" for child in element
            ):
                hidden_styles.add(element.get(f"{_STYLE}name", ""))


def _add_rows(sheet: Sheet, cells: Element, rows: range, filled: int) -> int:
    """Add a row as often as it repeats, and return the new count of filled cells."""
    left = 0
    for cell in cells:
        width = int(cell.get(f"{_TABLE}number-columns-repeated", 1))
        if text := _shown(cell):
            filled += width * len(rows)
            if filled > MAX_FILLED_CELLS:
                raise DocumentError(
                    "too_complex", f"a sheet fills over {MAX_FILLED_CELLS:,} cells"
                )
            for column in range(left, left + width):
                sheet.columns[column].update(dict.fromkeys(rows, text))
            if span := cell.get(f"{_TABLE}number-rows-spanned"):
                sheet.merges.append((rows.start, left, rows.start + int(span) - 1))
        if (note := cell.find(f"{_OFFICE}annotation")) is not None:
            sheet.comments[rows.start, left] = _paragraphs(note)
        left += width
    return filled


def _shown(cell: Element) -> str:
    text = _paragraphs(cell)
    if moment := cell.get(f"{_OFFICE}date-value"):
        day, _, time = moment.partition("T")
        if time and (":" in text or not text):
            return f"{day} {time[:5] if text.count(':') == 1 else time[:8]}"
        return day
    if text or cell.find(f"{_TEXT}p") is not None:
        return text
    for kind in ("value", "string-value", "boolean-value", "time-value"):
        if (value := cell.get(_OFFICE + kind)) is not None:
            return value
    return cell.get(f"{_TABLE}formula", "").removeprefix("of:")


def _paragraphs(parent: Element) -> str:
    return "\n".join(map(_text, parent.findall(f"{_TEXT}p"))).strip()


def _text(element: Element) -> str:
    if element.tag in (f"{_TEXT}s", f"{_TEXT}tab", f"{_TEXT}line-break"):
        return " "
    return (element.text or "") + "".join(
        _text(child) + (child.tail or "") for child in element
    )
