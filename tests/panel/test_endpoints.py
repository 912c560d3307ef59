"""The page's endpoints, on real files."""

import asyncio
import errno
import os

import pytest

from tests.common import DOMAIN, write

COMMANDS = {
    **{
        name: {"path": "a.txt"}
        for name in (
            "list",
            "view",
            "check_download",
            "check_upload",
            "make_folder",
            "delete",
        )
    },
    "rename": {"path": "a.txt", "new_path": "b.txt"},
    "search": {"query": "text"},
    "end": {"conversation_id": "1"},
    "versions": {},
    "deleted": {},
    "undelete": {"path": "a.txt", "deleted_id": "1"},
    "purge": {"path": "a.txt", "deleted_id": "1"},
    "restore": {"path": "a.txt", "version": "1"},
}


def url(path, replace="false"):
    return f"/api/{DOMAIN}/file?path={path.encode().hex()}&replace={replace}"


async def until(condition):
    async with asyncio.timeout(10):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.01)


@pytest.mark.parametrize("lacking", ["administrator", "connection"])
async def test_every_endpoint_refuses(
    hass, agent, http, command, workspace, hass_admin_user, lacking
):
    write(workspace / "a.txt")
    assert hass.data["frontend_panels"][DOMAIN].require_admin
    if lacking == "administrator":
        await hass.auth.async_update_user(hass_admin_user, group_ids=["system-users"])
        code, status = "unauthorized", 401
    else:
        await hass.config_entries.async_unload(agent.entry.entry_id)
        await hass.async_block_till_done()
        code, status = "home_assistant_error", 503
        assert DOMAIN not in hass.data["frontend_panels"]
    for name, fields in COMMANDS.items():
        assert await command(name, **fields) == code
    for method, address in (
        ("GET", url("a.txt")),
        ("PUT", url("b.txt")),
        ("POST", f"/api/{DOMAIN}/ask"),
    ):
        assert (await http.request(method, address)).status == status
    assert os.listdir(workspace) == ["a.txt"]


async def test_a_large_file_goes_up_and_comes_down(http, workspace):
    data = b"<script>\0" * 2_500_000
    assert (await http.put(url("Reunion selection (2).html"), data=data)).status == 200
    reply = await http.get(url("Reunion selection (2).html"))
    assert await reply.read() == data
    assert reply.content_type == "application/octet-stream"
    assert reply.headers["Content-Disposition"].startswith("attachment;")
    assert os.listdir(workspace) == ["Reunion selection (2).html"]


@pytest.mark.parametrize("hard_links", [True, False])
async def test_a_file_that_appears_during_an_upload_is_kept(
    http, workspace, monkeypatch, hard_links
):
    def no_link(*_, **__):
        raise OSError(errno.EPERM, "No hard links")

    async def body():
        yield b"theirs"
        await until(lambda: os.listdir(workspace))
        write(workspace / "a.txt", "mine")

    if not hard_links:
        monkeypatch.setattr(os, "link", no_link)
    assert (await http.put(url("a.txt"), data=body())).status == 409
    assert (await http.put(url("b.txt"), data=b"new")).status == 200
    assert {one.name: one.read_text() for one in workspace.iterdir()} == {
        "a.txt": "mine",
        "b.txt": "new",
    }


async def test_an_aborted_upload_leaves_the_old_file_only(http, workspace):
    async def body():
        yield b"half"
        await asyncio.Event().wait()

    old = write(workspace / "a.txt", "old")
    sending = asyncio.ensure_future(http.put(url("a.txt", "true"), data=body()))
    await until(lambda: len(os.listdir(workspace)) == 2)
    sending.cancel()
    await until(lambda: os.listdir(workspace) == ["a.txt"])
    assert old.read_text() == "old"


async def test_an_upload_past_the_limit_is_refused(http, workspace, monkeypatch):
    async def of_unknown_length():
        yield b"x" * 11

    monkeypatch.setattr(
        f"custom_components.{DOMAIN}.files.write.uploads.MAX_UPLOAD_BYTES", 10
    )
    for data in (b"x" * 11, of_unknown_length()):
        assert (await http.put(url("a.txt"), data=data)).status == 413
    assert not os.listdir(workspace)


