"""Decide from all of a column's cells what it holds, and then convert them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime, timedelta
import math
import re
import unicodedata
from zoneinfo import ZoneInfo

from .dates import Moment, parse_date
from .locales import usual_spelling
from .model import Cell, Column, ColumnType, Conventions, some
from .numbers import Number, is_currency, parse_number

type Value = str | float | None

_NOTHING = frozenset(("", "-", "--", "–", "—"))
# These stand in for a value, and so do not make a column text.
_PENDING = frozenset(("pending", "processing", "vorgemerkt", "en attente", "pendiente"))
_STAND_INS = _PENDING | {
    *("n/a", "na", "n.a.", "nan", "null", "none", "?", "unknown", "unavailable"),
    *("tbd", "tbc", "free"),
}
_NAMES_AN_ID = re.compile(
    r"account|acct|card|iban|phone|\btel\b|\bzip\b|post ?code|sort code|konto(?!stand)"
    r"|karte|telefon|\bplz\b|\bblz\b|rekening|compte|cuenta",
    re.IGNORECASE,
)
_NAMES_AN_AMOUNT = re.compile(
    r"amount|spen[dt]|total|balance|payment|limit|betrag|saldo|bedrag|montant|solde",
    re.IGNORECASE,
)
_NAMES_A_DATE = re.compile(r"\bdate\b|datum|\bfecha\b", re.IGNORECASE)
_HUNDREDS = re.compile(r"-?\d{2,3}")
_EXCEL_EPOCH = date(1899, 12, 30)
# No amount of a household is this long, and a column of amounts has shorter ones.
_ID_DIGITS = 13
_USUAL_ID_DIGITS = 10
_NAMED_ID_DIGITS = 5
_MAX_UNFIT_SHARE = 0.2
_MAX_UNFIT_WORDS = 3
_MAX_EXAMPLES = 4
_SPELLINGS = {
    ".": "1,234 as a thousand and more, and 1.234 as a fraction",
    ",": "1.234 as a thousand and more, and 1,234 as a fraction",
    "dmy": "dates with the day first",
    "mdy": "dates with the month first",
    "ymd": "dates with the year first",
}


def shown(cell: Cell) -> str:
    """Return a cell as text."""
    return cell if isinstance(cell, str) else f"{cell:.15g}"


def name_row(line: int, cells: Sequence[Cell]) -> str:
    """Return a row as a note shows it."""
    return f"row {line} ({' | '.join(filter(None, map(shown, cells)))[:80]})"


def is_stand_in(text: str) -> bool:
    """Return whether a cell says that there is no value."""
    return text in _NOTHING or text.lower() in _STAND_INS


def is_pending(cell: Cell) -> bool:
    """Return whether a cell stands for the date of a payment that is under way."""
    return shown(cell).lower() in _PENDING


def kind_of(cell: Cell, home: Conventions) -> ColumnType:
    """Return what a cell looks like by itself."""
    if not isinstance(cell, str) or parse_number(cell):
        return "number"
    if cell in _NOTHING:
        return "empty"
    return "date" if parse_date(cell, home) else "text"


class _Votes:
    """How many cells are of one type, and which spellings they allow."""

    def __init__(self) -> None:
        self.cells = 0
        self.allowed = Counter[tuple[str, ...]]()
        self.ambiguous = False
        self.whole_under = ""
        """The decimal mark under which an ambiguous cell is a whole number."""

    def add(self, readings: Mapping[str, str], count: int) -> None:
        self.cells += count
        self.allowed[tuple(readings)] += count
        if len(readings) > 1 and not self.ambiguous:
            self.ambiguous = len(set(readings.values())) > 1
            self.whole_under = min(readings, key=lambda mark: "." in readings[mark])

    def best(self) -> list[str]:
        """Return the spellings that fit the most cells."""
        fitting = Counter[str]()
        for spellings, count in self.allowed.items():
            fitting.update(dict.fromkeys(spellings, count))
        most = max(fitting.values(), default=0)
        return [spelling for spelling, count in fitting.items() if count == most]


class ColumnReader:
    """Is shown every cell with `tally`, then decides, then gives the values."""

    def __init__(self, name: str, home: Conventions) -> None:
        """Start with no cells."""
        self.name = name
        self.type: ColumnType = "text"
        self._home = home
        self._filled = self._stored = 0
        self._numbers, self._dates = _Votes(), _Votes()
        self._units, self._sides = Counter[str](), Counter[str]()
        self.words: set[str] = set()
        """The first few cells that are neither numbers nor dates."""
        self._digit_counts = Counter[int]()
        self._has_leading_zero = self._has_time = self._moved_zone = False
        self._is_money = self._has_hundreds = False
        self._spelling, self._basis = "", ""
        self._decimals = 0
        self._unfit: dict[int, str] = {}
        self.unfit_count = 0

    def tally(self, cells: Iterable[Cell]) -> None:
        """Count what some cells could be."""
        for cell, count in Counter(cells).items():
            if not isinstance(cell, str):
                self._filled += count
                self._stored += count
                self._tally_digits(shown(cell), count)
            elif not is_stand_in(cell):
                self._filled += count
                self._tally_text(cell, count)
            elif cell:
                self.words.add("")

    def _tally_text(self, cell: str, count: int) -> None:
        if number := parse_number(cell):
            self._numbers.add(number.readings, count)
            self._units[number.unit] += count
            if number.unit and _HUNDREDS.fullmatch(number.readings.get(".", "")):
                self._has_hundreds = True
            is_negative = min(number.readings.values())[0] == "-"
            self._sides["debit" if is_negative else number.side] += count
            self._tally_digits(cell.removeprefix("+"), count)
        if (not number or len(cell) == 8) and (moment := parse_date(cell, self._home)):
            self._dates.add(moment.readings, count)
            self._has_time |= moment.time not in ("", "00:00:00")
        elif not number and len(self.words) <= _MAX_UNFIT_WORDS:
            self.words.add(cell)

    def _tally_digits(self, text: str, count: int) -> None:
        if text.isdecimal():
            self._digit_counts[len(text)] += count
            self._has_leading_zero |= len(text) > 1 and text[0] == "0"

    def decide_type(self) -> None:
        """Settle the type, once every cell is counted."""
        numbers, dates = self._numbers.cells + self._stored, self._dates.cells
        self._is_money = any(map(is_currency, self._units))
        measures = {unit.lower() for unit in self._units if unit and not self._is_money}
        numbers -= sum(
            count for unit, count in self._units.items() if self._is_foreign(unit)
        )
        if not self._filled:
            self.type = "text" if self.words else "empty"
        elif dates >= numbers and self._is_mostly(dates) and not self._is_sort_code():
            self.type = "datetime" if self._has_time else "date"
        elif self._holds_day_numbers():
            self.type = "date"
        elif self._holds_ids(numbers):
            self.type = "digits" if numbers == self._filled else "text"
        elif self._is_mostly(numbers) and len(measures) <= 1:
            self.type = "number"

    def _is_foreign(self, unit: str) -> bool:
        """Return whether a unit, such as `%`, stands among amounts of money."""
        return self._is_money and bool(unit) and not is_currency(unit)

    def _is_mostly(self, cells: int) -> bool:
        unfit = self._filled - cells
        return unfit <= self._filled * _MAX_UNFIT_SHARE or (
            unfit <= cells and len(self.words) <= _MAX_UNFIT_WORDS
        )

    def _is_sort_code(self) -> bool:
        return "sort code" in self.name.lower()

    def _holds_day_numbers(self) -> bool:
        """Return whether these are Excel's days, which have lost their format."""
        return self._digit_counts[5] == self._filled and bool(
            _NAMES_A_DATE.search(self.name)
        )

    def _holds_ids(self, numbers: int) -> bool:
        lengths = self._digit_counts
        if not numbers or lengths.total() < numbers:
            return False
        shortest = _USUAL_ID_DIGITS
        if _NAMES_AN_ID.search(self.name) and not _NAMES_AN_AMOUNT.search(self.name):
            shortest = _NAMED_ID_DIGITS
        return (
            self._has_leading_zero
            or max(lengths) >= _ID_DIGITS
            or min(lengths) >= shortest
        )

    @property
    def is_date(self) -> bool:
        """Return whether this column holds dates."""
        return self.type in ("date", "datetime")

    @property
    def is_typed(self) -> bool:
        """Return whether a cell can fail to fit this column."""
        return self.type == "number" or self.is_date

    @property
    def _question(self) -> tuple[str, _Votes]:
        return ("order", self._dates) if self.is_date else ("decimal", self._numbers)

    @property
    def proof(self) -> tuple[str, str] | None:
        """Return the spelling that this column's own cells show, if they do."""
        what, votes = self._question
        best = votes.best()
        return (what, best[0]) if self.is_typed and len(best) == 1 else None

    def decide_spelling(self, proven: Mapping[str, str]) -> None:
        """Go by the column, else by the columns beside it, else by the home."""
        what, votes = self._question
        if not (self.is_typed and (best := votes.best())):
            return
        self._spelling = best[0]
        if not votes.ambiguous:
            return
        if len(best) == 1:
            if any(best[0] not in spellings for spellings in votes.allowed):
                self._basis = "most of its cells"
        elif proven.get(what) in best:
            self._spelling, self._basis = proven[what], "the other columns"
        elif (shown_by_others := self._home["spellings"].get(what)) in best:
            self._spelling = shown_by_others
        elif self._is_money and self._has_hundreds:
            # Beside $300, $1,200 is no price with three decimals.
            self._spelling, self._basis = votes.whole_under, "its other cells"
        else:
            usual = usual_spelling(what, self._home["country"], self._home["language"])
            self._spelling = usual if usual in best else best[0]
            self._basis = "the home's country"

    def convert(self, cells: Iterable[Cell]) -> list[Value]:
        """Return the values. A cell that is empty or does not fit gives None."""
        values = {cell: self._value(cell) for cell in set(cells)}
        return [*map(values.__getitem__, cells)]

    def _value(self, cell: Cell) -> Value:
        if not self.is_typed:
            return (
                unicodedata.normalize("NFC", shown(cell)).replace("\xa0", " ") or None
            )
        if self.is_date and len(digits := shown(cell)) == 5 and digits.isdecimal():
            return str(_EXCEL_EPOCH + timedelta(int(digits)))
        if not isinstance(cell, str):
            return None if self.is_date else self._counted(shown(cell))
        if self.is_date:
            moment = parse_date(cell, self._home)
            return moment and self._iso(moment)
        number = parse_number(cell)
        return (
            None
            if not number or self._is_foreign(number.unit)
            else self._amount(number)
        )

    def _reading(self, readings: Mapping[str, str]) -> str:
        """Read a cell in the column's spelling, or else in the one that it allows."""
        return readings.get(self._spelling) or next(iter(readings.values()))

    def _amount(self, number: Number) -> float | None:
        value = self._counted(self._reading(number.readings))
        is_refund = number.side == "credit" and self._marks_only_credits
        return -value if value and is_refund else value

    @property
    def _marks_only_credits(self) -> bool:
        """Return whether this is a card's statement, on which the rest are charges."""
        sides = self._sides
        return bool(sides["credit"] and sides[""] and not sides["debit"])

    def _counted(self, text: str) -> float | None:
        self._decimals = max(self._decimals, len(text.partition(".")[2]))
        return value if math.isfinite(value := float(text)) else None

    def _iso(self, moment: Moment) -> str:
        day = self._reading(moment.readings)
        if self.type == "date":
            return day
        text = f"{day} {moment.time or '00:00:00'}"
        if moment.offset:
            # SQLite would give each such time's day in UTC.
            written = datetime.fromisoformat(text + moment.offset)
            local = written.astimezone(ZoneInfo(self._home["time_zone"]))
            self._moved_zone |= local.utcoffset() != written.utcoffset()
            return local.isoformat(" ")[: len(text)]
        return text

    def check_fit(self, line: int, cell: Cell, value: Value) -> None:
        """Remember a cell that holds something, but gave no value."""
        if value is None and cell not in _NOTHING and line not in self._unfit:
            self.unfit_count += 1
            if len(self._unfit) < _MAX_EXAMPLES:
                self._unfit[line] = f"row {line}: {shown(cell)[:40]!r}"

    @property
    def _number_share(self) -> float:
        return (self._numbers.cells + self._stored) / (self._filled or 1)

    def describe(self, magnitude: float, empty: int) -> Column:
        """Return what became of the column."""
        units = sorted(one for one in self._units if one and not self._is_foreign(one))
        notes = []
        if self.type != "number":
            units = []
        if self.type == "text" and (share := self._number_share) > _MAX_UNFIT_SHARE:
            notes.append(
                f"is text, though {share:.0%} of it has numbers: it compares and sorts "
                "as text, and CAST reads only plain ones such as 1234.5"
            )
        if len(units) == 1 and not self._is_money and self._units[""]:
            notes.append(f"has the unit {units[0]} in some cells only, and ignores it")
        if self._unfit:
            kind = "date" if self.is_date else "number"
            cells = some([*self._unfit.values()], self.unfit_count)
            notes.append(f"has cells that are no {kind}, and count as NULL ({cells})")
        if self._basis:
            notes.append(
                f"reads {_SPELLINGS[self._spelling]}, a guess from {self._basis}"
            )
        if len(units) > 1:
            notes.append(f"mixes units, which are not converted ({some(units)})")
        if self.type == "number" and self._marks_only_credits:
            notes.append("takes amounts that are marked as credits for negative")
        if self._moved_zone:
            notes.append("has times that were moved to the home's time zone")
        return Column(
            name=self.name,
            type=self.type,
            unit=units[0] if len(units) == 1 else None,
            spelling=self.proof,
            guessed=self._basis == "the home's country",
            decimals=self._decimals,
            magnitude=magnitude,
            empty=empty,
            notes=notes,
        )
