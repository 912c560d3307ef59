"""Walk through an RTF document, with the formatting that each group inherits."""

from collections import defaultdict
from copy import copy
from dataclasses import dataclass
import re

from ..blocks import Block, one_line, superscript
from ..fields import field_symbol, with_field_link
from ..fonts import Font, join_pieces
from ..html import html_blocks
from .font_table import FontTable
from .story import Story
from .syntax import Control, Group, destination, find, flattened

_CHARACTERS = {
    "_": "-",
    "~": " ",
    "bullet": "•",
    "emdash": "\N{EM DASH}",
    "emspace": " ",
    "endash": "\N{EN DASH}",
    "enspace": " ",
    "ldblquote": "“",
    "line": "\n",
    "lquote": "\N{LEFT SINGLE QUOTATION MARK}",
    "nestcell": " / ",
    "rdblquote": "”",
    "rquote": "\N{RIGHT SINGLE QUOTATION MARK}",
    "tab": "\t",
}
_PARAGRAPH_ENDS = ("par", "sect", "page", "\n", "\r")
# These hold no text, or a second version of it for programs that know less.
_SKIPPED = re.compile(
    "fonttbl|colortbl|stylesheet|info|listtable|listoverridetable|pict|nonshppict"
    "|shprslt|sp|nonesttables|xe|tc|txe|revtbl|filetbl"
).fullmatch
# Of the groups that a reader may skip, these have text.
_ENTERED = ("shpinst", "do", "htmltag", "ud")
_MARGIN = re.compile("(header|footer)[lrf]?").fullmatch
_NOTES = {"footnote": "footnote", "annotation": "comment"}
_TICKED, _AS_DEFAULT = 1, 25


@dataclass(slots=True)
class _State:
    """What holds until the end of a group."""

    font: int
    struck: bool = False
    hidden: bool = False
    deleted: bool = False
    raised: bool = False
    rtf_only: bool = False
    """Whether this is no part of the HTML that Outlook has wrapped in RTF."""
    fallback_bytes: int = 1
    """How many bytes after a Unicode character spell it again for old programs."""
    in_table: bool = False
    outline: int = -1

    def apply(self, word: str, value: int, default_font: int) -> None:
        """Follow a control word, if it is one that sets a property."""
        match word:
            case "f":
                self.font = value
            case "strike" | "striked":
                self.struck = bool(value)
            case "v":
                self.hidden = bool(value)
            case "deleted":
                self.deleted = bool(value)
            case "super" | "sub" | "nosupersub":
                self.raised = word == "super" and bool(value)
            case "htmlrtf":
                self.rtf_only = bool(value)
            case "uc":
                self.fallback_bytes = max(value, 0)
            case "intbl":
                self.in_table = True
            case "outlinelevel":
                self.outline = value
            case "pard":
                self.in_table, self.outline = False, -1
            case "plain":
                self.font = default_font
                self.struck = self.hidden = self.deleted = self.raised = False


class RtfReader:
    """Turns one document into blocks, with tracked changes taken as accepted."""

    def __init__(self, document: Group) -> None:
        """Read the fonts and the title."""
        self._document = document
        self._fonts = FontTable(document)
        self._is_html = Control("fromhtml") in document
        self._story = Story()
        self._margins: dict[str, list[str]] = defaultdict(list)
        self._notes: dict[str, list[str]] = defaultdict(list)
        self.title = one_line(self._aside(find(find(document, "info"), "title")))

    def read(self) -> list[Block]:
        """Return the headers, the body, the notes and the footers."""
        self._walk(self._document, _State(self._fonts.default))
        if self._is_html:
            return html_blocks(self._story.take_text())
        return [
            *dict.fromkeys(self._margins["header"]),
            *self._story.finish(),
            *(note for notes in self._notes.values() for note in notes),
            *dict.fromkeys(self._margins["footer"]),
        ]

    def _aside(self, group: Group) -> list[Block]:
        """Return the blocks of a group that is not part of the text around it."""
        outer, self._story = self._story, Story()
        self._walk(group, _State(self._fonts.default))
        inner, self._story = self._story, outer
        return inner.finish()

    def _walk(self, group: Group, state: _State) -> None:
        skip = 0
        for item in group:
            if isinstance(item, bytearray):
                self._add(self._fonts.decode(item[skip:], state.font), state)
            elif isinstance(item, list):
                self._enter(item, copy(state))
            elif item.word == "u":
                self._add(chr(item.value & 0xFFFF), state)
                skip = state.fallback_bytes
                continue
            else:
                self._control(item, state)
            skip = 0

    def _add(self, text: str, state: _State) -> None:
        if state.hidden or state.deleted or state.rtf_only:
            return
        if not self._is_html:
            font = Font(self._fonts.names.get(state.font, ""), state.struck)
            text = font.piece(superscript(text) if state.raised else text)
        self._story.pieces.append(text)

    def _control(self, control: Control, state: _State) -> None:
        word, story = control.word, self._story
        if word in _CHARACTERS:
            self._add(_CHARACTERS[word], state)
        elif self._is_html and word in (*_PARAGRAPH_ENDS, "cell", "row"):
            self._add("\n", state)
        elif word in _PARAGRAPH_ENDS:
            story.end_paragraph(in_table=state.in_table, outline=state.outline)
        elif word == "cell":
            story.end_cell()
        elif word == "row":
            story.end_row()
        elif word == "trowd":
            story.edges = []
        elif word == "cellx":
            story.edges.append(control.value)
        else:
            state.apply(word, control.value, self._fonts.default)

    def _enter(self, group: Group, state: _State) -> None:
        name, is_optional = destination(group)
        if margin := _MARGIN(name):
            if text := one_line(self._aside(group)):
                self._margins[margin[1]].append(f"{margin[1].title()}: {text}")
        elif kind := _NOTES.get(name):
            if not state.deleted:
                mark = f"[{kind} {len(self._notes[kind]) + 1}]"
                self._story.pieces.append(mark)
                self._notes[kind].append(f"{mark} {one_line(self._aside(group))}")
        elif name in ("shptxt", "dptxbxtext"):
            self._story.floating += self._aside(group)
        elif name == "field" and not self._is_html:
            self._field(group, state)
        elif name == "upr":
            self._walk(find(group, "ud"), state)
        elif name in _ENTERED or not (is_optional or _SKIPPED(name)):
            state.rtf_only = state.rtf_only and name != "htmltag"
            self._walk(group, state)

    def _field(self, group: Group, state: _State) -> None:
        """Add what a field shows: a symbol, a tick box, or its result with a link."""
        instruction = find(group, "fldinst")
        code = one_line(self._aside(instruction))
        pieces = self._story.pieces
        if symbol := field_symbol(code):
            pieces.append(symbol)
        elif code.startswith("FORMCHECKBOX"):
            values = dict(one for one in flattened(group) if isinstance(one, Control))
            if (result := values.get("ffres", _AS_DEFAULT)) == _AS_DEFAULT:
                result = values.get("ffdefres", 0)
            pieces.append("☒" if result == _TICKED else "☐")
        else:
            start = len(pieces)
            self._walk(group, state)
            if code.startswith("HYPERLINK"):
                pieces[start:] = [with_field_link(join_pieces(pieces[start:]), code)]