async def test_what_the_guard_refuses_is_not_touched(http, command, workspace, outside):
    secret = write(outside / "plans.txt")
    kept = [secret, write(workspace / "a.txt"), write(workspace / "sub/secrets.yaml")]
    (workspace / "out").symlink_to(outside)
    for path in (str(secret), "out/plans.txt", "sub/secrets.yaml", "", "sub/..", "."):
        assert await command("delete", path=path) == "access_denied"
        assert await command("rename", path=path, new_path="b") == "access_denied"
        assert await command("rename", path="a.txt", new_path=path)
        assert await command("make_folder", path=path)
        assert not (await http.put(url(path, "true"), data=b"new")).ok
        assert not (await http.get(url(path))).ok
    assert await command("delete", path="sub") == "holds_protected"
    assert await command("rename", path="sub", new_path="b") == "holds_protected"
    assert [one.read_text() for one in kept] == ["text"] * 3


async def test_changes_replace_nothing_and_are_audited(hass, command, workspace):
    write(workspace / "sub/a.txt")
    target = write(workspace / "kept/b.txt")
    (workspace / "link").symlink_to(target.parent)
    (workspace / "sub/link").symlink_to(target.parent)
    events = []
    hass.bus.async_listen(f"{DOMAIN}_file_access", events.append)

    assert await command("make_folder", path="empty") is None
    for path, new_path, outcome in (
        ("sub/a.txt", "kept/b.txt", "already_exists"),
        ("sub", "empty", "already_exists"),
        ("sub", "sub/inner", "move_into_itself"),
        ("sub", ".hidden", "invalid_name"),
        ("sub", "empty/sub", None),
    ):
        assert await command("rename", path=path, new_path=new_path) == outcome
    assert (workspace / "empty/sub/a.txt").exists()
    assert await command("delete", path="link") is None
    assert await command("delete", path="empty") is None
    await hass.async_block_till_done()

    assert sorted(workspace.rglob("*")) == [target.parent, target]
    done = [one.data["action"] for one in events if not one.data["refused"]]
    assert sorted(done) == ["delete", "delete", "rename", "write"]


async def test_versions_follow_a_file_and_end_with_it(http, command, workspace):
    write(workspace / "sub/a.bin", b"\0old").chmod(0o600)
    assert (await http.put(url("sub/a.bin", "true"), data=b"new")).ok
    await command("rename", path="sub", new_path="box")
    path = "box/a.bin"
    [version] = (await command("versions", path=path))["versions"]
    assert await command("restore", path=path, version="../1") == "version_not_found"
    assert await command("restore", path=path, version=version["id"]) is None
    assert (workspace / path).read_bytes() == b"\0old"
    assert (workspace / path).stat().st_mode & 0o777 == 0o600
    versions = (await command("versions"))["versions"]
    assert [one["ending"] for one in versions] == ["new", None]
    await command("delete", path="box")
    assert await command("versions") == {"versions": []}


async def test_a_burst_of_writes_leaves_the_original(agent, command, config_dir):
    file = write(config_dir / "scenes.yaml", "original")
    os.utime(file, (0, 0))
    for number in range(25):
        await agent.run("save", {"a": str(file), "b": str(number)})
    versions = (await command("versions"))["versions"]
    assert len(versions) == 20
    await command("restore", path=str(file), version=versions[-1]["id"])
    assert file.read_text() == "original"


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_VERSIONS"])
async def test_all_versions_together_are_bounded(agent, command, monkeypatch, limit):
    monkeypatch.setattr(f"custom_components.{DOMAIN}.files.write.versions.{limit}", 2)
    for name in "abc":
        for content in "12":
            await agent.run("save", {"a": name, "b": content})
    versions = (await command("versions"))["versions"]
    assert [one["path"] for one in versions] == ["c", "b"]
