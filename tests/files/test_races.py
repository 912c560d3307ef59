"""Files that change while they are being read."""

import os
from threading import get_ident

import pytest

from tests.common import SIZE_LIMIT, Caller, write

from . import SECRET


@pytest.mark.parametrize("swapped", ["sub/plans.txt", "sub"])
@pytest.mark.parametrize("target", ["outside", "private", ".storage"])
@pytest.mark.parametrize("swap_back", [False, True], ids=["stays", "swapped back"])
async def test_link_swapped_in_between_check_and_open(
    agent, workspace, outside, around_open, swapped, target, swap_back
):
    write(workspace / "sub" / "plans.txt", "harmless")
    hidden = write(
        (outside if target == "outside" else workspace / target) / "plans.txt", SECRET
    )
    path, aside = workspace / swapped, workspace / "aside"

    def swap():
        path.rename(aside)
        path.symlink_to(hidden.parent if swapped == "sub" else hidden)

    def restore():
        path.unlink()
        aside.rename(path)

    opened = around_open("plans.txt", before=swap, after=restore if swap_back else None)
    result = await agent.call("read", {"filename": "sub/plans.txt"}, by=Caller.USER)

    assert opened
    assert "error" in result or result["content"] == "harmless"


async def test_pipe_swapped_in(agent, workspace, around_open):
    path = write(workspace / "a.txt")

    def swap():
        path.unlink()
        os.mkfifo(path)

    around_open("a.txt", before=swap)
    assert await agent.read("a.txt") == {"error": "Not a file: a.txt"}


async def test_file_grows_after_its_size_was_checked(agent, workspace, monkeypatch):
    path = write(workspace / "log.txt", "short")
    inode, real_fstat = path.stat().st_ino, os.fstat
    before = path.stat()
    path.write_text("x" * 2 * SIZE_LIMIT)

    def stale_fstat(descriptor):
        status = real_fstat(descriptor)
        return before if status.st_ino == inode else status

    monkeypatch.setattr(os, "fstat", stale_fstat)
    result = await agent.read("log.txt")

    assert (
        result.get("error", "").startswith("File too large: ")
        or len(result["content"]) <= 6
    )


async def test_event_loop_never_touches_the_disk(agent, workspace, monkeypatch):
    write(workspace / "notes.txt")
    threads = set()

    def watched(real):
        def call(path, *args, **kwargs):
            if str(workspace.parent) in str(path):
                threads.add(get_ident())
            return real(path, *args, **kwargs)

        return call

    with monkeypatch.context() as patch:
        for name in ("open", "stat", "lstat", "scandir", "listdir", "readlink"):
            patch.setattr(os, name, watched(getattr(os, name)))
        for path in ("notes.txt", "NOTES.txt", "notes.text", "../notes.txt"):
            await agent.call("read", {"filename": path})

    assert threads
    assert get_ident() not in threads
