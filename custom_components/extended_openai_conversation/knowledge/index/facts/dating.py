"""Find a document's own day, in its name or at the top of its text.

No date is better than a wrong one. So a date in the text counts only where a label says
that it is the document's, or where it stands as in a letterhead.
"""

from collections.abc import Iterator
from pathlib import PurePosixPath
import re
from typing import NamedTuple

from ....documents.tables.dates import find_dates
from ....documents.tables.locales import usual_spelling
from ....documents.tables.model import Conventions

# ruff: noqa: RUF001

_YEARS = ("1900", "2100")
_LETTERHEAD_LINES = 30
# More dates that stand alone are a diary's entries.
_MAX_UNLABELLED = 2
_MAX_LABEL_CHARS = 60
_CELL_END = re.compile(r"\s*\|\s*|\t+| {2,}")
_DECORATION = " \t|*_#:：.,-–()"
_AFTER_YEAR = ("", "r", "roku", "г", "года", "р")
_DATE_WORD = r"(?:dat[eao]|datum|fecha|päivämäärä|dátum|kelt|tarih|дата|日期|日付|날짜)"
_OWN_LABEL = re.compile(
    rf"""(?:\b(?:invoice|bill(?:ing)?|statement|issue|letter|document
          |receipt|notice)\ date
      | \bdate\ (?:of\ )?(?:issued?|invoice|bill|statement|this\ \w+)
      | \b(?:issued(?:\ on)?|tax\ point)
      | \b(?:rechnungs|abrechnungs|beleg|ausstellungs|brief|bescheid|auszugs
          |factuur|faktura|faktúra)-?(?:datum|dato)
      | \b(?:ausgestellt|erstellt)\ am
      | \b{_DATE_WORD}\ (?:(?:de|di|da|della|de\ la)\ |d['’])?
          (?:fac?t+ur\w+|[ée]mis+i[oóã]\w+|expedición
            |document\w*|wystawienia|vystavení)
      | \b(?:émise?|établie?)\ le | \blaskun\ päivä\w* | \bfatura\ tarihi
      | 発行日 | 請求日 | 开票日期 | 账单日期 | 발행일
    )$""",
    re.IGNORECASE | re.VERBOSE,
)
# "Due date" and "Delivery date" are other days, so no word may come before.
_BARE_LABEL = re.compile(rf"(?:^|[\d,.;/]\s*){_DATE_WORD}$", re.IGNORECASE)
_TITLE_LABEL = re.compile(
    r"""(?:invoice|bill|statement|\w*rechnung|\w*bescheid|facture|factuur|factura
        |fattura|faktura|счёт|счет)\b[^,;]{0,30}
        \ (?:dated|of|vom|du|van|del?|z\ dnia|от)$""",
    re.IGNORECASE | re.VERBOSE,
)
_PLACE = re.compile(
    r"(?:[^\W\d][^\d,:]{1,35},\s*(?:den|am|le|il|lì|el|a|em|op|dnia|dne)?"
    r"|Fait à [^\d,:]{2,30} le)\s*"
)
_OTHER_DAY = re.compile(
    r"\b(?:due|pay\w*|until|by|from|since|next|valid|expir\w+|born|birth|print\w*"
    r"|download\w*|deliver\w*|start\w*|ends?|period|deadline|appointment"
    r"|bis|ab|seit|zum|gültig|geb\w*|\w*druck\w*|termin|échéance|avant|limite|venc\w+"
    r"|scaden\w+|verval\w*|förfall\w*|forfal\w*)\b|fällig|zahl(?:bar|ung)|zeitraum",
    re.IGNORECASE,
)
_TIME_OF_DAY = re.compile(r"\D{0,6}\d\d?[-.:h ]?\d\d")
_MACHINE_MADE = re.compile(r"scan|download|export|\b(?:img|doc)\b", re.IGNORECASE)


class NamedDay(NamedTuple):
    """A date in a file's name."""

    day: str
    is_doubtful: bool
    """It may be a number that looks like a date, or the time of a scan or download."""


