"""Following the files at little cost, also while some are out of reach."""

import asyncio
import errno
import os
import shutil

from asyncinotify import Inotify
import pytest

from custom_components.extended_openai_conversation.files import Root
from custom_components.extended_openai_conversation.knowledge.index.database import (
    Index,
)
from custom_components.extended_openai_conversation.knowledge.watch import (
    notifications,
    scan,
    watcher,
)
from custom_components.extended_openai_conversation.runtime import async_get_runtime
from tests.common import Caller, write
from tests.files.test_away import hang  # noqa: F401

from .test_library import ids, paths, reload, search


@pytest.fixture
async def agent(make_agent):
    return await make_agent(file_tools=["read_file", "list_files", "search_files"])


@pytest.fixture
def library(hass, agent):
    return async_get_runtime(hass).library


@pytest.fixture
def writes(monkeypatch):
    """Return the list of what is written to the index, as (operation, path)."""
    seen = []

    def noting(name, real):
        def call(index, record, *args):
            seen.append((name, record.path))
            real(index, record, *args)

        return call

    for name in ("put", "append"):
        monkeypatch.setattr(Index, name, noting(name, getattr(Index, name)))
    return seen


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.02)


async def set_roots(library, *roots):
    library.files.roots = (library.files.workspace, *roots)
    await library.async_refresh()


def append(path, text):
    with path.open("a") as file:
        file.write(text)


