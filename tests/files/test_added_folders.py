"""Folders beside the workspace: their form, and the guard in them."""

import asyncio
from contextlib import suppress
from datetime import timedelta
import json
from pathlib import Path

import pytest
from pytest_homeassistant_custom_component.common import (
    async_capture_events,
    async_fire_time_changed,
)

from homeassistant.config_entries import SOURCE_USER, ConfigEntryDisabler
from homeassistant.util import dt as dt_util
from tests.common import DOMAIN, Caller, function, read_file, write
from tests.documents.pdfs import text_pdf

from . import SECRET, assert_denied

TOOLS = ["read_file", "list_files", "search_files", "grep_files", "write_file"]
RELEASED_IDS = Path(__file__).with_name("released_file_ids.json").read_bytes()
GUEST = Caller.NOBODY


@pytest.fixture
async def agent(make_agent):
    fixed = function("fixed", read_file("/config/groups.yaml"))
    return await make_agent(fixed, file_tools=TOOLS)


async def submit(agent, name, path, admin_only=False, *, changing=None):
    flows = agent.hass.config_entries.subentries
    if changing:
        form = await agent.entry.start_subentry_reconfigure_flow(
            agent.hass, subentry(agent, changing).subentry_id
        )
    else:
        form = await flows.async_init(
            (agent.entry.entry_id, "folder"), context={"source": SOURCE_USER}
        )
    values = {"name": name, "path": str(path), "admin_only": admin_only}
    result = await flows.async_configure(form["flow_id"], values)
    await agent.hass.async_block_till_done()
    return result


def subentry(agent, name):
    [found] = (one for one in agent.entry.subentries.values() if one.title == name)
    return found


async def read(agent, path, by=GUEST):
    return await agent.call("read_file", {"path": str(path)}, by=by)


async def listed(agent, by=GUEST, **arguments):
    listing = await agent.call("list_files", arguments, by=by)
    return [entry["path"] for entry in listing["entries"]]


async def found(agent, query, by=GUEST):
    async with asyncio.timeout(20):
        while "indexing" in (  # noqa: ASYNC110
            result := await agent.call("search_files", {"query": query}, by=by)
        ):
            await asyncio.sleep(0.05)
    return [hit["path"] for hit in result["results"]]


async def test_a_folder_from_adding_to_removal(hass, agent, workspace, outside):
    bill = write(outside / "2024/gas.txt", "The meter stood at 4711")
    write(workspace / "notes.txt")
    result = await submit(agent, " Scans/ ", f'"{outside}/"')
    assert result["data"] == {
        "name": "Scans",
        "path": str(outside),
        "admin_only": False,
    }
    assert result["description"] == "everyone"

    assert await listed(agent) == ["Scans/", "notes.txt"]
    assert await listed(agent, pattern="*.txt") == ["notes.txt", "Scans/2024/gas.txt"]
    assert await found(agent, "meter") == ["Scans/2024/gas.txt"]
    [entry] = (await agent.action("list_files", path="scans/2024"))["entries"]
    for path in ("scans/2024/GAS.txt", bill, entry["id"]):
        assert "4711" in (await read(agent, path))["content"]
    assert (await read(agent, "gas.txt"))["suggestions"] == ["Scans/2024/gas.txt"]
    for path in ("Scans/2024/gas.txt", "Scans/new.txt", "a/../Scans/new.txt"):
        assert_denied(await agent.call("write_file", {"path": path, "content": "x"}))
    refusal = await agent.call("write_file", {"path": entry["id"], "content": "x"})
    assert refusal["error"].endswith("read-only: Scans/2024/gas.txt")
    assert not (workspace / "Scans").exists()

    await submit(agent, "Scans", outside, admin_only=True, changing="Scans")
    assert await found(agent, "meter") == []
    assert await found(agent, "meter", Caller.ADMIN) == ["Scans/2024/gas.txt"]

    removed = subentry(agent, "Scans").subentry_id
    hass.config_entries.async_remove_subentry(agent.entry, removed)
    assert_denied(await read(agent, bill, Caller.ADMIN))
    assert await found(agent, "meter", Caller.ADMIN) == []


