"""Which passages a result holds, in what order, and what it says it left out."""

import asyncio
import os
import random
import time

import pytest

from homeassistant.exceptions import ServiceValidationError
from tests.common import write
from tests.documents.pdfs import encrypted_pdf, text_pdf
from tests.documents.workbooks import grid, xlsx

from .test_search import filler

DAY = 86_400


@pytest.fixture(name="search")
async def search_fixture(make_agent):
    agent = await make_agent(file_tools=["search_files"])

    async def search(query, **arguments):
        for _ in range(400):
            result = await agent.action("search_files", query=query, **arguments)
            if "indexing" not in result:
                return result
            await asyncio.sleep(0.05)
        raise AssertionError("The index never caught up")

    return search


def paths(result):
    return [hit["path"] for hit in result["results"]]


def aged(path, days):
    os.utime(path, (time.time() - days * DAY,) * 2)


def log_of(*messages, lines=3000):
    rng = random.Random(0)
    return "".join(
        f"2026-03-04 {n // 3600:02}:{n // 60 % 60:02}:{n % 60:02} {rng.choice(messages)}\n"
        for n in range(lines)
    )


@pytest.mark.parametrize("name", ["dishwasher.pdf", "9001676154_B.pdf"])
async def test_a_word_picks_the_file_and_a_code_the_page(search, workspace, name):
    pages = [
        f"Your dishwasher shows an error. The dishwasher, {filler(n)}"
        for n in range(5, 25)
    ]
    pages[12] = "E24 The drain is blocked"
    write(workspace / name, text_pdf(*pages))
    write(
        workspace / "washer.pdf", text_pdf("The washing machine", "E24 The lid is open")
    )
    handbook = [f"{filler(100 + n)}." for n in range(200)]
    handbook[::50] = [f"An error with the staff dishwasher {n}." for n in range(4)]
    write(workspace / "handbook.txt", "\n\n".join(handbook))
    write(
        workspace / "home.log", log_of("ERROR dishwasher is offline", "INFO 24 polled")
    )
    for query in ("dishwasher error E24", "E24 dishwasher Geschirrspüler Fehler"):
        hit = (await search(query))["results"][0]
        assert (hit["path"], hit["page"]) == (name, 13)


async def test_a_manual_comes_before_a_log_with_the_same_words(search, workspace):
    write(workspace / "boiler.pdf", text_pdf("The boiler", "F28 No gas", "Boiler care"))
    write(
        workspace / "boiler.log", log_of(*["boiler is idle"] * 50, "boiler fault F28")
    )
    first, second, *_ = (await search("boiler F28"))["results"]
    assert (first["path"], first["page"], second["path"]) == (
        "boiler.pdf",
        2,
        "boiler.log",
    )


@pytest.mark.parametrize("count", [4, 6, 90])
async def test_the_newest_of_equal_notes_is_first(search, workspace, count):
    for days in range(count):
        text = f"Descaled the coffee machine. {filler(30 - days % 7 * 4)}"
        aged(write(workspace / f"notes/{days}.md", text), days)
    found = paths(await search("When did I last descale the coffee machine?"))
    assert found[:4] == [f"notes/{days}.md" for days in range(4)]


async def test_the_newest_entry_of_a_diary_is_first(search, workspace):
    days = ["2026-02-01", "2026-09-30", "2026-05-17"]
    write(
        workspace / "diary.md",
        "".join(f"## {day}\nDescaled it.\nOn {day}\n" for day in days),
    )
    hits = (await search("descaled"))["results"]
    assert [hit["section"] for hit in hits] == sorted(days, reverse=True)


async def test_offset_reaches_every_file_once(search, workspace):
    for number in range(75):
        write(workspace / f"{number}.txt", f"walrus {filler(number + 20)}")
    write(workspace / "other.txt", "pelican")
    seen, result = [], {"next_offset": 0}
    while "next_offset" in result:
        result = await search("walrus", offset=result["next_offset"])
        seen += paths(result)
        assert result.get("more", 0) == 75 - len(seen)
    assert sorted(seen) == sorted(f"{number}.txt" for number in range(75))
    assert await search("walrus", offset=75) == {"results": []}


async def test_unread_files_are_counted(search, workspace):
    write(workspace / "bills/locked.pdf", encrypted_pdf())
    write(workspace / "notes/a.txt", "walrus")
    assert await search("pelican") == {"results": [], "unread": 1}
    assert "unread" not in await search("walrus", path="notes")


async def test_a_word_in_no_file_finds_nothing_and_costs_nothing(search, workspace):
    text = "The tram line is online. A tramp has a phone, a card and a password. E24."
    write(workspace / "a.txt", text)
    write(workspace / "b.txt", f"Where is the phone? {filler(50)}")
    write(workspace / "c.txt", "这张床很大。ควรล้างเครื่องซักผ้า стол")
    misses = ("trampoline", "Where is the trampoline?", "xylophone", "passport", "E99")
    for query in (*misses, "蹦床", "เครือข่าย", "сток"):
        assert await search(query) == {"results": []}, query
    assert await search("phone card trampoline Zeppelin") == await search(
        "phone card"
    ) | {"unmatched": ["trampoline", "Zeppelin"]}


