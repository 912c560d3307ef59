"""Fixtures: a real config folder, a model server, and an agent that uses both."""

import asyncio
import os
import threading

import pytest
from pytest_homeassistant_custom_component.common import MockConfigEntry, MockUser

from homeassistant.auth.const import GROUP_ID_ADMIN, GROUP_ID_USER
from homeassistant.setup import async_setup_component
from tests.support.model_server import MODEL, ModelServer

pytest.register_assert_rewrite("tests.common")

from .common import AGENT_TITLE, API_KEY, DOMAIN, Agent, Caller, stored  # noqa: E402


@pytest.fixture(autouse=True)
def no_model_hub(monkeypatch):
    """Keep a test's pictures from starting the download of the recognition model."""
    monkeypatch.setenv("EXTENDED_OPENAI_MODEL_HUB", "")


@pytest.fixture
def config_dir(tmp_path):
    """Return an empty config folder."""
    path = tmp_path.resolve() / "config"
    path.mkdir()
    return path


@pytest.fixture
def hass_config_dir(config_dir):
    """Give the config folder to Home Assistant."""
    return str(config_dir)


@pytest.fixture
def workspace(config_dir):
    """Return the workspace, which setting up an entry creates."""
    return config_dir / DOMAIN


@pytest.fixture
def outside(config_dir):
    """Return a folder beside the config folder."""
    path = config_dir.parent / "outside"
    path.mkdir()
    return path


@pytest.fixture
async def server(socket_enabled):
    """Return a running model server."""
    async with ModelServer() as model_server:
        yield model_server


@pytest.fixture
async def core(hass, enable_custom_integrations):
    """Set up what a real Home Assistant always has."""
    assert await async_setup_component(hass, "homeassistant", {})


@pytest.fixture
async def user_ids(hass):
    """Return the user id of each kind of caller."""
    ids = {Caller.NOBODY: None}
    for caller, group_id in (
        (Caller.ADMIN, GROUP_ID_ADMIN),
        (Caller.USER, GROUP_ID_USER),
    ):
        group = await hass.auth.async_get_group(group_id)
        ids[caller] = (
            MockUser(name=f"Test {caller}", groups=[group]).add_to_hass(hass).id
        )
    return ids


@pytest.fixture
def add_entry(server, hass, core):
    """Return a function that stores a connection with one agent, not yet set up."""

    def add(connection=None, **settings):
        data = {
            "api_provider": "compatible",
            "base_url": server.base_url,
            "api_key": API_KEY,
        }
        data |= connection or {}
        entry = MockConfigEntry(
            domain=DOMAIN,
            version=2,
            minor_version=3,
            data={key: value for key, value in data.items() if value is not None},
            subentries_data=[
                {
                    "subentry_type": "conversation",
                    "title": AGENT_TITLE,
                    "unique_id": None,
                    "data": {"chat_model": MODEL, "file_tools": []} | stored(settings),
                }
            ],
        )
        entry.add_to_hass(hass)
        return entry

    return add


@pytest.fixture
def make_agent(server, hass, add_entry, user_ids):
    """Return a function that sets up an agent with the given functions and settings.

    `functions=` takes YAML text in place of the specs. `connection` overrides the
    entry's data, and None there removes a key.
    """

    async def make(*specs, connection=None, **settings):
        if specs:
            settings["functions"] = list(specs)
        entry = add_entry(connection, **settings)
        assert await hass.config_entries.async_setup(entry.entry_id)
        await hass.async_block_till_done()
        return Agent(hass, entry, server, user_ids)

    return make


@pytest.fixture(autouse=True)
async def enable_event_loop_debug():
    """Debug the loop only if PYTHONASYNCIODEBUG is set, as tests take half as long again."""
    asyncio.get_running_loop().set_debug(bool(os.environ.get("PYTHONASYNCIODEBUG")))


@pytest.fixture(autouse=True)
async def finished_disk_jobs(verify_cleanup):
    """Let a job on disk end, since it outlasts a caller that unloading has cancelled."""
    before = threading.enumerate()
    yield
    for thread in set(threading.enumerate()).difference(before):
        if thread.name == "Assistant files":
            thread.join(5)
    await asyncio.sleep(0)  # The loop takes their results, and drops their timers.