def day_in_name(path: str, home: Conventions) -> NamedDay | None:
    """Return the date in a file's name, or that of a path like 2026/03/01.md."""
    name = PurePosixPath(path).with_suffix("")
    if match := re.search(r"(?:^|/)(\d{4})/(\d\d)/(\d\d)$", str(name)):
        words = "-".join(match.groups())
    else:
        words = re.sub(r"(?<!\d)(\d{4})[_ ](\d\d)[_ ](\d\d)", r"\1-\2-\3", name.name)
        words = re.sub(r"(?<!\d)(\d\d)_(\d\d)_(\d{4})", r"\1-\2-\3", words)
    words = re.sub(r"(?<=[^\W\d])(?=\d{4})|(?<=\d\d)(?=T\d)|_", " ", words)
    found = [one for one in find_dates(words, home) if _has_century(one[0][0])]
    if not found or not (day := _settled(found[0][1], [], home)):
        return None
    match = found[0][0]
    is_doubtful = (
        len(found) > 1  # A period
        or match["compact"]
        or match["hour"]
        or _TIME_OF_DAY.match(words, match.end())
        or _MACHINE_MADE.search(words)
    )
    return NamedDay(day, bool(is_doubtful))


def day_in_text(start: str, home: Conventions) -> str | None:
    """Return the date that the start of a letter, bill or note gives as its own."""
    lines = [line for line in start.split("\n") if any(map(str.isalnum, line))]
    own, bare, unlabelled, every = [], [], [], []
    for number, label, readings, is_letterhead in _dates(lines, home):
        every.append(readings)
        if _OWN_LABEL.search(label):
            own.append(readings)
        elif _BARE_LABEL.search(label) or _TITLE_LABEL.match(label):
            bare.append(readings)
        elif is_letterhead and not _OTHER_DAY.search(label):
            unlabelled.append((number, readings))
    if len({str(one) for one in bare}) > _MAX_UNLABELLED:
        bare = []
    if len(unlabelled) > _MAX_UNLABELLED:
        unlabelled = []
    found = own or bare or [one for at, one in unlabelled if at < _LETTERHEAD_LINES]
    return _settled(found[0], every, home) if found else None


def _dates(
    lines: list[str], home: Conventions
) -> Iterator[tuple[int, str, dict[str, str], bool]]:
    """Yield each date's line, label and readings, and whether it needs no label."""
    found = [
        [one for one in find_dates(line, home) if not one[0]["compact"]]
        for line in lines
    ]
    for number, line in enumerate(lines):
        for match, readings in found[number]:
            *others, before = _CELL_END.split(line[: match.start()])
            after = _CELL_END.split(line[match.end() :])[0].strip(_DECORATION)
            label = before.strip(_DECORATION)
            is_alone = not label
            # In a column of dates, the heading says nothing of the document.
            is_listed = len(others) > 0 and any(found[number + 1 : number + 2])
            above = lines[number - 1] if number and not is_listed else ""
            if is_alone:
                label = _label_nearby(others, above)
            is_letterhead = (
                _has_century(match[0])
                and after in _AFTER_YEAR
                and not label.endswith(":")
                and not re.search(_DATE_WORD, label, re.IGNORECASE)
                and not re.match(r"\s*[-*+|] ", line)
                and (is_alone or bool(_PLACE.fullmatch(before.lstrip(_DECORATION))))
            )
            label = label.strip(_DECORATION)[-_MAX_LABEL_CHARS:]
            yield number, label, readings, is_letterhead


def _label_nearby(cells_before: list[str], above: str) -> str:
    """Return the cell that names a date: the one to its left, or the one above."""
    left = cells_before[-1] if cells_before else ""
    cells = _CELL_END.split(above)
    over = cells[len(cells_before)] if len(cells_before) < len(cells) else ""
    names_a_day = re.search(_DATE_WORD, left, re.IGNORECASE) or _OTHER_DAY.search(left)
    label = left if names_a_day or left.endswith(":") else over or left
    return "" if any(map(str.isdigit, label)) else label.strip(" *")


def _has_century(written: str) -> bool:
    return bool(re.search(r"\d{4}", written))


def _settled(
    readings: dict[str, str], others: list[dict[str, str]], home: Conventions
) -> str | None:
    """Read 03/04/2026 as the document's other dates are written, else as the home's."""
    orders = [order for order in readings if all(order in one for one in others)]
    usual = usual_spelling("order", home["country"], home["language"])
    orders = orders or list(readings)
    day = readings[usual if usual in orders else orders[0]]
    return day if _YEARS[0] <= day < _YEARS[1] else None
