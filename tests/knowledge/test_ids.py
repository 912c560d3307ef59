"""An id stays with its file, and costs little to keep."""

from copy import deepcopy
import os
import shutil

import pytest

from custom_components.extended_openai_conversation.knowledge import ids as ids_module
from tests.common import DOMAIN, Caller, write

from .test_library import ids, paths, reload, search

ALL, RECENT = f"{DOMAIN}.file_ids", f"{DOMAIN}.recent_file_ids"


@pytest.fixture
async def agent(make_agent):
    return await make_agent(file_tools=["read_file", "list_files", "search_files"])


async def unload(agent):
    await agent.hass.config_entries.async_unload(agent.entry.entry_id)
    await agent.hass.async_block_till_done()


async def test_store_of_version_1_1_opens(make_agent, workspace, outside, hass_storage):
    def identity(path):
        stat = path.stat()
        return f"{stat.st_ino}:{stat.st_size}:{stat.st_mtime_ns}"

    files = {
        "a.txt": [7, identity(write(workspace / "a.txt"))],
        "private/b.txt": [2, identity(write(workspace / "private/b.txt"))],
        "old name.txt": [3, identity(write(workspace / "new name.txt"))],
    }
    absent = {identity(write(outside / "away.txt")): 5}
    hass_storage[ALL] = {
        "version": 1,
        "minor_version": 1,
        "key": ALL,
        "data": {"next_id": 9, "files": files, "absent": absent},
    }
    agent = await make_agent()
    expected = {"a.txt": "kb:7", "private/b.txt": "kb:2", "new name.txt": "kb:3"}
    assert await ids(agent) == expected
    (outside / "away.txt").rename(workspace / "away.txt")
    write(workspace / "c.txt")
    await reload(agent)
    assert await ids(agent) == expected | {"away.txt": "kb:5", "c.txt": "kb:9"}


@pytest.mark.parametrize("count", [2, 9])
async def test_new_files_leave_the_large_store_alone_and_outlast_a_crash(
    agent, workspace, hass_storage, monkeypatch, count
):
    monkeypatch.setattr(ids_module, "_MAX_RECENT", 6)
    write(workspace / "gone.txt")
    [gone] = (await ids(agent)).values()
    await reload(agent)
    large = deepcopy(hass_storage[ALL])
    (workspace / "gone.txt").unlink()
    for number in range(count, 0, -1):
        write(workspace / f"{number}.txt", "x" * number)
        shown = await ids(agent)
    assert (hass_storage[ALL] == large) == (count == 2)

    at_crash = deepcopy({key: hass_storage[key] for key in (ALL, RECENT)})
    await unload(agent)
    hass_storage.update(at_crash)
    write(workspace / "gone.txt", "another file")
    await reload(agent)
    after = await ids(agent)
    assert after.pop("gone.txt") not in (gone, *shown.values())
    assert after == shown


async def test_share_that_comes_back_with_new_inodes(
    agent, workspace, outside, monkeypatch
):
    monkeypatch.setattr(ids_module, "_SPARE_ABSENT", 0)
    for number in range(30):
        write(workspace / f"share/{number}.txt")
    before = await ids(agent)
    (workspace / "share").rename(outside / "share")
    assert await ids(agent) == {}
    await reload(agent)
    shutil.copytree(outside / "share", workspace / "share")
    assert await ids(agent) == before


@pytest.mark.parametrize("when", ["at once", "later", "while stopped"])
async def test_new_file_with_the_inode_size_and_time_of_a_private_one(
    agent, workspace, outside, when
):
    old = write(workspace / "private/will.txt", "walrus")
    await search(agent, "walrus")
    [old_id], stat = (await ids(agent)).values(), old.stat()
    if when == "while stopped":
        await unload(agent)
    # This is all that can be seen of an inode that was freed and used again.
    new = old.rename(outside / "list.txt")
    if when == "later":
        await ids(agent)
    new.write_text("butter")
    os.utime(new, ns=(stat.st_atime_ns, stat.st_mtime_ns))
    new.rename(workspace / "list.txt")
    if when == "while stopped":
        await reload(agent)

    assert await paths(agent, "walrus", by=Caller.USER) == []
    assert await paths(agent, "butter", by=Caller.USER) == ["list.txt"]
    assert (await ids(agent))["list.txt"] != old_id
