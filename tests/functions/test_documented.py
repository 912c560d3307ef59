"""The documented ways of using read_file, called by the model."""

from pathlib import Path

import pytest
import yaml

from tests.common import denied, tools, write

SPECS = Path(__file__).with_name("documented.yaml").read_text()
AUTOMATIONS = """\
- alias: Porch light
  triggers: [{trigger: sun, event: sunset}]
  actions: !include porch.yaml
- alias: Wake up
  triggers: [{trigger: time, at: 07:00:00}]
  variables: {code: !secret alarm}
"""


@pytest.fixture
async def agent(make_agent, config_dir, workspace):
    write(workspace / "notes.txt", "Bins go out on Tuesday.\n")
    write(workspace / "data.json", b'\xef\xbb\xbf{"rooms": 4}\r\n')
    write(config_dir / "www" / "page.txt", "shared")
    write(config_dir / "automations.yaml", AUTOMATIONS)
    return await make_agent(functions=SPECS)


async def test_specs_are_offered_as_written(agent):
    offered = tools(await agent.request())
    specs = [item["spec"] for item in yaml.safe_load(SPECS)]
    assert list(offered) == [spec["name"] for spec in specs]
    for spec in specs:
        assert offered[spec["name"]].items() >= spec.items()


async def test_read(agent):
    assert await agent.call("open_note", {"filename": "notes.txt"}) == {
        "content": "Bins go out on Tuesday.\n",
        "size": 24,
    }


async def test_allow_dir_belongs_to_its_function(agent, config_dir):
    arguments = {"filename": f"{config_dir}/www/page.txt"}
    assert await agent.call("open_shared", arguments) == {
        "content": "shared",
        "size": 6,
    }
    assert await agent.call("open_note", arguments) == {
        "error": denied(arguments["filename"])
    }


@pytest.mark.parametrize(
    ("name", "arguments", "words"),
    [
        ("list_automations", {}, "2 in all: * Porch light * Wake up"),
        ("load_json", {"filename": "data.json"}, "{'rooms': 4}"),
        ("load_json", {"filename": "zzz"}, "File not found: zzz"),
        (
            "look_for",
            {"filename": "notes.txt", "phrase": "Bins"},
            'notes.txt has "Bins"',
        ),
        (
            "look_for",
            {"filename": "notes.txt", "phrase": "Cats"},
            'notes.txt lacks "Cats"',
        ),
        ("look_for", {"filename": "../x", "phrase": "a"}, f"Failed: {denied('../x')}"),
        ("headings", {"files": ["a", "b"]}, "[a] [b]"),
        (
            "describe",
            {"filename": "notes.txt"},
            "notes.txt, 24 bytes: Bins go out on Tuesday.",
        ),
        ("describe", {"filename": "zzz"}, "Sorry: File not found: zzz"),
    ],
)
async def test_patterns(agent, name, arguments, words):
    result = await agent.call(name, arguments)
    assert list(result) == ["result"]
    assert " ".join(result["result"].split()) == words


async def test_file_that_is_not_json(agent):
    assert list(await agent.call("load_json", {"filename": "notes.txt"})) == ["error"]
