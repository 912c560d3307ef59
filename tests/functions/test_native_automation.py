"""The native function add_automation."""

import asyncio
import subprocess
import sys

import pytest
from pytest_homeassistant_custom_component.common import async_capture_events

from homeassistant.setup import async_setup_component
from tests.common import DOMAIN, SOURCE, STRING, Caller, function, write

NEW = """alias: Wake é
trigger:
  - platform: event
    event_type: dawn
action:
  - event: woke
    event_data: {text: "one\\n\\ntwo"}
"""
OLD = "{alias: !secret name, triggers: [], actions: []}"
ADD = {"automation_config": NEW}
SUCCESS = {"result": "Success"}


@pytest.fixture
def file(config_dir):
    write(config_dir / "configuration.yaml", "automation: !include automations.yaml")
    write(config_dir / "secrets.yaml", "name: Old")
    return write(config_dir / "automations.yaml", "[]\n")


@pytest.fixture
def make(hass, make_agent, file):
    async def make_adder(**keys):
        assert await async_setup_component(hass, "automation", {})
        body = {"type": "native", "name": "add_automation", **keys}
        return await make_agent(function("add", body, {"automation_config": STRING}))

    return make_adder


@pytest.mark.parametrize(
    "text",
    [
        "",
        "# mine",
        "[] # mine\n",
        "\ufeff# mine\r\n[]\r\n",
        "---\n# mine\n",
        f"- {OLD} # mine",
        f"\ufeff- {OLD}\r\n# mine\r\n",
        f"---\n  # mine\n  - {OLD}\n...\n",
        f"[{OLD},] # mine\n",
    ],
)
async def test_added_and_running(hass, make, file, text):
    write(file, text).chmod(0o640)
    registered = async_capture_events(hass, f"automation_registered_via_{DOMAIN}")
    woke = async_capture_events(hass, "woke")
    assert await (await make()).call("add", ADD) == SUCCESS
    hass.bus.async_fire("dawn")
    await hass.async_block_till_done()
    assert [event.data for event in woke] == [{"text": "one\n\ntwo"}]
    assert registered[0].data["automation_config"]["id"] in file.read_text()
    assert "Wake é" in registered[0].data["raw_config"]
    for kept in ("# mine", OLD):
        assert file.read_text().count(kept) == text.count(kept)
    assert file.stat().st_mode & 0o777 == 0o640


async def test_two_at_once(hass, make):
    agent = await make()
    await asyncio.gather(agent.run("add", ADD), agent.run("add", ADD))
    assert len(hass.states.async_all("automation")) == 2


@pytest.mark.parametrize(
    ("text", "config", "cause"),
    [
        ("[]", "alias: x", "Invalid automation"),
        ("[]", "a: [", "Invalid automation"),
        ("[]", NEW.replace("dawn", "!secret name"), "Invalid automation"),
        ("[]", "", "needs an automation"),
        ("[]", "just words", "needs an automation"),
        ("- [", NEW, "line 1"),
        (OLD, NEW, "does not hold a list"),
    ],
)
async def test_refusal_leaves_the_file(make, file, text, config, cause):
    write(file, text)
    result = await (await make()).call("add", {"automation_config": config})
    assert cause in result["error"]
    assert file.read_text() == text


async def test_file_that_is_not_included(make, file, config_dir):
    write(config_dir / "configuration.yaml", "automation: []")
    assert "does not include" in (await (await make()).call("add", ADD))["error"]
    assert file.read_text() == "[]\n"


@pytest.mark.parametrize("keys", [{}, {"admin_only": False}])
async def test_for_administrators_unless_opened(make, file, keys):
    result = await (await make(**keys)).call("add", ADD, by=Caller.USER)
    assert (result == SUCCESS) == ("Wake" in file.read_text()) == bool(keys)


async def test_without_the_integration(make_agent):
    agent = await make_agent(
        function("add", {"type": "native", "name": "add_automation"})
    )
    assert "automation integration is not set up" in (await agent.call("add"))["error"]


def test_other_functions_load_no_integration_that_they_do_not_need():
    types = f"custom_components.{DOMAIN}.functions.types"
    code = f"""
import sys, homeassistant, homeassistant.components.conversation
before = set(sys.modules)
import {types}.script, {types}.native.execute, {types}.native.user
print(*set(sys.modules) - before)
"""
    loaded = subprocess.check_output(
        [sys.executable, "-c", code], cwd=SOURCE.parent.parent, text=True
    ).split()
    assert f"{types}.script" in loaded
    for name in ("recorder", "history", "energy", "automation"):
        assert f"homeassistant.components.{name}" not in loaded
