"""What a question finds, in the index and in a file that is scanned."""

import asyncio
from functools import partial
import random
import sqlite3
import unicodedata
from unittest.mock import AsyncMock

import pytest

from custom_components.extended_openai_conversation.files.handle import OpenFile
from custom_components.extended_openai_conversation.files.read.lines import Lines, scan
from custom_components.extended_openai_conversation.files.read.texts import Text
from custom_components.extended_openai_conversation.knowledge.index.database import (
    Index,
)
from custom_components.extended_openai_conversation.knowledge.index.records import (
    Record,
)
from custom_components.extended_openai_conversation.knowledge.library import Library
from custom_components.extended_openai_conversation.knowledge.search.lookup import (
    Lookup,
)
from tests.common import Caller, write
from tests.documents.pdfs import encrypted_pdf, text_pdf

# A text, and a question that spells its words differently.
SAMPLES = [
    ("Descaling takes twenty minutes.", "how long to descale"),
    ("Den Geschirrspülerfilter monatlich säubern.", "Geschirrspuler"),
    ("Die Straße ist gesperrt.", "STRASSE"),
    (unicodedata.normalize("NFD", "La chaudière est révisée."), "chaudiere"),
    ("Join the Wi-Fi first.", "wifi"),
    ("Check the ther-\nmo\N{SOFT HYPHEN}stat.", "thermostat"),
    ("洗碗机的过滤器每周清洗一次。", "怎么清洗过滤器"),
    ("ｴｱｺﾝのリモコンは棚にあります。", "エアコンはどこ"),
    ("세탁기는 지하실에 있습니다.", "세탁기가 어디"),
    ("ควรล้างเครื่องซักผ้าทุกเดือน", "เครื่องซักผ้าล้างอย่างไร"),
    ("الْغَسَّالَةُ في المطبـــخ", "غساله"),
    ("رمز الإنذار ٤٧١١", "4711"),
    ("चाबियाँ दराज़ में हैं।", "चाबियां कहाँ"),
    ("Ο ΘΕΡΜΟΣΙΦΩΝΑΣ ΕΙΝΑΙ ΣΤΟ ΜΠΑΝΙΟ", "θερμοσίφωνες"),
    ("Счётчики стоят в подвале.", "где счетчик"),
    ("IŞIKLARI İSTANBUL'DAN ALDIK.", "ışık"),
    ("Điều hòa ở phòng ngủ.", "dieu hoa"),
]
KEY = "-----BEGIN PRIVATE KEY-----\n{}-----END PRIVATE KEY-----\n".format(
    "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC/walrus/KcwggSjAgEAAoIBAQC7VJTUt\n" * 50
)


def filler(words, gap=" "):
    rng = random.Random(words)
    stock = ["lorem", "ipsum", "dolor", "amet", "magna", "aliqua", "veniam", "quis"]
    return gap.join(rng.choices(stock, k=words))


@pytest.fixture(name="search")
async def search_fixture(make_agent):
    agent = await make_agent(file_tools=["search_files"])

    async def search(query, **arguments):
        for _ in range(200):
            result = await agent.action("search_files", query=query, **arguments)
            if "indexing" not in result:
                return result["results"]
            await asyncio.sleep(0.05)
        raise AssertionError("The index never caught up")

    return search


@pytest.fixture(params=["indexed", ".scanned"])
def search_in(request, search, workspace):
    """Search one file. That of a hidden folder is not indexed."""

    async def search_in(content, query, name="a.txt"):
        path = f"{request.param}/{name}"
        if content is not None:
            write(workspace / path, content)
            await search("anything")
        return await search(query, path=path)

    return search_in


async def test_any_language(search, workspace):
    for number, (text, _) in enumerate(SAMPLES):
        write(workspace / f"{number}.txt", text)
    for text, question in SAMPLES:
        assert [hit["text"] for hit in await search(question)][:1] == [text]


