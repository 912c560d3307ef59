"""A PDF's title and headings: what it declares, or else what is in large type."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby, islice
import re
from typing import Any

from pypdfium2 import raw  # type: ignore[import-untyped]

from ...layout import PlacedBlock, ProseLine
from .annotations import string

_MAX_BOOKMARKS = 10_000
_LARGER = 1.15
_MAX_LINES = 3
_MAX_CHARACTERS = 120
_WORD = re.compile(r"[^\W\d_]{3}|[\u2e80-\ud7ff]{2}")
_NOT_LETTERS = re.compile(r"[\W\d_]+")
_PAGE_LABEL = re.compile(
    r"(page|seite|pagina|página|slide|folie)?\W*\d*", re.IGNORECASE
)


class HeadingFinder:
    """Finds the headings of one page after another."""

    def __init__(self, document: Any) -> None:
        """Read the document's outline."""
        self._bookmarks: dict[int, list[str]] = defaultdict(list)
        self._sizes: Counter[float] = Counter()
        for bookmark in islice(document.get_toc(), _MAX_BOOKMARKS):
            title = string(raw.FPDFBookmark_GetTitle, bookmark)
            target = bookmark.get_dest()
            if target and not _PAGE_LABEL.fullmatch(title):
                self._bookmarks[target.get_index()].append(title)
        if len(self._bookmarks) == 1 and len(document) > 1:
            self._bookmarks.clear()  # That is the name of a file that was merged.

    def of_page(self, index: int, blocks: list[PlacedBlock]) -> dict[int, str]:
        """Return the headings by the index of the block that each begins with."""
        if self._bookmarks:
            return _find(self._bookmarks.get(index, []), blocks)
        for block in blocks:
            size = (
                len(block.text)
                if isinstance(block, ProseLine)
                else 40 * len(block.rows)
            )
            self._sizes[round(block.height, 1)] += size
        usual = max(self._sizes, key=self._sizes.__getitem__, default=0)
        return {
            at: text for at, size, text in _stretches(blocks) if size > usual * _LARGER
        }


def largest_text(blocks: list[PlacedBlock]) -> str | None:
    """Return a page's largest text, unless all of it has one size."""
    smallest = min((block.height for block in blocks if block.height), default=0)
    _, size, text = max(_stretches(blocks), key=lambda s: s[1], default=(0, 0, None))
    return text if size > smallest * _LARGER else None


def _stretches(blocks: list[PlacedBlock]) -> Iterator[tuple[int, float, str]]:
    """Yield the place, size and text of short texts that have a size of their own."""
    at = 0
    for size, group in groupby(
        blocks,
        lambda block: round(block.height, 1) if isinstance(block, ProseLine) else 0,
    ):
        stretch = list(group)
        if size and len(stretch) <= _MAX_LINES:
            text = " ".join(
                line.text for line in stretch if isinstance(line, ProseLine)
            )
            if len(text) <= _MAX_CHARACTERS and _WORD.search(text):
                yield at, size, text
        at += len(stretch)


def _find(titles: list[str], blocks: list[PlacedBlock]) -> dict[int, str]:
    """Place each bookmark at the line that says the same, or else at the top."""
    lines = [
        (at, _letters(block.text), block.height)
        for at, block in enumerate(blocks if titles else ())
        if isinstance(block, ProseLine)
    ]
    found: dict[int, str] = {}
    for title in titles:
        wanted = _letters(title)
        # A running head may say it too, in smaller type.
        matches = [
            (text == wanted, height, -at)
            for at, text, height in lines
            if at not in found
            and text
            and (text.endswith(wanted) or (len(text) > 10 and wanted.startswith(text)))
        ]
        found.setdefault(-max(matches)[2] if matches else 0, title)
    return found


def _letters(text: str) -> str:
    return _NOT_LETTERS.sub("", text).casefold()
