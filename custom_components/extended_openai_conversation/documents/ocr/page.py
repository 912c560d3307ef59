"""Read a page, whichever way up it is, and leave out what cannot be trusted."""

from collections.abc import Callable
from heapq import nlargest
from operator import attrgetter
from statistics import fmean

from PIL import Image

from ..layout import Word, text_lines
from ..model import Recognition
from .boxes import boxes_of
from .lines import Line, LineReader
from .looks import CLOSEST_PIXELS, find_lines, low_height
from .model import DETECTOR, RECOGNISER
from .network import Network
from .strips import Strip, joined, main_direction

# Lines that are lower than this are read from a larger copy of the page.
_SHARP_HEIGHT, _READING_PIXELS = 28, 8_000_000
_FONT_SHARE = 0.7
_TRIAL_LINES = 3
_MAX_LINES = 2000
# Merits of a line, from 0 to 1.
_POOR, _STRAY, _DOUBTFUL, _GOOD, _FLAWLESS = 0.5, 0.65, 0.8, 0.85, 0.95
# Of a page's ink. Worn receipts stay below this.
_LETTERS_MISSING = 0.08
# Of a page in two scripts, at least this much is flawless.
_MIN_SHARE = 0.25
# In pixels at the height of reading: one letter, and some four.
_LETTER_OF_INK, _WORD_OF_INK = 8, 60
_STRETCH = 1.2
_MIN_WORD = 3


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
    if _merit(lines) < _GOOD:
        turned = [reader.read(line.strip.turned()) for line in lines]
        if _merit(turned) > _merit(lines):
            lines, direction = turned, -direction
            strips = [strip.turned() for strip in strips]
    lines += map(reader.read, strips[_TRIAL_LINES:])
    lines = [_improved(reader, line) for line in lines]
    kept, has_gaps = _trusted(lines)
    words = sorted((_word(line, direction) for line in kept), key=attrgetter("top"))
    boxes = [box for line in kept for box in boxes_of(line, image.size)]
    return Recognition("\n".join(text_lines(words)), has_gaps or is_cut, boxes)


def _word(line: Line, direction: complex) -> Word:
    """Return where a line stands on the upright page, without the strip's margin."""
    strip = line.strip
    centre, margin = strip.centre / direction, strip.height * (1 - _FONT_SHARE)
    reach = complex(max(strip.length - margin, margin), strip.height - margin) / 2
    if abs((strip.direction / direction).imag) > 0.7:  # It runs up the edge.
        reach = complex(reach.imag, reach.imag)
    start, end = centre - reach, centre + reach
    return Word(start.real, start.imag, end.real, end.imag, f" {line.text}")


def _along(strip: Strip, direction: complex) -> Strip:
    return strip.turned() if (strip.direction / direction).real < 0 else strip


def _merit(lines: list[Line]) -> float:
    return fmean(line.merit for line in lines)


def _improved(reader: LineReader, line: Line) -> Line:
    """Read a line again if it lost a narrow letter, or runs against the rest."""
    if line.merit > _GOOD and line.unread > _LETTER_OF_INK:
        return max(line, reader.read(line.strip, _STRETCH), key=attrgetter("merit"))
    if line.merit < _POOR and line.strip.is_oblong:
        turned = reader.read(line.strip.turned())
        if turned.merit > _GOOD:
            return turned
    return line


def _trusted(lines: list[Line]) -> tuple[list[Line], bool]:
    """Return the lines to believe, and whether any writing is left out.

    In a script that it does not know, the model is sure of the digits and of letters
    that look Latin, and passes over the rest. The ink that it passed over shows this.
    """
    writing = [one for one in lines if one.strip.is_oblong and one.ink > _WORD_OF_INK]
    ink = sum(line.ink for line in writing)
    if sum(line.merit * line.ink for line in writing) < _DOUBTFUL * ink:
        kept = [line for line in lines if line.merit > _FLAWLESS]
    else:
        kept = list(filter(_is_credible, lines))
    # It also finds a letter or two in leaves and clouds.
    if sum(line.ink for line in kept) < _MIN_SHARE * ink or not any(
        line.merit > _GOOD and sum(map(str.isalnum, line.text)) >= _MIN_WORD
        for line in kept
    ):
        return [], len(writing) > 1
    lost = set(writing).difference(kept)
    return kept, any(line.ink > 2 * _WORD_OF_INK for line in lost) or (
        sum(line.unread for line in writing) > _LETTERS_MISSING * ink
    )


def _is_credible(line: Line) -> bool:
    if line.unread > _WORD_OF_INK:
        return line.merit > _POOR
    return line.confidence > (_POOR if len(line.text) >= _MIN_WORD else _STRAY)
