"""What a spec can add to the workspace: allow_dir, and a fixed path."""

import pytest

from tests.common import (
    STRING,
    Caller,
    composite,
    function,
    read_file,
    reader,
    template,
    write,
)

from . import SECRET, assert_denied


@pytest.mark.parametrize(
    "allow_dir",
    ["{config}/docs", "{config}/docs/", "docs", "{{{{ config_dir }}}}/docs", "alias"],
)
async def test_allow_dir(make_agent, config_dir, workspace, allow_dir):
    inside = write(config_dir / "docs" / "deep" / "a.txt", "A")
    (config_dir / "alias").symlink_to("docs")
    write(workspace / "b.txt", "B")
    agent = await make_agent(reader(allow_dir=[allow_dir.format(config=config_dir)]))

    assert (await agent.read(inside))["content"] == "A"
    assert (await agent.read("b.txt"))["content"] == "B"
    assert_denied(await agent.read(write(config_dir / "docs_old" / "a.txt")))
    assert_denied(await agent.read(write(config_dir / "c.txt")))


async def test_allow_dir_as_one_template(make_agent, secret):
    agent = await make_agent(reader(allow_dir=str(secret.parent)))
    assert (await agent.read(secret))["content"] == SECRET


async def test_allow_dir_under_slash_config(make_agent, config_dir):
    page = write(config_dir / "www" / "a.txt", "A")
    agent = await make_agent(reader(allow_dir=["/config/www"]))
    assert (await agent.read(page))["content"] == "A"
    assert (await agent.read("/config/www/a.txt"))["content"] == "A"


@pytest.mark.parametrize(
    "allow_dir", ["{{ '' }}", "{{ ' ' }}", "{% if false %}/{% endif %}"]
)
async def test_empty_allow_dir_allows_nothing(
    make_agent, config_dir, secret, allow_dir
):
    agent = await make_agent(reader(allow_dir=[allow_dir]))
    assert_denied(await agent.read(write(config_dir / "a.txt")))
    assert_denied(await agent.read(secret))


@pytest.mark.parametrize(
    "body",
    [
        read_file(allow_dir=["{{ folder }}"]),
        read_file(allow_dir=["{{ folder }}/"]),
        read_file(allow_dir=["{{ config_dir }}/{{ folder }}"]),
        read_file(allow_dir=["{{ config_dir }}/docs"]),
        composite(
            template("{{ folder }}", response_variable="chosen"),
            read_file(allow_dir=["{{ chosen }}"]),
        ),
        composite(read_file(allow_dir=["{{ item }}"], for_each="{{ [folder] }}")),
    ],
    ids=[
        "argument",
        "then a slash",
        "below config",
        "config_dir",
        "earlier step",
        "item",
    ],
)
async def test_model_cannot_steer_allow_dir(make_agent, config_dir, outside, body):
    properties = dict.fromkeys(["filename", "folder", "config_dir"], STRING)
    agent = await make_agent(function("read", body, properties))
    for folder in (outside, config_dir / "other"):
        target = write(folder / "docs" / "a.txt", SECRET)
        arguments = {
            "filename": str(target),
            "folder": str(folder),
            "config_dir": str(folder),
        }
        result = await agent.run("read", arguments)
        assert "error" in str(result)
        assert SECRET not in str(result)


@pytest.mark.parametrize(
    "path",
    [
        "/config/a.yaml",
        "{}/a.yaml",
        "{{{{ config_dir }}}}/a.yaml",
        "{{{{config_dir}}}}/a.yaml",
    ],
)
async def test_fixed_path_reaches_the_config_folder(make_agent, config_dir, path):
    write(config_dir / "a.yaml", "A")
    agent = await make_agent(function("fixed", read_file(path.format(config_dir))))
    assert await agent.call("fixed", by=Caller.NOBODY) == {"content": "A", "size": 1}


@pytest.mark.parametrize(
    "path",
    [
        "/config/{{ filename }}",
        "{{ config_dir }}/{{ filename }}",
        "{{ config_dir }}/{% if filename %}a.yaml{% endif %}",
        "{{ config_dir }}/sub/../a.yaml",
        "{{ config_dir }}_old/a.yaml",
        "/config/../outside/plans.txt",
        "/config/link",
        "../a.yaml",
    ],
)
async def test_path_that_is_not_fixed_inside_the_config_folder(
    make_agent, config_dir, secret, path
):
    write(config_dir / "a.yaml", SECRET)
    write(config_dir.with_name("config_old") / "a.yaml", SECRET)
    (config_dir / "sub").mkdir()
    (config_dir / "link").symlink_to(secret)
    agent = await make_agent(reader(path))
    assert_denied(await agent.read("a.yaml"))


async def test_config_dir_cannot_be_replaced(make_agent, config_dir):
    write(config_dir / "other" / "a.yaml", SECRET)
    path = read_file("{{ config_dir }}/a.yaml")
    rebound = composite(template("{{ folder }}", response_variable="config_dir"), path)
    agent = await make_agent(
        function("argument", path, {"config_dir": STRING}),
        function("step", rebound, {"folder": STRING}),
    )
    folder = str(config_dir / "other")
    assert "error" in await agent.run("argument", {"config_dir": folder})
    assert "error" in await agent.run("step", {"folder": folder})
