"""Find the lines of text in a picture, as strips that may lie at any angle."""

from cmath import phase, rect
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise, product
import math

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageStat

from .network import Network

# The detector takes sides that are multiples of this.
_STRIDE = 32
# It needs about 450 bytes a pixel, so it is given a large page in tiles.
_TILE_WIDTH, _TILE_PIXELS = 768, 260_000
_TILE_MARGIN = 24
_MIN_CONTRAST = 24
_TEXT = 0.3
_SURE = 0.5
_MIN_CORE_PIXELS = 2
# It marks the core of a line, which is grown by this much of area over perimeter.
_GROWTH = 1.6
# A shape that is less long than this many times its thickness shows no direction.
_OBLONG = 3
# In heights. Strips that overlap by less share only their margins.
_OVERLAP = 0.2


@dataclass(frozen=True, slots=True)
class Strip:
    """A rectangle in a picture. Points are complex numbers, with y downwards."""

    centre: complex
    direction: complex
    """The way that its text runs, of length 1."""
    length: float
    height: float

    @property
    def is_oblong(self) -> bool:
        """Return whether it is long enough to tell which way the text runs."""
        return self.length > 2 * self.height

    def turned(self) -> Strip:
        """Return the same strip, read from its other end."""
        return replace(self, direction=-self.direction)

    def scaled(self, scale: float) -> Strip:
        """Return the same strip in a copy of the picture at another size."""
        return Strip(
            self.centre * scale,
            self.direction,
            self.length * scale,
            self.height * scale,
        )

    def cut(self, image: Image.Image, size: tuple[int, int]) -> Image.Image:
        """Return this part of a picture, level and at a size."""
        # Sampling straight at a smaller size would lose thin strokes.
        factor = max(round(self.height / size[1]), 1)
        width, height = size[0] * factor, size[1] * factor
        along = self.direction * self.length / width
        down = self.direction * 1j * self.height / height
        corner = self.centre - (along * width + down * height) / 2
        # What lies beyond the picture's edge must not look like a stroke.
        ground = image.resize((9, 9), Image.Resampling.NEAREST)
        return image.transform(
            (width, height),
            Image.Transform.AFFINE,
            (along.real, down.real, corner.real, along.imag, down.imag, corner.imag),
            Image.Resampling.BILINEAR,
            fillcolor=tuple(ImageStat.Stat(ground).median),
        ).reduce(factor)


def find(
    detector: Network, image: Image.Image, scale: float, direction: complex = 1
) -> list[Strip]:
    """Return the lines in a picture, looked at in a scale and turned to a direction."""
    across, down = abs(direction.real), abs(direction.imag)
    width, height = (
        math.ceil((one * across + other * down) * scale / _STRIDE) * _STRIDE
        for one, other in (image.size, image.size[::-1])
    )
    small = image.resize(
        (max(round(image.width * scale), 1), max(round(image.height * scale), 1)),
        Image.Resampling.BILINEAR,
    )
    view = Strip(complex(*small.size) / 2, direction, width, height)
    chances = _chances(detector, view.cut(small, (width, height)))
    middle = complex(width, height) / 2
    return [
        Strip(
            complex(*image.size) / 2 + (strip.centre - middle) * direction / scale,
            strip.direction * direction,
            strip.length / scale,
            strip.height / scale,
        )
        for shape in _shapes(chances)
        if (strip := _around(shape))
    ]


def joined(strips: list[Strip], direction: complex) -> list[Strip]:
    """Join the pieces of a line that overlap, or their letters would be read twice."""
    done: list[Strip] = []
    for strip in sorted(strips, key=lambda one: (one.centre / direction).real):
        for index, before in enumerate(done):
            if whole := _joined(before, strip):
                done[index] = whole
                break
        else:
            done.append(strip)
    return done


def _joined(one: Strip, other: Strip) -> Strip | None:
    long, short = (one, other) if one.length > other.length else (other, one)
    offset = (short.centre - long.centre) / long.direction
    low, high = sorted((one.height, other.height))
    overlap = (one.length + other.length) / 2 - abs(offset.real)
    if abs(offset.imag) > high / 4 or high > 1.5 * low or overlap < low * _OVERLAP:
        return None
    first = min(-long.length / 2, offset.real - short.length / 2)
    last = max(long.length / 2, offset.real + short.length / 2)
    top = min(-long.height / 2, offset.imag - short.height / 2)
    bottom = max(long.height / 2, offset.imag + short.height / 2)
    centre = long.centre + complex(first + last, top + bottom) / 2 * long.direction
    return Strip(centre, long.direction, last - first, bottom - top)


