"""Functions of type composite, and their loops."""

import asyncio

import pytest

from tests.common import STRING, composite, denied, function, read_file, template, write

FILES = {"files": {"type": "array", "items": STRING}}
READ_EACH = read_file("{{ item }}", for_each="{{ files }}")


@pytest.fixture
def run(make_agent, workspace):
    write(workspace / "a.txt", "A")
    write(workspace / "b.txt", "BB")

    async def run_steps(*steps, files=()):
        agent = await make_agent(function("steps", composite(*steps), FILES))
        return await agent.call("steps", {"files": list(files)})

    return run_steps


async def test_last_step_gives_the_result(run):
    steps = template("b.txt", response_variable="name"), read_file("{{ name }}")
    assert await run(*steps) == {"content": "BB", "size": 2}


async def test_nested(run):
    inner = composite(read_file("a.txt"), response_variable="file")
    assert await run(inner, template("{{ file.content }}")) == {"result": "A"}


async def test_error_result_does_not_stop_the_sequence(run):
    steps = read_file("zzz", response_variable="file"), template("{{ file | list }}")
    assert await run(*steps) == {"result": "['error']"}


async def test_failed_template_stops_the_sequence(run):
    assert list(await run(template("{{ 1 / 0 }}"), template("reached"))) == ["error"]


async def test_file_content_is_never_rendered(run, workspace):
    write(workspace / "c.txt", "{{ 6 * 7 }}")
    steps = read_file("c.txt", response_variable="file"), template("{{ file.content }}")
    assert await run(*steps) == {"result": "{{ 6 * 7 }}"}


async def test_for_each_gives_a_result_for_each_item(run):
    assert await run(READ_EACH, files=["b.txt", "../zzz", "a.txt"]) == {
        "result": [
            {"content": "BB", "size": 2},
            {"error": denied("../zzz")},
            {"content": "A", "size": 1},
        ]
    }


async def test_for_each_without_items(run):
    assert await run(READ_EACH) == {"result": []}


async def test_for_each_result_is_a_variable(run):
    total = template("{{ all | sum(attribute='size') }} {{ item is defined }}")
    result = await run(
        READ_EACH | {"response_variable": "all"}, total, files=["a.txt", "b.txt"]
    )
    assert result == {"result": "3 False"}


async def test_for_each_keeps_items_as_they_are(run):
    items = ["007", "it's", '"', "{{ 1 }}", "a\\b", "é"]
    step = template("{{ item }}", for_each="{{ files }}")
    assert await run(step, files=items) == {"result": items}


@pytest.mark.parametrize(
    "source", ["{{ [1, 2] }}", "{{ range(1, 3) | list }}", " {{ [1, 2] }}\n"]
)
async def test_for_each_over_a_computed_list(run, source):
    assert await run(template("{{ item * 2 }}", for_each=source)) == {
        "result": ["2", "4"]
    }


@pytest.mark.parametrize("source", ["{{ 'abc' }}", "{{ 3 }}", "{{ missing }}"])
async def test_for_each_needs_a_list(run, source):
    assert "list" in (await run(template("{{ item }}", for_each=source)))["error"]


async def test_calls_share_no_variables(make_agent, workspace):
    names = [f"{number}.txt" for number in range(8)]
    for name in names:
        write(workspace / name, name)
    body = composite(
        read_file("{{ name }}", response_variable="first"),
        read_file("{{ name }}"),
        template("{{ first.content }}"),
    )
    agent = await make_agent(function("steps", body, {"name": STRING}))

    results = await asyncio.gather(
        *(agent.run("steps", {"name": name}) for name in names)
    )

    assert results == [{"result": name} for name in names]
