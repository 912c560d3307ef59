"""The logbook, which every user sees, names nothing that is for administrators."""

from types import SimpleNamespace

import pytest
from pytest_homeassistant_custom_component.common import async_capture_events

from custom_components.extended_openai_conversation import logbook
from tests.common import AGENT_ID, DOMAIN, Caller, write

EVENT = f"{DOMAIN}_file_access"


@pytest.fixture
def lines(hass, agent, command):
    """Return a function that gives the logbook as it reads now."""
    events, describers = async_capture_events(hass, EVENT), {}
    logbook.async_describe_events(
        hass, lambda _, kind, describe: describers.update({kind: describe})
    )

    async def read(*more):
        await command("list", path="")
        await hass.async_block_till_done()
        described = map(describers[EVENT], [*events, *more])
        return [one["message"].partition(" for ")[0] for one in described]

    return read


async def test_what_an_administrator_uses(agent, workspace, lines):
    write(workspace / "manuals/oven.txt")
    write(workspace / "kept/Divorce.txt")
    write(workspace / "#recycle/Divorce old.txt")
    (workspace / "private").symlink_to("kept")
    for path in (
        "private/Divorce.txt",
        "Divorce settlment.txt",
        "#recycle/Divorce old.txt",
        "attachment:Divorce.txt",
        "http://example.com/Divorce",
        "manuals/oven.txt",
    ):
        await agent.run("read_file", {"path": path})
    found = await lines()
    assert len(found) == 6
    assert "Divorce" not in str(found)
    assert "read manuals/oven.txt" in found


async def test_a_file_that_is_moved_into_private(agent, command, workspace, lines):
    name = "Letter to Biopsy.txt"
    (workspace / "private").mkdir()
    write(workspace / "a.txt")
    await agent.run("save", {"a": name, "b": "text"})
    await agent.call("read_file", {"path": name}, by=Caller.USER)
    assert (await lines())[:2] == [f"wrote {name}", f"read {name}"]

    await command("rename", path=name, new_path=f"private/{name}")
    await command("rename", path="a.txt", new_path="b.txt")

    found = await lines()
    assert "Biopsy" not in str(found)
    assert "renamed … to b.txt" in found


async def test_events_of_an_earlier_release(lines):
    common = {"refused": None, "agent_id": None, "user_id": "1", "user_name": None}
    old = [
        SimpleNamespace(data={"action": action, "path": path, **common})
        for action, path in (
            ("read", "attachment:Divorce.txt"),
            ("rename", "Biopsy.txt to private/b.txt"),
        )
    ]
    assert (await lines(*old))[-2:] == ["read an attachment", "renamed … to …"]


@pytest.mark.parametrize(
    ("tool", "key"), [("search_files", "query"), ("grep_files", "pattern")]
)
async def test_files_that_a_search_handed_over(hass, agent, workspace, tool, key):
    events, describers = async_capture_events(hass, EVENT), {}
    logbook.async_describe_events(
        hass, lambda _, kind, describe: describers.update({kind: describe})
    )
    for path in ("bins.txt", "private/Divorce.txt"):
        await agent.action("save_file", path=path, content=f"Tuesday, says {path}")
    await agent.update(file_tools=[tool])
    await agent.call(tool, {key: "Tuesday"})
    await hass.async_block_till_done()

    assert events[-1].data["entity_id"] == AGENT_ID
    assert len(events[-1].data["files"]) == 2
    message = describers[EVENT](events[-1])["message"]
    assert message.endswith("was given text from bins.txt, …")
