"""What Word's styles and numbering make of a paragraph."""

from collections import defaultdict
import re
from typing import NamedTuple
from xml.etree.ElementTree import Element

from ..blocks import to_int
from ..fonts import Font
from ..labels import numeral
from ..package import Part, W, attribute

VAL = f"{W}val"
LEVELS = 9

_FONTS = f"{W}rFonts"
_STRIKES = (f"{W}strike", f"{W}dstrike")
_HEADING = re.compile(r"heading ([1-9])|title", re.IGNORECASE)
_BOXES = ("☐", "☑", "☒")
_PLACEHOLDER = re.compile(r"%([1-9])")


class ParagraphFormat(NamedTuple):
    """The properties that change a paragraph's text."""

    outline: int = LEVELS
    """The level of a heading, from 0."""
    list_id: str | None = None
    level: int = 0
    hidden: bool = False
    is_title: bool = False
    font: Font = Font()


class _Level(NamedTuple):
    start: int = 0
    style: str = "decimal"
    pattern: str = ""
    legal: bool = False
    """Whether the numbers of outer levels turn into digits."""
    font: str = ""


def is_on(switch: Element | None) -> bool:
    """Return whether an on/off property is there and on."""
    return switch is not None and switch.get(VAL) not in ("0", "false", "off")


def font_of(properties: Element | None, inherited: Font) -> Font:
    """Return the font of a run or a style with these properties."""
    name, struck = inherited
    lines = []
    for item in () if properties is None else properties:
        if item.tag == _FONTS:
            # A theme's font takes the place of the named one.
            name = "" if item.get(f"{W}asciiTheme") else item.get(f"{W}ascii", name)
        elif item.tag in _STRIKES:
            lines.append(is_on(item))
    return Font(name, any(lines) if lines else struck)


class Styles:
    """A document's styles."""

    def __init__(self, document: Part) -> None:
        """Index the styles, which are resolved when they are first used."""
        self._formats: dict[str | None, ParagraphFormat] = {}
        self._styles = {
            style.get(f"{W}styleId", ""): style
            for part in document.related("styles")
            for style in part.root.iterfind(f"{W}style")
        }

    def named(self, identifier: str | None) -> ParagraphFormat:
        """Return the format of a style, with what it inherits."""
        if (known := self._formats.get(identifier)) is not None:
            return known
        # Set first, so that styles based on each other come to an end.
        result = self._formats[identifier] = ParagraphFormat()
        if (style := self._styles.get(identifier or "")) is not None:
            base = self.named(attribute(style, f"{W}basedOn", VAL))
            if name := _HEADING.fullmatch(attribute(style, f"{W}name", VAL) or ""):
                base = base._replace(
                    outline=to_int(name[1], 1) - 1, is_title=not name[1]
                )
            if (vanish := style.find(f"{W}rPr/{W}vanish")) is not None:
                base = base._replace(hidden=is_on(vanish))
            base = base._replace(font=font_of(style.find(f"{W}rPr"), base.font))
            result = self._formats[identifier] = _apply(base, style.find(f"{W}pPr"))
        return result

    def of(self, properties: Element | None) -> ParagraphFormat:
        """Return the format of a paragraph with these properties."""
        return _apply(self.named(attribute(properties, f"{W}pStyle", VAL)), properties)


def _apply(base: ParagraphFormat, properties: Element | None) -> ParagraphFormat:
    if (outline := attribute(properties, f"{W}outlineLvl", VAL)) is not None:
        base = base._replace(outline=to_int(outline, LEVELS))
    if properties is not None and (listing := properties.find(f"{W}numPr")) is not None:
        base = base._replace(
            list_id=attribute(listing, f"{W}numId", VAL) or base.list_id,
            level=to_int(attribute(listing, f"{W}ilvl", VAL), base.level) % LEVELS,
        )
    return base


class Numbering:
    """Counts the items of a document's lists."""

    def __init__(self, document: Part) -> None:
        """Read the definitions of the lists."""
        self._lists: dict[str | None, tuple[Element, dict[int, _Level]]] = {}
        self._restarts: dict[str | None, list[int]] = defaultdict(list)
        self._counts: dict[Element, dict[int, int]] = defaultdict(dict)
        for part in document.related("numbering"):
            self._read(part.root)

    def _read(self, root: Element) -> None:
        definitions = {
            item.get(f"{W}abstractNumId"): item
            for item in root.iterfind(f"{W}abstractNum")
        }
        by_style = {
            attribute(item, f"{W}styleLink", VAL): item for item in definitions.values()
        }
        for item in root.iterfind(f"{W}num"):
            shared = definitions.get(attribute(item, f"{W}abstractNumId", VAL), item)
            if style := attribute(shared, f"{W}numStyleLink", VAL):
                shared = by_style.get(style, shared)
            levels = {
                to_int(level.get(f"{W}ilvl")): _Level(
                    to_int(attribute(level, f"{W}start", VAL)),
                    attribute(level, f"{W}numFmt", VAL) or "decimal",
                    attribute(level, f"{W}lvlText", VAL) or "",
                    is_on(level.find(f"{W}isLgl")),
                    font_of(level.find(f"{W}rPr"), Font()).name,
                )
                for level in (*shared.iter(f"{W}lvl"), *item.iter(f"{W}lvl"))
            }
            identifier = item.get(f"{W}numId", "")
            for override in item.iterfind(f"{W}lvlOverride"):
                index = to_int(override.get(f"{W}ilvl"))
                start = attribute(override, f"{W}startOverride", VAL)
                if start is not None and index in levels:
                    levels[index] = levels[index]._replace(start=to_int(start))
                    self._restarts[identifier].append(index)
            self._lists[identifier] = shared, levels

    def label(self, paragraph: ParagraphFormat) -> str:
        """Count a paragraph, and return its bullet or number, if it has one."""
        if paragraph.list_id not in self._lists:
            return ""
        shared, levels = self._lists[paragraph.list_id]
        if (level := levels.get(paragraph.level)) is None:
            return ""
        counts = self._counts[shared]
        if paragraph.level in (restarts := self._restarts[paragraph.list_id]):
            restarts.remove(paragraph.level)
            counts.pop(paragraph.level, None)
        counts[paragraph.level] = counts.get(paragraph.level, level.start - 1) + 1
        for index in range(LEVELS):
            if index > paragraph.level:
                counts.pop(index, None)
            elif index in levels:
                counts.setdefault(index, levels[index].start)
        if level.style == "bullet":
            # A checklist's bullets say which items are done.
            box = Font(level.font).piece(level.pattern)
            return box if box in _BOXES else "-"

        def fill(placeholder: re.Match[str]) -> str:
            index = int(placeholder[1]) - 1
            style = "" if level.legal else levels.get(index, level).style
            return numeral(counts.get(index, 1), style)

        return _PLACEHOLDER.sub(fill, level.pattern).strip()
