"""Text, tables, charts and SmartArt in DrawingML, which Word and PowerPoint share."""

from collections import defaultdict
from contextlib import suppress
from itertools import groupby
from xml.etree.ElementTree import Element

from ..blocks import Block, TableCell, linked, superscript, table, to_int
from ..fonts import Font, join_pieces
from ..labels import numeral
from ..package import A, Part, R, attribute, local_name
from ..sheets.numbers import number_format

_STYLES = {
    "alphaLc": "lowerLetter",
    "alphaUc": "upperLetter",
    "romanLc": "lowerRoman",
    "romanUc": "upperRoman",
}
_TRUE = ("1", "true")


def paragraphs(body: Element | None, part: Part, *, bullets: bool = False) -> list[str]:
    """Return the lines of a text body, which may have bullets by default."""
    lines = []
    counts: dict[int, int] = {}
    for paragraph in () if body is None else body.iterfind(f"{A}p"):
        if not (text := _text(paragraph, part).strip()):
            continue
        level = min(to_int(attribute(paragraph, f"{A}pPr", "lvl")), 8)
        counts = {key: count for key, count in counts.items() if key <= level}
        previous = counts.pop(level, None)
        kinds = {local_name(item): item for item in paragraph.iterfind(f"{A}pPr/*")}
        if (auto := kinds.get("buAutoNum")) is not None:
            start = to_int(auto.get("startAt"), 1)
            counts[level] = start if previous is None else previous + 1
            style = _STYLES.get(auto.get("type", "")[:7], "")
            text = f"{numeral(counts[level], style)}. {text}"
        elif "buChar" in kinds or (bullets and "buNone" not in kinds):
            text = f"- {text}"
        lines.append("  " * level + text)
    return lines


def _text(paragraph: Element, part: Part) -> str:
    pieces = []
    for address, runs in groupby(
        paragraph, lambda run: part.address(run.find(f"{A}rPr/{A}hlinkClick"))
    ):
        text = join_pieces(map(_run, runs))
        pieces.append(linked(text, address) if address else text)
    return "".join(pieces)


def _run(run: Element) -> str:
    if run.tag == f"{A}br":
        return "\n"
    text = "".join(item.text or "" for item in run.iter() if item.tag.endswith("}t"))
    is_superscript = to_int(attribute(run, f"{A}rPr", "baseline")) > 0
    if is_superscript:
        text = superscript(text)
    # The symbol font applies only to characters of the private use area.
    is_symbols = "\uf000" <= text.strip()[:1] <= "\uf0ff"
    face = attribute(run, f"{A}rPr/{A}{'sym' if is_symbols else 'latin'}", "typeface")
    line = attribute(run, f"{A}rPr", "strike")
    return Font(face or "", line not in (None, "noStrike")).piece(text)


def picture(properties: Element | None) -> list[Block]:
    """Return the description of a picture, if its author gave one."""
    text = "" if properties is None else " ".join(properties.get("descr", "").split())
    return [f"[Image: {text}]"] if text else []


def graphic(data: Element, part: Part) -> list[Block]:
    """Return the table, chart or SmartArt in a `graphicData` element."""
    for item in data:
        match local_name(item):
            case "tbl":
                return _table(item, part)
            case "chart" if chart := part.follow(item.get(f"{R}id")):
                return _chart(chart)
            case "relIds" if diagram := part.follow(item.get(f"{R}dm")):
                return _smart_art(diagram)
    return []


def _table(element: Element, part: Part) -> list[Block]:
    return table(
        [
            [
                TableCell(
                    [*paragraphs(cell.find(f"{A}txBody"), part)],
                    to_int(cell.get("gridSpan"), 1),
                    to_int(cell.get("rowSpan"), 1),
                )
                for cell in row.iterfind(f"{A}tc")
                if cell.get("hMerge") not in _TRUE and cell.get("vMerge") not in _TRUE
            ]
            for row in element.iterfind(f"{A}tr")
        ]
    )


def _chart(part: Part) -> list[Block]:
    """Return the titles, and the values as a table with a column for each series."""
    title = _title(part.root.find("{*}chart/{*}title"), part)
    blocks: list[Block] = [f"Chart: {title}" if title else "Chart:"]
    axes = [
        _title(axis, part) for axis in part.root.iterfind(".//{*}plotArea/*/{*}title")
    ]
    if any(axes):
        blocks.append(f"Axes: {', '.join(filter(None, axes))}")
    for categories, group in groupby(
        part.root.iterfind(".//{*}ser"), lambda series: _points(series, "cat", "xVal")
    ):
        series = list(group)
        columns = [categories, *(_points(item, "val", "yVal") for item in series)]
        names = [
            item.findtext("{*}tx//{*}v") or f"Series {index}"
            for index, item in enumerate(series, 1)
        ]
        indexes = sorted({index for column in columns for index in column})
        rows = [[column.get(index, "") for column in columns] for index in indexes]
        blocks.append([["Category", *names], *rows])
    # The newer kinds of chart, such as the waterfall, keep their values apart.
    for data in part.root.iterfind("{*}chartData/{*}data"):
        levels = [_level(level, "") for level in data.iterfind("*/{*}lvl")]
        indexes = sorted({index for level in levels for index in level})
        blocks.append([[level.get(index, "") for level in levels] for index in indexes])
    return blocks


def _title(title: Element | None, part: Part) -> str:
    if title is None:
        return ""
    lines = paragraphs(title.find(".//{*}rich"), part)
    return " ".join(lines) or title.findtext(".//{*}v", "")


def _points(series: Element, *names: str) -> dict[int, str]:
    """Return a series' categories or values by their index."""
    source = next((item for item in series if local_name(item) in names), None)
    if source is None:
        return {}
    if not (levels := [_level(level, "") for level in source.iterfind(".//{*}lvl")]):
        return _level(source, source.findtext(".//{*}formatCode", ""))
    # An outer category is stored only where it begins.
    current = [""] * len(levels)
    points = {}
    for index in sorted(levels[0]):
        current = [
            lvl.get(index, old) for lvl, old in zip(levels, current, strict=True)
        ]
        points[index] = " ".join(reversed(current)).strip()
    return points


def _level(source: Element, code: str) -> dict[int, str]:
    show = number_format(0, code, from_1904=False)
    points = {}
    for point in source.iterfind(".//{*}pt"):
        text = "".join(point.itertext()).strip()
        with suppress(ValueError):
            text = show(float(text)) if code else text
        points[to_int(point.get("idx"))] = text
    return points


def _smart_art(part: Part) -> list[Block]:
    """Return the nodes of a diagram as an outline."""
    texts = {
        point.get("modelId"): " ".join(paragraphs(point.find("{*}t"), part))
        for point in part.root.iterfind("{*}ptLst/{*}pt")
    }
    children = defaultdict(list)
    links = part.root.findall("{*}cxnLst/{*}cxn")
    for link in sorted(links, key=lambda link: to_int(link.get("srcOrd"))):
        if link.get("type", "parOf") == "parOf":
            children[link.get("srcId")].append(link.get("destId"))
    lines: list[Block] = []

    def add(node: str | None, depth: int) -> None:
        if text := texts.pop(node, ""):
            lines.append(f"{'  ' * depth}- {text}")
        for child in children.pop(node, ()):
            add(child, depth + 1 if text else depth)

    inner = {child for group in children.values() for child in group}
    for node in sorted(texts, key=inner.__contains__):
        add(node, 0)
    return lines
