"""Clients of the page's endpoints."""

import asyncio

import pytest

from homeassistant.setup import async_setup_component
from tests.common import DOMAIN, STRING, function

WRITER = function(
    "save",
    {"type": "write_file", "path": "{{ a }}", "content": "{{ b }}", "allow_dir": "."},
    {"a": STRING, "b": STRING},
)


@pytest.fixture
async def agent(hass, make_agent):
    agent = await make_agent(functions=[WRITER], file_tools=["read_file"])
    assert await async_setup_component(hass, "websocket_api", {})
    return agent


@pytest.fixture
async def http(agent, hass_client):
    return await hass_client()


@pytest.fixture
async def command(hass, agent, hass_ws_client):
    """Return a function that runs a command, for its result or its error's code."""
    client = await hass_ws_client(hass)

    async def run(name, **fields):
        await client.send_json_auto_id({"type": f"{DOMAIN}/{name}", **fields})
        reply = await client.receive_json()
        return reply["result"] if reply["success"] else reply["error"]["code"]

    return run


@pytest.fixture
def settled(command):
    """Return a function that lists the top, once every file has been read."""

    async def settled():
        async with asyncio.timeout(120):
            while True:
                listing = await command("list", path="")
                if not (listing["waiting"] or listing["scans"]["waiting"]):
                    return listing
                await asyncio.sleep(0.05)

    return settled


def marks(pieces):
    """Return the marked parts of a text."""
    return pieces[1::2]
