"""The paragraphs, lists, tables and frames of an OpenDocument text or slide."""

from collections import Counter
from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element

from ..blocks import Block, TableCell, heading, one_line, table, to_int
from ..fonts import Font
from ..labels import numeral
from ..office.stream import Stream
from .styles import DRAW, FORM, OFFICE, STYLE, SVG, TABLE, TEXT, NamedStyles

# Only a spreadsheet repeats a cell more often, to fill the space up to its edge.
MAX_REPEATS = 100

_NUMERALS = {
    "": "none",
    "a": "lowerLetter",
    "A": "upperLetter",
    "i": "lowerRoman",
    "I": "upperRoman",
}
_ROW_GROUPS = {f"{TABLE}table-{name}" for name in ("header-rows", "rows", "row-group")}
_CONTAINERS = {
    *(f"{OFFICE}{name}" for name in ("body", "text", "presentation", "drawing")),
    *(f"{TEXT}section", f"{TABLE}table", *_ROW_GROUPS),
    *(f"{TABLE}table-row", f"{TABLE}table-cell"),
}


class _ListCounter:
    """Numbers the items of one list, or the headings."""

    def __init__(self, style: Element | None) -> None:
        self._levels = {
            to_int(level.get(f"{TEXT}level")): level
            for level in (() if style is None else style)
        }
        self._counts: dict[int, int] = {}

    def label(self, depth: int, item: Element) -> str:
        """Count an item, and return its number or bullet."""
        level = self._levels.get(depth)
        if level is None or f"{STYLE}num-format" not in level.attrib:
            return "" if item.tag == f"{TEXT}h" else "-"
        self._counts = {at: count for at, count in self._counts.items() if at <= depth}
        start = to_int(level.get(f"{TEXT}start-value"), 1)
        following = self._counts.get(depth, start - 1) + 1
        self._counts[depth] = to_int(item.get(f"{TEXT}start-value"), following)
        outermost = depth - to_int(level.get(f"{TEXT}display-levels"), 1)
        numerals = (
            numeral(
                self._counts.get(at, 1),
                _NUMERALS.get(outer.get(f"{STYLE}num-format", "1"), "decimal"),
            )
            for at, outer in sorted(self._levels.items())
            if outermost < at <= depth
        )
        before = level.get(f"{STYLE}num-prefix", "")
        after = level.get(f"{STYLE}num-suffix", "")
        return f"{before}{'.'.join(filter(None, numerals))}{after}".strip()


