"""Scans are recognised in the background, and then found like any other file."""

import asyncio
from io import BytesIO
import os

from PIL import Image
import pypdfium2 as pdfium
import pytest
from pytest_homeassistant_custom_component.common import async_capture_events

from custom_components.extended_openai_conversation.files.scans import supplies
from custom_components.extended_openai_conversation.runtime import async_get_runtime
from tests.common import DOMAIN, write
from tests.documents.office import zipped
from tests.documents.pdfs import drawn_pdf, placed, text_pdf

from .paper import LETTER, MODELS, saved, scan, sheet


async def until(ready):
    """Return the first true result."""
    for _ in range(2400):
        if result := await ready():
            return result
        await asyncio.sleep(0.05)
    raise AssertionError("It never happened")


async def search(agent, query):
    """Search once nothing is being indexed or recognised."""

    async def settled():
        result = await agent.action("search_files", query=query)
        return "indexing" not in result and result

    return await until(settled)


async def restart(agent):
    assert await agent.hass.config_entries.async_unload(agent.entry.entry_id)
    await agent.hass.async_block_till_done()
    assert await agent.hass.config_entries.async_setup(agent.entry.entry_id)


def status(agent, path):
    return async_get_runtime(agent.hass).library.status(path)


@pytest.fixture
def store(config_dir):
    return config_dir / ".cache" / DOMAIN / "texts"


async def test_a_scan_is_recognised_once_and_goes_with_its_file(
    agent, hass, workspace, store, recognised
):
    await search(agent, "rent")
    added = async_capture_events(hass, f"{DOMAIN}_file_added")
    path = write(workspace / "SCAN_0001.pdf", scan("Cover note", "\n".join(LETTER)))
    [hit] = (await search(agent, "rent from March"))["results"]
    assert (hit["path"], hit["page"]) == ("SCAN_0001.pdf", 2)
    assert "1240" in hit["text"]
    assert [event.data["path"] for event in added] == ["SCAN_0001.pdf"]

    path = path.rename(workspace / "letter.pdf")
    await search(agent, "rent")
    await restart(agent)
    (store.parent / "index.db").unlink()
    [hit] = (await search(agent, "rent"))["results"]
    assert hit["path"] == "letter.pdf"
    assert recognised == [1, 2]

    path.unlink()
    library = async_get_runtime(hass).library

    async def is_empty():
        await library.async_refresh()
        return not list(store.iterdir())

    await until(is_empty)


async def test_grep_has_a_scan_recognised(agent, workspace):
    write(workspace / ".unindexed/a.pdf", scan("Cover note", "Rent is 1240 euros"))
    found = await agent.action("grep_files", pattern="rent", path=".unindexed/a.pdf")
    assert [(one["page"], one["text"]) for one in found["matches"]] == [
        (2, "Rent is 1240 euros")
    ]


async def test_what_each_picture_comes_to(agent, workspace):
    write(workspace / "letter.jpg", saved("JPEG", sheet(LETTER)))
    write(workspace / "sky.jpg", saved("JPEG", Image.new("RGB", (400, 300), "blue")))
    write(workspace / "torn.jpg", saved("JPEG", sheet(LETTER))[:2000])
    result = await search(agent, "rent")
    assert [hit["path"] for hit in result["results"]] == ["letter.jpg"]
    assert result["unread"] == 1
    states = [status(agent, f"{name}.jpg").state for name in ("letter", "sky", "torn")]
    assert states == ["indexed", "indexed", "failed"]


async def test_what_is_not_read_is_named_in_the_list(bare_agent, workspace):
    write(workspace / "clip.mov", b"\0\0\0\x14ftypqt  \0\0\0\0")
    write(workspace / "talk.key", zipped({"Index/Document.iwa": ""}))
    await search(bare_agent, "rent")
    clip, talk = (await bare_agent.action("list_files"))["entries"]
    assert "is a video. Export a still" in clip["not_indexed"]
    assert "is a Keynote presentation. Export it as PPTX" in talk["not_indexed"]


async def test_a_scanners_stamp_is_neither_title_nor_doubled(agent, workspace):
    stamp = "Scanned with PhoneScan"
    document = pdfium.PdfDocument(saved("PDF", sheet(LETTER, size=(1240, 1750))))
    page, stamped = document[0], pdfium.PdfDocument(drawn_pdf(placed(50, 20, stamp)))
    page.insert_obj(stamped.page_as_xobject(0, document).as_pageobject())
    page.gen_content()
    document.save(file := BytesIO())
    write(workspace / "a.pdf", file.getvalue())
    [hit] = (await search(agent, "rent"))["results"]
    assert hit.get("title") != stamp
    lines = (await agent.action("read_file", path="a.pdf"))["content"].splitlines()
    assert lines == ["--- Page 1 ---", *LETTER, stamp]


async def test_a_file_says_why_it_waits_and_is_tried_again(
    bare_agent, configure, workspace, outside, monkeypatch
):
    monkeypatch.setattr(supplies, "FIRST_PAUSE_SECONDS", 0.1)
    configure(ocr_models=str(outside))
    write(workspace / "letter.pdf", scan("Rent is 1240 euros"))
    write(workspace / "lease.pdf", text_pdf("Rent is 1100 euros"))
    result = await search(bare_agent, "rent")
    assert [hit["path"] for hit in result["results"]] == ["lease.pdf"]
    assert result["unread"] == 1
    waiting = status(bare_agent, "letter.pdf")
    assert waiting.state == "waiting"
    assert waiting.reason.key == "scans_wait_for_folder"

    for model in MODELS.glob("PP-*"):
        (outside / model.name).symlink_to(model)

    async def is_indexed():
        return status(bare_agent, "letter.pdf").state == "indexed"

    await until(is_indexed)
    assert len((await search(bare_agent, "rent"))["results"]) == 2


async def test_turning_it_on_reads_what_was_left(bare_agent, configure, workspace):
    configure(read_scans=False)
    write(workspace / "letter.png", saved("PNG", sheet(LETTER)))
    assert (await search(bare_agent, "rent")) == {"results": [], "unread": 1}
    assert status(bare_agent, "letter.png").state == "failed"
    assert status(bare_agent, "letter.png").reason.key == "scans_off"
    configure(ocr_models=str(MODELS))
    assert (await search(bare_agent, "rent"))["results"]


async def test_a_scan_that_is_asked_for_goes_first(agent, workspace, recognised):
    write(workspace / "long.pdf", scan(*(f"Chapter {n}" for n in range(1, 9))))
    old = write(workspace / "old.png", saved("PNG", sheet(LETTER)))
    os.utime(old, (1e9, 1e9))

    async def has_begun():
        await agent.action("list_files")
        return recognised

    await until(has_begun)
    found = await agent.action("search_files", query="rent", path="old.png")
    assert "1240" in found["results"][0]["text"]
    assert 8 not in recognised
