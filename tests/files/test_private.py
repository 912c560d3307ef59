"""The workspace's private folder, which is for logged-in administrators."""

import pytest

from tests.common import Caller, function, read_file, reader, write

from . import SECRET

others = pytest.mark.parametrize("by", [Caller.USER, Caller.NOBODY])


@pytest.fixture(autouse=True)
def salary(workspace):
    return write(workspace / "private" / "salary.txt", SECRET)


async def test_administrator_reads_it(agent):
    assert (await agent.call("read", {"filename": "private/salary.txt"}))[
        "content"
    ] == SECRET
    assert (await agent.read("salary.txt"))["suggestions"] == ["private/salary.txt"]


@others
async def test_others_are_denied_whether_or_not_the_file_exists(
    agent, workspace, salary, by
):
    (workspace / "link").symlink_to(salary)
    for path in (
        "private/salary.txt",
        "private/missing.txt",
        "private",
        "PRIVATE/salary.txt",
        "./private/../private/salary.txt",
        str(salary),
        "link",
    ):
        result = await agent.call("read", {"filename": path}, by=by)
        assert list(result) == ["error"], path
        assert result["error"].startswith("Access denied: "), path


@others
async def test_not_suggested_to_others(agent, by):
    result = await agent.call("read", {"filename": "salary.txt"}, by=by)
    assert result == {"error": "File not found: salary.txt"}


async def test_no_setting_opens_it(make_agent, salary):
    agent = await make_agent(
        reader(allow_dir=[str(salary.parent), "{{ config_dir }}"]),
        function("fixed", read_file(str(salary))),
    )
    assert "error" in await agent.call(
        "read", {"filename": str(salary)}, by=Caller.USER
    )
    assert "error" in await agent.call("fixed", by=Caller.USER)


async def test_private_folder_is_a_link(agent, workspace, salary):
    salary.parent.rename(workspace / "kept")
    salary.parent.symlink_to("kept")
    for path in ("private/salary.txt", "kept/salary.txt"):
        assert "error" in await agent.call("read", {"filename": path}, by=Caller.USER)


@others
async def test_the_rest_is_for_everyone(agent, workspace, by):
    for path in ("notes.txt", "private_jokes/a.txt", "school/private/a.txt"):
        write(workspace / path, "open")
        assert await agent.call("read", {"filename": path}, by=by) == {
            "content": "open",
            "size": 4,
        }
