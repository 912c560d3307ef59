"""An invented household's files, for tests, benchmarks and the demo.

The Carters are an English-speaking family in Germany. Their questions and answers are
model-labelled, and those that depend on generated figures are worked out with them.
"""

from . import figures, manuals, notes, papers
from .household import Household, Question

__all__ = ["Household", "Question", "generate"]


def generate(year: int, log_lines: int = 120_000) -> Household:
    """Return a year's files, which are the same each time."""
    home = Household(year)
    manuals.add(home)
    papers.add(home)
    notes.add(home)
    figures.add(home, log_lines)
    return home