async def test_any_language_deep_in_one_file(search_in):
    parts = [f"{text}\n{filler(12_000)}\n" for text, _ in SAMPLES]
    await search_in("".join(parts), "anything")
    for text, question in SAMPLES:
        assert text in (await search_in(None, question))[0]["text"]


@pytest.mark.parametrize("written", ["E24", "E:24", "E-24"])
async def test_codes(search_in, written):
    codes = ["E2", "E240", "F24", written, "E25", "24 hours, class E"]
    manual = text_pdf(*[f"Error {code} is shown" for code in codes])
    await search_in(manual, "anything", "a.pdf")
    for asked in ("E24", "e:24", "E 24"):
        hit = (await search_in(None, f"What does error {asked} mean?", "a.pdf"))[0]
        assert (hit["page"], hit["text"]) == (4, f"Error {written} is shown")


async def test_the_name_tells_files_apart(search, workspace):
    for number in range(60):
        write(workspace / f"device {number}.txt", "E24 means a fault.")
    write(workspace / "manuals/Dishwasher_Bosch.txt", "E24 means a fault.")
    write(workspace / "passport.bin", b"\0\1\2\3")
    hits = await search("E24 on the dishwasher")
    assert hits[0]["path"] == "manuals/Dishwasher_Bosch.txt"
    [hit] = await search("passport")
    assert (hit["path"], hit["text"]) == ("passport.bin", "")


@pytest.mark.parametrize(
    ("better", "worse"),
    [
        pytest.param(
            f"walrus {filler(20)} walrus", f"walrus {filler(20)} quorum", id="repeated"
        ),
        pytest.param(f"walrus {filler(5)}", f"walrus {filler(100)}", id="short"),
        pytest.param(
            f"walrus. {filler(30)}. pelican",
            "walrus " * 30,
            id="both words over one many times",
        ),
    ],
)
@pytest.mark.parametrize("names", ["ab", "ba"])
async def test_ranking(search, workspace, better, worse, names):
    """Either file may be the newer, so that no rule for ties can pass this."""
    for name in "ab":
        write(workspace / f"{name}.txt", better if name == names[0] else worse)
        await search("anything")
    hits = await search("walrus pelican" if "pelican" in better else "walrus")
    assert hits[0]["path"] == f"{names[0]}.txt"


async def test_rare_word_outweighs_a_common_one(search, workspace):
    write(workspace / "rare.txt", f"pelican {filler(20)}")
    for number in range(12):
        write(workspace / f"{number}.txt", f"walrus {filler(10 + number)} walrus")
    assert (await search("walrus pelican"))[0]["path"] == "rare.txt"


@pytest.mark.parametrize("by", [Caller.USER, Caller.NOBODY])
async def test_private_files_change_nothing_for_guests(make_agent, workspace, by):
    agent = await make_agent(file_tools=["search_files"])

    async def ask(by):
        for _ in range(200):
            if "indexing" not in await agent.action("search_files", query="walrus"):
                break
            await asyncio.sleep(0.05)
        return await agent.call("search_files", {"query": "walrus code"}, by=by)

    write(workspace / "zoo.txt", f"A walrus and its code. {filler(80)}")
    before = await ask(by)
    assert [hit["path"] for hit in before["results"]] == ["zoo.txt"]
    for number in range(60):
        write(workspace / f"private/walrus {number}.txt", f"walrus code {number}")
    write(workspace / "private/walrus.pdf", encrypted_pdf())
    assert await ask(by) == before
    assert (await ask(Caller.ADMIN))["results"][0]["path"].startswith("private/")


async def test_the_guard_checks_each_hit_again(make_agent, workspace, monkeypatch):
    """What has become private is kept from guests before any poll has noticed."""
    agent = await make_agent(file_tools=["search_files"])
    write(workspace / "kept/salary.txt", "walrus")
    ask = partial(agent.call, "search_files", {"query": "walrus"}, by=Caller.USER)
    for _ in range(200):
        if (await ask())["results"]:
            break
    assert (await ask())["results"]
    monkeypatch.setattr(Library, "async_refresh", AsyncMock())
    (workspace / "private").symlink_to("kept")
    assert (await ask())["results"] == []


