"""Calendars and address books are read as one line for each event or contact."""

import pytest

from tests.common import function, write

from .jobs import read
from .reading import extract

pytestmark = pytest.mark.usefixtures("socket_enabled")

HOME = {"time_zone": "Europe/Berlin", "today": "2026-03-15"}
OUTLOOK_ZONE = """BEGIN:VTIMEZONE
TZID:Eastern Standard Time
BEGIN:STANDARD
DTSTART:16010101T020000
TZOFFSETFROM:-0400
TZOFFSETTO:-0500
RRULE:FREQ=YEARLY;BYDAY=1SU;BYMONTH=11
END:STANDARD
BEGIN:DAYLIGHT
DTSTART:16010101T020000
TZOFFSETFROM:-0500
TZOFFSETTO:-0400
RRULE:FREQ=YEARLY;BYDAY=2SU;BYMONTH=3
END:DAYLIGHT
END:VTIMEZONE
"""
CHOIR = (
    "UID:1|SUMMARY:Choir|DTSTART;TZID=Europe/London:20260317T180000|DURATION:PT1H"
    "|RRULE:FREQ=WEEKLY;COUNT=4|EXDATE;TZID=Europe/London:20260324T180000"
)


def calendar(*events):
    """Return a calendar of events, whose properties have bars between them."""
    body = "".join(f"BEGIN:VEVENT|{event}|END:VEVENT|" for event in events)
    text = f"BEGIN:VCALENDAR|{OUTLOOK_ZONE}{body}END:VCALENDAR|"
    return text.replace("\n", "|").replace("|", "\r\n").encode()


async def agenda(*events):
    lines, _ = await extract(calendar(*events), "a.ics", **HOME)
    assert (
        lines[0]
        == "Events from 2025-03-01 to 2028-03-31, in the time of Europe/Berlin."
    )
    return lines[1:]


@pytest.mark.parametrize(
    "moved", [";TZID=Europe/London:20260331T180000", ":20260331T170000Z"]
)
async def test_a_series_with_one_time_dropped_and_one_moved(moved):
    change = f"UID:1|RECURRENCE-ID{moved}|SUMMARY:Concert|DTSTART:20260401T180000Z"
    assert await agenda(CHOIR, change) == [
        "Tuesday 2026-03-17 19:00 to 20:00 | Choir",
        "Wednesday 2026-04-01 20:00 | Concert",
        "Tuesday 2026-04-07 19:00 to 20:00 | Choir",
    ]


@pytest.mark.parametrize("until", ["20260318", "20260318T090000", "20260318T080000Z"])
@pytest.mark.parametrize("zone", ["", ";TZID=W. Europe Standard Time"])
async def test_a_series_ends_however_that_is_written(zone, until):
    rule = f"RRULE:FREQ=DAILY;UNTIL={until};WKST=MO"
    assert await agenda(f"SUMMARY:Pill|DTSTART{zone}:20260317T090000|{rule}") == [
        "Tuesday 2026-03-17 09:00 | Pill",
        "Wednesday 2026-03-18 09:00 | Pill",
    ]


async def test_what_the_standard_forbids_and_programs_write():
    event = "SUMMARY:Pill|DTSTART:20260317T090000|DTEND:20260317T100000|DURATION:PT1H"
    assert await agenda(f"{event}|RRULE:UNTIL=20260318;FREQ=DAILY;") == [
        "Tuesday 2026-03-17 09:00 to 10:00 | Pill",
        "Wednesday 2026-03-18 09:00 to 10:00 | Pill",
    ]


@pytest.mark.parametrize("more", ["20260318", "20260317,20260318"])
async def test_further_dates_come_on_top_of_the_first(more):
    event = f"SUMMARY:Bins|DTSTART;VALUE=DATE:20260317|RDATE;VALUE=DATE:{more}"
    days = ["Tuesday 2026-03-17 | Bins", "Wednesday 2026-03-18 | Bins"]
    assert await agenda(event) == days
    assert await agenda(f"{event}|RRULE:FREQ=DAILY;COUNT=1") == days
    assert await agenda(f"{event}|EXDATE;VALUE=DATE:20260317") == days[1:]


