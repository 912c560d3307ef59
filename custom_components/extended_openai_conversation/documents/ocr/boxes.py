"""Say where the words of a recognised line stand on the page."""

from collections.abc import Iterator

from ..boxes import PIECE, SCALE
from ..model import Box
from .lines import StripText

# In heights of the strip, which has a margin.
_HALF_LETTER, _HALF_HEIGHT = 0.25, 0.42


def boxes_of(line: StripText, size: tuple[int, int]) -> Iterator[Box]:
    """Yield a line's words, in a picture of this size."""
    strip, (width, height) = line.strip, size
    text = "".join(character[0] for character, _ in line.places)
    margin = strip.height * _HALF_LETTER
    down = 1j * strip.height * _HALF_HEIGHT
    for piece in PIECE.finditer(f"{text} "):
        start = (line.places[piece.start(1)][1] - 0.5) * strip.length - margin
        end = (line.places[piece.end(1) - 1][1] - 0.5) * strip.length + margin
        corners = []
        for offset in (start - down, end - down, end + down, start + down):
            point = strip.centre + offset * strip.direction
            corners += [point.real / width, point.imag / height]
        yield Box(piece[0], [round(one * SCALE) for one in corners])
