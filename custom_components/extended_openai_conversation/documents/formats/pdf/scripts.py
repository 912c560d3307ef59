"""Text that runs from right to left, or downward. PDFium only guesses at its order."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
import re
from unicodedata import combining

from ...layout import PlacedWord
from ...layout.direction import LETTERS, RIGHT_TO_LEFT
from .characters import NOTHING

TOKEN = re.compile(
    rf"[{LETTERS}]+|[^\W{LETTERS}]+(?:[.,:/-][^\W{LETTERS}]+)*|[^\s{NOTHING}]"
)
"""What has one direction throughout: a word, a number or a sign."""

_LAM_ALEF = re.compile("\u0644[\u0622\u0623\u0625\u0627]")
_EAST_ASIAN = re.compile("[\u2e80-\u9fff\uff00-\uffef]")
_MIN_DOWNWARD = 4

type Piece = tuple[str, float, float]
"""Text, with its left and right edge."""


def pieces_of(characters: list[Piece], gap: float) -> list[Piece]:
    """Return a token in the order to read it in, cut where a gap is this wide."""
    glyphs = [
        ("".join(map(itemgetter(0), group)), left, right)
        for (left, right), group in groupby(characters, itemgetter(1, 2))
    ]
    if RIGHT_TO_LEFT.match(characters[0][0]):
        glyphs = _from_the_right(glyphs)
    pieces = glyphs[:1]
    for text, left, right in glyphs[1:]:
        before, start, end = pieces[-1]
        if max(left - end, start - right) < gap:
            pieces[-1] = before + text, min(start, left), max(end, right)
        else:
            pieces.append((text, left, right))
    return pieces


def _from_the_right(glyphs: list[Piece]) -> list[Piece]:
    """Sort the glyphs by place, with each vowel's mark after its letter."""
    letters = [left + right for text, left, right in glyphs if not combining(text[-1])]

    def place(glyph: Piece) -> tuple[float, bool]:
        middle = glyph[1] + glyph[2]
        if is_mark := bool(combining(glyph[0][-1])):
            middle = min(letters or [middle], key=lambda other: abs(other - middle))
        return -middle, is_mark

    # PDFium reverses the letters that share one glyph.
    glyphs = [(t if _LAM_ALEF.match(t) else t[::-1], a, b) for t, a, b in glyphs]
    return sorted(glyphs, key=place)


def take_downward(words: list[PlacedWord]) -> list[str]:
    """Remove the characters that stand one under the other, and return their lines."""
    runs = [run for run in _stacked(words) if len(run) >= _MIN_DOWNWARD]
    if runs:
        taken = {word for run in runs for word in run}
        words[:] = [word for word in words if word not in taken]
    return ["".join(word.text for word in run) for run in runs]


def _stacked(words: list[PlacedWord]) -> Iterator[list[PlacedWord]]:
    run: list[PlacedWord] = []
    for word in words:
        if not _EAST_ASIAN.fullmatch(word.text):
            continue
        slack = (word.bottom - word.top) / 6
        if run and not (
            abs(word.left - run[-1].left) < 3 * slack
            and abs(word.top - run[-1].bottom) < slack
        ):
            yield run
            run = []
        run.append(word)
    yield run