def main_direction(strips: list[Strip]) -> complex:
    """Return the direction of most of the text, or the opposite one."""
    # Squaring makes opposite directions the same.
    votes = [(s.direction**2, s.length) for s in strips if s.is_oblong]
    rough = sum(vote * weight for vote, weight in votes)
    agreed = sum(
        vote * weight for vote, weight in votes if (vote / (rough or 1)).real > 0
    )
    return rect(1, phase(agreed) / 2)


def _chances(detector: Network, image: Image.Image) -> NDArray[np.float32]:
    """Return how likely each pixel is to be in the core of a line."""
    chances = np.zeros((image.height, image.width), np.float32)
    columns = math.ceil(image.width / _TILE_WIDTH)
    rows = math.ceil(image.width / columns * image.height / _TILE_PIXELS)
    for (x, left, right, width), (y, top, bottom, height) in product(
        _spans(image.width, columns), _spans(image.height, rows)
    ):
        tile = image.crop((x, y, x + width, y + height))
        if np.ptp(tile.convert("L").getextrema()) >= _MIN_CONTRAST:
            found = detector.run(tile)[0]
            chances[top:bottom, left:right] = found[
                top - y : bottom - y, left - x : right - x
            ]
    return chances


def _spans(side: int, count: int) -> Iterator[tuple[int, int, int, int]]:
    """Yield where each tile starts, the range that is taken from it, and its size.

    All have one size, so that each fits into the memory of the one before.
    """
    size = (
        math.ceil((side + (count - 1) * 2 * _TILE_MARGIN) / count / _STRIDE) * _STRIDE
    )
    starts = [(side - size) * n // max(count - 1, 1) for n in range(count)]
    seams = [(one + size + other) // 2 for one, other in pairwise(starts)]
    for start, (low, high) in zip(starts, pairwise([0, *seams, side]), strict=True):
        yield start, low, high, size


def _shapes(chances: NDArray[np.float32]) -> Iterator[NDArray[np.complex128]]:
    """Yield the pixels of each connected shape that is likely to be text."""
    edges = np.diff(chances > _TEXT, axis=1, prepend=False, append=False)
    rows, columns = np.nonzero(edges)
    rows, starts, ends = rows[::2], columns[::2], columns[1::2]
    # Each run of pixels touches a range of the runs in the row above.
    pitch = chances.shape[1] + 2
    firsts = np.searchsorted(rows * pitch + ends, (rows - 1) * pitch + starts)
    lasts = np.searchsorted(rows * pitch + starts, (rows - 1) * pitch + ends, "right")
    parents = list(range(len(rows)))

    def root(run: int) -> int:
        while parents[run] != run:
            parents[run] = parents[parents[run]]
            run = parents[run]
        return run

    for run, touching in enumerate(map(range, firsts, lasts, strict=True)):
        for above in touching:
            parents[root(run)] = root(above)
    labels = np.repeat([root(run) for run in range(len(rows))], ends - starts)
    order = np.argsort(labels, kind="stable")
    ys, xs = np.nonzero(chances > _TEXT)
    for shape in np.split(order, np.flatnonzero(np.diff(labels[order])) + 1):
        if len(shape) and chances[ys[shape], xs[shape]].mean() > _SURE:
            yield xs[shape] + 1j * ys[shape] + (0.5 + 0.5j)


def _around(points: NDArray[np.complex128]) -> Strip | None:
    """Return the line whose core is these pixels."""
    offsets = points - points.mean()
    spread, skew = (abs(offsets) ** 2).sum(), (offsets**2).sum()
    oblong = spread + abs(skew) > _OBLONG**2 * (spread - abs(skew))
    direction = rect(1, phase(skew) / 2) if oblong else 1
    level = points / direction
    low = complex(level.real.min(), level.imag.min())
    high = complex(level.real.max(), level.imag.max())
    length, height = (high - low).real + 1, (high - low).imag + 1
    if min(length, height) <= _MIN_CORE_PIXELS:
        return None
    growth = _GROWTH * length * height / (length + height)
    return Strip(
        (low + high) / 2 * direction, direction, length + growth, height + growth
    )