class BodyReader:
    """Turns the elements of one document into blocks."""

    def __init__(self, common: Element) -> None:
        """Start with the styles that the document keeps apart from its content."""
        self._stream = Stream(_CONTAINERS)
        self.styles = NamedStyles()
        self.title: str | None = None
        """The first paragraph in the style Title."""
        self.notes: list[str] = []
        """The footnotes, endnotes and comments that were passed."""
        self._note_counts: Counter[str] = Counter()
        self._list_styles: dict[str | None, Element] = {}
        self._lists: dict[str | None, _ListCounter] = {}
        self._boxes: dict[str | None, Element] = {}
        self._headings = _ListCounter(common.find(f"*/{TEXT}outline-style"))
        self._define(common)

    def body(self, content: bytes) -> Iterator[Element]:
        """Yield the slides, paragraphs and the like. Each is read before the next."""
        children = self._stream.children
        for part in children(self._stream.start(content)):
            if part.tag == f"{OFFICE}body":
                for kind in children(part):
                    yield from children(kind)
            else:
                self._define(part)

    def _define(self, parent: Element) -> None:
        """Take in the styles and check boxes that later elements refer to."""
        self.styles.add(parent)
        for style in parent.iter(f"{TEXT}list-style"):
            self._list_styles[style.get(f"{STYLE}name")] = style
        for box in parent.iter(f"{FORM}checkbox"):
            self._boxes[box.get(f"{FORM}id")] = box

    def blocks(self, elements: Iterable[Element]) -> list[Block]:
        """Return what these elements show."""
        return [block for element in elements for block in self._blocks(element)]

    def _blocks(self, element: Element) -> list[Block]:
        tag = element.tag
        if tag == f"{TEXT}tracked-changes" or element.get(f"{TEXT}display") == "none":
            return []
        if tag == f"{OFFICE}forms":
            self._define(element)
            return []
        if tag in (f"{TEXT}p", f"{TEXT}h"):
            return self._paragraph(element)
        if tag == f"{TEXT}list":
            return list(self._list(element, self._counter(element), 1))
        if tag == f"{TABLE}table":
            return table(list(self._rows(element)))
        return _stand_in(element) or self.blocks(self._stream.children(element))

    def _paragraph(self, element: Element, label: str = "") -> list[Block]:
        floating: list[Block] = []

        def special(child: Element) -> str | None:
            if child.tag in (f"{TEXT}note", f"{OFFICE}annotation"):
                return self._note(child)
            if child.tag == f"{DRAW}control":
                return self._box(child)
            if child.tag.startswith(DRAW):
                floating.extend(self.blocks(child))
                return ""
            return None

        if not (text := self.styles.text(element, Font(), special).strip()):
            return floating
        if element.tag == f"{TEXT}h":
            level = min(max(to_int(element.get(f"{TEXT}outline-level")), 1), 9)
            if not label and element.get(f"{TEXT}is-list-header") != "true":
                label = self._headings.label(level, element)
            return [heading(level, f"{label} {text}"), *floating]
        style = self.styles.properties(element.get(f"{TEXT}style-name"))
        names = style.get(f"{STYLE}name"), style.get(f"{STYLE}parent-style-name")
        if "Title" in names and "Subtitle" not in names:
            self.title = self.title or text
            return [heading(1, text), *floating]
        return [f"{label} {text}" if label else text, *floating]

    def _note(self, element: Element) -> str:
        """Put a note aside for the end, and return the mark that stands for it."""
        kind = element.get(f"{TEXT}note-class", "comment")
        self._note_counts[kind] += 1
        mark = f"[{kind} {self._note_counts[kind]}]"
        author = element.findtext("{*}creator")
        text = one_line(self.blocks(element))
        self.notes.append(f"{mark} {author}: {text}" if author else f"{mark} {text}")
        return mark

    def _box(self, control: Element) -> str:
        if (box := self._boxes.get(control.get(f"{DRAW}control"))) is None:
            return ""
        state = "☑" if box.get(f"{FORM}current-state") == "checked" else "☐"
        return f"{state} {box.get(f'{FORM}label', '')}"

    def _counter(self, element: Element) -> _ListCounter:
        """Return a new counter, or that of the list which this one continues."""
        style = element.get(f"{TEXT}style-name")
        earlier = element.get(f"{TEXT}continue-list")
        if earlier is None and element.get(f"{TEXT}continue-numbering") == "true":
            earlier = style
        counter = self._lists.get(earlier) if earlier else None
        counter = counter or _ListCounter(self._list_styles.get(style))
        own_id = element.get("{http://www.w3.org/XML/1998/namespace}id")
        self._lists[style] = self._lists[own_id] = counter
        return counter

    def _list(
        self, element: Element, counter: _ListCounter, depth: int
    ) -> Iterator[Block]:
        for item in element:
            needs_label = item.tag == f"{TEXT}list-item"
            for child in item:
                if child.tag == f"{TEXT}list":
                    yield from self._list(child, counter, depth + 1)
                elif needs_label and child.tag in (f"{TEXT}p", f"{TEXT}h"):
                    needs_label = False
                    label = "  " * (depth - 1) + counter.label(depth, item)
                    yield from self._paragraph(child, label)
                else:
                    yield from self._blocks(child)

    def _rows(self, parent: Element) -> Iterator[list[TableCell]]:
        for row in self._stream.children(parent):
            if row.tag in _ROW_GROUPS:
                yield from self._rows(row)
            elif row.tag == f"{TABLE}table-row":
                cells = []
                for cell in self._stream.children(row):
                    if cell.tag != f"{TABLE}table-cell":
                        continue
                    merged = TableCell(
                        self.blocks(self._stream.children(cell)),
                        to_int(cell.get(f"{TABLE}number-columns-spanned"), 1),
                        to_int(cell.get(f"{TABLE}number-rows-spanned"), 1),
                    )
                    cells += [merged] * _repeats(cell, "columns")
                yield from [cells] * _repeats(row, "rows")


def _stand_in(element: Element) -> list[Block]:
    """Return the line for a picture's description or for an embedded object."""
    if element.tag == f"{SVG}desc" and (text := " ".join((element.text or "").split())):
        return [f"[Image: {text}]"]
    if element.tag in (f"{DRAW}object", f"{DRAW}object-ole"):
        return ["[Embedded chart or object, not read]"]
    return []


def _repeats(element: Element, what: str) -> int:
    return min(to_int(element.get(f"{TABLE}number-{what}-repeated"), 1), MAX_REPEATS)
