"""A workspace, or a folder in it, on a share that is away or hangs."""

import asyncio
import os
import threading

import pytest

from custom_components.extended_openai_conversation.files import disk
from custom_components.extended_openai_conversation.knowledge.watch import scan
from homeassistant.config_entries import ConfigEntryState
from homeassistant.exceptions import HomeAssistantError
from tests.common import system_prompt, write
from tests.functions.test_bash import bash, run

TOOLS = ["read_file", "list_files", "write_file"]


@pytest.fixture
async def hang(monkeypatch):
    """Return a function that makes each look at a folder wait, until it is released."""
    monkeypatch.setattr(disk, "STALL_SECONDS", 0.5)
    released, waiting = threading.Event(), []

    def install(folder):
        def hooked(real):
            def call(path, *args, **kwargs):
                thread = threading.current_thread()
                if disk.is_within(str(path), str(folder)) and not released.is_set():
                    waiting.append(thread)
                    if thread.name == "Assistant files":
                        released.wait(30)
                return real(path, *args, **kwargs)

            return call

        for name in ("lstat", "stat", "mkdir"):
            monkeypatch.setattr(os, name, hooked(getattr(os, name)))
        return waiting

    async def release():
        released.set()
        for thread in waiting:
            if thread.name == "Assistant files":
                await asyncio.to_thread(thread.join)

    install.release = release
    yield install
    await release()


async def test_dangling_link(make_agent, workspace, outside):
    workspace.symlink_to(share := outside / "nas" / "assistant")
    agent = await make_agent(file_tools=TOOLS)
    assert agent.entry.state is ConfigEntryState.LOADED

    for name, arguments in (
        ("read_file", {"path": "a.txt"}),
        ("list_files", {}),
        ("write_file", {"path": "new/a.txt", "content": "x", "append": True}),
    ):
        assert "workspace is away" in (await agent.run(name, arguments))["error"]
    assert not list(outside.iterdir())

    write(share / "a.txt", "back")
    assert (await agent.run("read_file", {"path": "a.txt"}))["content"] == "back"


async def test_write_does_not_make_the_workspace(make_agent, workspace):
    agent = await make_agent(file_tools=TOOLS)
    workspace.rmdir()
    assert "error" in await agent.run("write_file", {"path": "a.txt", "content": "x"})
    assert not workspace.exists()


@pytest.mark.parametrize("share", ["", "nas/"])
async def test_empty_place_of_a_share(
    hass, make_agent, workspace, outside, monkeypatch, share
):
    monkeypatch.setattr(scan, "_COARSEST_TICK_NS", 0)
    (place := outside / "unmounted" / share).mkdir(parents=True)
    await asyncio.sleep(0.02)
    log = write(outside / "mounted" / share / "log.csv", "a,b\n")
    workspace.symlink_to(outside / "mounted")
    agent = await make_agent(
        bash(f"echo x >> {share}log.csv"),
        file_tools=[*TOOLS, "grep_files", "query_table"],
    )
    await agent.run("list_files")
    await hass.config_entries.async_unload(agent.entry.entry_id)
    await hass.async_block_till_done()
    workspace.unlink()
    workspace.symlink_to(outside / "unmounted")
    await hass.config_entries.async_setup(agent.entry.entry_id)

    append = {"path": f"{share}log.csv", "content": "1,2\n", "append": True}
    for name, arguments in (
        ("write_file", append),
        ("write_file", {"path": f"{share}new/a.txt", "content": "x"}),
        ("read_file", {"path": f"{share}log.csv"}),
        ("grep_files", {"pattern": "a"}),
        ("query_table", {"path": f"{share}*.csv"}),
    ):
        assert "is away" in str(await agent.run(name, arguments)), name
    assert "is away" in (await run(agent, ""))["error"]
    with pytest.raises(HomeAssistantError, match="is away"):
        await agent.action("save_file", path=f"{share}a.txt", content="x")
    assert "is away" in system_prompt(await agent.request())
    assert not list(place.iterdir())

    workspace.unlink()
    workspace.symlink_to(outside / "mounted")
    await agent.run("write_file", append)
    assert log.read_text() == "a,b\n1,2\n"
    assert "is away" not in system_prompt(await agent.request())


async def test_hung_workspace(make_agent, workspace, hang):
    write(workspace / "a.txt", "back")
    hang(workspace)
    agent = await make_agent(file_tools=TOOLS)
    assert agent.entry.state is ConfigEntryState.LOADED

    for number in range(20):
        result = await agent.run("write_file", {"path": f"{number}", "content": "x"})
        assert "does not answer" in result["error"]
    with pytest.raises(HomeAssistantError, match="workspace does not answer"):
        await agent.action("read_file", path="a.txt")
    assert sum(one.name == "Assistant files" for one in threading.enumerate()) < 5

    await hang.release()
    assert (await agent.run("read_file", {"path": "a.txt"}))["content"] == "back"
    assert os.listdir(workspace) == ["a.txt"]


async def test_hung_subfolder(make_agent, workspace, hang):
    for name in ("nas/far.txt", "near.txt"):
        write(workspace / name)
    agent = await make_agent(file_tools=TOOLS)
    hang(workspace / "nas")

    result = await agent.run("read_file", {"path": "nas"})
    assert result["error"].startswith("No answer from the disk")
    listing = await agent.run("list_files", {"pattern": "*.txt"})
    assert [entry["path"] for entry in listing["entries"]] == ["near.txt"]
    assert "holds nas" in listing["note"]


async def test_counting_passes_over_a_hung_subfolder(make_agent, workspace, hang):
    for name in ("nas/far.csv", "near.csv"):
        write(workspace / name, "what,sum\nfish,2\n")
    agent = await make_agent(file_tools=["grep_files", "query_table"])
    await agent.action("list_files")
    hang(workspace / "nas")

    lines = await agent.call("grep_files", {"pattern": "fish"})
    rows = await agent.call(
        "query_table", {"path": "**.csv", "sql": "SELECT sum FROM t"}
    )
    assert (lines["files"], rows["rows"]) == ({"near.csv": 1}, [[2]])
    assert "holds nas" in lines["note"]
    assert "holds nas" in rows["note"]


@pytest.mark.parametrize("command", ["grep -r text .", "find"])
async def test_command_does_not_go_into_a_hung_subfolder(
    make_agent, workspace, hang, command
):
    for name in ("nas/far.txt", "notes/near.txt"):
        write(workspace / name)
    agent = await make_agent(
        bash(command, "all"), bash("grep -r text notes", "near"), file_tools=TOOLS
    )
    hang(workspace / "nas")
    await agent.run("read_file", {"path": "nas"})

    assert "does not answer" in (await run(agent, "", "all"))["error"]
    assert (await run(agent, "", "near"))["stdout"] == "notes/near.txt:text\n"


async def test_write_that_was_given_up_does_not_happen_later(
    make_agent, workspace, hang
):
    notes = write(workspace / "nas" / "notes.txt", "old")
    agent = await make_agent(file_tools=TOOLS)
    hang(notes)
    result = await agent.run("write_file", {"path": "nas/notes.txt", "content": "new"})
    assert "does not answer" in result["error"]
    await hang.release()
    assert notes.read_text() == "old"
