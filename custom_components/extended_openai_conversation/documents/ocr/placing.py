"""Say where the recognised lines would stand if the page lay flat and upright.

In a photo the lines are not parallel: they fan out with the perspective, and bend with
the paper. Turning the page as a whole would put a price beside the wrong item.
"""

from operator import attrgetter

import numpy as np
from numpy.typing import NDArray

from ..layout import PlacedWord
from .lines import StripPhrase, StripText
from .strips import Strip

_FONT_SHARE = 0.7
# A line that is steeper than this is a stamp, or runs up the edge.
_MAX_SLOPE = 0.3
# A line that strays this much from the slope around it counts for half.
_STRAY_SLOPE = 0.02
# In heights. A longer line shows its direction better, up to this length.
_TELLING_LENGTH = 12
# Draws the slopes towards level where few lines speak against that.
_STIFFNESS = 0.002
_REFITS, _STEPS = 3, 4

type _Numbers = NDArray[np.float64]


def placed(lines: list[StripText], direction: complex) -> list[PlacedWord]:
    """Return the lines from the top down, given the direction of most of them."""
    if not lines:
        return []
    centres = _levelled([line.strip for line in lines], direction)
    words = (
        _word(phrase, line.strip, centre, direction)
        for line, centre in zip(lines, centres, strict=True)
        for phrase in line.phrases
    )
    return sorted(words, key=attrgetter("top"))


def _word(
    phrase: StripPhrase, strip: Strip, centre: complex, direction: complex
) -> PlacedWord:
    """Return a phrase's box without the strip's margin, which would fill a gutter."""
    text, *ends = phrase
    half, along = strip.height * _FONT_SHARE / 2, strip.direction / direction
    left, right = sorted((end - 0.5) * strip.length * along.real for end in ends)
    if abs(along.imag) > 0.7:  # It runs up the edge.
        left, right = -half, half
    start, end = centre + complex(left, -half), centre + complex(right, half)
    return PlacedWord(start.real, start.imag, end.real, end.imag, f" {text}")


def _levelled(strips: list[Strip], direction: complex) -> list[complex]:
    """Return each centre at the height where its row crosses the middle of the page."""
    centres = np.array([strip.centre for strip in strips]) / direction
    reach = max(*abs(centres - centres.mean()), *(one.length / 2 for one in strips))
    points = (centres - centres.mean()) / reach
    x, y = points.real, points.imag
    factors = _fit(_terms(x, y), strips, direction)
    for step in range(_STEPS):
        y = y - _terms(x * (1 - (step + 0.5) / _STEPS), y) @ factors * x / _STEPS
    return list(map(complex, (x + 1j * y) * reach))


def _terms(x: _Numbers, y: _Numbers) -> _Numbers:
    """Return what the slope at each of these points is a sum of."""
    return np.column_stack([np.ones_like(x), x, y, x * y, y * y])


def _fit(terms: _Numbers, strips: list[Strip], direction: complex) -> _Numbers:
    """Return the factors of the terms that best give the slopes of the strips."""
    slopes = np.tan(np.angle([strip.direction / direction for strip in strips]))
    lengths = np.array([one.length / one.height * one.is_oblong for one in strips])
    worth = np.minimum(lengths / _TELLING_LENGTH, 1) ** 2 * (abs(slopes) < _MAX_SLOPE)
    weights, stiffness = worth, _STIFFNESS * np.identity(terms.shape[1])
    for _ in range(_REFITS):
        weighted = terms.T * weights
        factors = np.linalg.solve(weighted @ terms + stiffness, weighted @ slopes)
        weights = worth / (1 + ((slopes - terms @ factors) / _STRAY_SLOPE) ** 2)
    return factors
