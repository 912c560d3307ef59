"""Ids, and an index that follows the files."""

import asyncio
from datetime import timedelta
import os
import shutil

import pytest
from pytest_homeassistant_custom_component.common import async_fire_time_changed

from custom_components.extended_openai_conversation.documents.worker.pool import (
    WorkerPool,
)
from homeassistant.exceptions import ServiceValidationError
from homeassistant.util import dt as dt_util
from tests.common import DOMAIN, STRING, Caller, denied, function, read_file, write
from tests.documents.pdfs import encrypted_pdf, scanned_pdf, text_pdf

MANUAL = text_pdf(*["Rinse the filter weekly"] * 40, "E24 means the drain is blocked")


@pytest.fixture
async def agent(make_agent):
    return await make_agent(file_tools=["read_file", "list_files", "search_files"])


async def search(agent, query, by=Caller.ADMIN, **arguments):
    """Search once no file is waiting."""
    for _ in range(200):
        result = await agent.call("search_files", {"query": query, **arguments}, by=by)
        if "indexing" not in result:
            return result.get("results", result)
        await asyncio.sleep(0.05)
    raise AssertionError("The index never caught up")


async def paths(agent, query, **arguments):
    return [hit["path"] for hit in await search(agent, query, **arguments)]


async def listing(agent):
    entries = (await agent.action("list_files", pattern="*.*"))["entries"]
    return {entry["path"]: entry for entry in entries}


async def ids(agent):
    return {path: entry["id"] for path, entry in (await listing(agent)).items()}


async def reload(agent):
    assert await agent.hass.config_entries.async_reload(agent.entry.entry_id)
    await agent.hass.async_block_till_done()


async def test_one_result_names_the_page_and_where_to_read_on(agent, workspace):
    write(workspace / "manuals/dishwasher.pdf", MANUAL)
    hit = (await search(agent, "What does E24 mean on the dishwasher?"))[0]
    assert (hit["path"], hit["page"]) == ("manuals/dishwasher.pdf", 41)
    assert "drain is blocked" in hit["text"]
    page = await agent.call("read_file", {"path": hit["id"], "offset": hit["line"]})
    assert page["content"].startswith(hit["text"].strip())


async def test_follows_edits_renames_and_removals(agent, workspace):
    note = write(workspace / "a.txt", "walrus")
    assert await paths(agent, "walrus") == ["a.txt"]
    [file_id] = (await ids(agent)).values()

    note.write_text("pelican")
    assert (await paths(agent, "walrus"), await paths(agent, "pelican")) == (
        [],
        ["a.txt"],
    )
    write(workspace / ".a.tmp", "giraffe").replace(note)
    assert await paths(agent, "giraffe") == ["a.txt"]
    note = note.rename(workspace / "b.txt")
    assert await paths(agent, "giraffe") == ["b.txt"]
    assert await ids(agent) == {"b.txt": file_id}

    note.unlink()
    assert await paths(agent, "giraffe") == []
    await reload(agent)
    write(note, "another")
    assert await ids(agent) != {"b.txt": file_id}
    assert await agent.call("read_file", {"path": file_id}) == {
        "error": f"File not found: {file_id}"
    }


async def test_poll_finds_an_edit_among_many_files(hass, agent, workspace):
    files = [write(workspace / f"{number}.txt", "plain") for number in range(260)]
    await search(agent, "plain")
    files[0].write_text("walrus")
    async_fire_time_changed(hass, dt_util.utcnow() + timedelta(seconds=2))
    await hass.async_block_till_done(wait_background_tasks=True)
    assert await paths(agent, "walrus") == ["0.txt"]


async def test_edit_that_no_poll_has_seen_is_not_served_stale(agent, workspace):
    files = [write(workspace / "code.txt", "The gate code is 1111")]
    await asyncio.sleep(0.02)
    files += [write(workspace / f"{number}.txt", "plain") for number in range(260)]
    await search(agent, "plain")
    files[0].write_text("The gate code is 2222")
    result = await agent.action("search_files", query="gate code")
    assert [hit["text"].strip() for hit in result["results"]] == [
        "The gate code is 2222"
    ]


@pytest.mark.parametrize("harm", ["delete", "overwrite", "truncate"])
@pytest.mark.parametrize("while_loaded", [True, False])
async def test_lost_index_is_rebuilt_with_the_same_ids(
    hass, agent, workspace, config_dir, harm, while_loaded
):
    write(workspace / "b.txt", "walrus")
    await search(agent, "walrus")
    write(workspace / "a.txt", "pelican")
    before = await ids(agent)
    await search(agent, "pelican")
    if not while_loaded:
        await hass.config_entries.async_unload(agent.entry.entry_id)
        await hass.async_block_till_done()
    cache = config_dir / ".cache" / DOMAIN
    if harm == "delete":
        shutil.rmtree(cache)
    elif harm == "overwrite":
        (cache / "index.db").write_bytes(b"rubbish!" * 5000)
    else:
        os.truncate(cache / "index.db", 100)
    if not while_loaded:
        await reload(agent)
    assert await paths(agent, "walrus") == ["b.txt"]
    assert await ids(agent) == before