async def test_removal_leaves_no_word_on_disk(hass, agent, config_dir, outside):
    write(outside / "letter.pdf", text_pdf("Zanzibar"))
    await submit(agent, "nas", outside)
    assert await found(agent, "zanzibar") == ["nas/letter.pdf"]

    def is_kept():
        for path in (config_dir / ".cache").rglob("*"):
            with suppress(FileNotFoundError, IsADirectoryError):
                if b"zanzibar" in path.read_bytes().lower():
                    return True
        return False

    assert is_kept()
    removed = subentry(agent, "nas").subentry_id
    hass.config_entries.async_remove_subentry(agent.entry, removed)
    async with asyncio.timeout(10):
        while is_kept():  # noqa: ASYNC110
            await asyncio.sleep(0.05)


async def test_a_new_name_keeps_ids_and_text(hass, agent, config_dir, outside):
    events = async_capture_events(hass, f"{DOMAIN}_file_added")
    write(outside / "letter.pdf", text_pdf("Zanzibar"))
    await submit(agent, "nas", outside)
    assert await found(agent, "zanzibar") == ["nas/letter.pdf"]
    [before] = (await agent.action("list_files", path="nas"))["entries"]
    [text] = (config_dir / ".cache").rglob("*.text")
    extracted = text.stat().st_mtime_ns

    await submit(agent, "post", outside, changing="nas")
    assert await found(agent, "zanzibar") == ["post/letter.pdf"]
    [after] = (await agent.action("list_files", path="post"))["entries"]
    assert after["id"] == before["id"]
    assert text.stat().st_mtime_ns == extracted
    assert not events


async def test_an_inner_folder_stays_closed(hass, agent, make_agent, outside):
    """Its share may ignore letter case, and its connection may be disabled."""
    for path in ("bank/loan.txt", "Bank/loan.txt"):
        write(outside / path, SECRET)
    other = await make_agent()
    await submit(agent, "nas", outside)
    await submit(other, "money", outside / "bank", admin_only=True)
    await hass.config_entries.async_set_disabled_by(
        other.entry.entry_id, ConfigEntryDisabler.USER
    )
    await hass.async_block_till_done()
    for path in ("nas/bank/loan.txt", "nas/Bank/loan.txt"):
        assert_denied(await read(agent, path))
    assert await found(agent, "hidden") == []


async def test_mistakes_in_the_form(agent, config_dir, workspace, outside):
    for name in ("taken", "free", ".ssh"):
        (outside / name).mkdir()
    (outside / "link").symlink_to("taken")
    write(workspace / "Manuals/a.txt")
    await submit(agent, "nas", outside / "taken")
    for error, names in {
        "invalid_name": ("", "a/b", ".x", "kb:1", "x" * 41, "secrets.yaml"),
        "name_taken": ("NAS", "manuals", "Private", "skills"),
    }.items():
        for name in names:
            result = await submit(agent, name, outside / "free")
            assert result["errors"] == {"name": error}, name
    (config_dir / ".storage").mkdir(exist_ok=True)
    for error, paths in {
        "no_folder": ("", "a\0", outside / "missing", workspace / "Manuals/a.txt"),
        "already_added": (outside / "link", workspace),
        "protected": (outside / ".ssh", ".storage"),
    }.items():
        for path in paths:
            result = await submit(agent, "new", path)
            assert result["errors"] == {"path": error}, path


