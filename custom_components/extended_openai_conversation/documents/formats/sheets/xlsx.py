"""Office Open XML workbooks, read as a stream so that empty space costs nothing.

Expat loads no external entity, and it limits how far internal ones expand.
"""

from collections.abc import Iterator
from functools import cache, lru_cache
import re
from xml.etree.ElementTree import Element, TreeBuilder, XMLParser

from ..fonts import Font
from ..package import Package
from .numbers import Formatter, general, number_format, stored_format
from .sheet import Sheet
from .xlsx_text import in_font, read_font, read_text, unescape

_CHUNK_BYTES = 16384
_ROWS_PER_PACK = 10_000
_LINK_FORMULA = re.compile(r'HYPERLINK\(\s*"([^"]+)"\s*[,)]', re.IGNORECASE)
_NUMERALS = "0123456789"
_TRUE = ("1", "true")


def read(package: Package, *, stored: bool) -> Iterator[Sheet]:
    """Give the sheets in order."""
    return _Workbook(package, stored=stored).sheets()


class _Workbook:
    """The parts that all sheets share."""

    def __init__(self, package: Package, *, stored: bool) -> None:
        self._format = stored_format if stored else number_format
        self._stored = stored
        self._general = self._format(0, None, False)
        self._package = package
        self._path = self._related("")["officeDocument"]
        self._root = self._parse(self._path)
        # Strict and transitional files differ in this.
        self._ns = self._root.tag.removesuffix("workbook")
        self._uncalculated = self._flag("calcPr", "fullCalcOnLoad")
        parts = self._related(self._path)
        self._fonts: dict[str | None, Font] = {}
        """By style, those fonts that are not plain."""
        self._styles = self._read_styles(parts["styles"]) if "styles" in parts else {}
        self._strings: list[str] = []
        if path := parts.get("sharedStrings"):
            self._strings = list(map(self._text, self._stream(path, Element(""), ".")))

    def sheets(self) -> Iterator[Sheet]:
        """Read one sheet at a time."""
        links = self._package.links(self._path)
        for entry in self._root.iterfind("{*}sheets/{*}sheet"):
            hidden = entry.get("state", "visible") != "visible"
            sheet = Sheet(unescape(entry.get("name", "")).strip(), hidden)
            if link := _link_id(entry):
                self._read_cells(sheet, links[link].target)
                self._read_notes(sheet, links[link].target)
            yield sheet

    def _flag(self, tag: str, name: str) -> bool:
        return any(item.get(name) in _TRUE for item in self._root.iter(self._ns + tag))

    def _parse(self, path: str) -> Element:
        if (root := self._package.xml(path)) is None:
            raise LookupError(path)
        return root

    def _related(self, path: str) -> dict[str, str]:
        """Return the path of each part that a part refers to, by its kind."""
        links = self._package.links(path).values()
        return {
            link.kind: link.target for link in links if link.target in self._package
        }

    def _stream(self, path: str, rest: Element, parent: str) -> Iterator[Element]:
        """Give the children of `parent`, and leave what else the part holds in `rest`.

        This takes half the time of `iterparse`, which reports every element.
        """
        builder = TreeBuilder()
        holder = builder.start("", {})
        parser = XMLParser(target=builder)  # noqa: S314
        items = None
        with self._package.open(path) as part:
            while chunk := part.read(_CHUNK_BYTES):
                parser.feed(chunk)
                if items is None and len(holder):
                    items = holder[0].find(parent)
                if items is not None:
                    yield from items[:-1]
                    del items[:-1]
        parser.close()
        yield from holder[0].iterfind(f"{parent}/*")
        rest.extend(holder)

    def _read_styles(self, path: str) -> dict[str | None, Formatter]:
        root = self._parse(path)
        from_1904 = self._flag("workbookPr", "date1904")
        codes = {
            int(item.attrib["numFmtId"]): item.get("formatCode")
            for item in root.iterfind("{*}numFmts/{*}numFmt")
        }
        fonts = dict(enumerate(map(read_font, root.iterfind("{*}fonts/{*}font"))))
        for index, style in enumerate(root.iterfind("{*}cellXfs/{*}xf")):
            if not (font := fonts.get(int(style.get("fontId", 0)), Font())).is_plain:
                self._fonts[str(index)] = font

        @cache
        def show(number: int) -> Formatter:
            shown = self._format(number, codes.get(number), from_1904)
            return shown if shown is general else lru_cache(4096)(shown)

        styles: dict[str | None, Formatter] = {
            str(index): show(int(style.get("numFmtId", 0)))
            for index, style in enumerate(root.iterfind("{*}cellXfs/{*}xf"))
        }
        return styles | {None: styles.get("0", self._general)}

    def _read_cells(self, sheet: Sheet, path: str) -> None:
        columns, styles, strings = sheet.columns, self._styles, self._strings
        fonts, value_tag = self._fonts, f"{self._ns}v"
        zero = "0" if self._uncalculated else None
        rest = Element("")
        row = -1
        rows = self._stream(path, rest, f"{self._ns}sheetData")
        for count, cells in enumerate(rows, 1):
            if self._stored and count % _ROWS_PER_PACK == 0:
                sheet.pack()
            row = int(cells.get("r", row + 2)) - 1
            if cells.get("hidden") in _TRUE:
                sheet.hidden_rows.add(row)
            column = -1
            for cell in cells:
                place = cell.get("r")
                column = _column(place.rstrip(_NUMERALS)) if place else column + 1
                if not len(cell):
                    continue
                value, kind = cell.findtext(value_tag), cell.get("t", "n")
                if kind == "s" and value:
                    text = strings[int(value)]
                elif kind == "n" and value and value != zero:
                    show = styles.get(cell.get("s"), self._general)
                    try:
                        whole = show is general and value.isdecimal()
                        text = value if whole else show(float(value))
                    except ValueError:
                        text = value.strip()
                else:
                    text = self._other_cell(cell, kind, value)
                    if link := _LINK_FORMULA.match(cell.findtext(f"{self._ns}f", "")):
                        sheet.links[row, column] = link[1]
                if fonts and (font := fonts.get(cell.get("s"))):
                    text = in_font(text, font)
                if text:
                    columns[column][row] = text
        self._read_layout(sheet, rest, path)

    def _other_cell(self, cell: Element, kind: str, value: str | None) -> str:
        if (inline := cell.find(f"{self._ns}is")) is not None:
            return self._text(inline)
        formula = cell.findtext(f"{self._ns}f")
        # Programs that cannot calculate store no result, or a 0 for Excel to replace.
        if formula is not None and (value is None or kind == "n"):
            return f"={formula or '(formula)'}"
        if not value:
            return ""
        if kind == "n":
            return self._styles.get(cell.get("s"), self._general)(float(value))
        if kind == "b":
            return "TRUE" if value in _TRUE else "FALSE"
        if kind == "d":
            return value.removesuffix("Z").removesuffix("T00:00:00").replace("T", " ")
        return unescape(value).strip()

    def _text(self, item: Element) -> str:
        return read_text(item, self._ns)

    def _read_layout(self, sheet: Sheet, rest: Element, path: str) -> None:
        """Read what a sheet says of its cells outside the rows."""
        for merge in rest.iter(f"{self._ns}mergeCell"):
            first, _, last = merge.attrib["ref"].partition(":")
            sheet.merges.append((*_place(first), _place(last or first)[0]))
        sheet.hidden_columns = [
            range(int(columns.attrib["min"]) - 1, int(columns.attrib["max"]))
            for columns in rest.iter(f"{self._ns}col")
            if columns.get("hidden") in _TRUE
        ]
        links = self._package.links(path)
        for item in rest.iter(f"{self._ns}hyperlink"):
            if link := links.get(_link_id(item)):
                anchor = f"#{item.get('location', '')}".removesuffix("#")
                sheet.links[_place(item.attrib["ref"])] = link.target + anchor
        for control in rest.iter(f"{self._ns}control"):
            link = links.get(_link_id(control))
            corner = control.find(".//{*}from")
            if link and link.kind == "ctrlProp" and corner is not None:
                _add_tick_box(sheet, self._parse(link.target), corner)

    def _read_notes(self, sheet: Sheet, path: str) -> None:
        threads: dict[tuple[int, int], list[str]] = {}
        for kind, target in self._related(path).items():
            if kind == "comments":
                for note in self._parse(target).iterfind("*/{*}comment"):
                    text = "".join(map(self._text, note))
                    sheet.comments[_place(note.attrib["ref"])] = text
            elif kind == "threadedComment":
                for note in self._parse(target).iterfind("*[@ref]"):
                    thread = threads.setdefault(_place(note.attrib["ref"]), [])
                    thread.append(note.findtext("{*}text", ""))
            elif kind == "drawing":
                for line in self._parse(target).iterfind(".//{*}txBody/{*}p"):
                    runs = (run.text or "" for run in line.iterfind(".//{*}t"))
                    if text := "".join(runs).strip():
                        sheet.text_boxes.append(text)
        # A thread replaces its cell's plain comment, a notice for older versions.
        sheet.comments |= {at: " / ".join(thread) for at, thread in threads.items()}


def _link_id(element: Element) -> str:
    return next((value for key, value in element.items() if key.endswith("}id")), "")


def _add_tick_box(sheet: Sheet, control: Element, corner: Element) -> None:
    """Show the state of a form's control in the cell where its corner lies."""
    if control.get("objectType") in ("CheckBox", "Radio"):
        box = "☑" if control.get("checked") == "Checked" else "☐"
        row, column = (int(corner.findtext(tag, "0")) for tag in ("{*}row", "{*}col"))
        cells = sheet.columns[column]
        cells[row] = f"{box} {cells.get(row, '')}".rstrip()


@lru_cache(16384)
def _column(letters: str) -> int:
    number = 0
    for letter in letters.replace("$", ""):
        number = number * 26 + int(letter, 36) - 9
    return number - 1


def _place(reference: str) -> tuple[int, int]:
    """Return the row and column of a cell such as B7, or of a range's first cell."""
    cell = reference.partition(":")[0]
    letters = cell.rstrip(_NUMERALS)
    return int(cell[len(letters) :] or 1) - 1, _column(letters)
