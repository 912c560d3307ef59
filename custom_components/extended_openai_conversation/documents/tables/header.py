"""Find a table's header, if it has one, and name its columns."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
import unicodedata

from ..formats.tables import HEADER_SEARCH_ROWS, header_index
from .columns import kind_of, shown
from .model import Cell, Conventions, Row

_YEARS = range(1900, 2101)


def find_header(rows: Sequence[Row], home: Conventions) -> tuple[int, bool]:
    """Return where among its first rows a table starts, and if that is a header."""
    kinds = [[kind_of(cell, home) for cell in cells] for _, cells in rows]
    start = header_index([*map(shown, cells)] for _, cells in rows)
    usual = [
        Counter(
            row[at]
            for row in kinds[start + 1 :]
            if row[at : at + 1] not in ([], ["empty"])
        )
        for at in range(max(map(len, kinds)))
    ]
    below = [max(count, key=count.__getitem__, default="empty") for count in usual]

    def looks_like_header(at: int) -> bool:
        """Compare each cell with its column: a header's differ, and data agrees."""
        pairs = [
            (own, column)
            for own, column in zip(kinds[at], below, strict=False)
            if own != "empty" and column in ("number", "date")
        ]
        agreeing = sum(own == column for own, column in pairs)
        return len(pairs) > 2 * agreeing

    def filled(at: int) -> int:
        return sum(kind != "empty" for kind in kinds[at])

    # A block such as "Account,12345" can be as wide as a narrow table below it.
    for at in range(start + 1, min(HEADER_SEARCH_ROWS, len(rows) - 1)):
        after_gap = rows[at][0] > rows[at - 1][0] + 1
        widest_above = max(map(filled, range(at)))
        if (
            set(kinds[at]) <= {"text", "empty"}
            and looks_like_header(at)
            and (
                filled(at) > widest_above or (after_gap and filled(at) == widest_above)
            )
            and not _has_data_under_header(rows[start:at], kinds[start:at])
        ):
            return at, True
    only_text = set(kinds[start]) <= {"text", "empty"}
    return start, only_text or looks_like_header(start) or _counts_up(rows[start][1])


def _has_data_under_header(rows: Sequence[Row], kinds: Sequence[Sequence[str]]) -> bool:
    """Return whether these rows are a table of their own, which must not be skipped."""
    words = [kind for kind in kinds[0] if kind != "empty"]
    with_values = sum(bool({"number", "date"} & set(row)) for row in kinds[1:])
    starts_with_dates = sum(row[0] == "date" for row in kinds) > 1
    return starts_with_dates or (
        len(words) > 1 and set(words) == {"text"} and with_values == len(rows) - 1 > 1
    )


def _counts_up(cells: Sequence[Cell]) -> bool:
    """Return whether a row's numbers are years or months that head its columns."""
    texts = [shown(cell) for cell in cells]
    if any(
        text[:1] in "-0123456789" and not text.isdecimal() for text in texts if text
    ):
        return False
    numbers = [int(text) for text in texts if text.isdecimal()]
    steps = {b - a for a, b in pairwise(numbers)}
    if all(number in _YEARS for number in numbers):
        return len(steps) == 1 and 0 < abs(min(steps)) <= 5
    return len(numbers) >= 4 and steps == {1}


def column_names(header: Sequence[Cell], width: int) -> list[str]:
    """Return each header cell as it is written, or c1, c2... No two are alike."""
    names: dict[str, str] = {}
    for at in range(width):
        written = shown(header[at]).replace("\0", "") if at < len(header) else ""
        stem = name = (
            unicodedata.normalize("NFC", " ".join(written.split())) or f"c{at + 1}"
        )
        number = 1
        while name.lower() in names:
            number += 1
            name = f"{stem} {number}"
        names[name.lower()] = name
    return list(names.values())
