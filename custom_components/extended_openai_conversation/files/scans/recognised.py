"""Put recognised pages into a text."""

from collections.abc import Iterator, Mapping
from itertools import pairwise

from ...documents.model import Extraction, Recognition, Section
from ..handle import OpenFile
from ..read.lines import Lines


class Recognised(dict[int, Recognition]):
    """The pages of one scan that are done. All copies of its text share this."""


def splice(
    lines: Lines, extraction: Extraction, pages: Mapping[int, str], target: OpenFile
) -> Extraction:
    """Write out a text with these texts at the starts of their pages."""
    end = lines.index.total_lines + 1
    # A picture with one page has no sections.
    old = extraction.sections or [Section(1)]
    rest, sections, line = _each_line(lines), list[Section](), 1
    for section, following in pairwise([*old, Section(end)]):
        parts = [next(rest) for _ in range(following.line - section.line)]
        if text := pages.get(section.page or 1):
            new = text.split("\n")
            # A scanner's stamp is in the file's own text, and is recognised too.
            parts = [part for part in parts if part not in new]
            if not sections or sections[-1].page != section.page:
                parts[1:1] = new  # After the page's mark, if it has one.
        sections.append(section._replace(line=line))
        line += len(parts)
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
