"""Ids and the index, when something goes wrong for a while."""

import asyncio
import errno
from io import FileIO
import os
import shutil
import sqlite3
import subprocess
import tempfile
import threading

import pytest

from custom_components.extended_openai_conversation.documents.worker import pool
from custom_components.extended_openai_conversation.knowledge import ids as ids_module
from custom_components.extended_openai_conversation.knowledge.index import (
    database as index,
    indexer,
)
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers.storage import Store
from homeassistant.util.file import WriteError
from tests.common import DOMAIN, write

from .test_library import MANUAL, ids, listing, paths, reload, search


@pytest.fixture
async def agent(make_agent):
    return await make_agent(file_tools=["read_file", "list_files", "search_files"])


def sqlite_error(code):
    err = sqlite3.OperationalError("disk trouble")
    err.sqlite_errorcode = code
    return err


async def test_folder_that_was_away_keeps_its_ids(agent, workspace, outside):
    write(workspace / "share/a.txt", "walrus")
    await search(agent, "walrus")
    before = await ids(agent)
    (workspace / "share").rename(outside / "share")
    assert await paths(agent, "walrus") == []
    await reload(agent)
    (outside / "share").rename(workspace / "share")
    assert await paths(agent, "walrus") == ["share/a.txt"]
    assert await ids(agent) == before


