"""Word documents, with tracked changes taken as accepted."""

from collections.abc import Iterator
from typing import BinaryIO
from xml.etree.ElementTree import Element

from ...model import DocumentError
from ...output import Output
from ...text import decode
from ..blocks import (
    Block,
    TableCell,
    heading,
    linked,
    one_line,
    superscript,
    table,
    to_int,
    write_blocks,
)
from ..fields import field_symbol, with_field_link
from ..fonts import UNKNOWN_SYMBOL, Font, join_pieces
from ..package import A, Part, R, W, attribute, local_name, main_part
from .drawings import graphic, picture
from .stream import Stream
from .word_styles import LEVELS, VAL, Numbering, ParagraphFormat, Styles, font_of, is_on

_M = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
_ALTERNATIVES = (
    "{http://schemas.openxmlformats.org/markup-compatibility/2006}AlternateContent"
)
_PARAGRAPH, _RUN, _TEXT, _RUN_PROPERTIES = f"{W}p", f"{W}r", f"{W}t", f"{W}rPr"
_SKIPPED = {f"{W}{name}" for name in ("del", "moveFrom", "pPr", "rPr", "sdtPr", "rt")}
_WRAPPERS = {f"{W}{name}" for name in ("sdt", "sdtContent", "customXml")}
_CHARACTERS = {
    f"{W}tab": "\t",
    f"{W}ptab": "\t",
    f"{W}br": "\n",
    f"{W}cr": "\n",
    f"{W}noBreakHyphen": "-",
}
_NOTES = {f"{W}{kind}Reference": kind for kind in ("footnote", "endnote", "comment")}
_DRAWINGS = {f"{W}drawing", f"{W}pict", f"{W}object"}
# What stands before and after the pieces of an equation.
_MATH = {
    f"{_M}num": ("(", ")"),
    f"{_M}den": ("/(", ")"),
    f"{_M}sup": ("^(", ")"),
    f"{_M}sub": ("_(", ")"),
    f"{_M}rad": ("√(", ")"),
    f"{_M}d": ("(", ")"),
}


def extract(file: BinaryIO, out: Output) -> None:
    """Write the headers, the body, the notes and comments, and the footers."""
    stream = Stream(_WRAPPERS | {f"{W}{name}" for name in ("body", "tbl", "tr", "tc")})
    with main_part(file, "document", stream.start) as document:
        reader = _Reader(document, stream, out.home.country)
        body = reader.read(document, document.root)
        blocks = [
            *reader.margins(document, "header"),
            *body,
            *reader.notes(document),
            *reader.margins(document, "footer"),
        ]
        # The properties often keep the title of the file that this was copied from.
        out.set_title(reader.title)
        out.set_title(document.package.title())
    if not blocks:
        if any(link.kind == "image" for link in document.links.values()):
            raise DocumentError("unsupported_format", "only pictures. Save it as PDF")
        raise DocumentError("empty_document")
    write_blocks(out, blocks)


