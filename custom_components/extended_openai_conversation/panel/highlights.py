"""Give the page a text with its marks, as pieces that are plain and marked in turn.

Offsets would not do, since JavaScript counts an emoji as two characters.
"""

from itertools import pairwise
import re

from ..knowledge.search.marks import Mark, Marker, weight

_SNIPPET_CHARS = 200
# A phone shows three short lines, so the word has to come early.
_LEAD_CHARS = 40
_MAX_STARTS = 50
# What starts a heading, and the line under a table's header.
_MARKUP = re.compile(r"^#{1,6} |^\|[ |:-]+$", re.MULTILINE)
_BARS = re.compile(r" ?\|[ |]*")


def pieces(text: str, marks: list[Mark]) -> list[str]:
    """Return a text, cut so that every second piece is a mark."""
    cuts = [0, *(at for mark in marks for at in mark[:2]), len(text)]
    return [text[start:end] for start, end in pairwise(cuts)]


def snippet(passage: str, marker: Marker) -> list[str]:
    """Return the part of a passage that shows most words of the question."""
    text = _BARS.sub(" · ", " ".join(_MARKUP.sub("", passage).split()))
    marks = marker.marks(text)

    def shown_from(mark: Mark) -> int:
        end = mark.start + _SNIPPET_CHARS - _LEAD_CHARS
        return weight([one for one in marks if mark.start <= one.start < end])

    first = max(marks[:_MAX_STARTS], key=shown_from).start if marks else 0
    start = 0
    if first > _LEAD_CHARS:
        start = text.find(" ", first - _LEAD_CHARS, first) + 1 or first - _LEAD_CHARS
    end = start + _SNIPPET_CHARS
    if end < len(text):
        end = max(text.rfind(" ", end - _LEAD_CHARS, end + 1), 0) or end
    before, after = "… " if start else "", " …" if end < len(text) else ""
    part = before + text[start:end].strip("· ") + after
    return pieces(part, marker.marks(part))
