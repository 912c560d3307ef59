"""Functions of type template, and what every template can use."""

import asyncio

import pytest
import yaml

from homeassistant.exceptions import TemplateError
from homeassistant.helpers.template import Template, async_load_custom_templates
from tests.common import (
    SIZE_LIMIT,
    STRING,
    composite,
    function,
    read_file,
    template,
    write,
)


@pytest.fixture
def render(make_agent):
    async def run(source, text="", **keys):
        agent = await make_agent(
            function("render", template(source, **keys), {"text": STRING})
        )
        return await agent.call("render", {"text": text})

    return run


async def test_home_assistant_functions_see_live_states(hass, make_agent):
    source = (
        "{{ states('sensor.t') | float(0) | round }} {{ is_state('sensor.t', '20.4') }}"
    )
    agent = await make_agent(function("now", template(source)))
    hass.states.async_set("sensor.t", "20.4")
    assert await agent.run("now") == {"result": "20 True"}
    hass.states.async_set("sensor.t", "25")
    assert await agent.run("now") == {"result": "25 False"}


async def test_state_filter_with_a_literal_is_not_frozen(hass, make_agent):
    hass.states.async_set("sensor.t", "old")
    agent = await make_agent(function("now", template("{{ 'sensor.t' | states }}")))
    assert await agent.run("now") == {"result": "old"}
    hass.states.async_set("sensor.t", "new")
    assert await agent.run("now") == {"result": "new"}


async def test_states_change_while_a_long_text_is_rendered(hass, make_agent, workspace):
    """Home Assistant's state machine may only be walked on the event loop."""
    for number in range(300):
        hass.states.async_set(f"sensor.s{number}", "1")
    write(workspace / "long.txt", "word " * 20_000)
    source = "{% for _ in states if not file.content.split() %}{% endfor %}done"
    steps = read_file("long.txt", response_variable="file"), template(source)
    agent = await make_agent(function("walk", composite(*steps)))

    running = asyncio.create_task(agent.run("walk"))
    for number in range(1000):
        if not running.done():
            hass.states.async_set(f"sensor.new{number}", "1")
            await asyncio.sleep(0)

    assert await running == {"result": "done"}


async def test_custom_template_files_can_be_imported(hass, render, config_dir):
    write(
        config_dir / "custom_templates" / "mine.jinja",
        "{% macro hi() %}Hi{% endmacro %}",
    )
    await async_load_custom_templates(hass)
    assert await render("{% from 'mine.jinja' import hi %}{{ hi() }}") == {
        "result": "Hi"
    }


@pytest.mark.parametrize(
    ("source", "parse_result", "expected"),
    [
        ("{{ {'a': 1} }}", False, {"result": "{'a': 1}"}),
        ("{{ {'a': 1} }}", True, {"a": 1}),
        ("{{ [1, 2] }}", True, {"result": [1, 2]}),
        ("{{ 6 * 7 }}", True, {"result": 42}),
        ("plain words", True, {"result": "plain words"}),
        ("{{ {1: (2, 3)} }}", True, {"1": [2, 3]}),
        ("{{ '' }}", False, {"result": ""}),
    ],
)
async def test_result_shape(render, source, parse_result, expected):
    assert await render(source, parse_result=parse_result) == expected


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("{{ 1 / 0 }}", "zero"),
        ("{{ missing.key }}", "missing"),
        ("{{ 'a' | int }}", "int"),
        ("{{ text.__class__.__mro__ }}", "unsafe"),
        ("{{ 'a: [' | from_yaml }}", "did not find expected"),
        ("{% macro again() %}{{ again() }}{% endmacro %}{{ again() }}", "recursion"),
    ],
)
async def test_failure_goes_back_to_the_model(render, source, cause):
    result = await render(source)
    assert list(result) == ["error"]
    assert cause in result["error"].lower()


@pytest.mark.parametrize(
    ("value", "parts"),
    [
        ("!secret alarm", ["!secret", "alarm"]),
        ("!include secrets.yaml", ["!include", "secrets.yaml"]),
        ("!env_var YAML_PROBE", ["!env_var", "YAML_PROBE"]),
        ("!input sensor", ["!input", "sensor"]),
        ("!include_dir_merge_list rules/", ["rules/"]),
    ],
)
async def test_from_yaml_leaves_tags_as_text(
    render, config_dir, monkeypatch, value, parts
):
    write(config_dir / "secrets.yaml", "alarm: resolved")
    monkeypatch.setenv("YAML_PROBE", "resolved")
    result = (await render("{{ (text | from_yaml).key }}", f"key: {value}"))["result"]
    assert all(part in result for part in parts)
    assert "resolved" not in result


async def test_from_yaml_builds_no_python_objects(render, outside):
    await render(
        "{{ text | from_yaml }}", f"!!python/object/apply:os.mkdir ['{outside}/made']"
    )
    assert not (outside / "made").exists()


async def test_from_yaml_follows_anchors(render):
    text = "base: &base {a: 1}\nmore:\n  <<: *base\n  b: 2\n"
    assert await render("{{ (text | from_yaml).more }}", text, parse_result=True) == {
        "a": 1,
        "b": 2,
    }


async def test_from_yaml_refuses_an_alias_bomb(render):
    levels = [f"k{n}: &k{n} [{', '.join([f'*k{n - 1}'] * 9)}]" for n in range(1, 8)]
    result = await render("{{ text | from_yaml }}", "\n".join(["k0: &k0 x", *levels]))
    assert list(result) == ["error"]


async def test_from_yaml_refuses_a_long_text_repeated_by_aliases(render):
    text = f"[&long {'x' * 100_000}{', *long' * 10_000}]"  # stands for a gigabyte
    assert list(await render("{{ text | from_yaml | length }}", text)) == ["error"]


async def test_home_assistant_templates_are_left_alone(hass, render):
    assert await render("{{ text | from_yaml }}", "7") == {"result": "7"}
    with pytest.raises(TemplateError, match="from_yaml"):
        Template("{{ '7' | from_yaml }}", hass).async_render()


async def test_whole_file_passes_through(make_agent, workspace):
    content = "x" * SIZE_LIMIT
    write(workspace / "big.txt", content)
    steps = (
        read_file("big.txt", response_variable="file"),
        template("{{ file.content }}"),
    )
    agent = await make_agent(function("whole", composite(*steps)))
    assert await agent.run("whole") == {"result": content}


async def test_from_yaml_with_anchors_and_merges(make_agent):
    text = "a: &a {x: [1, {y: 2}]}\nb: &b {z: 3}\n"
    text += "c: {<<: [*a, *b], w: *b}\nd: {<<: {v: 4}}"
    spec = function(
        "f", template("{{ text | from_yaml }}", parse_result=True), {"text": STRING}
    )
    assert await (await make_agent(spec)).run("f", {"text": text}) == yaml.safe_load(
        text
    )
