"""Seeded property tests. FUZZ=50 tries fifty times as many inputs, and new ones."""

from itertools import pairwise
import os

from hypothesis import HealthCheck, settings, strategies as st

_FACTOR = int(os.environ.get("FUZZ", "1"))


def examples(count):
    """Return the settings of a test that tries so many inputs."""
    return settings(
        max_examples=count * _FACTOR,
        derandomize=_FACTOR == 1,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )


def made_of(*bits, most=12):
    """Return a strategy for texts that are joined from these bits."""
    return st.lists(st.sampled_from(bits), max_size=most).map("".join)


CUTS = st.lists(st.integers(1, 9), min_size=1, max_size=6)


def cut(whole, sizes):
    """Return something in pieces, whose sizes repeat."""
    points = [0]
    while points[-1] < len(whole):
        points.append(points[-1] + sizes[len(points) % len(sizes)])
    return [whole[start:end] for start, end in pairwise(points)]
