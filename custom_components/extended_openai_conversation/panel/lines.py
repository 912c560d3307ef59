"""Turn the lines of a text into headings, paragraphs and rows, for the page."""

from collections.abc import Iterator
from contextlib import suppress
import re
from typing import Any, NamedTuple

from ..documents.model import DocumentError
from ..documents.tables.delimited import read_rows
from ..files.read.notes import TABLE_SUFFIXES, csv_header, section_at
from ..files.read.texts import Text

MARK = re.compile(r"--- (Page|Slide|Sheet|Mail):? (.+) ---")
_HEADING = re.compile(r"#{1,6} (.+)")
_ROW = re.compile(r"\|(.*)\|\s*")
_RULE = re.compile(r"[ |:]*-[ |:-]*")
_BAR = re.compile(r"(?<!\\)\|")


class ShownLine(NamedTuple):
    """A line as it is shown."""

    number: int
    kind: str
    """`text`, `heading`, `header`, `row`, or the start of a `page` or a `slide`."""
    cells: list[Any]
    """Only a table's lines have more than one."""


def lines_of(name: str, text: Text, content: str, first: int) -> list[ShownLine]:
    """Return some lines of a file. A table that began earlier gets its header again."""
    lines = content.removesuffix("\n").split("\n") if content else []
    name = name.lower()
    if name.removesuffix(".gz").endswith(TABLE_SUFFIXES):
        # These lines may begin or end within a quoted cell.
        with suppress(DocumentError):
            return list(_delimited(text, lines, first))
    if text.extraction.sections or name.endswith(".md"):
        return list(_structured(text, lines, first))
    return [
        ShownLine(n, "text", [one.rstrip("\r")]) for n, one in enumerate(lines, first)
    ]


def _delimited(text: Text, lines: list[str], first: int) -> Iterator[ShownLine]:
    header = csv_header(text, first + len(lines)) or ""
    if csv_header(text, first):
        lines, first = [header, *lines], first - 1
    for number, cells in read_rows(f"{line}\n" for line in lines):
        kind = "header" if lines[number - 1] == header else "row"
        yield ShownLine(first + number - 1, kind, list(cells))


def _structured(text: Text, lines: list[str], first: int) -> Iterator[ShownLine]:
    sections = text.extraction.sections
    if lines and (header := section_at(sections, first).header):
        yield ShownLine(first - 1, "header", _cells(header))
    for at, raw in enumerate(lines):
        number, line = first + at, raw.rstrip("\r")
        if sections and (mark := MARK.fullmatch(line)):
            kind = mark[1].lower() if mark[1] in ("Page", "Slide") else "heading"
            yield ShownLine(number, kind, [mark[2]])
        elif heading := _HEADING.fullmatch(line):
            yield ShownLine(number, "heading", [heading[1]])
        elif not _ROW.fullmatch(line):
            yield ShownLine(number, "text", [line])
        elif not _is_rule(line):
            is_header = section_at(sections, number + 1).header == line or any(
                map(_is_rule, lines[at + 1 : at + 2])
            )
            yield ShownLine(number, "header" if is_header else "row", _cells(line))


def _is_rule(line: str) -> bool:
    """Return whether this is the line under the header of a table in Markdown."""
    return "---" in line and "|" in line and bool(_RULE.fullmatch(line.strip()))


def _cells(row: str) -> list[str]:
    inner = row.strip().removeprefix("|").removesuffix("|")
    return [cell.strip().replace(r"\|", "|") for cell in _BAR.split(inner)]
