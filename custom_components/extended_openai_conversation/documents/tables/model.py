"""What is known of a loaded table. Both processes import this, so it stays light."""

from typing import Literal, TypedDict

type Cell = str | float
"""A float is a number as a workbook stores it. An empty cell is an empty text."""
type Row = tuple[int, list[Cell]]
"""The number of a line or of a sheet's row, and its cells."""
type ColumnType = Literal["text", "digits", "number", "date", "datetime", "empty"]
"""`digits` is text that only looks like numbers, such as an account's."""


class Conventions(TypedDict):
    """What decides when a file does not."""

    country: str | None
    language: str
    time_zone: str
    spellings: dict[str, str]
    """What other exports of the same kind have shown, as in Column.spelling."""


class Column(TypedDict):
    """A column, as it was loaded."""

    name: str
    type: ColumnType
    unit: str | None
    spelling: tuple[str, str] | None
    """Such as ("decimal", ",") or ("order", "dmy"), if that mattered."""
    guessed: bool
    """Nothing in the file bears out the spelling."""
    decimals: int
    magnitude: float
    """The sum of its numbers, without their signs."""
    empty: int
    """How many of its cells are NULL."""
    notes: list[str]


class Table(TypedDict):
    """A CSV or a sheet, as it was loaded."""

    name: str
    sheet: str | None
    row_count: int
    columns: list[Column]
    notes: list[str]


class Export(TypedDict):
    """A file whose tables are loaded."""

    path: str
    database: str
    tables: list[Table]


def quoted(name: str) -> str:
    """Return the name of a table or column as SQL takes it."""
    return '"' + name.replace('"', '""') + '"'


def some(items: list[str], count: int | None = None) -> str:
    """Name the first few of count items, and say how many more there are."""
    shown = items[:4]
    more = (len(items) if count is None else count) - len(shown)
    return "; ".join(shown) + (f"; and {more} more" if more > 0 else "")