class _Reader:
    """Turns the parts of one document into blocks."""

    def __init__(self, document: Part, stream: Stream, country: str | None) -> None:
        self._stream = stream
        self._country = country
        self.title: str | None = None
        """The first paragraph in the style Title."""
        self._part = document
        self._styles = Styles(document)
        self._numbering = Numbering(document)
        self._references: dict[str, dict[str | None, int]] = {
            kind: {} for kind in _NOTES.values()
        }
        self._fields: list[tuple[list[str], list[str]]] = []
        """The instruction and the text so far of each field that has not ended."""

    def read(self, part: Part, parent: Element) -> list[Block]:
        self._part = part
        return self._blocks(parent)

    def margins(self, document: Part, kind: str) -> list[str]:
        """Return each different header or footer once."""
        texts = (one_line(self.read(p, p.root)) for p in document.related(kind))
        return [f"{kind.title()}: {text}" for text in dict.fromkeys(texts) if text]

    def notes(self, document: Part) -> Iterator[str]:
        """Yield the notes that the text refers to, and all comments."""
        for kind, numbers in self._references.items():
            for part in document.related(f"{kind}s"):
                notes = {note.get(f"{W}id"): note for note in part.root}
                if kind == "comment":
                    for identifier in notes:
                        numbers.setdefault(identifier, len(numbers) + 1)
                for identifier, count in list(numbers.items()):
                    if (note := notes.get(identifier)) is not None:
                        text = one_line(self.read(part, note))
                        if author := note.get(f"{W}author"):
                            text = f"{author}: {text}"
                        yield f"[{kind} {count}] {text}"

    def _blocks(self, parent: Element) -> list[Block]:
        blocks: list[Block] = []
        for child in self._stream.children(parent):
            if child.tag == _PARAGRAPH:
                blocks += self._paragraph(child)
            elif child.tag == f"{W}tbl":
                blocks += self._table(child)
            elif child.tag == f"{W}altChunk":
                blocks += self._imported(child)
            elif child.tag not in _SKIPPED:
                blocks += self._blocks(_first_alternative(child))
        return blocks

    def _imported(self, chunk: Element) -> list[Block]:
        """Return content in another format, which Word converts when it opens it."""
        from ..mail.eml import read_mime  # noqa: PLC0415 - few documents need these
        from ..mail.message import body_blocks  # noqa: PLC0415

        link = self._part.links.get(chunk.get(f"{R}id", ""))
        if link is None or not (data := self._part.package.read(link.target)):
            return []
        suffix = link.target.rpartition(".")[2].lower()
        if suffix.startswith("mht"):
            return read_mime(data, self._country).body
        if suffix in ("htm", "html", "xhtml", "rtf", "txt"):
            return body_blocks(
                decode(data, None, self._country, html=True),
                "html" if "htm" in suffix else suffix,
            )
        return [f"[Embedded file, not read: {link.target}]"]

    def _paragraph(self, paragraph: Element) -> list[Block]:
        properties = paragraph.find(f"{W}pPr")
        style = self._styles.of(properties)
        floating: list[Block] = []
        text = self._inline(paragraph, floating, style).strip()
        if not text:
            # An empty item takes a number, unless it is deleted or hidden.
            if style.list_id and not any(
                local_name(mark) in ("del", "moveFrom", "vanish")
                for mark in paragraph.iterfind(f"{W}pPr/{W}rPr/*")
            ):
                self._numbering.label(style)
            return floating
        if style.is_title:
            self.title = self.title or text
        if label := self._numbering.label(style):
            text = f"{'  ' * style.level}{label} {text}"
        if 0 <= style.outline < LEVELS:
            text = heading(style.outline + 1, text)
        return [text, *floating]

    def _inline(
        self, parent: Element, floating: list[Block], style: ParagraphFormat
    ) -> str:
        """Return the text in an element, and add its drawings to `floating`."""
        pieces = []
        for child in parent:
            tag = child.tag
            if tag == _TEXT:
                pieces.append(child.text or "")
                if self._fields:
                    self._fields[-1][1].append(pieces[-1])
            elif tag in _SKIPPED:
                continue
            elif tag == _RUN:
                pieces.append(self._run(child, floating, style))
            elif tag in _CHARACTERS:
                pieces.append(_CHARACTERS[tag])
            elif tag in _DRAWINGS:
                floating += self._drawing(child) or picture(child.find("*/{*}docPr"))
            else:
                pieces.append(self._special(child, floating, style))
        return join_pieces(pieces)

    def _run(self, run: Element, floating: list[Block], style: ParagraphFormat) -> str:
        hidden, font = style.hidden, style.font
        if (properties := run.find(_RUN_PROPERTIES)) is not None:
            if (name := properties.find(f"{W}rStyle")) is not None:
                own = self._styles.named(name.get(VAL))
                hidden = hidden or own.hidden
                font = Font(own.font.name or font.name, own.font.struck or font.struck)
            if (vanish := properties.find(f"{W}vanish")) is not None:
                hidden = is_on(vanish)
            font = font_of(properties, font)
        if hidden:
            return ""
        text = self._inline(run, floating, style)
        if run.find(_TEXT) is None:
            # A symbol has a font of its own, and the mark of a note has none.
            return Font("", font.struck).piece(text)
        if attribute(properties, f"{W}vertAlign", VAL) == "superscript":
            text = superscript(text)
        return font.piece(text)

    def _special(
        self, element: Element, floating: list[Block], style: ParagraphFormat
    ) -> str:
        tag = element.tag
        if kind := _NOTES.get(tag):
            numbers = self._references[kind]
            count = numbers.setdefault(element.get(f"{W}id"), len(numbers) + 1)
            return f"[{kind} {count}]"
        if tag == f"{_M}t":
            return element.text or ""
        if tag == f"{W}sym":
            return _symbol(element)
        if tag == f"{W}ffData":
            return _form_field(element)
        if tag == f"{W}instrText" and self._fields:
            self._fields[-1][0].append(element.text or "")
        text = self._inline(_first_alternative(element), floating, style)
        if tag == f"{W}fldChar":
            return text + self._field_edge(element.get(f"{W}fldCharType"))
        if tag == f"{W}fldSimple":
            return _field(text, element.get(f"{W}instr", ""))
        if tag == f"{W}hyperlink" and (address := self._part.address(element)):
            return linked(text, address)
        if text and tag in _MATH:
            return text.join(_MATH[tag])
        return text

    def _field_edge(self, kind: str | None) -> str:
        """Begin or end a field that spans runs. Return what it adds to its text."""
        if kind == "begin":
            self._fields.append(([], []))
        elif kind == "end" and self._fields:
            instruction, text = map("".join, self._fields.pop())
            if (shown := _field(text, instruction)) != text:
                return shown.removeprefix(text.rstrip())
        return ""

    def _drawing(self, parent: Element) -> list[Block]:
        """Return the text boxes, charts and SmartArt in a drawing."""
        blocks: list[Block] = []
        for child in parent:
            if child.tag == f"{W}txbxContent":
                blocks += self._blocks(child)
            elif child.tag == f"{A}graphicData":
                blocks += graphic(child, self._part) or self._drawing(child)
            elif child.tag.endswith("}textpath") and (text := child.get("string")):
                blocks.append(text)
            else:
                blocks += self._drawing(_first_alternative(child))
        return blocks

    def _children(self, parent: Element, tag: str) -> Iterator[Element]:
        """Yield rows or cells, also from inside content controls."""
        for child in self._stream.children(parent):
            if child.tag == tag:
                yield child
            elif child.tag in _WRAPPERS:
                yield from self._children(child, tag)

    def _table(self, element: Element) -> list[Block]:
        rows: list[list[TableCell]] = []
        # For each column, where the cell is that a vertical merge would extend.
        above: dict[int, tuple[list[TableCell], int]] = {}
        for row in self._children(element, f"{W}tr"):
            options = row.find(f"{W}trPr")
            if options is not None and options.find(f"{W}del") is not None:
                continue
            column = to_int(attribute(options, f"{W}gridBefore", VAL))
            cells = [TableCell([], column)] if column else []
            current = {}
            for cell in self._children(row, f"{W}tc"):
                options = cell.find(f"{W}tcPr")
                span = to_int(attribute(options, f"{W}gridSpan", VAL), 1)
                merge = None if options is None else options.find(f"{W}vMerge")
                if (
                    merge is not None
                    and merge.get(VAL) != "restart"
                    and column in above
                ):
                    first, index = current[column] = above[column]
                    first[index] = first[index]._replace(rows=first[index].rows + 1)
                else:
                    current[column] = cells, len(cells)
                    cells.append(TableCell(self._blocks(cell), span))
                column += span
            rows.append(cells)
            above = current
        return table(rows)


def _first_alternative(element: Element) -> Element:
    """Return one version of content that is stored for both new and old programs."""
    return element[0] if element.tag == _ALTERNATIVES and len(element) else element


def _symbol(element: Element) -> str:
    try:
        character = chr(int(element.get(f"{W}char", ""), 16))
    except ValueError, OverflowError:
        return UNKNOWN_SYMBOL
    text = Font(element.get(f"{W}font", "")).piece(character)
    return text if text.isprintable() or text.isspace() else UNKNOWN_SYMBOL


def _field(text: str, instruction: str) -> str:
    return with_field_link(text, instruction) or field_symbol(instruction)


def _form_field(field: Element) -> str:
    """Return the state of a check box or drop-down list, which has no text."""
    if (box := field.find(f"{W}checkBox")) is not None:
        state = box.find(f"{W}checked")
        return (
            "☒" if is_on(box.find(f"{W}default") if state is None else state) else "☐"
        )
    entries = field.findall(f"{W}ddList/{W}listEntry")
    index = to_int(attribute(field, f"{W}ddList/{W}result", VAL))
    return entries[index].get(VAL, "") if 0 <= index < len(entries) else ""
