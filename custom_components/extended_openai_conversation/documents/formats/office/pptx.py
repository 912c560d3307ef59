"""PowerPoint presentations."""

from collections.abc import Iterator
from typing import BinaryIO, NamedTuple
from xml.etree.ElementTree import Element

from ...model import DocumentError
from ...output import Output
from ..blocks import Block, heading, to_int, write_slide
from ..package import A, Part, R, attribute, local_name, main_part
from .drawings import graphic, paragraphs, picture

P = "{http://schemas.openxmlformats.org/presentationml/2006/main}"

# Shapes whose tops are within this many EMU (5 mm) are read from left to right.
ROW_TOLERANCE = 180_000


class _Shape(NamedTuple):
    role: str | None
    place: tuple[int, int] | None
    """Top and left, unless they come from the slide's layout."""
    blocks: list[Block]


def extract(file: BinaryIO, out: Output) -> None:
    """Write each slide with its notes and comments."""
    with main_part(file, "presentation") as deck:
        entries = deck.root.findall(f"{P}sldIdLst/{P}sldId")
        if not entries:
            raise DocumentError("empty_document")
        authors = {
            author.get("id"): author.get("name", "")
            for part in deck.related("commentAuthors", "authors")
            for author in part.root
        }
        layouts = _Layouts()
        for index, entry in enumerate(entries, 1):
            if (slide := deck.follow(entry.get(f"{R}id"))) is None:
                raise DocumentError("damaged_file", f"slide {index} is missing")
            is_hidden = slide.root.get("show") in ("0", "false")
            blocks: list[Block] = ["(Hidden slide)"] if is_hidden else []
            for tree in slide.root.iterfind(f"{P}cSld/{P}spTree"):
                blocks += _group(tree, slide, layouts)
            write_slide(
                out, index, [*blocks, *_notes(slide), *_comments(slide, authors)]
            )
        out.set_title(deck.package.title())


class _Layouts:
    """The places of placeholders, read once for each layout that is needed."""

    def __init__(self) -> None:
        self._places: dict[str, dict[str | None, tuple[int, int] | None]] = {}

    def place(self, slide: Part, placeholder: Element) -> tuple[int, int] | None:
        for identifier, link in slide.links.items():
            if link.kind != "slideLayout":
                continue
            if link.target not in self._places and (layout := slide.follow(identifier)):
                self._places[link.target] = {
                    attribute(shape, f"*/{P}nvPr/{P}ph", "idx"): _place(shape)
                    for shape in layout.root.iter(f"{P}sp")
                }
            return self._places.get(link.target, {}).get(placeholder.get("idx", ""))
        return None


def _place(shape: Element) -> tuple[int, int] | None:
    for path in (f"*/{A}xfrm/{A}off", f"{P}xfrm/{A}off"):
        if (offset := shape.find(path)) is not None:
            return to_int(offset.get("y")), to_int(offset.get("x"))
    return None


def _group(group: Element, slide: Part, layouts: _Layouts) -> list[Block]:
    """Return the title, then the other shapes from top to bottom, then the footer."""
    shapes: list[_Shape] = []
    for shape in _shapes(group, slide, layouts):
        if shapes and _is_caption(shapes[-1], shape):
            shapes[-1].blocks.extend(shape.blocks)
        elif shape.blocks:
            shapes.append(shape)
    ranks: dict[str | None, int] = {"title": -1, "ctrTitle": -1, "ftr": 1, "dt": 1}
    shapes.sort(key=lambda shape: shape.place or (0, 0))
    keys = []
    row = None
    for index, shape in enumerate(shapes):
        top, left = shape.place or (0, 0)
        if row is None or top - row > ROW_TOLERANCE:
            row = top
        keys.append((ranks.get(shape.role, 0), row, left, index))
    return [block for *_, index in sorted(keys) for block in shapes[index].blocks]


def _is_caption(first: _Shape, second: _Shape) -> bool:
    """Return whether two placeholders are the head and the body of one column."""
    if (
        (first.role, second.role) != ("body", "obj")
        or not first.place
        or not second.place
    ):
        return False
    below = second.place[0] > first.place[0]
    return below and abs(second.place[1] - first.place[1]) < ROW_TOLERANCE


def _shapes(group: Element, slide: Part, layouts: _Layouts) -> Iterator[_Shape]:
    for shape in group:
        kind = local_name(shape)
        if kind == "AlternateContent":
            for choice in shape[:1]:
                yield from _shapes(choice, slide, layouts)
            continue
        properties = shape.find(f"*/{P}cNvPr")
        if properties is None or properties.get("hidden") in ("1", "true"):
            continue
        placeholder = shape.find(f"*/{P}nvPr/{P}ph")
        role = None if placeholder is None else placeholder.get("type", "obj")
        blocks: list[Block] = []
        if kind == "grpSp":
            blocks = _group(shape, slide, layouts)
        elif kind == "pic":
            blocks = picture(properties)
        elif (data := shape.find(f"{A}graphic/{A}graphicData")) is not None:
            blocks = graphic(data, slide)
        elif role != "sldNum":
            lines = paragraphs(shape.find(f"{P}txBody"), slide, bullets=role == "obj")
            is_title = lines and role in ("title", "ctrTitle")
            blocks = [heading(1, " ".join(lines))] if is_title else [*lines]
        place = _place(shape)
        if blocks and place is None and placeholder is not None:
            place = layouts.place(slide, placeholder)
        yield _Shape(role, place, blocks)


def _notes(slide: Part) -> list[str]:
    lines = [
        line
        for notes in slide.related("notesSlide")
        for shape in notes.root.iter(f"{P}sp")
        if attribute(shape, f"*/{P}nvPr/{P}ph", "type") in (None, "body")
        for line in paragraphs(shape.find(f"{P}txBody"), notes)
    ]
    return ["Notes:", *lines] if lines else []


def _comments(slide: Part, authors: dict[str | None, str]) -> Iterator[str]:
    for part in slide.related("comments"):
        for item in part.root.iter():
            if local_name(item) in ("cm", "reply"):
                lines = paragraphs(item.find("{*}txBody"), part)
                author = authors.get(item.get("authorId"))
                text = item.findtext(f"{P}text") or " ".join(lines)
                yield f"Comment by {author}: {text}" if author else f"Comment: {text}"
