"""Which elements of a page its styles hide, strike out or set in symbols."""

from contextlib import suppress
import re
from typing import NamedTuple

from turbohtml import Document, Element

from ..fonts import Font

_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|<!--|-->", re.DOTALL)
_BRACES = re.compile(r"([{}])")
_NAME = re.compile(r"[.#](?:[\w-]|\\.)+")
_ZERO = r"\s*:\s*0(?:\.0+)?[a-z%]*\s*(?:[;!]|$)"
_HIDING = re.compile(
    r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*hidden)", re.IGNORECASE
)
_SHOWING = re.compile(
    r"(?<![\w-])(?:display\s*:\s*+(?!none)|visibility\s*:\s*visible)", re.IGNORECASE
)
_FLAT = re.compile(rf"(?<![\w-])(?:max-)?height{_ZERO}", re.IGNORECASE)
_CLIPPED = re.compile(r"overflow\s*:\s*hidden", re.IGNORECASE)
_NO_SIZE = re.compile(rf"font-size{_ZERO}", re.IGNORECASE)
_STRIKING = re.compile(r"text-decoration[\w-]*\s*:[^;]*line-through", re.IGNORECASE)
_RAISING = re.compile(r"vertical-align\s*:\s*super", re.IGNORECASE)
# The first family, which in the shorthand `font` follows the size.
_FAMILY = re.compile(
    r"(?<![\w-])font(?:-family\s*:|\s*:[^;]*?\d\S*\s)\s*([^;,!]*)", re.IGNORECASE
)


class Look(NamedTuple):
    """What an element passes on to the text in it."""

    tiny: bool = False
    """Whether the font size is zero."""
    font: Font = Font()


class StyleSheet:
    """Judges by attributes, inline styles, and rules for a single class or id.

    Rules that strike out may have any selector.
    An element that any rule may show, on some screen or in some state, is kept.
    """

    def __init__(self, document: Document) -> None:
        """Read the page's own style sheets."""
        self._hiding: set[str] = set()
        self._showing: set[str] = set()
        self._document = document
        self._struck: set[Element] = set()
        self._families: dict[str, str] = {}
        for sheet in document.select("style"):
            self._read(sheet.text, conditional="print" in (sheet.attr("media") or ""))

    def _read(self, sheet: str, *, conditional: bool) -> None:
        pieces = _BRACES.split(_COMMENT.sub("", sheet))
        opened: list[str] = []
        for text, brace in zip(pieces[::2], pieces[1::2], strict=False):
            if brace == "{":
                opened.append(text.rpartition(";")[2])
                continue
            selectors = opened.pop() if opened else ""
            if not opened and not conditional:
                self._read_font(text, selectors)
            if _SHOWING.search(text):
                names = _NAME.findall(selectors)
                self._showing.update(name.replace("\\", "") for name in names)
            elif _HIDING.search(text) and not opened and not conditional:
                self._hiding.update(map(str.strip, selectors.split(",")))

    def _read_font(self, rules: str, selectors: str) -> None:
        if _STRIKING.search(rules):
            with suppress(ValueError):
                self._struck.update(self._document.select(selectors))
        if family := _FAMILY.search(rules):
            self._families |= {one.strip(): family[1] for one in selectors.split(",")}

    def hides(self, element: Element) -> bool:
        """Return whether an element is left out with all that is in it."""
        # Pages hide these until their scripts have run.
        if not element.attrs or element.tag in ("html", "body"):
            return False
        if element.attr("hidden") not in (None, "until-found"):
            return True
        if style := element.attr("style"):
            if _HIDING.search(style) or (
                _FLAT.search(style) and _CLIPPED.search(style)
            ):
                return True
            if _SHOWING.search(style):
                return False
        if not self._hiding:
            return False
        selectors = _selectors(element)
        return self._showing.isdisjoint(selectors) and not self._hiding.isdisjoint(
            selectors
        )

    def look(self, element: Element, outer: Look) -> Look:
        """Return the look of an element's text, given its parent's."""
        tiny, (family, struck) = outer
        struck = (
            struck or element.tag in ("s", "strike", "del") or element in self._struck
        )
        if element.attrs:
            style = element.attr("style") or ""
            struck = struck or bool(_STRIKING.search(style))
            for selector in _selectors(element) if self._families else ():
                family = self._families.get(selector, family)
            named = _FAMILY.search(style)
            family = named[1] if named else element.attr("face") or family
            if "font-size" in style or "font:" in style:
                tiny = _NO_SIZE.search(style) is not None
            elif element.attr("class"):
                tiny = False  # A class may well set a size again.
        return Look(tiny, Font(family.partition(",")[0].strip("'\" "), struck))


def is_raised(element: Element) -> bool:
    """Return whether an element is a superscript, by its tag or its inline style."""
    return element.tag == "sup" or (
        element.tag == "span" and bool(_RAISING.search(element.attr("style") or ""))
    )


def _selectors(element: Element) -> list[str]:
    """Return the selectors for one class or id that match an element."""
    names = [f".{name}" for name in (element.attr("class") or "").split()]
    names.append(f"#{element.attr('id') or ''}")
    return [*names, *(element.tag + name for name in names)]
