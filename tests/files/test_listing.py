"""Listing folders."""

import os

import pytest

from homeassistant.exceptions import ServiceValidationError
from tests.common import Caller, denied, write


@pytest.fixture
async def agent(make_agent):
    return await make_agent(file_tools=["list_files", "read_file"])


def paths(result):
    return [entry["path"] for entry in result["entries"]]


@pytest.mark.parametrize("top", [None, "", ".", "/", "/home/user", "/home/user/"])
async def test_folders_come_first_and_files_have_size_and_date(agent, workspace, top):
    os.utime(write(workspace / "a.txt", "12345"), (0, 1_767_268_800))
    write(workspace / "manuals/oven.txt")
    folder, file = (await agent.call("list_files", {"path": top}))["entries"]
    assert folder == {"path": "manuals/"}
    assert (
        file.items()
        >= {"path": "a.txt", "size": 5, "modified": "2026-01-01T04:00:00-08:00"}.items()
    )


async def test_only_what_the_caller_may_read(agent, workspace, outside):
    for name in ("a.txt", "secrets.yaml", ".hidden/b.txt", "private/will.txt"):
        write(workspace / name)
    (workspace / "out.txt").symlink_to(write(outside / "c.txt"))
    (workspace / "will.txt").symlink_to("private/will.txt")
    os.mkfifo(workspace / "pipe.txt")

    guest = await agent.call("list_files", {"pattern": "*"}, by=Caller.USER)
    owner = await agent.action("list_files", pattern="*")

    assert paths(guest) == ["a.txt"]
    assert paths(owner) == ["private/", "a.txt", "private/will.txt", "will.txt"]


@pytest.mark.parametrize("pattern", ["*.pdf", "**/*.PDF", "oven", "manuals/*.pdf"])
async def test_pattern_looks_into_subfolders(agent, workspace, pattern):
    write(workspace / "manuals/Oven.pdf")
    write(workspace / "a.txt")
    assert paths(await agent.action("list_files", pattern=pattern)) == [
        "manuals/Oven.pdf"
    ]


async def test_pages(agent, workspace):
    names = [write(workspace / f"Bills/{n:03}.txt").name for n in range(150)]
    first = await agent.action("list_files", path="bills")
    second = await agent.action("list_files", path="bills", offset=first["next_offset"])
    assert paths(first) + paths(second) == [f"Bills/{name}" for name in names]
    assert "next_offset" not in second


async def test_name_that_is_not_utf_8_is_listed_and_read(agent, workspace):
    write(workspace / os.fsdecode(b"caf\xe9.txt"), "menu")
    [path] = paths(await agent.call("list_files"))
    assert (await agent.call("read_file", {"path": path}))["content"] == "menu"


@pytest.mark.parametrize(
    ("path", "error"),
    [
        ("..", denied("..")),
        ("a.txt", "Not a folder: a.txt"),
        ("x", "File not found: x"),
    ],
)
async def test_errors(agent, workspace, path, error):
    write(workspace / "a.txt")
    assert await agent.call("list_files", {"path": path}) == {"error": error}
    with pytest.raises(ServiceValidationError) as raised:
        await agent.action("list_files", path=path)
    assert str(raised.value) == error


async def test_only_actions_reach_the_external_folders(hass, agent, outside):
    hass.config.allowlist_external_dirs.add(str(outside))
    path = str(write(outside / "a.txt", "hello"))
    assert paths(await agent.action("list_files", path=str(outside))) == [path]
    assert (await agent.action("read_file", path=path))["content"] == "hello"
    assert (await agent.call("read_file", {"path": path}))["error"] == denied(path)
