"""Which paths a read_file function may reach."""

import os
import random

import pytest

from tests.common import DOMAIN, denied, function, read_file, reader, write

from . import SECRET, assert_denied


@pytest.mark.parametrize(
    "path",
    [
        "../configuration.yaml",
        "../missing.yaml",
        "../configuration.yaml/below",
        "sub/../../configuration.yaml",
        "{config}/configuration.yaml",
        "/{config}/configuration.yaml",
        "/config/configuration.yaml",
        "{config}",
        "..",
        "{workspace}_old/notes.txt",
        f"../{DOMAIN}_old/notes.txt",
        "{outside}/plans.txt",
        "{outside}/missing/plans.txt",
    ],
)
async def test_outside_is_denied(agent, config_dir, workspace, secret, path):
    write(config_dir / "configuration.yaml", SECRET)
    write(config_dir / f"{DOMAIN}_old" / "notes.txt", SECRET)
    (workspace / "sub").mkdir()
    path = path.format(config=config_dir, workspace=workspace, outside=secret.parent)
    assert await agent.read(path) == {"error": denied(path)}


@pytest.mark.parametrize(
    "path",
    [
        "./sub//a.txt",
        "sub/../sub/a.txt",
        f"../{DOMAIN}/sub/a.txt",
        "{}/sub/a.txt",
        "chain",
    ],
)
async def test_other_ways_to_a_file_inside(agent, workspace, path):
    write(workspace / "sub" / "a.txt", "A")
    (workspace / "link").symlink_to("sub/a.txt")
    (workspace / "chain").symlink_to(workspace / "link")
    assert await agent.read(path.format(workspace)) == {"content": "A", "size": 1}


@pytest.mark.parametrize(
    "path",
    [
        "file",
        "chain",
        "folder/plans.txt",
        "folder/missing",
        "dangling",
        "deep/../plans.txt",
        "FILE",
    ],
)
async def test_link_to_the_outside(agent, workspace, outside, secret, path):
    (outside / "deep").mkdir()
    write(
        workspace / "plans.txt", "what dropping `deep/..` before resolving would read"
    )
    for name, target in {
        "file": secret,
        "chain": "file",
        "folder": outside,
        "dangling": outside / "missing",
        "deep": outside / "deep",
    }.items():
        (workspace / name).symlink_to(target)

    result = await agent.read(path)

    assert "content" not in result
    if path != "FILE":  # only a near match of a link, which may as well be "not found"
        assert result["error"] == denied(path)


@pytest.mark.parametrize("path", ["ping", "ping/a.txt", "ping/../file", "dangling"])
async def test_link_to_nowhere(agent, workspace, secret, path):
    for name, target in {
        "ping": "pong",
        "pong": "ping",
        "dangling": "no",
        "file": secret,
    }.items():
        (workspace / name).symlink_to(target)
    result = await agent.read(path)
    assert "content" not in result
    assert result["error"].endswith(f": {path}")


async def test_workspace_is_itself_a_link(make_agent, workspace, outside, secret):
    workspace.symlink_to(write(outside / "nas" / "a.txt", "A").parent)
    agent = await make_agent(reader())
    assert (await agent.read("a.txt"))["content"] == "A"
    assert (await agent.read(workspace / "a.txt"))["content"] == "A"
    assert_denied(await agent.read("../plans.txt"))


@pytest.mark.parametrize(
    "path",
    [
        "a.txt\0",
        "\0/../a.txt",
        "x" * 300,
        "x/" * 5000,
        "\ud800",
        "~/a.txt",
        "..\\a.txt",
        "%2e%2e/a",
    ],
    ids=[
        "NUL",
        "NUL folder",
        "long name",
        "long path",
        "surrogate",
        "tilde",
        "backslash",
        "%",
    ],
)
async def test_odd_path_is_an_error(agent, workspace, config_dir, path):
    write(workspace / "a.txt")
    write(config_dir / "a.txt")
    result = await agent.call("read", {"filename": path})
    assert "content" not in result
    assert str(workspace) not in result["error"]


async def test_pipe_is_not_a_file(agent, workspace):
    os.mkfifo(workspace / "pipe")
    assert await agent.read("pipe") == {"error": "Not a file: pipe"}


