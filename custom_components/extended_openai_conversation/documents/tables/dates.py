"""Read dates as banks, meters and people write them."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import date, time
import re
from typing import NamedTuple

from .locales import months
from .model import Conventions

ORDERS = ("dmy", "mdy", "ymd")

_WORD = r"[^\W\d_]{2,12}\.?"
_MOMENT = re.compile(
    rf"""(?:(?P<weekday>{_WORD}),?\s+)??
    (?:(?P<compact>(?:19|20)\d{{6}})
      |(?P<a>\d{{1,4}})(?P<mark>[-./年년])\s?(?P<b>\d\d?)[-./月월]\s?
       (?P<c>\d{{4}}|\d\d?)[.日일]?
      |(?:(?P<day>\d\d?)(?:\.|st|nd|rd|th|er)?[-/\s]*(?:de\s|of\s)?(?P<month>{_WORD})
        |(?P<first_month>{_WORD})[-/\s]+(?P<late_day>\d\d?)(?:st|nd|rd|th)?(?!\d))
       [-/,\s]*(?:de\s)?'?(?P<year>\d{{4}}|\d\d))
    (?:(?:(?P<iso>T)|,?\s+(?:at\s|um\s|-\s)?)
       (?P<hour>\d\d?)[:.](?P<minute>\d\d)(?:[:.](?P<second>\d\d)(?:[.,]\d+)?)?
       \s*(?:(?P<half>[ap])\.?m\.?|Uhr)?
       # A meter's period, such as 10:00-11:00, goes by its start.
       (?(iso)|(?(second)(?:\s*[-–]\s*\d\d?:\d\d:\d\d)?|(?:\s*[-–]\s*\d\d?:\d\d)?))
       \s*(?:(?:UTC|GMT)?(?P<zone>Z|UTC|GMT|[-+](?:0\d|1[0-4])(?::?[0-5]\d)?)
         # The name of a zone may mean several, so its time stays as it is written.
         |(?-i:[A-Z]{{2,3}}T|MES?Z)\b)?)?""",
    re.VERBOSE | re.IGNORECASE,
)
_START = re.compile(r"(?<![^\W\d])(?<!\d)(?<!\d[-./,:])\w|(?<=[\u3040-\ud7af])\d")
_GOES_ON = re.compile(r"[0-9A-Za-z]|[./,:]\d")
# A year of two digits up to this one is taken for this century's.
_LAST_SHORT_YEAR = 68


class Moment(NamedTuple):
    """A cell that is a date."""

    readings: dict[str, str]
    """Its ISO date under each order of day, month and year that it allows."""
    time: str = ""
    offset: str = ""
    """From UTC, as ISO writes it."""


def parse_date(text: str, home: Conventions) -> Moment | None:
    """Return the ways to read a cell as a date, if there is one."""
    if not (match := _MOMENT.fullmatch(text)):
        return None
    readings = {}
    for order, (year, month, day) in _candidates(match, home).items():
        century = 0
        if len(year) != 4:
            century = 2000 if int(year) <= _LAST_SHORT_YEAR else 1900
        if len(year) in (2, 4) and len(day) <= 2:
            with suppress(ValueError):
                readings[order] = str(date(century + int(year), int(month), int(day)))
    if not readings:
        return None
    if not match["hour"]:
        return Moment(readings)
    hour = int(match["hour"])
    if half := match["half"]:
        hour = hour % 12 + (12 if half in "pP" else 0)
    try:
        clock = time(hour, int(match["minute"]), int(match["second"] or 0))
    except ValueError:
        if (hour, match["minute"]) != (24, "00"):
            return None
        clock = time(23, 59, 59)  # Meters end a day's last period so.
    zone = match["zone"] or ""
    return Moment(readings, str(clock), "Z" if zone.isalpha() else zone)


def find_dates(
    text: str, home: Conventions
) -> Iterator[tuple[re.Match[str], dict[str, str]]]:
    """Yield where running text has a date, and the ways to read it."""
    end = 0
    for start in _START.finditer(text):
        if start.start() < end or not (match := _MOMENT.match(text, start.start())):
            continue
        # A word before a date is its label, and "3 March 12" may lack its year.
        if match["weekday"] or len(match["year"] or "") == 2:
            continue
        if not _GOES_ON.match(text, match.end()) and (
            moment := parse_date(match[0], home)
        ):
            end = match.end()
            yield match, moment.readings


def _candidates(
    match: re.Match[str], home: Conventions
) -> dict[str, tuple[str, str, str]]:
    """Return the year, month and day under each order."""
    if digits := match["compact"]:
        return dict.fromkeys(ORDERS, (digits[:4], digits[4:6], digits[6:]))
    if name := match["month"] or match["first_month"]:
        names = months(home["country"], home["language"])
        month = str(names.get(name.lower().rstrip("."), 0))
        day = match["day"] or match["late_day"]
        return dict.fromkeys(ORDERS, (match["year"], month, day))
    a, b, c = match.group("a", "b", "c")
    if len(a) == 4:
        return dict.fromkeys(ORDERS, (a, b, c))
    if match["mark"] == "." and int(b) <= 12:  # With dots, the day comes first.
        return {"dmy": (c, b, a)}
    return {"dmy": (c, b, a), "mdy": (c, a, b), "ymd": (a, b, c)}
