"""Put recognised pages into a text."""

from collections.abc import Iterator, Mapping
from itertools import pairwise

from ...documents.model import Extraction, Recognition, Section
from ..handle import OpenFile
from .lines import Lines


class Recognised(dict[int, Recognition]):
    """The pages of one scan that are done. All copies of its text share this."""


def splice(
    lines: Lines, extraction: Extraction, pages: Mapping[int, str], target: OpenFile
) -> Extraction:
    """Write out a text with these texts at the ends of their pages."""
    end = lines.index.total_lines + 1
    # A picture with one page has no sections.
    old = extraction.sections or [Section(1)]
    rest, sections, added = _each_line(lines), [], 0
    for section, following in pairwise([*old, Section(end, -1)]):
        sections.append(section._replace(line=section.line + added))
        parts = [next(rest) for _ in range(following.line - section.line)]
        if following.page != section.page and (new := pages.get(section.page or 1)):
            parts.append(new)
            added += new.count("\n") + 1
        target.append("".join(f"{part}\n" for part in parts).encode())
    target.refresh()
    return extraction._replace(
        sections=sections if extraction.sections else [],
        pages_without_text=[n for n in extraction.pages_without_text if n not in pages],
    )


def _each_line(lines: Lines) -> Iterator[str]:
    begun = ""
    for piece in lines.text_from():
        *whole, begun = (begun + piece).split("\n")
        yield from whole