async def test_links_and_folders_inside_each_other(agent, workspace, outside):
    nas = outside / "nas"
    for path in ("bank/loan.txt", "bank/inner/loan.txt", "#recycle/bank/loan.txt"):
        write(nas / path, SECRET)
    write(nas / "open.txt")
    write(workspace / "private/tax/loan.txt", SECRET)
    (nas / "out.txt").symlink_to(write(outside / "loan.txt", SECRET))
    (nas / "in.txt").symlink_to(workspace / "private/tax/loan.txt")
    (workspace / "door").symlink_to(nas / "bank")
    await submit(agent, "nas", nas)
    await submit(agent, "inner", nas / "bank/inner")
    await submit(agent, "money", nas / "bank", admin_only=True)
    result = await submit(agent, "tax", workspace / "private/tax")
    assert result["description"] == "always_administrators"

    for path in (
        *("nas/bank/loan.txt", "money/loan.txt", "inner/loan.txt", "tax/loan.txt"),
        *("nas/out.txt", "nas/in.txt", "nas/../loan.txt", "door/loan.txt"),
        *("nas/#recycle/bank/loan.txt", "money/missing.txt", nas / "bank/loan.txt"),
    ):
        assert await read(agent, path) == {
            "error": f"Access denied: path not in allowed directories: {path}"
        }
    assert await listed(agent, pattern="*") == ["nas/", "nas/open.txt"]
    assert await found(agent, "hidden") == []
    assert sorted(await listed(agent, Caller.ADMIN, pattern="loan")) == [
        "inner/loan.txt",
        "money/loan.txt",
        "tax/loan.txt",
    ]


async def test_the_config_folder(agent, config_dir, workspace):
    write(config_dir / "automations.yaml", "- alias: Dusk\n  entity_id: light.hallway")
    write(config_dir / "groups.yaml", "groups")
    write(config_dir / "media/song.txt", "song")
    write(workspace / "notes.txt", "notes")
    closed = ("secrets.yaml", ".storage/auth.txt", "backups/a.txt", "esphome/a.key")
    for name in (*closed, "custom_components/x/a.txt"):
        write(config_dir / name, f"hallway {SECRET}")
    result = await submit(agent, "setup", config_dir)
    assert result["data"]["admin_only"]
    result = await submit(agent, "setup", config_dir, changing="setup")
    assert result["reason"] == "stays_closed"
    await submit(agent, "media", "media")

    assert await found(agent, "hallway", Caller.ADMIN) == ["setup/automations.yaml"]
    grepped = await agent.call("grep_files", {"pattern": "hallway"})
    assert grepped["files"] == {"setup/automations.yaml": 1}
    for name in closed:
        assert_denied(await read(agent, f"setup/{name}", Caller.ADMIN))

    seen = [
        await listed(agent),
        await listed(agent, pattern="*"),
        await found(agent, "hallway"),
        await agent.call("grep_files", {"pattern": "hallway"}, by=GUEST),
        await read(agent, "automation.yaml"),
        await read(agent, config_dir / "groups.yaml"),
    ]
    assert seen[0] == ["media/", "notes.txt"]
    assert "setup" not in json.dumps([seen, agent.server.requests[-1].body])
    assert "automations" not in str(seen)
    assert_denied(seen[-1])
    assert (await read(agent, "notes.txt"))["content"] == "notes"
    assert (await read(agent, "media/song.txt"))["content"] == "song"
    assert (await agent.call("fixed", by=GUEST))["content"] == "groups"


async def test_a_configuration_that_appears_later(agent, outside):
    await submit(agent, "zigbee", outside)
    write(outside / "configuration.yaml", SECRET)
    assert_denied(await read(agent, "zigbee/configuration.yaml"))
    assert await found(agent, "hidden") == []


async def test_a_folder_above_the_config_folder(agent, config_dir):
    result = await submit(agent, "all", config_dir.parent)
    assert result["data"]["admin_only"]


@pytest.mark.parametrize("is_copied_later", [False, True])
async def test_a_configuration_further_down(agent, outside, workspace, is_copied_later):
    write(outside / "backup/list.txt", "hallway")
    config = outside / "backup/config"
    closed = ("automations.yaml", "packages/door.yaml", "configuration.yaml")
    for name in closed[: 2 if is_copied_later else 3]:
        write(config / name, f"hallway {SECRET}")
    (workspace / "link").symlink_to(config / "packages")
    await submit(agent, "share", outside)
    if is_copied_later:
        assert len(await found(agent, "hallway")) == 3
        write(config / "configuration.yaml", f"hallway {SECRET}")

    for name in closed:
        assert_denied(await read(agent, f"share/backup/config/{name}"))
    assert_denied(await read(agent, "link/door.yaml"))
    assert len(await found(agent, "hallway", Caller.ADMIN)) == 4
    assert await found(agent, "hallway") == ["share/backup/list.txt"]
    overview = json.dumps(agent.server.requests[-1].body["messages"][0])
    assert "list.txt" in overview
    assert "door.yaml" not in overview
    assert await listed(agent, path="share/backup") == ["share/backup/list.txt"]
    grepped = await agent.call("grep_files", {"pattern": "hallway"}, by=GUEST)
    assert grepped["files"] == {"share/backup/list.txt": 1}

    (config / "configuration.yaml").unlink()
    assert len(await found(agent, "hallway")) == 3


