"""Names that are nearly right."""

import os

import pytest

from tests.common import denied, function, read_file, reader, write

from . import SECRET


@pytest.mark.parametrize(
    ("on_disk", "asked"),
    [
        ("Notes.TXT", "notes.txt"),
        ("Manuals/Oven.txt", "manuals/oven.txt"),
        ("cafe\u0301.txt", "caf\u00e9.txt"),
        ("caf\u00e9.txt", "CAFE\u0301.txt"),
        ("9.41\u202fAM.txt", "9.41 AM.txt"),
        ("my\u00a0list.txt", "my list.txt"),
        ("my list.txt", "my\u00a0list.txt"),
    ],
    ids=ascii,
)
async def test_only_match_is_read(agent, workspace, on_disk, asked):
    write(workspace / on_disk, "found")
    assert await agent.read(asked) == {"content": "found", "size": 5}


async def test_exact_name_wins_and_two_matches_are_no_match(agent, workspace):
    names = ["a\u00a0list.txt", "a\u202flist.txt"]
    for name in names:
        write(workspace / name, name)

    assert (await agent.read(names[1]))["content"] == names[1]
    result = await agent.read("a list.txt")
    assert result["error"] == "File not found: a list.txt"
    assert sorted(result["suggestions"]) == names


@pytest.mark.parametrize(
    "asked", ["ｓecrets.yaml", "\u017fecrets.yaml", "．storage/auth"], ids=ascii
)
async def test_match_is_guarded_again(agent, workspace, asked):
    write(workspace / "secrets.yaml", SECRET)
    write(workspace / ".storage" / "auth", SECRET)
    assert list(await agent.read(asked)) == ["error"]


@pytest.mark.parametrize(
    ("asked", "first"),
    [
        ("shoping.txt", "shopping.txt"),
        ("shopping", "shopping.txt"),
        ("shopping.md", "shopping.txt"),
        ("dishwasher.txt", "manuals/kitchen/dishwasher.txt"),
        ("/elsewhere/shopping.txt", "shopping.txt"),
    ],
)
async def test_suggestions(agent, workspace, asked, first):
    for name in ("shopping.txt", "manuals/kitchen/dishwasher.txt", "budget.csv"):
        write(workspace / name)
    result = await agent.read(asked)
    assert result["error"] in (f"File not found: {asked}", denied(asked))
    assert result["suggestions"][0] == first
    assert "budget.csv" not in result["suggestions"]


async def test_suggestions_are_few(agent, workspace):
    for number in range(100):
        write(workspace / f"report-{number}.txt")
    assert 1 <= len((await agent.read("report.txt"))["suggestions"]) <= 10


async def test_suggestion_from_an_allowed_folder_can_be_read(make_agent, outside):
    write(outside / "manual.txt", "found")
    agent = await make_agent(reader(allow_dir=[str(outside)]))
    [suggestion] = (await agent.read(outside / "manuel.txt"))["suggestions"]
    assert (await agent.read(suggestion))["content"] == "found"


async def test_only_readable_files_are_suggested(agent, config_dir, workspace, secret):
    for name in ("secrets.yaml", ".storage/plans.txt", ".git/plans.txt", "plans.key"):
        write(workspace / name)
    write(config_dir / "plans.txt")
    (workspace / "plans.txt").symlink_to(secret)
    (workspace / "folder").symlink_to(secret.parent)

    for asked in ("secret.yml", "plan.txt", "folder/plan.txt", "../plan.txt"):
        assert list(await agent.read(asked)) == ["error"], asked


async def test_fixed_path_does_not_list_the_config_folder(make_agent, config_dir):
    write(config_dir / "automations_old.yaml")
    agent = await make_agent(function("fixed", read_file("/config/automations.yaml")))
    assert list(await agent.run("fixed")) == ["error"]


async def test_name_that_is_not_utf_8_does_not_end_the_turn(agent, workspace):
    write(workspace / os.fsdecode(b"caf\xe9-menu.txt"))
    result = await agent.call("read", {"filename": "cafe-menu.txt"})
    assert result["error"] == "File not found: cafe-menu.txt"
