"""A calendar (ICS), as one line for each time that something takes place."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta, tzinfo
from itertools import batched, islice
import re
from typing import BinaryIO
from zoneinfo import ZoneInfo, reset_tzpath

from ical.calendar import Calendar
from ical.calendar_stream import IcsCalendarStream
from ical.compat import enable_compat_mode, timezone_compat
from ical.event import Event
from ical.exceptions import CalendarError
from ical.timeline import calendar_timeline
from ical.todo import Todo
from ical.types import RecurrenceId

from ...model import DocumentError
from ...output import Output
from .folding import unfolded

YEARS_BACK, YEARS_AHEAD = 1, 2
MAX_REPEATS = 50_000
"""How often one event may repeat, from its first time to the end of what is shown."""
MAX_REPEATED_NOTE = 200
_MAX_NAMED = 20
_SERIES_AT_ONCE = 500

_FLAGS = re.IGNORECASE | re.MULTILINE
_ENTRY = re.compile(r"^BEGIN:(VEVENT|VTODO)(?s:(.*?))(^END:\1|\Z)", _FLAGS)
_ALARM = re.compile(r"^BEGIN:VALARM(?s:.*?)(?:^END:VALARM|\Z)", _FLAGS)
_SETTINGS = re.compile(
    r"^BEGIN:VTIMEZONE(?s:.*?)^END:VTIMEZONE|^(?:PRODID|X-WR-TIMEZONE):.*", _FLAGS
)
# The library is strict, so it is not given the properties that are not shown.
_USED = re.compile(
    r"^(?:UID|SUMMARY|DESCRIPTION|LOCATION|DTSTART|DTEND|DUE|DURATION|RRULE"
    r"|RDATE|EXDATE|RECURRENCE-ID)(?:;.*?)?:.*\S|^STATUS:(?:CANCELLED|TENTATIVE|COMPLETED)",
    _FLAGS,
)
_RULE = re.compile(r"^RRULE:(.*)", _FLAGS)
_DURATION = re.compile(r"^DURATION[:;].*\n", _FLAGS)
_FAULTS = (CalendarError, ValueError, TypeError, OverflowError)

# A worker may read its libraries, among them `tzdata`, but not the system's zones.
reset_tzpath(())

type _Line = tuple[datetime, str]


def extract(file: BinaryIO, out: Output) -> None:
    """Write the events in the order of time, then the things to do."""
    text = unfolded(file, out.home.country)
    zone = ZoneInfo(out.home.time_zone)
    today = date.fromisoformat(out.home.today or datetime.now(zone).date().isoformat())
    agenda = _Agenda(today, zone, "\n".join(dict.fromkeys(_SETTINGS.findall(text))))
    for batch in batched(_series(text), _SERIES_AT_ONCE, strict=False):
        agenda.add(batch)
    if name := _property(text, "X-WR-CALNAME"):
        out.set_title(name)
        out.write(f"Calendar: {name}")
    last = agenda.end.date() - timedelta(1)
    out.write(f"Events from {agenda.start.date()} to {last}, in the time of {zone}.")
    if agenda.outside:
        out.write(f"[Events before or after that, not shown: {agenda.outside}]")
    if agenda.unread:
        names = "; ".join(agenda.unread[:_MAX_NAMED])
        if not (agenda.events or agenda.todos or agenda.outside):
            raise DocumentError("damaged_file", f"no event can be read: {names}")
        out.write(f"[{len(agenda.unread)} could not be read, such as: {names}]")
    for line in [*(line for _, line in sorted(agenda.events)), *agenda.todos]:
        out.write(line)


def _property(text: str, name: str) -> str:
    found = re.search(rf"^{name}(?:;.*?)?:(.*)", text, _FLAGS)
    return found[1].strip() if found else ""


def _series(text: str) -> list[str]:
    """Return each entry together with those that change single times of it."""
    series = defaultdict(list)
    for index, (kind, content, end) in enumerate(_ENTRY.findall(text)):
        lines = _USED.findall(_ALARM.sub("", content))
        entry = "\n".join([f"BEGIN:{kind}", *lines, end])
        if kind.upper() == "VEVENT":
            entry = _RULE.sub(_without_end, entry)
        if _property(entry, "DTEND"):  # The library refuses an end that is given twice.
            entry = _DURATION.sub("", entry)
        series[_property(entry, "UID") or index].append(entry)
    return ["\n".join(entries) for entries in series.values()]


def _without_end(rule: re.Match[str]) -> str:
    """Move the end of a series to a property, from which it is put back after parsing.

    Many programs write it in another form than the start, which the library refuses.
    """
    parts = [part for part in rule[1].strip().upper().split(";") if part]
    ends = [part for part in parts if part.startswith("UNTIL=")]
    rest = ";".join(part for part in parts if part not in ends)
    return "\n".join([f"RRULE:{rest}", *(f"X-{end.replace('=', ':')}" for end in ends)])


class _Agenda:
    """Gathers the lines for whole months around a day."""

    def __init__(self, today: date, zone: tzinfo, settings: str) -> None:
        month = datetime(today.year, today.month, 1, tzinfo=zone)
        following = (month + timedelta(31)).replace(day=1)
        self.start = month.replace(year=month.year - YEARS_BACK)
        self.end = following.replace(year=following.year + YEARS_AHEAD)
        self.events: list[_Line] = []
        self.todos: list[str] = []
        self.outside = 0
        self.unread: list[str] = []
        self._zone = zone
        self._settings = settings

    def add(self, series: tuple[str, ...]) -> None:
        """Add entries. If one is faulty, the halves are tried until it is found."""
        try:
            calendar = self._parse(series)
        except _FAULTS:
            if half := len(series) // 2:
                self.add(series[:half])
                self.add(series[half:])
            else:
                self.unread.append(_property(series[0], "SUMMARY") or "(no title)")
            return
        by_id = defaultdict(list)
        for event in calendar.events:
            by_id[event.uid].append(event)
        for events in by_id.values():
            try:
                lines = list(self._occurrences(events))
            except _FAULTS:
                self.unread.append(events[0].summary or "(no title)")
                continue
            self.events += lines
            if not lines:
                self.outside += len(events)
        self.todos += map(self._todo, calendar.todos)

    def _parse(self, series: tuple[str, ...]) -> Calendar:
        lines = ["BEGIN:VCALENDAR", self._settings, *series, "END:VCALENDAR"]
        with (
            enable_compat_mode("\n".join(filter(None, lines))) as text,
            timezone_compat.enable_extended_timezones(),
        ):
            return IcsCalendarStream.calendar_from_ics(text)

    def _occurrences(self, events: list[Event]) -> Iterator[_Line]:
        for event in events:
            # The library is given no other property that it does not know.
            if event.rrule and event.extras:
                event.rrule.until = self._until(event.extras[0].value, event.start)
            # The library takes RDATE for all of the dates, and would omit DTSTART.
            if event.rdate and event.dtstart and event.dtstart not in event.rdate:
                event.rdate.append(event.dtstart)
        timeline = iter(calendar_timeline(events, self._zone))
        moved = {
            self._local(_replaced(one))
            for one in events
            if one.recurrence_id and not one.rrule
        }
        notes_given = set()
        for event in islice(timeline, MAX_REPEATS):
            if (start := self._local(event.start)) >= self.end:
                return
            if start < self.start and self._local(event.end) <= self.start:
                continue
            # The library misses a move that names its time in another zone.
            if event.rrule and start in moved:
                continue
            note = event.description or ""
            if note in notes_given and len(note) > MAX_REPEATED_NOTE:
                note = f"{note[:MAX_REPEATED_NOTE]}…"
            notes_given.add(event.description)
            yield start, _line(self._when(event), event, note)
        if next(timeline, None):
            raise OverflowError

    def _until(self, text: str, start: date) -> date:
        """Return the end of a series in the form that its start has."""
        until = datetime.fromisoformat(text if "T" in text else f"{text}T235959")
        if not isinstance(start, datetime):
            return until.date()
        if start.tzinfo is None:
            return self._local(until).replace(tzinfo=None)
        return until if until.tzinfo else until.replace(tzinfo=start.tzinfo)

    def _local(self, moment: date) -> datetime:
        """Return a time in the home's zone, in which one without a zone is meant."""
        if not isinstance(moment, datetime):
            return datetime.combine(moment, time(), self._zone)
        if moment.tzinfo is None:
            return moment.replace(tzinfo=self._zone)
        return moment.astimezone(self._zone)

    def _shown(self, moment: date) -> str:
        if isinstance(moment, datetime):
            return f"{self._local(moment):%A %Y-%m-%d %H:%M}"
        return f"{moment:%A %Y-%m-%d}"

    def _when(self, event: Event) -> str:
        start, end = self._local(event.start), self._local(event.end)
        text = self._shown(event.start)
        if not isinstance(event.start, datetime):
            # The end that is stored is the day after the last.
            last = end.date() - timedelta(1)
            return f"{text} to {self._shown(last)}" if last > start.date() else text
        if end <= start or not (event.dtend or event.duration):
            return text
        same_day = end.date() == start.date()
        return f"{text} to {end:%H:%M}" if same_day else f"{text} to {self._shown(end)}"

    def _todo(self, todo: Todo) -> str:
        due = f"To do by {self._shown(todo.due)}" if todo.due else "To do"
        repeats = f", repeats {todo.rrule.as_rrule_str()}" if todo.rrule else ""
        return _line(due + repeats, todo, todo.description or "")


def _replaced(event: Event) -> date:
    """Return the time of a series that an event takes the place of."""
    assert event.recurrence_id
    moment = RecurrenceId.to_value(event.recurrence_id)
    if isinstance(moment, datetime) and moment.tzinfo is None:
        return moment.replace(tzinfo=event.recurrence_id.tzinfo)
    return moment


def _line(when: str, entry: Event | Todo, note: str) -> str:
    title = entry.summary or "(no title)"
    if entry.status:
        title = f"[{entry.status.value.lower()}] {title}"
    place = f"Place: {entry.location}" if entry.location else ""
    return " ".join(" | ".join(filter(None, (when, title, place, note))).split())
