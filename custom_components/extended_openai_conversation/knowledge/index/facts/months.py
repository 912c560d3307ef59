"""Find the months and years that a question or a path names."""

import re
from typing import NamedTuple

from ....documents.tables.locales import months
from ..text.terms import words

_YEAR = r"(?<!\d)(?:19|20)\d\d(?!\d)"
_NUMBER = r"(0?[1-9]|1[0-2])"
# As in 03.2026, 2026-03 and 3月. In 03/04/2026 either number may be the month.
_IN_FIGURES = re.compile(
    rf"(?<![\d/-]){_NUMBER}[./-]{_YEAR}|{_YEAR}[-_/]{_NUMBER}(?!\d)|(?<!\d){_NUMBER}[月월]"
)
_SHORT_CHARS = 3
_MAY = 5


class Period(NamedTuple):
    """Either set may be empty."""

    years: frozenset[int]
    months: frozenset[int]
    names: frozenset[str]
    """The words, in lower case, that were taken for years and months."""


def period_in(text: str, language: str) -> Period:
    """Read months in a language, and in the commonest others. This blocks."""
    years = re.findall(_YEAR, text)
    known, found = months(None, language), words(text)
    named = {
        word: known[word]
        for word, following in zip(found, [*found[1:], ""], strict=False)
        if word in known
        # Short forms such as "set" and "out" are mostly other words, as is "may".
        and (
            len(word) > _SHORT_CHARS
            or following in years
            or (known[word] == _MAY and word.title() in text)
        )
    }
    numbers = (int("".join(groups)) for groups in _IN_FIGURES.findall(text))
    return Period(
        frozenset(map(int, years)),
        frozenset((*numbers, *named.values())),
        frozenset((*years, *named)),
    )


def month_in_path(path: str, language: str) -> str | None:
    """Return the first day of the month that a path such as gas/2026-03.pdf names."""
    if re.search(_YEAR, path):
        years, numbers, _ = period_in(path, language)
        if len(years) == len(numbers) == 1:
            return f"{min(years)}-{min(numbers):02}-01"
    return None
