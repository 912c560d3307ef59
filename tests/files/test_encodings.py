"""A stray byte spoils one character, and the home's country settles close calls."""

import gzip

import pytest

from tests.common import function, write
from tests.documents.jobs import read
from tests.documents.reading import lines_of_fixture  # noqa: F401

SHOPPING = "Date,Payee,Amount\n" + "01/03/2026,Corner shop,£14.20\n" * 5
DOOR = "Tür offen\n".encode()


@pytest.mark.parametrize("before", [1, 200_000])
async def test_a_cut_character_spoils_only_itself(hass, lines_of, before):
    lines = await lines_of("door.log", DOOR[:2] + b"\n" + DOOR * before)
    assert lines[:2] == ["T\ufffd", "Tür offen"]


@pytest.mark.parametrize("name", ["door.log", "door.log.gz"])
async def test_a_cut_character_long_before_the_whole_ones(hass, lines_of, name):
    data = DOOR[:2] + b"\n" + b"quiet\n" * 200_000 + DOOR
    data = gzip.compress(data) if name.endswith("gz") else data
    assert (await read(hass, name, data, offset=-1))["content"] == DOOR.decode()


async def test_an_append_after_a_cut_character_is_utf_8(make_agent, workspace):
    spec = {
        "type": "write_file",
        "path": "door.log",
        "content": "Tür zu",
        "append": True,
    }
    agent = await make_agent(function("note", spec))
    path = write(workspace / "door.log", before := DOOR + DOOR[:2] + b"\n" + DOOR)
    await agent.run("note")
    assert path.read_bytes() == before + "Tür zu".encode()


@pytest.mark.parametrize("head", ["", "Content-Type: text/plain; charset=utf-8\n\n"])
@pytest.mark.parametrize(
    ("country", "codec", "text"),
    [
        ("GB", "cp1252", SHOPPING),
        ("PL", "cp1250", "Łódź, 14 zł\n"),
        ("GR", "cp1253", "Νερό 14\n"),
        ("GB", "cp1251", "Счёт за воду оплачен, показания счётчика переданы.\n"),
    ],
)
async def test_the_country_is_a_hint(hass, lines_of, head, country, codec, text):
    hass.config.country = country
    lines = await lines_of("a.eml" if head else "a.csv", (head + text).encode(codec))
    assert lines == text.splitlines()