@pytest.mark.parametrize("kind", ["notified", "share", "no watches", "no inotify"])
async def test_changes_are_noticed_while_nobody_asks(
    make_agent, workspace, monkeypatch, writes, kind
):
    def refuse(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    note = write(workspace / "deep/er/a.txt", "walrus")
    monkeypatch.setattr(watcher, "_BETWEEN_NOTIFICATIONS_SECONDS", 0)
    if kind != "notified":
        monkeypatch.setattr(watcher, "_MIN_PAUSE_SECONDS", 0.05)
    if kind == "share":  # A watch can be set, but hears nothing of other machines.
        device = workspace.stat().st_dev
        shared = {f"{os.major(device)}:{os.minor(device)}"}
        monkeypatch.setattr(scan, "shared_devices", lambda: shared)
        monkeypatch.setattr(notifications, "_CHANGES", notifications.Mask.DELETE_SELF)
    elif kind == "no watches":
        monkeypatch.setattr(Inotify, "add_watch", refuse)
    elif kind == "no inotify":
        monkeypatch.setattr(notifications, "Inotify", refuse)
    agent = await make_agent(file_tools=["search_files"])
    await until(lambda: len(writes) == 1)

    note.write_text("pelican!")
    await until(lambda: len(writes) >= 2)
    write(workspace / "new/er/b.txt", "giraffe")
    await until(lambda: ("put", "new/er/b.txt") in writes)
    assert await paths(agent, "pelican") == ["deep/er/a.txt"]


async def test_moved_folder_is_still_followed(agent, workspace, writes):
    write(workspace / "b/sub/a.txt", "walrus")
    await search(agent, "walrus")
    [file_id] = (await ids(agent)).values()
    (workspace / "b").rename(workspace / "a")
    assert await paths(agent, "walrus") == ["a/sub/a.txt"]
    assert (await ids(agent), len(writes)) == ({"a/sub/a.txt": file_id}, 1)
    write(workspace / "a/sub/new.txt", "pelican")
    assert await paths(agent, "pelican") == ["a/sub/new.txt"]

    shutil.rmtree(workspace / "a")
    write(workspace / "a/sub", "giraffe")
    assert await paths(agent, "giraffe pelican walrus") == ["a/sub"]


async def test_flood_of_notifications_loses_nothing(agent, workspace, monkeypatch):
    await ids(agent)
    monkeypatch.setattr(notifications, "_MAX_AT_ONCE", 3)
    for number in range(9):
        write(workspace / f"{number}.txt")
    assert len(await ids(agent)) == 9
    write(workspace / "later.txt")
    assert len(await ids(agent)) == 10


async def test_log_is_indexed_by_what_was_added(agent, workspace, writes):
    log = write(workspace / "a.log", "The pump started\n" * 300 + "A wal")
    await search(agent, "pump")
    for text, word in (("rus came\n", "walrus"), ("A pelican left\n", "pelican")):
        append(log, text)
        [hit] = await search(agent, word)
        assert word in hit["text"]
    assert [name for name, _ in writes] == ["put", "append", "append"]

    log.write_text(log.read_text().replace("pump", "oven", 1) + "More\n")
    assert await paths(agent, "oven") == ["a.log"]
    assert writes[-1] == ("put", "a.log")


async def test_utf_16_log_is_too(agent, workspace, writes):
    log = write(workspace / "a.log", ("The pump started\r\n" * 300).encode("utf-16"))
    await search(agent, "pump")
    with log.open("a", encoding="utf-16") as file:
        file.write("A walrus came\r\n")
    [hit] = await search(agent, "walrus")
    assert "A walrus came" in hit["text"]
    assert [name for name, _ in writes] == ["put", "append"]


async def test_file_that_keeps_being_rewritten_waits_for_a_question(
    agent, library, workspace, monkeypatch, writes
):
    monkeypatch.setattr(watcher, "_BETWEEN_NOTIFICATIONS_SECONDS", 0)
    state = write(workspace / "state.txt", "first")
    await search(agent, "first")
    prunings = []

    async def prune(kept):
        prunings.append(kept)

    library.indexer.on_pruned.append(prune)
    for word in ("one", "two", "three", "four", "five", "six", "walrus"):
        seen = dict(library.inventory.states)
        write(workspace / ".new", word).replace(state)
        await until(lambda: library.inventory.states != seen and not library.waiting)  # noqa: B023

    assert (len(writes), prunings) == (4, [])
    assert await paths(agent, "walrus") == ["state.txt"]


async def test_database_and_hidden_files_start_no_scan(
    agent, library, workspace, monkeypatch
):
    write(workspace / ".storage/x")
    await ids(agent)
    scans = []
    monkeypatch.setattr(watcher, "_BETWEEN_NOTIFICATIONS_SECONDS", 0)
    monkeypatch.setattr(scan.Scan, "run", lambda _, wanted, __: scans.append(wanted))
    await asyncio.sleep(1.2)
    scans.clear()
    for name in ("home.db", "home.db-wal", ".storage/x", ".lock"):
        write(workspace / name)
    await asyncio.sleep(0.3)
    assert not scans
    write(workspace / "a.txt")
    await until(lambda: scans)
    assert scans[0] == {"": {"a.txt"}}


@pytest.mark.parametrize("restart", [False, True])
async def test_workspace_that_is_away_keeps_ids_and_index(
    agent, workspace, outside, writes, restart
):
    write(workspace / "sub/a.txt", "walrus")
    await search(agent, "walrus")
    before = await ids(agent)
    workspace.rename(outside / "away")
    workspace.symlink_to(outside / "share")
    if restart:
        await reload(agent)
    result = await agent.call("search_files", {"query": "walrus"})
    assert "workspace is away" in str(result)
    assert not result.get("results")

    (outside / "away").rename(outside / "share")
    assert await paths(agent, "walrus") == ["sub/a.txt"]
    assert (await ids(agent), len(writes)) == (before, 1)


@pytest.mark.parametrize("folder", ["nas", "private/nas"])
async def test_hung_folder_blocks_no_search(agent, workspace, hang, writes, folder):  # noqa: F811
    write(workspace / folder / "far.txt", "walrus far")
    write(workspace / "near.txt", "walrus near")
    await search(agent, "walrus")
    before = await ids(agent)
    hang(workspace / folder)

    result = await agent.action("search_files", query="walrus")
    assert [hit["path"] for hit in result["results"]] == ["near.txt"]
    assert result["away"] == [
        f"No answer from the disk or network share that holds {folder}"
    ]
    result = await agent.call("search_files", {"query": "walrus"}, by=Caller.USER)
    assert ("away" in result) == (folder == "nas")
    write(workspace / "new.txt", "pelican")
    assert await paths(agent, "pelican") == ["new.txt"]

    await hang.release()
    assert len(await paths(agent, "walrus")) == 2
    assert before.items() < (await ids(agent)).items()
    assert len(writes) == 3


async def test_large_folder_that_comes_back_is_not_read_again(
    agent, workspace, outside, writes
):
    for number in range(25):
        write(workspace / f"share/{number}.txt", f"walrus {number}")
    await search(agent, "walrus")
    before = await ids(agent)
    (workspace / "share").rename(outside / "share")
    assert await paths(agent, "walrus") == []
    (outside / "share").rename(workspace / "share")
    assert await paths(agent, "walrus")
    assert (await ids(agent), len(writes)) == (before, 25)


async def test_roots_come_and_go(agent, library, workspace, outside, config_dir):
    write(outside / "a.txt", "walrus outer")
    write(outside / "inner/b.txt", "walrus inner")
    write(workspace / "c.txt", "walrus own")
    outer = Root("outer", str(outside))
    inner = Root("inner", str(outside / "inner"), admin_only=True)
    config = Root("config", str(config_dir), admin_only=True, holds_config=True)
    await set_roots(library, outer)
    public = ["c.txt", "outer/a.txt"]
    assert sorted(await paths(agent, "walrus")) == [*public, "outer/inner/b.txt"]

    await set_roots(library, outer, inner, config)
    assert sorted(await paths(agent, "walrus")) == ["c.txt", "inner/b.txt", public[1]]
    assert sorted(await paths(agent, "walrus", by=Caller.USER)) == public

    await set_roots(library)
    assert await paths(agent, "walrus") == ["c.txt"]
    index = await library.indexer.async_index()
    await until(lambda: [record.path for record in index.records()] == ["c.txt"])


async def test_share_that_is_not_mounted_at_a_start(agent, library, outside, writes):
    write(outside / "nas/a.txt", "walrus")
    await set_roots(library, Root("nas", str(outside / "nas")))
    await search(agent, "walrus")
    await library.async_stop()
    (outside / "nas").rename(outside / "unmounted")
    (outside / "nas").mkdir()
    library.async_start()
    [cause] = (await agent.action("search_files", query="walrus"))["away"]
    assert "nas is away" in cause
    (outside / "unmounted").replace(outside / "nas")
    assert (await paths(agent, "walrus"), len(writes)) == (["nas/a.txt"], 1)


@pytest.mark.parametrize("was_emptied", [False, True])
async def test_folder_that_is_empty_at_a_start(
    agent, library, workspace, outside, monkeypatch, was_emptied
):
    monkeypatch.setattr(scan, "_COARSEST_TICK_NS", 0)
    (workspace / "nas").mkdir()
    (outside / "empty").mkdir()
    await asyncio.sleep(0.02)
    note = write(workspace / "nas/a.txt", "walrus")
    await asyncio.sleep(0.02)
    note.write_text("walrus again")
    await search(agent, "walrus")
    await library.async_stop()
    before, stat = (outside / "empty").stat(), os.stat
    note.unlink()
    if not was_emptied:  # Unmounting uncovers a folder that is as it was long ago.
        monkeypatch.setattr(
            os,
            "stat",
            lambda path, **kw: (
                before if str(path).endswith("/nas") else stat(path, **kw)
            ),
        )
    library.async_start()
    result = await agent.action("search_files", query="walrus")
    assert (result["results"], "away" in result) == ([], not was_emptied)
    assert bool(library.status("nas/a.txt")) == (not was_emptied)


async def test_only_a_new_public_file_is_announced(
    hass, make_agent, workspace, outside
):
    write(workspace / "first.txt")
    write(outside / "first.txt")
    library, added = async_get_runtime(hass).library, []
    library.on_added.append(lambda record: added.append(record.path))
    agent = await make_agent(file_tools=["search_files"])
    await set_roots(library, Root("scans", str(outside)))
    for path in (outside / "new.txt", workspace / "private/new.txt"):
        write(path)
    slow = write(workspace / "slow.txt", "")
    await search(agent, "text")
    assert added == ["scans/new.txt"]

    await library.async_stop()
    write(workspace / "meanwhile.txt")
    library.async_start()
    await search(agent, "text")
    slow.write_text("At last")
    (workspace / "first.txt").rename(workspace / "renamed.txt")
    (outside / "new.txt").write_text("Edited")
    await search(agent, "text")
    assert added == ["scans/new.txt", "meanwhile.txt", "slow.txt"]


async def test_subscriber_hears_of_files_but_not_of_lines(agent, library, workspace):
    heard = set()
    await ids(agent)
    library.async_subscribe(heard.update)
    log = write(workspace / "a.log", "one\n")
    await search(agent, "one")
    assert heard == {"a.log"}
    heard.clear()
    append(log, "walrus\n")
    assert (await paths(agent, "walrus"), heard) == (["a.log"], set())
    log.unlink()
    await ids(agent)
    assert heard == {"a.log"}
