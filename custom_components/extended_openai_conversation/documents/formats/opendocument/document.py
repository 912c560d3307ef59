"""OpenDocument text and slides, with tracked changes taken as accepted."""

from typing import BinaryIO
from xml.etree.ElementTree import Element

from ...model import DocumentError
from ...output import Output
from ..blocks import Block, heading, one_line, write_blocks, write_slide
from ..package import local_name, open_package
from .body import BodyReader
from .styles import CONTENT, DRAW, PRESENTATION, STYLE, SVG, refuse_if_locked

_MILLIMETRES = {"cm": 10, "mm": 1, "in": 25.4, "pt": 25.4 / 72}
_ROW_MILLIMETRES = 5


def extract(file: BinaryIO, out: Output) -> None:
    """Write out a text, or each slide with its notes."""
    with open_package(file) as package:
        refuse_if_locked(package)
        if (content := package.read(CONTENT)) is None:
            raise DocumentError("damaged_file", "its main part is missing")
        common = package.xml("styles.xml")
        common = Element("") if common is None else common
        reader = BodyReader(common)
        body: list[Block] = []
        slides = 0
        for element in reader.body(content):
            if element.tag == f"{DRAW}page":
                slides += 1
                write_slide(out, slides, _slide(element, reader))
            else:
                body += reader.blocks([element])
        if not slides:
            _write_text(out, body, common, reader)
        if (meta := package.xml("meta.xml")) is not None:
            out.set_title(meta.findtext("*/{*}title"))


def _write_text(
    out: Output, body: list[Block], common: Element, reader: BodyReader
) -> None:
    def margins(kind: str) -> list[str]:
        """Return each different header or footer once."""
        texts = (
            one_line(reader.blocks(margin))
            for margin in common.iterfind(f"*/{STYLE}master-page/*")
            if local_name(margin).startswith(kind)
            and margin.get(f"{STYLE}display") != "false"
        )
        return [f"{kind.title()}: {text}" for text in dict.fromkeys(texts) if text]

    if not (blocks := [*margins("header"), *body, *reader.notes, *margins("footer")]):
        raise DocumentError("empty_document")
    out.set_title(reader.title)
    write_blocks(out, blocks)


def _slide(slide: Element, reader: BodyReader) -> list[Block]:
    """Return the title, the other shapes from top to bottom, and the notes."""
    look = reader.styles.properties(slide.get(f"{DRAW}style-name"))
    is_hidden = look.get(f"{PRESENTATION}visibility") == "hidden"
    blocks: list[Block] = ["(Hidden slide)"] if is_hidden else []
    notes: list[Block] = []
    for shape in sorted(slide, key=_reading_order):
        found = reader.blocks([shape])
        if shape.tag == f"{PRESENTATION}notes":
            notes += found
        elif found and _is_title(shape):
            blocks.append(heading(1, one_line(found)))
        else:
            blocks += found
    blocks += ["Notes:", *notes] if notes else []
    blocks += reader.notes
    reader.notes.clear()
    return blocks


def _is_title(shape: Element) -> bool:
    return shape.get(f"{PRESENTATION}class") == "title"


def _reading_order(shape: Element) -> tuple[bool, float, float]:
    # A group has no place of its own.
    placed = next((item for item in shape.iter() if f"{SVG}y" in item.attrib), shape)
    top, left = (_millimetres(placed.get(SVG + axis, "")) for axis in "yx")
    return not _is_title(shape), top // _ROW_MILLIMETRES, left


def _millimetres(length: str) -> float:
    try:
        return float(length[:-2]) * _MILLIMETRES.get(length[-2:], 1)
    except ValueError:
        return 0
