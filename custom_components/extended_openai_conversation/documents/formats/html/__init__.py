"""The text that a reader sees in a web page or an HTML mail."""

from contextlib import suppress
from itertools import groupby
import re
from typing import BinaryIO
from urllib.parse import urljoin

from turbohtml import Document, Element, Node, Text, parse

from ...model import DocumentError
from ...output import Output
from ...text import decode
from ..blocks import (
    SCHEMES,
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
from ..fonts import join_pieces
from .styles import Look, StyleSheet, is_raised

# A cell with more than this in several paragraphs is a column of the page.
MAX_CELL_CHARACTERS = 600

_SKIPPED = re.compile(
    "head|title|script|style|template|svg|iframe|noembed|noframes|datalist|rp"
    "|annotation|audio|video"
).fullmatch
_BLOCK = re.compile(
    "address|article|aside|blockquote|caption|center|dd|details|dialog|div|dl|dt"
    "|fieldset|figcaption|figure|footer|form|header|hr|legend|main|nav|p|section"
    "|summary"
).fullmatch
_TYPED_INPUTS = ("text", "number", "date", "time", "email", "tel", "url")
_HEADING = re.compile("h[1-6]").fullmatch
# Newsletters pad their preview text with these invisible characters. A zero-width
# joiner inside a word is kept, since it is part of the spelling in some scripts.
_PADDING = re.compile(r"[\u00ad\u034f\u200b\ufeff]|(?<!\S)[\u200c\u200d]+")


def extract(
    file: BinaryIO, out: Output, *, url: str | None = None, charset: str | None = None
) -> None:
    """Write the title and text of a page, given the charset that its server named."""
    markup = decode(file.read(), charset, out.home.country, html=True)
    document = parse(markup, positions=False)
    blocks = _render(document, url)
    title = document.select_one("head > title")
    if title is not None and (name := " ".join(title.text.split())):
        out.set_title(name)
        blocks.insert(0, f"Title: {name}")
    if not blocks:
        raise DocumentError("empty_document")
    write_blocks(out, blocks)


def html_blocks(markup: str) -> list[Block]:
    """Return the text of a mail's HTML body."""
    return _render(parse(markup, positions=False), None)


def _render(document: Document, url: str | None) -> list[Block]:
    if (base := document.select_one("base[href]")) is not None:
        url = _address(url, base.attr("href"))
    try:
        return _Renderer(StyleSheet(document), url).blocks_in(document, Look())
    except RecursionError as err:
        raise DocumentError("too_complex", "its elements nest too deeply") from err


def _address(base: str | None, href: str | None) -> str | None:
    """Return the absolute address of a link that leads out of the page."""
    if (href := (href or "").strip()) and not href.startswith("#"):
        with suppress(ValueError):
            if (address := urljoin(base or "", href)).startswith(SCHEMES):
                return address.replace(" ", "%20")
    return None


def _input_text(node: Element) -> str:
    """Return what is ticked or typed in a form's field."""
    kind = (node.attr("type") or "text").lower()
    if kind in ("checkbox", "radio"):
        return " ☐ " if node.attr("checked") is None else " ☑ "
    return f" {node.attr('value') or ''} " if kind in _TYPED_INPUTS else ""


def _is_layout(row: list[TableCell]) -> bool:
    """Return whether a row arranges the page, rather than holding one record."""
    return any(
        any(not isinstance(block, str) and len(block) > 1 for block in cell.blocks)
        or (len(cell.blocks) > 1 and len(one_line(cell.blocks)) > MAX_CELL_CHARACTERS)
        for cell in row
    )


class _Renderer:
    """Gathers text into lines."""

    def __init__(self, styles: StyleSheet, base: str | None) -> None:
        self._styles = styles
        self._base = base
        self._blocks: list[Block] = []
        self._line: list[str] = []
        self._item = 0
        self._step = 0

    def blocks_in(self, node: Node, look: Look) -> list[Block]:
        """Return the blocks inside a node, leaving the current line as it is."""
        outer = self._blocks, self._line
        blocks: list[Block] = []
        self._blocks, self._line = blocks, []
        for child in node.children:
            self._add(child, look)
        self._end_line()
        self._blocks, self._line = outer
        return blocks

    def _end_line(self) -> None:
        if self._line:
            if line := " ".join(_PADDING.sub("", join_pieces(self._line)).split()):
                self._blocks.append(line)
            self._line.clear()

    def _extend(self, blocks: list[Block]) -> None:
        self._end_line()
        self._blocks += blocks

    def _add(self, node: Node, look: Look) -> None:
        if isinstance(node, Text) and not look.tiny:
            self._line.append(look.font.piece(node.text))
        if not isinstance(node, Element):
            return
        tag = node.tag
        if _SKIPPED(tag) or self._styles.hides(node):
            return
        look = self._styles.look(node, look)
        if (blocks := self._structure(node, look)) is not None:
            self._extend(blocks)
            return
        if is_block := _BLOCK(tag):
            self._end_line()
        start = len(self._blocks), len(self._line)
        self._line.append(self._attribute_text(node))
        for child in node.children:
            self._add(child, look)
        if tag == "a":
            self._link(node, *start)
        elif is_raised(node) and node.select_one("a") is None:
            self._line[start[1] :] = [superscript(join_pieces(self._line[start[1] :]))]
        elif is_block or tag == "br":
            self._end_line()

    def _attribute_text(self, node: Element) -> str:
        """Return what an element shows besides its text."""
        match node.tag:
            case "img" if alt := (node.attr("alt") or "").strip():
                return f" [Image: {alt}] "
            case "input":
                return _input_text(node)
            case "option" if node.attr("selected") is not None:
                return " [selected] "
            case "option" | "button" | "label":
                return " "
        return ""

    def _link(self, node: Element, blocks: int, pieces: int) -> None:
        """Add the address to the text that has come since these counts."""
        if not (address := _address(self._base, node.attr("href"))):
            return
        if len(self._blocks) == blocks:
            self._line[pieces:] = [linked(join_pieces(self._line[pieces:]), address)]
        else:
            self._line.append(f" <{address}> ")

    def _structure(self, node: Element, look: Look) -> list[Block] | None:
        """Return the blocks of an element that is more than running text."""
        match tag := node.tag:
            case "table":
                return self._table(node, look)
            case "ul" | "ol" | "menu":
                outer = self._item, self._step
                self._item = to_int(node.attr("start"), 1)
                self._step = 1 if tag == "ol" else 0
                blocks = self.blocks_in(node, look)
                self._item, self._step = outer
                return blocks
            case "li":
                return self._list_item(node, look)
            case "pre":
                text = self._verbatim(node, look).strip("\n")
                return [text] if text.strip() else []
            case _ if _HEADING(tag):
                blocks = self.blocks_in(node, look)
                if blocks and isinstance(blocks[0], str):
                    blocks[0] = heading(int(tag[1]), blocks[0])
                return blocks
        return None

    def _verbatim(self, node: Node, look: Look) -> str:
        if isinstance(node, Text):
            return look.font.piece(node.text)
        if not isinstance(node, Element) or _SKIPPED(node.tag):
            return ""
        if self._styles.hides(node):
            return ""
        look = self._styles.look(node, look)
        text = join_pieces([self._verbatim(child, look) for child in node.children])
        if node.tag == "a" and (address := _address(self._base, node.attr("href"))):
            return linked(text, address)
        return f"{text}\n" if node.tag in ("br", "div") else text

    def _list_item(self, node: Element, look: Look) -> list[Block]:
        item = to_int(node.attr("value"), self._item)
        self._item = item + self._step
        label = f"{item}." if self._step else "-"
        return [
            f"{' ' if index else label} {block}" if isinstance(block, str) else block
            for index, block in enumerate(self.blocks_in(node, look))
        ]

    def _shown(self, node: Element, *tags: str) -> list[Element]:
        return [
            child
            for child in node.children
            if isinstance(child, Element)
            and child.tag in tags
            and not self._styles.hides(child)
        ]

    def _table(self, node: Element, look: Look) -> list[Block]:
        blocks: list[Block] = []
        for caption in self._shown(node, "caption"):
            blocks += self.blocks_in(caption, look)
        rows = []
        for tag in ("thead", "tbody", "tfoot"):
            for group in self._shown(node, tag):
                for row in self._shown(group, "tr"):
                    row_look = self._styles.look(row, self._styles.look(group, look))
                    # Mail sets a size of zero around its columns, to close the gaps.
                    rows.append(self._cells(row, row_look._replace(tiny=False)))
        for is_layout, run in groupby(rows, _is_layout):
            if is_layout:
                blocks += [part for row in run for cell in row for part in cell.blocks]
            else:
                blocks += table(list(run))
        return blocks

    def _cells(self, row: Element, look: Look) -> list[TableCell]:
        return [
            TableCell(
                self.blocks_in(cell, self._styles.look(cell, look)),
                to_int(cell.attr("colspan"), 1),
                to_int(cell.attr("rowspan"), 1),
            )
            for cell in self._shown(row, "td", "th")
        ]
