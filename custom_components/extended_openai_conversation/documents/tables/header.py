"""Find a table's header, if it has one, and name its columns."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
import re
import unicodedata

from ..formats.tables import header_index
from .columns import kind_of, shown
from .model import Cell, Conventions, Row
from .numbers import parse_number

_MAX_TITLE_ROWS = 50
_YEARS = range(1900, 2101)
# Such as 2026, 01.2026 or "2026 Plan". An amount of 2000 is too common.
_PERIOD = re.compile(r"(?:[01]?\d\.)?20[1-4]\d(?: [^\W\d]+)?")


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

    def is_row_of_words(at: int) -> bool:
        return set(kinds[at]) <= {"text", "empty"} and looks_like_header(at)

    # A block such as "Account,12345" can be as wide as a narrow table below it.
    for at in range(start + 1, min(_MAX_TITLE_ROWS, len(rows) - 1)):
        after_gap = rows[at][0] > rows[at - 1][0] + 1
        widest_above = max(map(filled, range(at)))
        if (
            is_row_of_words(at)
            and (
                filled(at) > widest_above or (after_gap and filled(at) == widest_above)
            )
            and not _has_data_under_header(rows[start:at], kinds[start:at])
        ):
            return at, True
    if set(kinds[start]) <= {"text", "empty"} or (
        names_periods(rows[start][1])
        and not any(names_periods(cells) for _, cells in rows[start + 1 : start + 2])
    ):
        return start, True
    if start + 2 < len(rows) and is_row_of_words(start + 1) and filled(start + 1) > 2:
        return start + 1, True  # Below a title such as "Account,123,From,2026-01-01".
    if looks_like_header(start):
        return start, True
    if start and filled(start - 1) > 1 and is_row_of_words(start - 1):
        return start - 1, True  # It names only the first few columns.
    # The first records may have too few cells to have been taken for the start.
    while (
        start
        and all(
            own in ("empty", column)
            for own, column in zip(kinds[start - 1], below, strict=False)
        )
        and {"number", "date"} <= set(kinds[start - 1])
    ):
        start -= 1
    return start, False


def _has_data_under_header(rows: Sequence[Row], kinds: Sequence[Sequence[str]]) -> bool:
    """Return whether these rows are a table of their own, which must not be skipped."""
    words = [kind for kind in kinds[0] if kind != "empty"]
    with_values = sum(bool({"number", "date"} & set(row)) for row in kinds[1:])
    starts_with_dates = sum(row[0] == "date" for row in kinds) > 1
    return starts_with_dates or (
        len(words) > 1 and set(words) == {"text"} and with_values == len(rows) - 1 > 1
    )


def names_periods(cells: Sequence[Cell]) -> bool:
    """Return whether a row's numbers are years or months that head its columns."""
    texts = [text for text in map(shown, cells) if parse_number(text)]
    if all(text.isdecimal() for text in texts):
        steps = {int(b) - int(a) for a, b in pairwise(texts)}
        if steps == {1} and (len(texts) >= 4 or texts[:3] == ["1", "2", "3"]):
            return True
        if all(int(text) in _YEARS for text in texts) and len(steps) == 1:
            return abs(min(steps)) <= 5 and set(texts) != {"2000"}
    return bool(texts) and all(map(_PERIOD.fullmatch, texts))


def with_groups(header: Sequence[Cell], above: Sequence[Cell]) -> list[Cell]:
    """Complete a header's empty and repeated cells from the row of groups above it."""
    names = list(header)
    if len(above) - above.count("") < 2:
        return names
    group = ""
    for at, cell in enumerate(header):
        own = shown(above[at]) if at < len(above) else ""
        group = own or group
        if cell == "":
            names[at] = own
        elif header.count(cell) > 1:
            names[at] = f"{group} {shown(cell)}"
    return names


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
