"""grep_files finds and counts every matching line."""

import gzip
from random import Random
import re
import unicodedata

import pytest
from pytest_homeassistant_custom_component.common import async_capture_events

from tests.common import DOMAIN, Caller, write
from tests.documents.pdfs import text_pdf


def places(result):
    return [(one["path"], one["line"]) for one in result["matches"]]


async def test_rotated_logs_come_oldest_first(grep, workspace):
    write(workspace / "logs/boiler.log", "ok\nIgnition FAILED, ignition failed\n")
    write(workspace / "logs/boiler.log.1", "ignition failed\r\nok\r\nignition failed")
    write(workspace / "logs/boiler.log.2.gz", gzip.compress(b"ok\rignition failed\r"))
    result = await grep("ignition failed")
    assert result["total"] == 4
    assert result["files"] == {
        "logs/boiler.log.2.gz": 1,
        "logs/boiler.log.1": 2,
        "logs/boiler.log": 1,
    }
    assert places(result) == [
        ("logs/boiler.log.2.gz", 2),
        ("logs/boiler.log.1", 1),
        ("logs/boiler.log.1", 3),
        ("logs/boiler.log", 2),
    ]
    assert (await grep("failed", path="logs/*.gz"))["total"] == 1
    assert (await grep("failed$", path="logs/boiler.log.1"))["total"] == 2


async def test_documents_give_their_page_and_line(agent, grep, workspace):
    write(workspace / "bills/a.pdf", text_pdf("Dear customer", "Rechnungsbetrag 41,20"))
    [match] = (await grep("rechnungsbetrag", path="bills"))["matches"]
    assert (match["page"], match["text"]) == (2, "Rechnungsbetrag 41,20")
    read = await agent.call(
        "read_file", {"path": match["path"], "offset": match["line"], "limit": 1}
    )
    assert read["content"].strip() == match["text"]


async def test_word_that_a_pdf_breaks_at_the_end_of_a_line(grep, workspace):
    text = "The notice for termi-\nnation is a month.\nAfter termination it is free."
    write(workspace / "contract.pdf", text_pdf(text))
    assert [one["text"] for one in (await grep("termination"))["matches"]] == [
        "The notice for termination is a month.",
        "After termination it is free.",
    ]
    assert (await grep("a month"))["total"] == 1


@pytest.mark.parametrize(
    ("content", "pattern"),
    [
        ("Die TÜR ist offen\n".encode("cp1252"), "tür"),
        ("Die TÜR ist offen\n".encode("utf-16"), "tür ist"),
        (unicodedata.normalize("NFD", "Die TÜR\n"), "t.r$"),
        ("ОШИБКА котла\n", "ошибка"),
        ("Hauptstraße 1\n", "STRASSE"),
        ("İSTANBUL\n", "istanbul"),
        ("\ufefffirst\n", "^first"),
        ("costs (net: 12\n", "(net:"),
    ],
)
async def test_any_case_and_spelling(grep, workspace, content, pattern):
    write(workspace / "note.txt", content)
    assert (await grep(pattern))["total"] == 1


async def test_agrees_with_a_plain_regex_search(agent, workspace):
    random = Random(3)
    words = ["abc", "abd", "ABCD", "xyz", "a.c", "12", " ", "(", "abcabc"]
    lines = ["".join(random.choices(words, k=random.randrange(5))) for _ in range(300)]
    write(workspace / "a.txt", "\n".join(lines) + "\n")
    atoms = [
        "abc",
        "xyz",
        "abcd",
        ".",
        r"\.",
        r"\d",
        "[a-c|)]",
        "(abc|xyz)",
        "(?:abd|)",
        r"\x61bc",
        *("B", r"\D", "[^A-C]", "[1-B]", r"\bA", "(?-i:AB)"),
    ]
    ends = ["", "", "", "?", "*", "+", "{0,2}", "{2}", "|", "$", "(?!xyz)", "(?<=abc)"]
    for _ in range(150):
        pattern = "".join(
            random.choice(atoms) + random.choice(ends)
            for _ in range(random.randint(1, 3))
        )
        expected = sum(bool(re.search(pattern, one, re.IGNORECASE)) for one in lines)
        result = await agent.action("grep_files", pattern=pattern, path="a.txt")
        assert result["total"] == expected, pattern


async def test_pages_cover_every_match_once(grep, workspace):
    for name in "ab":
        write(workspace / f"{name}.log", ("noise " * 500 + "\nerror\n") * 120)
    expected = [(f"{name}.log", 2 * at) for name in "ab" for at in range(1, 121)]
    found, result = [], {"next_offset": 0}
    while "next_offset" in result:
        result = await grep("error", offset=result["next_offset"])
        assert len(str(result)) < 7000
        found += places(result)
    assert found == expected
    assert places(await grep("error", offset=-3)) == expected[-3:]
    assert places(await grep("error", offset=-122))[:3] == expected[-122:-119]


async def test_long_line_is_cut_around_the_match(grep, workspace):
    write(workspace / "a.json", "x" * 400_000 + " needle " + "y" * 9000)
    [match] = (await grep("needle"))["matches"]
    assert re.fullmatch("…x+ needle y+…", match["text"])
    assert len(match["text"]) < 400


async def test_runaway_pattern_costs_one_error(grep, workspace):
    write(workspace / "a.txt", "a" * 60 + "!\n")
    assert "too long" in (await grep("(a+)+$"))["error"]
    assert (await grep("a!"))["total"] == 1


async def test_files_that_cannot_be_read_are_named(grep, workspace):
    write(workspace / "cut.log.gz", gzip.compress(b"error\n" * 1000)[:-20])
    write(workspace / "broken.pdf", b"%PDF-1.4\n\0\0")
    result = await grep("error")
    assert result["unread"] == 2
    assert "cut.log.gz" in result["note"]
    assert "broken.pdf" in result["note"]
    assert "error" in await grep("error", path="broken.pdf")


async def test_guest_sees_nothing_private(grep, workspace):
    write(workspace / "private/pay.txt", "salary 100\n")
    write(workspace / "secrets.yaml", "salary: 1\n")
    write(workspace / "open.txt", "salary day\n")
    (workspace / "link.txt").symlink_to("private/pay.txt")
    assert "private/pay.txt" in (await grep("salary"))["files"]
    guest = await grep("salary", Caller.USER)
    assert guest.keys() == {"total", "files", "matches"}
    assert guest["files"] == {"open.txt": 1}
    assert (
        "Access denied" in (await grep("salary", Caller.USER, path="private"))["error"]
    )


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
async def test_no_line_of_a_private_key(grep, workspace, pack):
    body = "log: MIIEvQIBADANBgkqhkiG9w0BAQEFAASC\n" * 9000 + "log: MIIE==\n"
    key = f"log: -----BEGIN PRIVATE KEY-----\n{body}log: -----END PRIVATE KEY-----\n"
    name = "a.log" if pack is bytes else "a.log.gz"
    write(workspace / name, pack(("fine\n" * 9000 + key + "log: after\n").encode()))
    assert (await grep("MIIE"))["total"] == 0
    assert places(await grep("log:")) == [(name, 18004)]


async def test_action_is_audited(hass, agent, workspace):
    write(workspace / "logs/a.log", "error\n")
    events = async_capture_events(hass, f"{DOMAIN}_file_access")
    assert (await agent.action("grep_files", pattern="error", path="logs"))[
        "total"
    ] == 1
    await hass.async_block_till_done()
    assert (events[0].data["action"], events[0].data["path"]) == ("grep", "logs")
