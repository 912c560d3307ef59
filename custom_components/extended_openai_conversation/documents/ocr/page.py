"""Read a page, whichever way up it is, and leave out what cannot be trusted."""

from collections.abc import Callable
from heapq import nlargest
from operator import attrgetter
from statistics import fmean

from PIL import Image

from ..layout import text_lines
from ..model import Recognition
from .boxes import boxes_of
from .lines import LineReader, StripText
from .looks import CLOSEST_PIXELS, find_lines, low_height
from .model import DETECTOR, RECOGNISER
from .network import Network
from .placing import placed
from .strips import Strip, joined, main_direction
from .trust import GOOD, POOR, trusted

# Lines that are lower than this are read from a larger copy of the page.
_SHARP_HEIGHT, _READING_PIXELS = 28, 8_000_000
_TRIAL_LINES = 3
_MAX_LINES = 2000
# In pixels at the height of reading.
_LETTER_OF_INK = 8
_STRETCH = 1.2


def read(
    load: Callable[[int], Image.Image], detector_fd: int, recogniser_fd: int
) -> Recognition:
    """Return what is written on a page. `load` gives it within so many pixels."""
    image = load(CLOSEST_PIXELS)
    if not (strips := find_lines(Network(DETECTOR, detector_fd), image)):
        return Recognition("")
    was_shrunk = image.width * image.height > 0.99 * CLOSEST_PIXELS
    if was_shrunk and low_height(strips) < _SHARP_HEIGHT:
        width, image = image.width, load(_READING_PIXELS)
        strips = [strip.scaled(image.width / width) for strip in strips]
    is_cut = len(strips) > _MAX_LINES
    strips = nlargest(_MAX_LINES, strips, key=attrgetter("length"))
    direction = main_direction(strips)
    # With the longest first, each line fits into the memory of the one before.
    strips = sorted(
        (_along(strip, direction) for strip in joined(strips, direction)),
        key=lambda strip: -strip.length / strip.height,
    )
    reader = LineReader(Network(RECOGNISER, recogniser_fd), image)
    lines = [reader.read(strip) for strip in strips[:_TRIAL_LINES]]
    if _merit(lines) < GOOD:
        turned = [reader.read(line.strip.turned()) for line in lines]
        if _merit(turned) > _merit(lines):
            lines, direction = turned, -direction
            strips = [strip.turned() for strip in strips]
    lines += map(reader.read, strips[_TRIAL_LINES:])
    lines = [_improved(reader, line) for line in lines]
    kept, has_gaps = trusted(lines)
    text = "\n".join(text_lines(placed(kept, direction)))
    boxes = [box for line in kept for box in boxes_of(line, image.size)]
    return Recognition(text, has_gaps or is_cut, boxes)


def _along(strip: Strip, direction: complex) -> Strip:
    return strip.turned() if (strip.direction / direction).real < 0 else strip


def _merit(lines: list[StripText]) -> float:
    return fmean(line.merit for line in lines)


def _improved(reader: LineReader, line: StripText) -> StripText:
    """Read a line again if it lost a narrow letter, or runs against the rest."""
    if line.merit > GOOD and line.unread > _LETTER_OF_INK:
        return max(line, reader.read(line.strip, _STRETCH), key=attrgetter("merit"))
    if line.merit < POOR and line.strip.is_oblong:
        turned = reader.read(line.strip.turned())
        if turned.merit > GOOD:
            return turned
    return line
