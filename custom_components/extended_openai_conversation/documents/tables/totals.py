"""Find the rows that are totals or balances, as a sum would count them twice."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
import math
import re
from typing import Protocol

from .columns import Value
from .model import Cell

_SUMS = (
    "(?:sub-? ?)?tota(?:l|ls|le|li|al|ux)|sum|summa|suma|somme|soma|i alt|totalt"
    r"|\w{0,12}summe|(?:ins)?gesamt(?:betrag|kosten|ausgaben|einnahmen|verbrauch)?"
    "|(?:gesamt)?ergebnis|razem|celkem|spolu|ukupno|skupaj|összesen|yhteensä|toplam"
    "|jumlah|итого|всего|разом|σύνολο|合计|总计|小计|合計|小計|합계|소계"
)
_MEANS = "average|mean|durchschnitt|mittelwert|moyenne|gemiddelde|promedio"
_BALANCES = "balance|saldo|kontostand|solde"
# Unlike a bare "Balance" or "Total", these are never the name of a shop.
_CARRIED = (
    "(?:opening|closing|ending|beginning|starting|previous|alter|neuer|ancien|nouveau)"
    rf" (?:{_BALANCES})|(?:anfangs|end|schluss|begin|eind)saldo"
    rf"|(?:{_BALANCES}) (?:anterior|ini[cz]iale?|finale?|initial|do dia|précédent"
    "|[bc]/[fd]|(?:brought |carried )?forward)|(?:brought|carried) forward"
    "|s a l d o"
)
_EXTREMES = (
    r"min|max|minimum|maximum|median|count|anzahl(?: \w+)?|number of \w+|net"
    "|difference|records|rows|entries|transactions"
)
_MENTION = re.compile(
    rf"\b(?:{_SUMS}|{_MEANS}|{_BALANCES}|{_CARRIED}|übertrag)\b|^(?:{_EXTREMES})\W*$",
    re.IGNORECASE,
)
_SUM = re.compile(rf"\b(?:{_SUMS})\b", re.IGNORECASE)
_CARRY = re.compile(rf"\W*(?:{_CARRIED}|übertrag)\b.*", re.IGNORECASE)
# With a date, "Übertrag" is a transfer, and "Previous balance paid" a payment.
_DATED_CARRY = re.compile(
    rf"\W*(?:{_CARRIED})(?:\W+[a-z]{{3}}|\b.*\d.*)?\W*", re.IGNORECASE
)
_CARRIED_START = re.compile(_CARRIED, re.IGNORECASE)
_EXTREME = re.compile(rf"(?:{_EXTREMES})\W*", re.IGNORECASE)
_LABEL = re.compile(
    rf"\W*(?:(?:grand|net|final|sous)[ -])?(?:{_SUMS}|{_MEANS}|{_BALANCES})"
    r"(?: (?:général|generale|general|amount|due|for|spent|spending|paid|expenses"
    r"|costs?|income|credits|debits|ausgaben|einnahmen|kosten|dépenses|gastos))?"
    r"[\W\d]*",
    re.IGNORECASE,
)
# A total may have been rounded to cents.
_TOLERANCE = 0.0051
_MAX_SECTIONS = 40
_UNLIKELY_BY_CHANCE = 3
_MIN_STEPS = 40

type Sums = list[tuple[int, float]]
"""For each column of numbers, how many of them are not zero, and their sum."""


class SumBetween(Protocol):
    """Adds up the rows strictly between two rows."""

    def __call__(self, first: int, last: int, sign: int = 0) -> Sums:
        """With a sign, take only the numbers that have it."""


def mentions_total(cell: Cell) -> bool:
    """Return whether a cell holds a word such as Total."""
    return isinstance(cell, str) and _MENTION.search(cell) is not None


@dataclass(frozen=True)
class Suspect:
    """A row that may be a total."""

    line: int
    cells: Sequence[Cell]
    values: Sequence[Value]
    amounts: Sequence[float]
    is_dated: bool
    lacks_date: bool
    """The table has dates, but this row has none."""
    is_bare: bool
    """It has nothing but amounts, where other rows have a date or some text."""

    @cached_property
    def is_mentioned(self) -> bool:
        """Return whether it holds a word such as Total."""
        return any(map(mentions_total, self.cells))

    def says(self, test: Callable[[str], object]) -> bool:
        """Return whether one of the words that it is suspected for passes a test."""
        return self.is_mentioned and any(
            isinstance(cell, str) and test(cell) for cell in self.cells
        )


def find_totals(
    suspects: Sequence[Suspect],
    row_count: int,
    sum_between: SumBetween,
    *,
    is_coarse: bool,
) -> tuple[list[Suspect], list[Suspect]]:
    """Return the rows to leave out, and doubtful ones.

    The last row that has an amount is among the suspects.
    """
    if sum(row.is_mentioned for row in suspects) == row_count:
        return [], []  # A list of balances, or of each month's total.
    totals: list[Suspect] = []
    doubtful = []
    end = suspects[-1].line + 1
    footer = _footer(suspects, sum_between)
    # Where a date is written once for several rows, its lack means nothing.
    is_ledger = any(
        row.lacks_date and not (row.is_mentioned or row.is_bare or row.line >= footer)
        for row in suspects
    )
    sides = _sums_of_each_sign(
        [row for row in suspects if row.line >= footer and not row.is_dated],
        sum_between,
    )
    whole, above = sum_between(0, end), sum_between(0, 0)
    top, sections = above, deque[Sums](maxlen=_MAX_SECTIONS)
    previous = bare_records = 0
    for row in suspects:
        above = _plus(above, sum_between(previous, row.line))
        follows_total = bool(totals) and totals[-1].line == previous
        previous = row.line
        own = [(int(one != 0), one) for one in row.amounts]
        spans = [_plus(above, start, -1) for start in (top, *sections)]
        if not any(count for count, _ in above) and (row.is_mentioned or row.is_bare):
            spans = [_plus(whole, own, -1)]
        terms = max(_terms(row, span) for span in spans)
        in_footer, labelled = row.line >= footer, row.says(_LABEL.fullmatch)
        is_afterword = (in_footer and row.lacks_date and not is_ledger) or (
            follows_total and not row.is_dated
        )
        needed = _terms_needed(
            row, in_footer=in_footer, bare_records=bare_records, is_coarse=is_coarse
        )
        if (
            terms >= needed
            or row.line in sides
            or (terms and row.is_bare and any(one.is_bare for one in totals[-1:]))
            or row.says((_DATED_CARRY if row.is_dated else _CARRY).fullmatch)
            or (labelled and not row.is_dated and (row.lacks_date or in_footer))
            or (is_afterword and row.says(_EXTREME.fullmatch))
        ):
            totals.append(row)
        else:
            above = _plus(above, own)
            bare_records += row.is_bare and any(row.amounts)
            if any(row.amounts) and (
                labelled
                or row.says(_CARRIED_START.match)
                or (row.says(_SUM.search) and not row.is_dated)
                or (in_footer and (is_afterword or row.is_bare))
                or terms >= _UNLIKELY_BY_CHANCE
            ):
                doubtful.append(row)
            elif any(row.amounts):
                continue
        sections.append(above)
    return totals, doubtful


def _footer(suspects: Sequence[Suspect], sum_between: SumBetween) -> int:
    """Return the first of the last rows, below which there is no plain record."""
    first = None
    for row in reversed(suspects):
        if first is not None and (
            any(count for count, _ in sum_between(row.line, first))
            or (any(row.amounts) and not (row.is_mentioned or row.lacks_date))
        ):
            break
        if any(row.amounts):
            first = row.line
            if not (row.is_mentioned or row.lacks_date):
                break
    return first or suspects[-1].line


def _sums_of_each_sign(footer: Sequence[Suspect], sum_between: SumBetween) -> set[int]:
    """Return the rows that give the money in and the money out, if both are there."""
    if len(footer) < 2:
        return set()
    found = set()
    for sign in (1, -1):
        sums = sum_between(0, footer[0].line, sign)
        for row in footer:
            if row.line not in found and any(
                own and abs(abs(own) - abs(total)) < _TOLERANCE
                for own, (_, total) in zip(row.amounts, sums, strict=True)
            ):
                found.add(row.line)
                break
    return found if len(found) == 2 else set()


def has_coarse_amounts(rows: Sequence[Suspect]) -> bool:
    """Return whether amounts are so few and round that they add up by chance."""
    columns = [
        [abs(round(one * 100)) for one in column]
        for column in zip(*(row.amounts for row in rows), strict=True)
    ]
    steps = (sum(cents) / (math.gcd(*cents) or 1) for cents in columns)
    return sum(steps) < _MIN_STEPS


def _terms_needed(
    row: Suspect, *, in_footer: bool, bare_records: int, is_coarse: bool
) -> float:
    """Return of how many rows a row has to be the sum, for that to be no chance."""
    if row.says(_SUM.search):
        is_clear = row.says(_LABEL.fullmatch) or row.lacks_date or in_footer
        return 1 if is_clear and not row.is_dated else 2
    if row.is_bare and not bare_records:
        return 2
    is_last = in_footer and not row.is_dated
    return _UNLIKELY_BY_CHANCE if is_last and not is_coarse else math.inf


def _terms(row: Suspect, span: Sums) -> int:
    """Return how many rows a row is the sum of, or 0."""
    pairs = [pair for pair in zip(row.amounts, span, strict=True) if pair[0]]
    may_round = row.lacks_date and row.is_mentioned
    counts = [
        count
        for own, (count, total) in pairs
        if abs(own - total) < _TOLERANCE or (may_round and own == round(total))
    ]
    if not counts:
        return 0
    # A balance or a rate is not added up. But a quantity of 2 may follow two of 1.
    is_named = row.is_bare or row.says(
        _LABEL.fullmatch if row.is_dated else _SUM.search
    )
    return max(counts) if is_named or 2 * len(counts) > len(pairs) else 0


def _plus(first: Sums, second: Sums, sign: int = 1) -> Sums:
    return [
        (a[0] + sign * b[0], a[1] + sign * b[1])
        for a, b in zip(first, second, strict=True)
    ]


def find_group_feet(rows: Sequence[Suspect]) -> list[Suspect]:
    """Return the rows that sum up the group above them, as Q1 does three months."""
    feet: list[Suspect] = []
    group: Sums = []
    for row in rows:
        own = [(int(one != 0), one) for one in row.amounts]
        if group and _terms(row, group) >= (2 if feet else _UNLIKELY_BY_CHANCE):
            feet.append(row)
            group = []
        else:
            group = _plus(group, own) if group else own
    return feet


def find_group_heads(rows: Sequence[Suspect]) -> list[Suspect]:
    """Return the rows that sum up those below them, if the whole table is so built.

    This is how a pivot table, and many a budget, shows its categories.
    """
    heads: list[Suspect] = []
    rest: list[float] = []
    for row in rows:
        if any(abs(one) > _TOLERANCE for one in rest):
            rest = [a - b for a, b in zip(rest, row.amounts, strict=True)]
        elif any(row.amounts):
            heads.append(row)
            rest = list(row.amounts)
    is_whole = all(abs(one) <= _TOLERANCE for one in rest)
    records = sum(any(row.amounts) for row in rows) - len(heads)
    return heads if is_whole and records > len(heads) > 1 else []