async def test_forms_of_a_word(search, workspace):
    pairs = [
        ("batteries", "battery"),
        ("stopped", "stopping"),
        ("insured", "insurance"),
        ("Stromrechnung", "Rechnungen"),
        ("Gaszählerstand", "Gas"),
        ("Vertrag für Wasser", "Wasservertrag"),
        ("gewechselt", "wechseln"),
        ("Müller", "Mueller"),
        ("facturas", "factura"),
        ("rachunek", "rachunku"),
        ("oyuncu", "oyuncuların"),
        ("contorului", "contor"),
        ("водой", "вода"),
        ("πολέμου", "πόλεμος"),
        ("بالمدينة", "المدينة"),
        ("והמפתח", "מפתח"),
        ("guar-\nantee", "guarantee"),
        ("login", "log-in"),
    ]
    for number, (text, _) in enumerate(pairs):
        write(workspace / f"{number}.txt", text)
    for number, (_, query) in enumerate(pairs):
        assert paths(await search(query)) == [f"{number}.txt"], query


async def test_accents_tell_words_apart(search, workspace):
    for name, word in (("a", "bàn"), ("b", "bán"), ("c", "bạn")):
        write(workspace / f"{name}.txt", word)
    assert [paths(await search(word))[0][0] for word in ("bàn", "bán", "bạn")] == [
        *"abc"
    ]
    assert len(paths(await search("ban"))) == 3


async def test_a_stop_word_of_another_language_is_a_word(search, workspace):
    write(workspace / "a.txt", f"The red hat is in the attic. {filler(20)}")
    write(workspace / "b.txt", "The red scarf.")
    assert paths(await search("Where is the red hat?"))[0] == "a.txt"
    for query in ("hat", "hat in wardrobe"):
        assert paths(await search(query)) == ["a.txt"]
    assert paths(await search("Wer hat Trampoline?")) == []


async def test_a_long_file_does_not_crowd_out_a_note(search, workspace):
    parts = [
        f"Insurance terms: the insurance covers {filler(90 + n % 9)} {n}."
        for n in range(80)
    ]
    write(workspace / "insurance.txt", "\n\n".join(parts))
    write(workspace / "note.md", f"{filler(60)}. The car insurance is due in May.")
    assert paths(await search("car insurance"))[0] == "note.md"
    result = await search("insurance")
    assert set(paths(result)) == {"insurance.txt", "note.md"}
    assert 3000 < sum(len(hit["text"]) for hit in result["results"]) <= 4000


async def test_no_text_comes_twice(search, workspace):
    lines = log_of("INFO polled", lines=400).splitlines()
    lines[::40] = [f"{line} walrus" for line in lines[::40]]
    write(workspace / "home.log", "\n".join(lines))
    hits = (await search("walrus"))["results"]
    shown = [line for hit in hits for line in hit["text"].splitlines()]
    assert len(shown) == len(set(shown))
    assert lines[360] in hits[0]["text"]

    for name in ("a.txt", "copy of a.txt"):
        write(workspace / name, f"pelican {filler(50)}")
    result = await search("pelican")
    assert (len(result["results"]), result["more"]) == (1, 1)


@pytest.mark.parametrize(
    ("name", "heading"),
    [
        ("a.md", "## {}\n"),
        ("a.md", "{}\n-----\n\n"),
        ("a.txt", "{}\n\n"),
        ("a.txt", "# {} #\r\n"),
    ],
)
async def test_a_passage_lies_under_one_heading(search, workspace, name, heading):
    long = " ".join(f"Step {n} is {filler(9)}." for n in range(60))
    sections = {
        "Filter": f"Rinse it weekly, {filler(12)}.\n```\n# no heading\n```\nwalrus",
        "Descaling": f"{long} Then add the pelican. {long}",
    }
    text = "".join(f"{heading.format(key)}{body}\n\n" for key, body in sections.items())
    write(workspace / name, text)
    [hit] = (await search("walrus"))["results"]
    assert (hit["section"], hit["line"]) == ("Filter", 1)
    assert hit["text"].endswith("walrus")
    hit = (await search("descaling pelican"))["results"][0]
    assert hit["section"] == "Descaling"
    assert "pelican" in hit["text"]


async def test_a_heading_longer_than_a_passage(search, workspace):
    write(workspace / "a.md", f"Zoo\n{'-' * 900}\nwalrus\n")
    assert (await search("walrus"))["results"][0]["section"] == "Zoo"


async def test_a_comment_is_no_heading(search, workspace):
    write(workspace / "a.yaml", "# The hall\nlight: walrus\n")
    assert (await search("walrus"))["results"][0]["section"] is None


