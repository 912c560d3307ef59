"""The speed and memory of `search`, at 100,000 pages."""

from .search import has_xquad, run_speed


def run() -> None:
    """Print the figures."""
    if has_xquad():
        run_speed(100_000)
