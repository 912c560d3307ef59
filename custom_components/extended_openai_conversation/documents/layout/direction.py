"""Arabic, Hebrew and other scripts that run from right to left."""

from collections.abc import Sequence
from itertools import pairwise
import re

LETTERS = "\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
RIGHT_TO_LEFT = re.compile(f"[{LETTERS}]")

_OTHER_LETTER = re.compile(rf"[^\W\d_{LETTERS}]")
# These match a line written as one sign a piece: L for left-to-right letters, R for
# right-to-left ones, 0 for a number and . for the rest.
_LEFT_RUN = re.compile(r"L(?:[L0. ]*[L0])?|0(?:\.?0|\.?L(?:[L0. ]*[L0])?)*")
_RIGHT_RUN = re.compile(r"R(?:[R0. ]*R)?")
_UNITS = ("%", "‰", "°")
"""Signs that are part of the number on their left."""
_BRACKET = re.compile(r"[][()]")
_MIRRORED = str.maketrans("()[]", ")(][")


def is_mostly_right_to_left(text: str) -> bool:
    """Return whether most of the letters are of such a script."""
    count = 0 if text.isascii() else len(RIGHT_TO_LEFT.findall(text))
    return count > 0 and count >= len(_OTHER_LETTER.findall(text))


def in_reading_order(pieces: Sequence[str], *, from_the_right: bool) -> str:
    """Join words, numbers, signs and spaces that are given from left to right.

    `from_the_right` says how the rest of the page is read.
    """
    kinds = "".join(map(_kind, pieces))
    # Text that has other letters at both ends only quotes those in its middle.
    letters = kinds.strip("0. ")
    if letters[0] == "L" and (
        letters[-1] == "L"
        or not (from_the_right or is_mostly_right_to_left("".join(pieces)))
    ):
        ordered = list(pieces)
        for run in reversed(list(_RIGHT_RUN.finditer(kinds))):
            ordered[slice(*run.span())] = [_backwards(pieces[slice(*run.span())])]
        return "".join(ordered)
    return _backwards(pieces)


def _backwards(pieces: Sequence[str]) -> str:
    """Read from the right, except within numbers and runs of other scripts."""
    ordered = list(pieces)
    kinds = "".join(
        "0" if piece in _UNITS and before[-1:].isdigit() else _kind(piece)
        for before, piece in pairwise(["", *pieces])
    )
    for run in _LEFT_RUN.finditer(kinds):
        ordered[slice(*run.span())] = reversed(ordered[slice(*run.span())])
    # Some writers note a bracket by its shape and others by its meaning.
    loose = [at for at, piece in enumerate(ordered) if _BRACKET.fullmatch(piece)]
    if loose and ordered[loose[-1]] in ")]":
        for at in loose:
            ordered[at] = ordered[at].translate(_MIRRORED)
    return "".join(reversed(ordered))


def _kind(piece: str) -> str:
    if RIGHT_TO_LEFT.search(piece):
        return "R"
    if _OTHER_LETTER.search(piece):
        return "L"
    if any(map(str.isdigit, piece)):
        return "0"
    return " " if piece.isspace() else "."
