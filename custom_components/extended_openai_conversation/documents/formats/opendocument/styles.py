"""The styles and running text that all kinds of OpenDocument file share."""

from collections.abc import Callable
from xml.etree.ElementTree import Element

from ...model import DocumentError
from ..blocks import SCHEMES, linked, superscript
from ..fonts import Font, join_pieces
from ..package import Package

DRAW, FORM, OFFICE, PRESENTATION, STYLE, SVG, TABLE, TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in (
        *("drawing", "form", "office", "presentation", "style", "svg-compatible"),
        *("table", "text"),
    )
)
CONTENT = "content.xml"

_ADDRESS = "{http://www.w3.org/1999/xlink}href"
_CHARACTERS = {f"{TEXT}s": " ", f"{TEXT}tab": "\t", f"{TEXT}line-break": "\n"}


def refuse_if_locked(package: Package) -> None:
    """Name the cause if the parts are encrypted, which the zip itself does not say."""
    if b"encryption-data" in (package.read("META-INF/manifest.xml") or b""):
        raise DocumentError("password_protected")


class NamedStyles:
    """The properties of each style, with those that it inherits."""

    def __init__(self) -> None:
        """Begin with no styles."""
        self._styles: dict[str | None, Element] = {}
        self._families: dict[str | None, str] = {}
        self._resolved: dict[str | None, dict[str, str]] = {None: {}}

    def add(self, root: Element) -> None:
        """Take in the styles and fonts below an element."""
        for style in root.iter(f"{STYLE}style"):
            self._styles[style.get(f"{STYLE}name")] = style
        for face in root.iter(f"{STYLE}font-face"):
            family = face.get(f"{SVG}font-family", "").strip("'\"")
            self._families[face.get(f"{STYLE}name")] = family

    def properties(self, name: str | None) -> dict[str, str]:
        """Return the attributes of a style and of the elements in it."""
        if (found := self._resolved.get(name)) is None:
            # Set first, so that styles based on each other come to an end.
            found = self._resolved[name] = {}
            if (style := self._styles.get(name)) is not None:
                found |= self.properties(style.get(f"{STYLE}parent-style-name"))
                for element in (style, *style):
                    found |= element.attrib
        return found

    def font(self, name: str | None, outer: Font) -> Font:
        """Return the font of text in a style, given that of the text around it."""
        if not (properties := self.properties(name)):
            return outer
        line = properties.get(f"{STYLE}text-line-through-style")
        face = properties.get(f"{STYLE}font-name")
        return Font(
            self._families.get(face, face or outer.name),
            outer.struck if line is None else line != "none",
        )

    def text(
        self, element: Element, font: Font, other: Callable[[Element], str | None]
    ) -> str:
        """Return a paragraph's text. `other` may stand in for any element in it."""
        return join_pieces(self._pieces(element, font, other))

    def _pieces(
        self, element: Element, font: Font, other: Callable[[Element], str | None]
    ) -> list[str]:
        style = element.get(f"{TEXT}style-name")
        properties = self.properties(style)
        if properties.get(f"{TEXT}display") == "none":
            return []
        font = self.font(style, font)
        pieces = [font.piece(element.text or "")]
        for child in element:
            if child.tag in _CHARACTERS:
                pieces.append(font.piece(_CHARACTERS[child.tag]))
            elif (text := other(child)) is not None:
                pieces.append(text)
            else:
                pieces += self._pieces(child, font, other)
            pieces.append(font.piece(child.tail or ""))
        if (address := element.get(_ADDRESS, "")).startswith(SCHEMES):
            return [linked(join_pieces(pieces), address)]
        # The position is `super`, `sub` or a percentage, which may be negative.
        position = properties.get(f"{STYLE}text-position", "0")
        if position.startswith(("super", *"123456789")):
            return [superscript(join_pieces(pieces))]
        return pieces