async def test_restart_extracts_nothing_again(agent, workspace, monkeypatch):
    write(workspace / "manual.pdf", MANUAL)
    write(workspace / "locked.pdf", encrypted_pdf())
    await search(agent, "drain")
    spawned = []
    monkeypatch.setattr(
        "subprocess.Popen.__init__", lambda *args, **_: spawned.append(args)
    )
    monkeypatch.setattr(os, "posix_spawn", lambda *args, **_: spawned.append(args))
    await reload(agent)
    assert await paths(agent, "drain") == ["manual.pdf"]
    assert not spawned


async def test_what_cannot_be_searched_is_listed_with_the_reason(agent, workspace):
    write(workspace / "locked.pdf", encrypted_pdf())
    write(workspace / "receipt.pdf", scanned_pdf())
    write(workspace / "fine.txt")
    assert await paths(agent, "receipt") == ["receipt.pdf"]
    entries = await listing(agent)
    assert entries["locked.pdf"]["not_indexed"].startswith("Password-protected")
    assert "scan" in entries["receipt.pdf"]["not_indexed"]
    assert "not_indexed" not in entries["fine.txt"]


async def test_text_too_large_to_index_is_scanned_when_named(agent, workspace):
    write(workspace / "big.log", f"{'. ' * 500}\n" * 21_000 + "the walrus left\n")
    assert await paths(agent, "walrus") == []
    hit = (await search(agent, "walrus", path="big.log"))[0]
    assert "the walrus left" in hit["text"]
    assert hit["line"] > 20_990


@pytest.mark.parametrize("by", [Caller.USER, Caller.NOBODY])
async def test_guests_learn_nothing_of_private_files(agent, workspace, by):
    for number in range(8):
        write(workspace / f"private/will {number}.txt", "walrus walrus")
    write(workspace / "zoo.txt", "A walrus and many other words")
    write(workspace / "secrets.yaml", "walrus")
    write(workspace / ".hidden/a.txt", "walrus")
    assert len(await paths(agent, "walrus")) == 9
    file_id = (await ids(agent))["private/will 0.txt"]

    assert await paths(agent, "walrus", by=by) == ["zoo.txt"]
    assert await search(agent, "walrus", by, path="private") == {
        "error": denied("private")
    }
    assert await search(agent, "walrus", by, path=file_id) == {"error": denied(file_id)}
    assert await agent.call("read_file", {"path": file_id}, by=by) == {
        "error": denied(file_id)
    }
    (workspace / "zoo.txt").rename(workspace / "private/zoo.txt")
    assert await paths(agent, "walrus", by=by) == []


async def test_path_narrows_the_search(agent, workspace):
    for name in ("bills/a.txt", "bills/b.txt", "bills_old/c.txt"):
        write(workspace / name, "walrus")
    file_id = (await ids(agent))["bills/b.txt"]
    assert sorted(await paths(agent, "walrus", path="Bills")) == [
        "bills/a.txt",
        "bills/b.txt",
    ]
    assert await paths(agent, "walrus", path=file_id) == ["bills/b.txt"]
    assert len(await paths(agent, "walrus", path="/home/user")) == 3


async def test_a_model_that_makes_up_a_folder_searches_all_files(agent, workspace):
    write(workspace / "bills/a.txt", "walrus")
    await ids(agent)
    arguments = {"query": "walrus", "path": "kitchen"}
    result = await agent.call("search_files", arguments)
    assert [hit["path"] for hit in result["results"]] == ["bills/a.txt"]
    assert result["note"] == "File not found: kitchen. All files were searched instead."
    with pytest.raises(ServiceValidationError, match="File not found"):
        await agent.action("search_files", **arguments)


async def test_action_scans_an_external_file(hass, agent, outside):
    hass.config.allowlist_external_dirs.add(str(outside))
    path = str(write(outside / "a.txt", "walrus"))
    [hit] = (await agent.action("search_files", query="walrus", path=path))["results"]
    assert (hit["id"], hit["path"]) == (None, path)
    with pytest.raises(ServiceValidationError, match="Name one file"):
        await agent.action("search_files", query="walrus", path=str(outside))


async def test_spec_with_the_source_reads_an_id(make_agent, workspace):
    agent = await make_agent(
        function("read", read_file(sources=["kb"]), {"filename": STRING})
    )
    write(workspace / "a.txt", "walrus")
    assert await agent.read((await ids(agent))["a.txt"]) == {
        "content": "walrus",
        "size": 6,
    }


async def test_new_note_does_not_wait_for_a_slow_file(agent, workspace, monkeypatch):
    extract, release = WorkerPool.extract, asyncio.Event()
    begun = asyncio.Event()

    async def slow(*args, **options):
        begun.set()
        await release.wait()
        return await extract(*args, **options)

    monkeypatch.setattr(WorkerPool, "extract", slow)
    write(workspace / "manual.pdf", MANUAL)
    await listing(agent)
    await begun.wait()
    await asyncio.sleep(0.05)
    write(workspace / "note.txt", "walrus")
    for _ in range(10):
        if (result := await agent.action("search_files", query="walrus"))["results"]:
            break
    assert (len(result["results"]), result["indexing"]) == (1, 1)
    release.set()
    assert await paths(agent, "drain") == ["manual.pdf"]