async def test_days_zones_and_details():
    assert await agenda(
        "SUMMARY:Away|DTSTART;VALUE=DATE:20260801|DTEND;VALUE=DATE:20260804",
        "SUMMARY:Call|DTSTART;TZID=Eastern Standard Time:20260701T090000|GEO:odd"
        "|BEGIN:VALARM|DESCRIPTION:Ring|END:VALARM",
        r"SUMMARY:Vet|DTSTART:20260601T090000|STATUS:CANCELLED|LOCATION:Mill\, 4"
        r"|DESCRIPTION:Bring\nthe ca| t",
    ) == [
        "Monday 2026-06-01 09:00 | [cancelled] Vet | Place: Mill, 4 | Bring the cat",
        "Wednesday 2026-07-01 15:00 | Call",
        "Saturday 2026-08-01 to Monday 2026-08-03 | Away",
    ]


async def test_what_is_left_out_is_named():
    assert await agenda(
        "SUMMARY:Old|DTSTART:20200101T090000Z",
        "SUMMARY:Broken|DTSTART:soon",
        "SUMMARY:Ticking|DTSTART:20200101T090000Z|RRULE:FREQ=SECONDLY",
        "SUMMARY:Ann|DTSTART;VALUE=DATE:19800501|RRULE:FREQ=YEARLY",
    ) == [
        "[Events before or after that, not shown: 1]",
        "[2 could not be read, such as: Broken; Ticking]",
        "Thursday 2025-05-01 | Ann",
        "Friday 2026-05-01 | Ann",
        "Saturday 2027-05-01 | Ann",
    ]


@pytest.mark.parametrize("codec", ["utf-8", "utf-16"])
async def test_contacts(codec):
    cards = r"""BEGIN:VCARD
VERSION:3.0
N:Baker;Ann;;;
FN:Granny
item1.TEL;type=pref:0123
item1.X-ABLabel:_$!<Cottage>!$_
ADR;TYPE=home:;;Mill Road 4\, rear;Leeds;;LS1;
BDAY:1604-05-01
PHOTO;ENCODING=b:AAAA
 BBBB
END:VCARD
BEGIN:VCARD
VERSION:2.1
N;CHARSET=UTF-8;ENCODING=QUOTED-PRINTABLE:M=C3=
=BCller;Jo
TEL;CELL;PREF:0456
END:VCARD
"""
    assert (await extract(cards.replace("\n", "\r\n").encode(codec), "a.vcf"))[0] == [
        (
            "Granny (Ann Baker) | Phone (Cottage): 0123"
            " | Address (home): Mill Road 4, rear, Leeds, LS1 | Birthday: ????-05-01"
        ),
        "Jo Müller | Phone (cell): 0456",
    ]


async def test_the_digest_follows_the_home_and_the_month(hass, make_agent, freezer):
    await make_agent()
    await hass.config.async_set_time_zone("Asia/Tokyo")
    freezer.move_to("2026-03-15")
    data = calendar("SUMMARY:Tax|DTSTART:20280410T200000Z")
    assert "Tax" not in (await read(hass, "a.ics", data))["content"]
    freezer.move_to("2026-04-15")
    assert "2028-04-11 05:00 | Tax" in (await read(hass, "a.ics", None))["content"]


async def test_a_spec_reads_and_edits_the_file_as_it_is(make_agent, workspace):
    edit = {"path": "a.vcf", "old_text": "TEL:1", "new_text": "TEL:2"}
    agent = await make_agent(
        function("edit", {"type": "edit_file", **edit}),
        function("read", {"type": "read_file", "path": "a.vcf"}),
    )
    write(workspace / "a.vcf", card := "BEGIN:VCARD\nFN:Ann\nTEL:1\nEND:VCARD\n")
    await agent.run("edit")
    assert (await agent.run("read"))["content"] == card.replace("1", "2")
