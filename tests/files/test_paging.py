"""Paging through text, by the action and by the built-in tool."""

import os
import random

import pytest

from tests.common import STRING, function, read_file, write

LOG = "".join(f"line {number}\n" for number in range(1, 5001))
INTEGER = {"type": "integer"}


@pytest.fixture
async def agent(make_agent):
    return await make_agent(file_tools=["read_file"])


async def pages(agent, path, **arguments):
    """Follow next_offset and next_column to the end."""
    found = [await agent.run("read_file", {"path": path, **arguments})]
    while "next_offset" in found[-1]:
        position = {
            "offset": found[-1]["next_offset"],
            "column": found[-1].get("next_column"),
        }
        found.append(
            await agent.run("read_file", {"path": path, **arguments, **position})
        )
    return found


async def test_small_file(agent, workspace):
    write(workspace / "a.txt", "one\ntwo")
    assert await agent.call(
        "read_file", {"path": "/home/user/a.txt", "offset": 0, "limit": None}
    ) == {
        "content": "one\ntwo",
        "size": 7,
        "offset": 1,
        "total_lines": 2,
    }


@pytest.mark.parametrize(
    ("arguments", "first", "last", "next_offset"),
    [
        ({}, 1, 2000, 2001),
        ({"offset": 10, "limit": 3}, 10, 12, 13),
        ({"offset": "4998", "limit": "3"}, 4998, 5000, None),
        ({"offset": -2}, 4999, 5000, None),
        ({"offset": -5, "limit": 2}, 4996, 4997, 4998),
        ({"offset": -9999, "limit": 1}, 1, 1, 2),
        ({"limit": 10**18}, 1, 3310, 3311),
    ],
)
async def test_window(agent, workspace, arguments, first, last, next_offset):
    write(workspace / "a.log", LOG)
    result = await agent.action("read_file", path="a.log", **arguments)
    assert result["content"] == "".join(LOG.splitlines(True)[first - 1 : last])
    assert (result["offset"], result["total_lines"]) == (first, 5000)
    assert result.get("next_offset") == next_offset


@pytest.mark.parametrize(("text", "note"), [("a\n", "last line is 1"), ("", "empty")])
async def test_nothing_to_show_is_explained(agent, workspace, text, note):
    write(workspace / "a.txt", text)
    result = await agent.action("read_file", path="a.txt", offset=5)
    assert result["content"] == ""
    assert note in result["note"]


@pytest.mark.parametrize("seed", range(12))
async def test_pages_joined_are_the_text(make_agent, workspace, seed):
    rng = random.Random(seed)
    page_size = rng.choice([20_000, 32_000, 150_000])
    agent = await make_agent(file_tools=["read_file"], page_size=page_size)
    encoding, alphabet = [
        ("utf-8", ["é", "漢", "🎉", "a"]),
        ("utf-8-sig", ["word ", "é", "\u2028", "\x0c"]),
        ("utf-16", ["ਊ", "🎉", "a "]),
        ("cp1251", ["привет ", "как дела ", "сегодня "]),
    ][seed % 4]
    lines = [
        "".join(rng.choices(alphabet, k=rng.choice([0, 1, 30, 30, 3000, 70_000])))
        for _ in range(25)
    ]
    raw = "".join(line + rng.choice(["\n", "\r\n", "\r"]) for line in lines) + "x" * (
        seed % 2
    )
    write(workspace / "a.txt", raw.encode(encoding))
    expected = raw.replace("\r\n", "\n").replace("\r", "\n")
    limit = rng.choice([1, 4, 2000])

    found = await pages(agent, "a.txt", limit=limit)

    assert "".join(page["content"] for page in found) == expected
    assert found[0]["total_lines"] == expected.count("\n") + seed % 2
    for page in found:
        assert 0 < len(page["content"]) <= page_size
        assert page["content"].count("\n") <= limit


@pytest.mark.parametrize("before", range(131_069, 131_074))
async def test_line_end_across_blocks(agent, workspace, before):
    write(workspace / "a.txt", "a" * before + "\r\nsecond\rthird")
    result = await agent.action("read_file", path="a.txt", offset=2)
    assert (result["content"], result["total_lines"]) == ("second\nthird", 3)


async def test_any_column_of_a_long_line(agent, workspace):
    line = "".join(f"{number:07}é" for number in range(60_000))
    write(workspace / "a.json", f"{line}\nend\n")
    for column in (400_001, 9, 300_001, 400_009):
        result = await agent.action("read_file", path="a.json", column=column)
        assert result["content"] == line[column - 1 :][:32_000]
    result = await agent.action("read_file", path="a.json", column=10**9)
    assert result["content"] == "\nend\n"


async def test_legacy_letters_far_into_a_file(agent, workspace):
    last = "Die Spülmaschine läuft täglich.\n"
    write(workspace / "a.log", (LOG * 9 + last).encode("cp1252"))
    result = await agent.action("read_file", path="a.log", offset=-1)
    assert (result["content"], result["encoding"]) == (last, "windows-1252")


@pytest.mark.parametrize("change", ["append", "rewrite", "same size", "truncate"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
async def test_changed_file_is_never_stale(agent, workspace, change, encoding):
    old = LOG * 60
    path = write(workspace / "a.log", old.encode(encoding))
    times = path.stat()
    await agent.action("read_file", path="a.log")
    new = {
        "append": old + "new\nlast\n",
        "rewrite": old.replace("line ", "line\n") + "more\n",
        "same size": old[:-6] + "\n" + old[-5:],
        "truncate": LOG * 50,
    }[change]
    path.write_bytes(new.encode(encoding))
    os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))

    result = await agent.action("read_file", path="a.log", offset=-2)

    assert result["total_lines"] == new.count("\n")
    assert result["content"] == "".join(new.splitlines(True)[-2:])


@pytest.mark.parametrize("title", ["", "Tariffs 2027;;\n\n"])
async def test_later_page_of_a_csv_names_the_header(agent, workspace, title):
    write(workspace / "a.csv", f"{title}day;price;unit\n" + "1;2,5;kWh\n" * 50)
    result = await agent.action("read_file", path="a.csv", offset=30)
    assert result["note"].endswith(": day;price;unit")


async def test_spec_pages_past_the_whole_read_limit(make_agent, workspace):
    spec = function(
        "tail",
        read_file(offset="{{ -lines }}", limit="{{ missing }}"),
        {"filename": STRING, "lines": INTEGER},
    )
    agent = await make_agent(spec)
    write(workspace / "a.log", LOG * 30)
    result = await agent.run("tail", {"filename": "a.log", "lines": 1})
    assert (result["content"], result["total_lines"]) == ("line 5000\n", 150_000)


@pytest.mark.parametrize("path", ["attachment:a.txt", "kb:1", "https://localhost/a"])
async def test_spec_without_sources_reads_only_local_files(make_agent, path):
    agent = await make_agent(function("read", read_file(), {"filename": STRING}))
    assert (await agent.read(path))["error"].startswith("Access denied")


async def test_spec_keeps_a_built_in_name(make_agent, workspace):
    spec = function("read_file", read_file(), {"filename": STRING})
    agent = await make_agent(spec, file_tools=["read_file"])
    write(workspace / "a.txt", "x")
    assert await agent.call("read_file", {"filename": "a.txt"}) == {
        "content": "x",
        "size": 1,
    }
    assert (await agent.call("builtin_read_file", {"path": "a.txt"}))[
        "total_lines"
    ] == 1
