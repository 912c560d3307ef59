"""Look at a picture no more closely than it takes to find its lines."""

import math

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from .network import Network
from .strips import Strip, find, main_direction

# The sizes at which the detector sees a picture: a photo first at the smallest, a page
# at the middle one, and small print at the largest.
_GLANCE_PIXELS = 250_000
_LOOK_PIXELS = 700_000
CLOSEST_PIXELS = 3_000_000
_MAX_ENLARGEMENT = 2
_MAX_CORRECTIONS = 2
# The height of a line as the detector sees it. Lower ones merge or are missed, and it
# takes a paragraph of print that is too small to see for one very high line.
_MIN_HEIGHT, _GOOD_HEIGHT, _AMPLE_HEIGHT, _MAX_HEIGHT = 15, 19, 32, 64
# Higher lines are no easier to find, and fall apart into words.
_ROOMY_HEIGHT = 40
_MAX_SKEW = math.radians(4)
_BLOCK = 32
_MIN_BLOCKS = 8


def find_lines(detector: Network, image: Image.Image) -> list[Strip]:
    """Return the lines of a picture, whatever their size and direction."""
    glance, scale, closest = (
        min(math.sqrt(pixels / math.prod(image.size)), _MAX_ENLARGEMENT)
        for pixels in (_GLANCE_PIXELS, _LOOK_PIXELS, CLOSEST_PIXELS)
    )
    spots = _fine_print(image)
    if len(spots) < _MIN_BLOCKS:
        strips = find(detector, image, glance)
        if not (low := low_height(strips)):
            return []
        if low * glance > _AMPLE_HEIGHT:
            return strips
        scale = min(scale, _ROOMY_HEIGHT / low)
    strips = find(detector, image, scale)
    missed = _missed(spots, [s for s in strips if s.height * scale < _MAX_HEIGHT])
    if scale < closest and missed >= max(_MIN_BLOCKS, len(spots) / 3):
        strips = find(detector, image, scale := closest)
    direction = complex(1)
    for _ in range(_MAX_CORRECTIONS):
        low, found = low_height(strips), main_direction(strips)
        if 0 < low * scale < _MIN_HEIGHT and scale < closest:
            scale = min(_GOOD_HEIGHT / low, closest)
        elif abs((found / direction).imag) < _MAX_SKEW:
            break
        strips = find(detector, image, scale, direction := found)
    return strips


def low_height(strips: list[Strip]) -> float:
    """Return the height of the smaller lines, or 0 if there are no lines."""
    heights = [strip.height for strip in strips if strip.is_oblong]
    return float(np.percentile(heights or [0], 10))


def _fine_print(image: Image.Image) -> NDArray[np.complex128]:
    """Return the centres of the blocks that have fine dark marks on a pale ground."""
    shades = np.asarray(image.convert("L"))
    rows, columns = (side // _BLOCK for side in shades.shape)
    blocks = (
        shades[: rows * _BLOCK, : columns * _BLOCK]
        .reshape(rows, _BLOCK, columns, _BLOCK)
        .swapaxes(1, 2)
        .reshape(rows * columns, _BLOCK**2)
    )
    paper = blocks.max(axis=1, keepdims=True)
    pale = (blocks > paper - paper // 7).mean(axis=1) > 0.5
    found = np.flatnonzero(pale & (paper[:, 0] > 100))
    dark = (blocks[found] < paper[found] // 3 * 2).reshape(-1, _BLOCK, _BLOCK)
    edges = [np.diff(dark, axis=axis).mean(axis=(1, 2)) for axis in (1, 2)]
    ys, xs = np.divmod(found[np.minimum(*edges) > 0.05], max(columns, 1))
    return np.asarray((xs + 1j * ys + (0.5 + 0.5j)) * _BLOCK)


def _missed(spots: NDArray[np.complex128], strips: list[Strip]) -> int:
    """Return how many of the spots are near no line."""
    for strip in strips:
        offsets = (spots - strip.centre) / strip.direction
        beside = abs(offsets.real) > strip.length / 2 + _BLOCK / 2
        spots = spots[beside | (abs(offsets.imag) > strip.height / 2 + _BLOCK / 2)]
    return len(spots)
