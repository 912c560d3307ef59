"""Getting files in: the save_file action, and the event for a new file."""

import asyncio
import base64
import os

import probatio
import pytest
from pytest_homeassistant_custom_component.common import async_capture_events

from custom_components.extended_openai_conversation.runtime import async_get_runtime
from homeassistant.core import SupportsResponse
from homeassistant.exceptions import ServiceValidationError, Unauthorized
from homeassistant.setup import async_setup_component

from .common import DOMAIN, Caller, write
from .documents.pdfs import text_pdf

BYTES = bytes(range(256)) * 3
PART = {"entry": "e", "uid": "1", "part": "1"}


@pytest.fixture
async def save(make_agent):
    agent = await make_agent()

    async def run(path, by=Caller.NOBODY, **data):
        return (await agent.action("save_file", by=by, path=path, **data))["path"]

    return run


async def test_a_name_that_is_taken(save, workspace):
    names = await asyncio.gather(*(save("a/b/n.md", content=str(n)) for n in range(4)))
    assert sorted(names) == ["a/b/n (2).md", "a/b/n (3).md", "a/b/n (4).md", "a/b/n.md"]
    assert [(workspace / name).read_text() for name in names] == list("0123")
    assert await save("a/b/n.md", content="Grüße", replace=True) == "a/b/n.md"
    assert (workspace / "a/b/n.md").read_text() == "Grüße"


async def test_a_name_as_a_mac_spells_it(save, workspace):
    write(workspace / "Küche/Öl.txt")
    assert await save("Ku\u0308che/O\u0308l.txt", content="x") == "Küche/Öl (2).txt"


@pytest.mark.parametrize(
    "text",
    [
        base64.encodebytes(BYTES).decode().replace("\n", "\r\n"),
        base64.urlsafe_b64encode(BYTES).decode(),
        f"data:application/pdf;base64,{base64.b64encode(BYTES).decode()}",
    ],
    ids=["in lines", "for URLs", "data URL"],
)
async def test_base64(save, workspace, text):
    await save("a.bin", content_base64=text)
    assert (workspace / "a.bin").read_bytes() == BYTES


async def test_media(hass, make_agent, workspace, outside):
    hass.config.media_dirs = {"local": str(outside)}
    agent = await make_agent()
    assert await async_setup_component(hass, "media_source", {})
    write(outside / "scan.jpg", BYTES)
    media = {"media_content_id": "media-source://media_source/local/scan.jpg"}
    saved = await agent.action("save_file", path="photos/", media=media)
    assert saved == {"path": "photos/scan.jpg"}
    assert (workspace / "photos/scan.jpg").read_bytes() == BYTES


async def test_refusals_leave_nothing(save, workspace, outside):
    (workspace / "out").symlink_to(outside)
    for path in (
        *("mail/../a.txt", "mail/../skills/a/SKILL.md", "Skills/a/SKILL.md", "../a"),
        *("out/a", str(outside / "a"), "private/a", "mail/secrets.yaml", "a.key"),
        *("", "mail/", "mail/.hidden", "mail/a\nb", "kb:1", "x" * 300),
    ):
        with pytest.raises(ServiceValidationError):
            await save(path, content="text")
    with pytest.raises(ServiceValidationError, match="not valid Base64"):
        await save("a", content_base64="Dear customer, this is no Base64!")
    for data in ({}, {"content": "a", "content_base64": "YQ=="}):
        with pytest.raises(probatio.Invalid):
            await save("a", **data)
    with pytest.raises(Unauthorized):
        await save("a", Caller.USER, content="text")
    assert os.listdir(workspace) == ["out"]
    assert not os.listdir(outside)
    assert await save("private/a", Caller.ADMIN, content="text") == "private/a"


@pytest.mark.parametrize(
    ("name", "saved"),
    [
        ("../skills/x/SKILL.md", "_skills_x_SKILL.md"),
        ("..\\..\\a.txt", "_.._a.txt"),
        ("=?UTF-8?B?TcO8bGwvQWJmdWhyLnR4dA==?=", "Müll_Abfuhr.txt"),
        ("=?unknown?Q?a?=", "=_unknown_Q_a_="),
        ("Folded\r\n name.txt", "Folded name.txt"),
        ("ü" * 300 + ".txt", "ü" * 100 + ".txt"),
        ("..", "attachment"),
        (None, "attachment"),
    ],
)
async def test_a_name_from_a_mail_is_text(hass, save, workspace, name, saved):
    async def fetch_part(call):
        assert call.data == PART
        encoding = {"content_transfer_encoding": "Quoted-Printable"}
        return {"filename": name, "part_data": "Gr=C3=BC=\r\nn", **encoding}

    hass.services.async_register(
        "imap", "fetch_part", fetch_part, supports_response=SupportsResponse.ONLY
    )
    assert await save("mail/", mail_part=PART) == f"mail/{saved}"
    assert (workspace / "mail" / saved).read_text() == "Grün"


async def test_event_for_a_new_file(hass, make_agent, workspace):
    events = async_capture_events(hass, f"{DOMAIN}_file_added")
    write(workspace / "old.txt", "From before")
    agent = await make_agent()
    await agent.action("list_files")
    await agent.action("save_file", path="private/will.txt", content="Mine")
    await agent.action("save_file", path="old.txt", content="Changed", replace=True)
    await agent.action("save_file", path="2026-03-01 gas.md", content="# Gas bill\nx")
    async with asyncio.timeout(20):
        while "indexing" in await agent.action("search_files", query="gas"):  # noqa: ASYNC110
            await asyncio.sleep(0.05)
    await hass.async_block_till_done()
    [event] = events
    assert event.data == {
        "path": "2026-03-01 gas.md",
        "title": "Gas bill",
        "date": "2026-03-01",
    }


async def test_event_for_a_scan_that_arrives_in_pieces(hass, make_agent, workspace):
    events = async_capture_events(hass, f"{DOMAIN}_file_added")
    agent = await make_agent()
    library = async_get_runtime(hass).library
    await agent.action("list_files")
    scan = text_pdf("Gas bill")

    def sizes():
        """Look without asking, since a question hurries the indexer."""
        return [state.size for state in library.inventory.states.values()]

    async with asyncio.timeout(20):
        with (workspace / "scan.pdf").open("wb", buffering=0) as file:
            for piece in (scan[:100], scan[100:200]):
                file.write(piece)
                while sizes() != [file.tell()] or library.indexer.waiting:  # noqa: ASYNC110
                    await asyncio.sleep(0.05)
            assert not events
            file.write(scan[200:])
        while not events:  # noqa: ASYNC110
            await asyncio.sleep(0.05)
