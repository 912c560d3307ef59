"""Read the text in one strip, and judge how far it can be trusted."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple
from unicodedata import east_asian_width

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from .network import Network
from .strips import Strip

_HEIGHT = 48
# The recogniser names a character, or none, for each step of this many pixels.
_STEP = 8
# Its memory grows with the width. No page has longer lines.
_MAX_WIDTH = 4800
# How far from where it is named a character's ink may begin, and end.
_NEAR, _NEAR_WIDE, _FAR = 6, 20, 28
# Lower ink is a rule, a row of dots or dirt.
_MIN_LETTER_HEIGHT = 10
# The detector joins level lines of two columns across a gap as narrow as this.
_GUTTER, _MIN_COLUMN = 24, 300


class StripPhrase(NamedTuple):
    """Text, and how far along its strip it begins and ends, from 0 to 1."""

    text: str
    start: float
    end: float


@dataclass(frozen=True, slots=True)
class StripText:
    """What was read in a strip."""

    strip: Strip
    text: str
    confidence: float
    ink: int
    """The width of all that looks like letters."""
    unread: int
    """How much of that gave no character. The model skips letters it does not know."""
    places: tuple[tuple[str, float], ...]
    """Each character, and how far along the strip its middle is, from 0 to 1."""
    phrases: tuple[StripPhrase, ...]
    """The text, in several parts if the strip runs through several columns."""

    @property
    def merit(self) -> float:
        """Return from 0 to 1 how well it was read."""
        return self.confidence * (1 - self.unread / max(self.ink, 1))


class LineReader:
    """Reads the strips of one picture."""

    def __init__(self, recogniser: Network, image: Image.Image) -> None:
        """Use the recogniser's characters, which come after a blank."""
        self._recogniser = recogniser
        self._image = image
        self._characters = ["", *recogniser.characters, " "]

    def read(self, strip: Strip, stretch: float = 1) -> StripText:
        """Return the text in a strip, which may be widened first."""
        steps = round(stretch * strip.length / strip.height * _HEIGHT / _STEP)
        width = min(max(steps, 2) * _STEP, _MAX_WIDTH)
        picture = strip.cut(self._image, (width, _HEIGHT))
        chances = self._recogniser.run(picture)
        best = chances.argmax(axis=1)
        # A character that lasts several steps is named in each.
        named = np.flatnonzero((best != 0) & (np.diff(best, prepend=0) != 0))
        characters = {int(step): self._characters[best[step]] for step in named}
        text = " ".join("".join(characters.values()).split())
        marks = {step: one for step, one in characters.items() if not one.isspace()}
        confidence = np.mean([chances[step, best[step]] for step in marks] or [0])
        ink = _ink(picture)
        return StripText(
            strip,
            text,
            float(confidence),
            ink=int(ink.sum()),
            unread=int((ink & ~_explained(ink, marks)).sum()),
            places=tuple((one, _middle(at) / width) for at, one in characters.items()),
            phrases=tuple(_phrases(ink, characters)),
        )


def _middle(step: int) -> int:
    return step * _STEP + _STEP // 2


def _phrases(
    ink: NDArray[np.bool_], characters: dict[int, str]
) -> Iterator[StripPhrase]:
    """Yield a strip's text, cut at each gap that could lie between two columns."""
    written = ink.copy()
    # A full stop or a hyphen is too low to count as ink.
    written[[_middle(at) for at, one in characters.items() if not one.isspace()]] = True
    cuts = [
        start
        for start, end in _runs(~written)
        if end - start >= _GUTTER and min(start, len(ink) - end) > _MIN_COLUMN
    ]
    for start, end in pairwise([0, *cuts, len(ink)]):
        within = (one for at, one in characters.items() if start <= _middle(at) < end)
        if words := "".join(within).split():
            columns = (start + np.flatnonzero(written[start:end])) / len(ink)
            yield StripPhrase(" ".join(words), float(columns[0]), float(columns[-1]))


def _ink(picture: Image.Image) -> NDArray[np.bool_]:
    """Return which columns of a strip are part of something as tall as a letter."""
    shades = np.asarray(picture.convert("L"), np.float32)[_HEIGHT // 6 : -_HEIGHT // 6]
    contrast = abs(shades - np.median(shades))
    dark = contrast > np.percentile(contrast, 98) / 2
    dark[dark.mean(axis=1) > 0.9] = False  # Underlined, or in a table.
    ink = np.asarray(dark.any(axis=0))
    for start, end in _runs(ink):
        ink[start:end] = dark[:, start:end].any(axis=1).sum() >= _MIN_LETTER_HEIGHT
    return ink


def _explained(ink: NDArray[np.bool_], marks: dict[int, str]) -> NDArray[np.bool_]:
    """Return which columns belong to a character that was read."""
    explained = np.zeros_like(ink)
    starts, ends = _runs(ink).T
    for step, character in marks.items():
        at = _middle(step)
        near = _NEAR_WIDE if east_asian_width(character) in "WF" else _NEAR
        touched = np.flatnonzero((starts < at + near) & (ends > at - near))
        if len(touched):
            start, end = starts[touched[0]], ends[touched[-1]]
            explained[max(start, at - _FAR) : min(end, at + _FAR)] = True
    return explained


def _runs(flags: NDArray[np.bool_]) -> NDArray[np.intp]:
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)