async def test_id_that_cannot_be_saved_is_not_shown(agent, workspace, monkeypatch):
    """After a restart it could go to another file."""
    monkeypatch.setattr(ids_module, "_AFTER_FAILED_SAVE_SECONDS", 0)
    write(workspace / "a.txt", "walrus")
    await search(agent, "walrus")

    async def full(*_):
        raise WriteError("No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(Store, "_async_write_data", full)
        write(workspace / "z.txt", "pelican")
        assert "id" not in (await listing(agent))["z.txt"]
        assert await paths(agent, "walrus") == ["a.txt"]
    assert await ids(agent) == {"a.txt": "kb:1", "z.txt": "kb:2"}
    assert await paths(agent, "pelican") == ["z.txt"]


async def test_killed_worker_does_not_condemn_a_file(agent, workspace, monkeypatch):
    start = subprocess.Popen.__init__

    def killed(process, *args, **kwargs):
        monkeypatch.setattr(subprocess.Popen, "__init__", start)
        start(process, *args, **kwargs)
        process.kill()

    monkeypatch.setattr(subprocess.Popen, "__init__", killed)
    write(workspace / "manual.pdf", MANUAL)
    assert await paths(agent, "drain") == ["manual.pdf"]


@pytest.mark.parametrize("trouble", ["killed", "starved"])
async def test_file_that_failed_on_a_busy_machine_is_tried_at_the_next_start(
    agent, workspace, monkeypatch, trouble
):
    start = subprocess.Popen.__init__

    def troubled(process, _, **kwargs):
        start(process, ["true"] if trouble == "killed" else ["sleep", "60"], **kwargs)

    with monkeypatch.context() as patch:
        patch.setattr(subprocess.Popen, "__init__", troubled)
        if trouble == "starved":
            patch.setattr(pool, "EXTRACT", pool.EXTRACT._replace(seconds=0))
        write(workspace / "manual.pdf", MANUAL)
        assert await paths(agent, "drain") == []
        assert "not_indexed" in (await listing(agent))["manual.pdf"]
    await reload(agent)
    assert await paths(agent, "drain") == ["manual.pdf"]


async def test_full_disk_does_not_condemn_a_document(
    agent, workspace, monkeypatch, caplog
):
    monkeypatch.setattr(indexer, "_AFTER_DISK_ERROR_SECONDS", 0)
    with monkeypatch.context() as patch:
        patch.setattr(tempfile, "TemporaryFile", lambda **_: FileIO("/dev/full", "r+"))
        write(workspace / "manual.pdf", MANUAL)
        with pytest.raises(HomeAssistantError, match="The disk is full"):
            await agent.action("read_file", path="manual.pdf")
        async with asyncio.timeout(60):
            while caplog.text.count("Indexing has to wait") < 2:
                assert (await agent.action("search_files", query="drain"))["indexing"]
    assert await paths(agent, "drain") == ["manual.pdf"]


@pytest.mark.parametrize("failures", [1, 1000])
async def test_read_error_gets_one_more_try(agent, workspace, monkeypatch, failures):
    real_open, tries = os.open, []

    def failing(path, *args, **kwargs):
        if path == "a.txt":
            tries.append(path)
            if len(tries) <= failures:
                raise OSError(errno.EIO, "Input/output error")
        return real_open(path, *args, **kwargs)

    monkeypatch.setattr(os, "open", failing)
    write(workspace / "a.txt", "walrus")
    assert await paths(agent, "walrus") == (["a.txt"] if failures == 1 else [])
    assert ("not_indexed" in (await listing(agent))["a.txt"]) == (failures > 1)
    assert len(tries) == 2


async def test_slow_copy_is_searchable_when_it_ends(agent, workspace):
    for part in range(1, 8):
        write(workspace / "a.txt", "Some plain words.\n" * 1000 * part)
        await search(agent, "plain")
    write(workspace / "a.txt", "Some plain words.\n" * 9000 + "walrus")
    assert await paths(agent, "walrus") == ["a.txt"]


async def test_index_is_not_closed_during_a_write(
    hass, agent, workspace, config_dir, monkeypatch
):
    """Closing a connection that another thread uses can crash the interpreter."""
    writing, go_on, overlaps = threading.Event(), threading.Event(), []
    put, close = index.Index.put, index.Index.close

    def slow_put(*args):
        writing.set()
        go_on.wait(1.5)
        writing.clear()
        put(*args)

    def watched_close(self):
        overlaps.append(writing.is_set())
        close(self)
        go_on.set()

    monkeypatch.setattr(index.Index, "put", slow_put)
    monkeypatch.setattr(index.Index, "close", watched_close)
    write(workspace / "a.txt", "walrus")
    await ids(agent)
    assert await hass.async_add_executor_job(writing.wait, 10)
    shutil.rmtree(config_dir / ".cache" / DOMAIN)
    assert await paths(agent, "walrus") == ["a.txt"]
    assert overlaps == [False]


@pytest.mark.parametrize("step", ["_prepare", "snapshot"])
async def test_disk_trouble_does_not_cost_the_index(
    agent, workspace, monkeypatch, caplog, step
):
    write(workspace / "a.txt", "walrus")
    await search(agent, "walrus")

    def fail(*_):
        raise sqlite_error(sqlite3.SQLITE_IOERR_SHMSIZE)

    with monkeypatch.context() as patch:
        patch.setattr(index.Index, step, fail)
        await reload(agent)
        with pytest.raises(HomeAssistantError, match="disk trouble"):
            await agent.action("search_files", query="walrus")
    assert await paths(agent, "walrus") == ["a.txt"]
    assert "ebuil" not in caplog.text


@pytest.mark.parametrize(
    "query",
    ["\ud83d walrus", "wal\0rus walrus", 'walrus "a OR* (', "walrus " + "x" * 900],
    ids=["surrogate", "nul", "syntax", "long"],
)
async def test_odd_question_does_not_cost_the_index(agent, workspace, caplog, query):
    write(workspace / "a.txt", "walrus")
    await search(agent, "walrus")
    assert (await agent.action("search_files", query=query))["results"]
    assert "rebuilt" not in caplog.text


async def test_reload_during_a_read_is_an_error(hass, agent, outside, monkeypatch):
    hass.config.allowlist_external_dirs.add(str(outside))
    path, start = write(outside / "manual.pdf", MANUAL), subprocess.Popen.__init__
    started = asyncio.Event()

    def stuck(process, _, **kwargs):
        start(process, ["sleep", "60"], **kwargs)
        started.set()

    monkeypatch.setattr(subprocess.Popen, "__init__", stuck)
    read = asyncio.create_task(agent.action("read_file", path=str(path)))
    await started.wait()
    monkeypatch.setattr(subprocess.Popen, "__init__", start)
    await hass.config_entries.async_reload(agent.entry.entry_id)
    await asyncio.wait([read])
    assert not read.cancelled()
    assert isinstance(read.exception(), HomeAssistantError)
    assert "Rinse" in (await agent.action("read_file", path=str(path)))["content"]
