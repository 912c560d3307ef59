"""Take the rows that are totals out of a table, as a sum would count them twice."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
import re

from .columns import Value, shown
from .model import Cell, some

_WORDS = (
    "(?:sub-? ?)?tota(?:l|ls|le|li|al|ux)|sum|summa|suma|somme|soma|i alt|totalt"
    "|(?:zwischen|gesamt|end)?summe|(?:ins)?gesamt(?:betrag)?|(?:gesamt)?ergebnis"
    "|razem|celkem|spolu|összesen|yhteensä|toplam|итого|всего|σύνολο|合计|总计|合計|합계"
    "|average|mean|durchschnitt|mittelwert|moyenne|gemiddelde|promedio"
    "|balance|(?:anfangs|end|begin|eind)?saldo|kontostand|solde"
)
_MENTION = re.compile(rf"\b(?:{_WORDS})\b", re.IGNORECASE)
_LABEL = re.compile(
    r"\W*(?:(?:grand|net|opening|closing|ending|beginning|final|alter|neuer|sous)[ -])?"
    rf"(?:{_WORDS})(?: (?:général|generale|general|amount|due|for|brought forward"
    r"|carried forward))?[\W\d]*",
    re.IGNORECASE,
)
_LAST_ROWS = 5
# A total may have been rounded to cents.
_TOLERANCE = 0.0051

type SumBetween = Callable[[int, int], tuple[int, list[float]]]
"""Counts the rows strictly between two rows, and sums each column of numbers."""


def mentions_total(cell: Cell) -> bool:
    """Return whether a cell holds a word such as Total."""
    return isinstance(cell, str) and _MENTION.search(cell) is not None


@dataclass(frozen=True, slots=True)
class Suspect:
    """A row that may be a total."""

    line: int
    cells: Sequence[Cell]
    values: Sequence[Value]
    amounts: Sequence[Value]
    is_dated: bool
    is_bare: bool
    """It lacks the date, or all the text, that the other rows have."""


def find_totals(
    suspects: Sequence[Suspect], last_line: int, sum_between: SumBetween
) -> tuple[list[Suspect], list[str]]:
    """Return the rows to leave out, and what to tell of them and of doubtful ones."""
    totals: list[Suspect] = []
    doubtful = []
    whole_count, whole = sum_between(0, last_line + 1)
    since = overall = [0.0] * len(whole)
    count = previous = 0
    for row in suspects:
        rows, sums = sum_between(previous, row.line)
        count, previous = count + rows, row.line
        since, overall = _plus(since, sums), _plus(overall, sums)
        own = [one if isinstance(one, float) else 0.0 for one in row.amounts]
        others = _plus(whole, [-one for one in own])
        mentioned = any(map(mentions_total, row.cells))
        labelled = any(
            isinstance(one, str) and _LABEL.fullmatch(one) for one in row.cells
        )
        enough = (
            1 if (labelled or row.is_bare) and mentioned and not row.is_dated else 2
        )
        adds_up = (
            (count >= enough and _agree(own, since))
            or (bool(totals) and _agree(own, overall))
            or (whole_count > 2 and _agree(own, others))
        )
        at_end = row.line > last_line - _LAST_ROWS
        if (adds_up and (mentioned or row.is_bare)) or (
            labelled and not row.is_dated and (row.is_bare or at_end)
        ):
            totals.append(row)
            since, count = [0.0] * len(whole), 0
            continue
        since, overall, count = _plus(since, own), _plus(overall, own), count + 1
        is_last = row.line == last_line
        if (
            labelled
            or (mentioned and not row.is_dated)
            or (is_last and (row.is_bare or (adds_up and count > 3)))
        ):
            doubtful.append(row)
    notes = []
    if totals:
        notes.append(f"Left out as totals: {_named(totals)}.")
    if doubtful:
        notes.append(f"Counted, but may be totals: {_named(doubtful)}.")
    return totals, notes


def _plus(first: Sequence[float], second: Sequence[float]) -> list[float]:
    return [a + b for a, b in zip(first, second, strict=True)]


def _agree(own: Sequence[float], sums: Sequence[float]) -> bool:
    return any(a and abs(a - b) < _TOLERANCE for a, b in zip(own, sums, strict=True))


def _named(rows: Sequence[Suspect]) -> str:
    return some([name_row(row.line, row.cells) for row in rows])


def name_row(line: int, cells: Sequence[Cell]) -> str:
    """Return a row as a note shows it."""
    return f"row {line} ({' | '.join(filter(None, map(shown, cells)))[:80]})"