async def test_a_share_that_is_away_at_the_start(hass, agent, workspace, outside):
    share = write(outside / "nas/a.txt", "boiler").parent
    write(workspace / "b.txt", "boiler room")
    await submit(agent, "nas", share)
    before = (await agent.action("list_files", path="nas"))["entries"]
    await hass.config_entries.async_unload(agent.entry.entry_id)
    await hass.async_block_till_done()
    share.rename(outside / "away")
    hass.data.pop(agent.entry.domain).files.added.seen.clear()
    await hass.config_entries.async_setup(agent.entry.entry_id)

    assert "The folder nas is away" in (await read(agent, "nas/a.txt"))["error"]
    assert "nas is away" in (await agent.action("list_files"))["note"]
    assert await found(agent, "boiler") == ["b.txt"]
    result = await submit(agent, "nas", share, changing="nas")
    assert result["reason"] == "reconfigure_successful"

    (outside / "away").rename(share)
    async_fire_time_changed(hass, dt_util.utcnow() + timedelta(seconds=6))
    async with asyncio.timeout(10):
        while "error" in await read(agent, "nas/a.txt"):  # noqa: ASYNC110
            await asyncio.sleep(0.05)
    assert (await agent.action("list_files", path="nas"))["entries"] == before


async def test_a_share_that_leaves_an_empty_folder(agent, outside):
    share = write(outside / "nas/a.txt", "boiler").parent
    await submit(agent, "nas", share)
    assert await found(agent, "boiler") == ["nas/a.txt"]
    share.rename(outside / "away")
    share.mkdir()
    assert "nas is away" in (await agent.action("list_files", path="nas"))["note"]
    share.rmdir()
    (outside / "away").rename(share)
    assert await found(agent, "boiler") == ["nas/a.txt"]


async def test_while_the_model_server_is_down(hass, agent, outside):
    write(outside / "a.txt", "fine")
    await agent.server.stop()
    await hass.config_entries.async_reload(agent.entry.entry_id)
    await submit(agent, "nas", outside)
    assert (await agent.action("read_file", path="nas/a.txt"))["content"] == "fine"


async def test_ids_of_the_first_release(make_agent, workspace, outside, hass_storage):
    """That release wrote this store, after a deletion and two renames."""
    store = json.loads(RELEASED_IDS)
    hass_storage[store["key"]] = store
    ids = {path: f"kb:{kept[0]}" for path, kept in store["data"]["files"].items()}
    for path in ids:
        write(workspace / path)
    write(outside / "a.txt")
    agent = await make_agent()
    await submit(agent, "scans", outside)
    for _ in range(2):
        entries = (await agent.action("list_files", pattern="*.*"))["entries"]
        now = {entry["path"]: entry["id"] for entry in entries}
        assert now == ids | {"scans/a.txt": "kb:7"}
        await agent.hass.config_entries.async_unload(agent.entry.entry_id)
        await agent.hass.async_block_till_done()
        await agent.hass.config_entries.async_setup(agent.entry.entry_id)


async def test_while_the_workspace_is_away(agent, workspace, outside):
    write(outside / "a.txt", "fine")
    workspace.rmdir()
    await submit(agent, "nas", outside)
    assert (await read(agent, "nas/a.txt"))["content"] == "fine"
    listing = await agent.action("list_files")
    assert listing["entries"] == [{"path": "nas/"}]
    assert "workspace is away" in listing["note"]
