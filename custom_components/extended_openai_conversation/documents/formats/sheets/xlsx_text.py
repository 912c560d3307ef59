"""The text of a workbook's cells, whose parts can each have a font."""

import re
from xml.etree.ElementTree import Element

from ..fonts import Font, join_pieces

_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")


class RichText(str):
    """A text as it reads in a cell with a plain font, and the runs that make it."""

    __slots__ = ("runs",)
    runs: list[tuple[str, Font | None]]
    """A run with no font of its own takes the cell's."""


def read_font(properties: Element) -> Font:
    """Return the font of a style or of a run."""
    name, struck = "", False
    for item in properties:
        if item.tag.endswith(("}name", "}rFont")):
            name = item.get("val", "")
        elif item.tag.endswith("}strike"):
            struck = item.get("val") not in ("0", "false")
    return Font(name, struck)


def read_text(item: Element, namespace: str) -> str:
    """Return a text, without its phonetic guide."""
    tag = f"{namespace}t"
    start = item.findtext(tag, "")
    if not (elements := item.findall(f"{namespace}r")):
        return unescape(start).strip()
    runs: list[tuple[str, Font | None]] = [(unescape(start), None)]
    for run in elements:
        properties = run.find(f"{namespace}rPr")
        font = None if properties is None else read_font(properties)
        runs.append((unescape(run.findtext(tag, "")), font))
    text = RichText(_joined_runs(runs, Font()))
    text.runs = runs
    return text


def in_font(text: str, font: Font) -> str:
    """Return a text as it reads in a cell with this font."""
    return _joined_runs(
        text.runs if isinstance(text, RichText) else [(text, None)], font
    )


def _joined_runs(runs: list[tuple[str, Font | None]], default: Font) -> str:
    return join_pieces((font or default).piece(text) for text, font in runs).strip()


def unescape(text: str) -> str:
    """Restore the characters that XML cannot hold."""
    if "_x" in text:
        return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text)
    return text
