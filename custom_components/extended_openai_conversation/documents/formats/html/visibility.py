"""Which elements of a page its styles hide."""

import re

from turbohtml import Document, Element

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


class Visibility:
    """Judges by attributes, inline styles, and rules for a single class or id.

    An element that any rule may show, on some screen or in some state, is kept.
    """

    def __init__(self, document: Document) -> None:
        """Read the page's own style sheets."""
        self._hiding: set[str] = set()
        self._showing: set[str] = set()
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
            if _SHOWING.search(text):
                names = _NAME.findall(selectors)
                self._showing.update(name.replace("\\", "") for name in names)
            elif _HIDING.search(text) and not opened and not conditional:
                self._hiding.update(map(str.strip, selectors.split(",")))

    def hides(self, element: Element) -> bool:
        """Return whether an element is left out with all that is in it."""
        # Pages hide these until their scripts have run.
        if not element.attrs or (tag := element.tag) in ("html", "body"):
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
        names = [f".{name}" for name in (element.attr("class") or "").split()]
        names.append(f"#{element.attr('id') or ''}")
        return self._showing.isdisjoint(names) and any(
            name in self._hiding or tag + name in self._hiding for name in names
        )

    def is_tiny(self, element: Element, tiny: bool) -> bool:
        """Return whether an element's font size is zero, given its parent's."""
        style = element.attr("style") or ""
        if "font" in style and ("font-size" in style or "font:" in style):
            return _NO_SIZE.search(style) is not None
        # A class may well set a size again.
        return tiny and not element.attr("class")
