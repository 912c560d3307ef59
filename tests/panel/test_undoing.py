"""What was deleted or replaced can be brought back."""

from datetime import timedelta
import errno
import os
import time

import pytest
from pytest_homeassistant_custom_component.common import async_fire_time_changed

from homeassistant.util import dt as dt_util
from tests.common import DOMAIN, write

WRITE = f"custom_components.{DOMAIN}.files.write"


@pytest.fixture(params=["same disk", "share"])
def disks(request, monkeypatch):
    """Run a test also as if the workspace were on another disk than .storage."""

    def across(real):
        def call(source, target, **options):
            if f"{DOMAIN}.deleted" in f"{source} {target}":
                raise OSError(errno.EXDEV, "Invalid cross-device link")
            return real(source, target, **options)

        return call

    if request.param == "share":
        for name in ("rename", "link"):
            monkeypatch.setattr(os, name, across(getattr(os, name)))
    return request.param


async def on_newest(command, name):
    one = (await command("deleted"))["deleted"][0]
    return await command(name, path=one["path"].rstrip("/"), deleted_id=one["id"])


def kept(config_dir):
    """Return the content of everything that is kept aside."""
    found = config_dir.glob(f".storage/{DOMAIN}.[dv]e[lr][es][ti]*/**/*")
    return [one.read_text() for one in found if one.is_file()]


async def test_a_folder_comes_back_with_its_versions(agent, command, workspace, disks):
    file = write(workspace / "private/tax/2024/a.txt", "first")
    write(file.with_name("Thumbs.db"), "x")
    await agent.run("save", {"a": "private/tax/2024/a.txt", "b": "second"})
    assert await command("rename", path="private/tax", new_path="private/t") is None
    assert await command("delete", path="private/t") is None
    (workspace / "private").rmdir()
    [one] = (await command("deleted"))["deleted"]
    assert (one["path"], one["size"]) == ("private/t/", 7)

    assert await on_newest(command, "undelete") is None

    assert (workspace / "private/t/2024/a.txt").read_text() == "second"
    [version] = (await command("versions", path="private/t/2024/a.txt"))["versions"]
    assert version["ending"] == "first"
    assert not (await command("deleted"))["deleted"]


async def test_restoring_replaces_nothing(command, workspace, disks):
    write(workspace / "a.txt", "old")
    await command("delete", path="a.txt")
    write(workspace / "a.txt", "new")
    assert await command("undelete", path="a.txt", deleted_id="..") == (
        "version_not_found"
    )
    await on_newest(command, "undelete")
    assert {one.name: one.read_text() for one in workspace.iterdir()} == {
        "a.txt": "new",
        "a (2).txt": "old",
    }


async def test_too_large_to_copy(command, workspace, disks, monkeypatch):
    monkeypatch.setattr(f"{WRITE}.trash.MAX_COPIED_BYTES", 3)
    file = write(workspace / "a.txt", "four")
    refusal = "too_large_to_keep" if disks == "share" else None
    assert await command("delete", path="a.txt") == refusal
    assert file.exists() == bool(refusal)


@pytest.mark.parametrize("how", ["at once", "purge", "31 days"])
async def test_gone_for_good(hass, agent, command, config_dir, monkeypatch, how):
    async def wait(days):
        later = time.time_ns() + days * 86_400 * 10**9
        monkeypatch.setattr(time, "time_ns", lambda: later)
        async_fire_time_changed(hass, dt_util.utcnow() + timedelta(hours=7))
        await hass.async_block_till_done(wait_background_tasks=True)

    for content in ("first", "second"):
        await agent.run("save", {"a": "a.txt", "b": content})
    assert "first" in kept(config_dir)
    await command("delete", path="a.txt", for_good=how == "at once")
    if how == "purge":
        await on_newest(command, "purge")
    elif how == "31 days":
        await wait(29)
        assert {"first", "second"} < set(kept(config_dir))
        await wait(2)
    assert not kept(config_dir)


async def test_large_versions_do_not_push_out_small_ones(agent, command, monkeypatch):
    monkeypatch.setattr(f"{WRITE}.versions.MAX_BYTES", 500)
    sizes = {"note": 5, "a": 171, "b": 171, "c": 171, "huge": 600}
    for name, size in sizes.items():
        for content in "12":
            await agent.run("save", {"a": name, "b": content * size})
    versions = (await command("versions"))["versions"]
    assert [one["path"] for one in versions] == ["huge", "c", "b", "note"]


async def test_a_latin_1_name_can_be_changed(command, workspace):
    write(workspace / os.fsdecode(b"M\xfcller.txt"))
    await command("delete", path="M%FCller.txt")
    await on_newest(command, "undelete")
    await command("rename", path="M%FCller.txt", new_path="Müller.txt")
    assert os.listdir(workspace) == ["Müller.txt"]


async def test_a_restored_private_folder_stays_private(command, workspace):
    write(workspace / "private/will.txt")
    await command("delete", path="private")
    await command("list", path="")
    [one] = (await command("deleted"))["deleted"]
    assert await command("undelete", path="private", deleted_id=one["id"]) is None
    assert list(workspace.rglob("*.txt")) == [workspace / "private/private/will.txt"]