async def test_a_passage_lies_within_one_sheet(search, workspace):
    plan, actual = (grid(["Item", "Amount"], ["Groceries", n]) for n in (400, 523))
    write(workspace / "budget.xlsx", xlsx(plan, hidden=actual))
    hits = (await search("groceries old"))["results"]
    assert [
        (hit["section"], "400" in hit["text"], "523" in hit["text"]) for hit in hits
    ] == [
        ("Old", False, True),
        ("Data", True, False),
    ]


async def test_a_grown_file_is_as_if_indexed_whole(search, workspace):
    text = log_of("INFO polled", "WARNING walrus", lines=300) + "ERROR pelican\n"
    for end in (4000, 4020, 7777, len(text) - 4, len(text)):
        with (workspace / "grown.log").open("a") as file:
            file.write(text[file.tell() : end])
        await search("anything")
    write(workspace / "whole.log", text)
    for query in ("pelican", "peli", "00:02:13"):
        grown, whole = [
            [
                (hit["line"], hit["text"])
                for hit in (await search(query, path=name))["results"]
            ]
            for name in ("grown.log", "whole.log")
        ]
        assert grown == whole
        assert bool(whole) == (query != "peli")


async def test_a_hit_says_which_document_it_is_from(search, workspace):
    write(
        workspace / "2026-03-04 x.md", "# Dishwasher GS 46\nIntro\n## Faults\nE24 Drain"
    )
    [hit] = (await search("E24"))["results"]
    assert (hit["title"], hit["date"]) == ("Dishwasher GS 46", "2026-03-04")


async def test_the_month_of_its_date_picks_a_file(hass, search, workspace):
    hass.config.language = "fi"
    names = ("janvier", "février", "mars", "avril", "mai", "juin")
    for year in (2025, 2026):
        for month, due in enumerate(names[1:], 1):
            text = f"Date: {year}-0{month}-20\nGaz, à régler le 9 {due} {year}"
            write(workspace / f"{month}x{year % 10}.txt", text)
    for query, path in {
        "gaz mars 2025": "3x5.txt",
        "gaz March": "3x6.txt",
        "gaz Feb 2025": "2x5.txt",
        "gaz 04/2025": "4x5.txt",
        "gaz 2025年1月": "1x5.txt",
        "gaz maaliskuu 2026": "3x6.txt",
        "gaz Mai 2025": "5x5.txt",
    }.items():
        result = await search(query)
        assert (paths(result)[0], result.get("unmatched")) == (path, None), query


async def test_a_month_in_the_name_orders_and_picks(search, workspace):
    for month in range(1, 7):
        aged(write(workspace / f"2026-0{month}.txt", f"Total {month}0 EUR"), month)
    assert paths(await search("total"))[0] == "2026-06.txt"
    assert paths(await search("total for March"))[0] == "2026-03.txt"


async def test_the_notes_of_a_month_do_not_bury_the_answer(search, workspace):
    for day in range(1, 21):
        write(workspace / f"2026-03-{day:02}.md", filler(day))
    write(workspace / "bill.txt", "Date: 2 April 2026\nThe plumber came last week.")
    assert paths(await search("plumber March 2026"))[0] == "bill.txt"


async def test_a_series_of_bills_leaves_room_for_the_contract(search, workspace):
    for month in range(1, 13):
        text = f"Your gas bill is {month}0 EUR. Gas is metered. {filler(70)}"
        write(workspace / f"2026-{month:02}-01.txt", text)
    write(workspace / "2020-01-01.txt", f"You may cancel the gas. {'Terms. ' * 60}")
    assert paths(await search("gas"))[:3] == [
        "2026-12-01.txt",
        "2026-11-01.txt",
        "2020-01-01.txt",
    ]


async def test_a_weak_file_does_not_fill_the_result(search, workspace):
    write(workspace / "note.md", "The walrus is fed at noon.")
    parts = [f"The staff are fed, {filler(90 + n)}." for n in range(4)]
    write(workspace / "handbook.txt", "\n\n".join(f"# {n}\n{n}" for n in parts))
    assert paths(await search("walrus fed")).count("handbook.txt") == 1


async def test_a_short_document_that_is_named_comes_whole(search, workspace):
    write(workspace / "lasagne.md", "# Sauce\nButter\n# Oven\n190 degrees\n")
    hits = (await search("lasagne"))["results"]
    assert [hit["section"] for hit in hits] == ["Sauce", "Oven"]


async def test_a_path_may_have_a_star(search, workspace):
    for name in ("logs/a.log", "logs/a.log.1", "logs/b.log", ".old/a.log"):
        write(workspace / name, f"walrus {name}")
    found = paths(await search("walrus", path="logs/a.log*"))
    assert sorted(found) == ["logs/a.log", "logs/a.log.1"]
    assert len(paths(await search("walrus", path="*"))) == 3
    with pytest.raises(ServiceValidationError, match="Name one file"):
        await search("walrus", path=".old/*.log")