async def test_query_syntax_is_text(search_in):
    await search_in("Keep it near the door.", "anything")
    for query in ('"door', "NOT door", "door*", "x:door", "NEAR(door", "door\0'; --"):
        assert len(await search_in(None, query)) == 1
    for query in ('"', "*", "_", "😀", "banana pancakes"):
        assert await search_in(None, query) == []


@pytest.mark.parametrize("gap", [" ", "\n", "\r\n"])
async def test_an_answer_is_whole_wherever_it_stands(search_in, gap):
    answers = [
        f"Valve V{number} opens{gap}with the brass key{gap}from drawer {number + 100}."
        for number in range(30)
    ]
    text = "".join(f"{filler(150 + n, gap)} {one} " for n, one in enumerate(answers))
    await search_in(text.encode(), "anything")
    for number, answer in enumerate(answers):
        hits = await search_in(None, f"Which key opens valve V{number}?")
        assert any(answer.replace("\r", "") in hit["text"] for hit in hits)
        assert sum(len(hit["text"]) for hit in hits) <= 4500
        for hit in hits:
            assert hit["text"].split("\n")[0] in text.splitlines()[hit["line"] - 1]


async def test_a_row_comes_with_its_header(search_in):
    rows = [f"{number},lamp,hall" for number in range(2000)]
    rows[1500] = "1500,humidifier,attic"
    table = "\n".join(["serial,device,room", *rows])
    hit = (await search_in(table, "humidifier", "a.csv"))[0]
    header, first, *_ = hit["text"].split("\n")
    assert (header, first) == ("serial,device,room", rows[hit["line"] - 2])
    assert rows[1500] in hit["text"]


@pytest.mark.parametrize("before", [2000, 2070, 5300])
async def test_no_part_of_a_private_key(search_in, before):
    text = f"{filler(before)}\n{KEY}{filler(400)} pelican"
    assert await search_in(text, "pelican")
    hits = await search_in(None, "walrus MIIEvQIBADANBgkqhkiG9w0BAQEFAASC lorem")
    assert not any("walrus" in hit["text"] for hit in hits)


async def test_a_scanned_log_gives_the_latest(search, workspace):
    quiet = "INFO polling the sensors\n" * 1500
    log = f"{quiet}ERROR zigbee timed out\n" * 60 + quiet
    write(workspace / ".logs/home.log", log)
    hits = await search("zigbee timeout", path=".logs/home.log")
    assert 0 <= 1501 * 60 - hits[0]["line"] < 40
    assert "zigbee" in hits[0]["text"]


def test_a_file_that_is_given_up_changes_nothing(tmp_path):
    def text(content):
        file = OpenFile.temporary(str(tmp_path), "a.txt")
        file.append(content.encode())
        file.refresh()
        return Text(Lines(file, scan(file)))

    def stopped():
        with index.snapshot() as (db, catalogue):
            lookup = Lookup(db, catalogue, catalogue.among(None, ()), "walrus pelican")
            seen.append([hit.text for hit in lookup.search().hits])
        return len(seen) == 3

    index, seen = Index(str(tmp_path / "index")), []
    old = Record(file_id=1, path="a.txt", version="1")
    index.put(old, text("walrus"), lambda: False)
    new = Record(file_id=1, path="a.txt", version="2")
    index.put(new, text("pelican " * 20_000), stopped)
    stopped()
    assert (seen, index.records()) == ([["walrus"]] * 4, [old])
    index.close()


def test_another_format_is_refused(tmp_path):
    path = str(tmp_path / "index")
    Index(path).close()
    db = sqlite3.connect(path)
    db.execute("PRAGMA user_version = 999")
    db.close()
    with pytest.raises(sqlite3.DatabaseError):
        Index(path)
    Index.delete(path)
    assert not list(tmp_path.iterdir())
