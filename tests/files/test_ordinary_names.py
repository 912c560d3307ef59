"""Names that only look odd, and the clutter that other programs leave."""

import io
import os
import zipfile

import pytest

from tests.common import Caller, write

from . import SECRET, assert_denied


async def names(agent, **data):
    listing = await agent.action("list_files", **data)
    return [entry["path"] for entry in listing["entries"]]


@pytest.mark.parametrize(
    "name", ["van-der-wal/a.txt", "van-der-wal", "x-shm", "Reise.DB-Ticket.txt"]
)
async def test_not_a_database(agent, workspace, name):
    write(workspace / name, "fine")
    write(workspace / "van-der" / "b.md")
    assert (await agent.read(name))["content"] == "fine"
    assert name in await names(agent, pattern="*")
    assert "van-der/b.md" in await names(agent, pattern="*")


async def test_keynote_is_no_key(agent, workspace):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("Index/Document.iwa", b"\0")
    write(workspace / "Wedding.key", data.getvalue())
    write(workspace / "Old.key" / "notes.txt", "fine")
    write(workspace / "door.key", SECRET)
    assert await names(agent) == ["Old.key/", "Wedding.key"]
    assert "denied" not in str(await agent.read("Wedding.key"))
    assert_denied(await agent.read("door.key"))


async def test_spaces_around_a_name(make_agent, workspace):
    agent = await make_agent(file_tools=["read_file", "write_file"])
    for name in (" plan.txt", "plan.txt"):
        write(workspace / name, name)
    for asked, meant in ((" plan.txt", " plan.txt"), ("plan.txt\n", "plan.txt")):
        assert (await agent.run("read_file", {"path": asked}))["content"] == meant
        assert (await agent.action("read_file", path=asked))["content"] == meant
    for asked, meant in ((" plan.txt", " plan.txt"), (" new.txt ", "new.txt")):
        await agent.run("write_file", {"path": asked, "content": "new"})
        assert (workspace / meant).read_text() == "new"
    assert (workspace / "plan.txt").read_text() == "plan.txt"


async def test_latin_1_names_stay_apart(agent, workspace):
    for word in ("Möller", "Müller"):
        write(workspace / os.fsdecode(f"{word}.txt".encode("latin-1")), word)
    write(workspace / "100%FC.txt", "as it is")
    found = await names(agent)
    assert found == ["100%FC.txt", "M%F6ller.txt", "M%FCller.txt"]
    contents = [(await agent.read(name))["content"] for name in found]
    assert contents == ["as it is", "Möller", "Müller"]


@pytest.mark.parametrize("by", [Caller.USER, Caller.NOBODY])
async def test_stale_copies_of_private_files(agent, workspace, by):
    for name in (
        "#recycle/private/a.txt",
        "#recycle/a.txt",
        ".stversions/private/a~20240101-101010.txt",
        "@Recently-Snapshot/GMT+01_2024/private/a.txt",
        "$RECYCLE.BIN/S-1-5/$R1.txt",
        ".Trash-1000/files/a.txt",
        "sub/@eaDir/a.txt",
        ".unknown-tool/2024/Private/a.txt",
        "private (conflicted copy 2024-01-01)/a.txt",
        *("Recycle Bin/private/a.txt", "trashbox/2024/private/a.txt"),
        *("private (Selective Sync Conflict)/a.txt", "private - Copy/a.txt"),
        *("private_NAS_Jan-04-1451-2027_Conflict/a.txt", "private (1)/a.txt"),
    ):
        write(workspace / name, SECRET)
        assert_denied(await agent.call("read", {"filename": name}, by=by))
        assert (await agent.read(name))["content"] == SECRET


async def test_names_that_only_resemble_such_copies(agent, workspace):
    for name in ("private copy.txt", "private 2024/a.txt", "Recycle bin/days.txt"):
        write(workspace / name, "fine")
        result = await agent.call("read", {"filename": name}, by=Caller.USER)
        assert result["content"] == "fine"


async def test_stale_copies_are_not_listed(agent, workspace):
    kept = ["#1 son.txt", "@home/a.txt", "conflict.txt", "parts.txt", "Recycler"]
    for name in (
        *kept,
        *("#recycle/a.txt", "@eaDir/a.txt", "a.txt.part", "a.txt~", "~$a.docx"),
        *("a.sync-conflict-20240101-101010-ABCDEFG.txt", "Thumbs.db"),
        "a (Ann's conflicted copy 2024-01-01).txt",
        "a_conflict-20240101-101010.txt",
    ):
        write(workspace / name)
    assert await names(agent, pattern="*") == ["@home/", *kept]