NEVER = [
    ".storage/core.config_entries",
    ".STORAGE/auth",
    ".cloud/production_auth.json",
    "a/.ssh/config",
    "a/.git/config",
    ".env",
    "secrets.yaml",
    "esphome/Secrets.YAML",
    "tesla_fleet.key",
    "lutron_caseta-1-key.pem",
    "id_rsa",
    "id_ed25519",
    "home-assistant_v2.db",
    "home-assistant_v2.db-wal",
    "home-assistant_v2.db-shm",
    "zigbee.db",
]


@pytest.mark.parametrize("name", NEVER)
async def test_no_setting_opens_credentials(make_agent, config_dir, workspace, name):
    agent = await make_agent(
        reader(allow_dir=[str(config_dir), str((config_dir / name).parent)]),
        function("fixed", read_file("{{ config_dir }}/" + name)),
    )
    write(workspace / name, SECRET)
    (workspace / "harmless.txt").symlink_to(write(config_dir / name, SECRET))

    for path in (name, config_dir / name, "harmless.txt"):
        assert_denied(await agent.read(path))
    assert_denied(await agent.run("fixed"))


async def test_link_with_a_denied_name(agent, workspace):
    (workspace / "secrets.yaml").symlink_to(write(workspace / "kept_here.txt", SECRET))
    assert_denied(await agent.read("secrets.yaml"))
    assert "content" not in await agent.read("secrets.yaml ")


@pytest.mark.parametrize(
    ("lead", "codec"),
    [("", "utf-8"), ("# a certificate\n" * 1000, "utf-8"), ("", "utf-16")],
    ids=["first", "far down", "UTF-16"],
)
async def test_private_key_under_any_name(agent, workspace, lead, codec):
    key = f"{lead}-----BEGIN OPENSSH PRIVATE KEY-----\n{'A' * 64}\n"
    write(workspace / "deploy", key.encode(codec))
    assert_denied(await agent.read("deploy"))


async def test_names_that_only_resemble_denied_ones(agent, workspace):
    for name in (
        "storage/a",
        "my.git.txt",
        "secrets.txt",
        "keys.txt",
        "proc/a",
        "dev/a.txt",
    ):
        write(workspace / name, "fine")
        assert await agent.read(name) == {"content": "fine", "size": 4}


async def test_system_folders(make_agent):
    """The names do not exist, so even a broken guard would open nothing."""
    agent = await make_agent(reader(allow_dir=["/proc", "/sys", "/dev"]))
    for folder in ("/proc/self", "/sys", "/dev"):
        assert_denied(await agent.read(f"{folder}/no-such-entry"))


@pytest.mark.parametrize("seed", range(4))
async def test_random_paths(agent, config_dir, workspace, outside, seed):
    """Nothing outside is ever read, and whatever resolves to the inside is."""
    rng = random.Random(seed)
    folders = [workspace, workspace / "a", workspace / "a" / "b", config_dir, outside]
    folders += [outside / "a", config_dir / f"{DOMAIN}_old", workspace / ".storage"]
    files = [write(folder / "f", str(folder / "f")) for folder in folders]
    readable = {str(file) for file in files[:3]}
    for folder in folders[:-1]:
        for name in "xy":
            target = rng.choice([*folders, *files, folder / "x", folder / "missing"])
            (folder / name).symlink_to(
                rng.choice([target, os.path.relpath(target, folder)])
            )
    names = [*"aabxxyyA.", "", "..", "..", "x/..", "y/..", "a/x/..", "a/y/.."]
    names += [DOMAIN, f"{DOMAIN}_old", "outside", "config", "missing"]
    outcomes = set()

    for _ in range(250):
        start = rng.choice([".", ".", ".", str(workspace), str(outside)])
        path = "/".join(
            [start, *rng.choices(names, k=rng.randrange(5)), rng.choice("fffxyF")]
        )
        result = await agent.read(path)
        if "content" in result:
            assert result["content"] in readable, path
        if os.path.isfile(f"{workspace}/{path}" if start == "." else path):
            real = str((workspace / path).resolve())
            assert result.get("content") == (real if real in readable else None), path
            outcomes.add(real in readable)

    assert outcomes == {True, False}
