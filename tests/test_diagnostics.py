"""Diagnostics, which people attach to public bug reports."""

import json

import pytest
from pytest_homeassistant_custom_component.components.diagnostics import (
    get_diagnostics_for_config_entry,
)

from tests.support.model_server import MODEL

from .common import API_KEY, function, template

SECRET = "hunter2secret"


@pytest.fixture
def report(hass, hass_client):
    async def fetch(agent):
        return json.dumps(
            await get_diagnostics_for_config_entry(hass, hass_client, agent.entry)
        )

    return fetch


async def test_describes_the_setup_without_the_key(make_agent, report):
    found = await report(await make_agent())
    assert "compatible" in found
    assert MODEL in found
    assert API_KEY not in found


@pytest.mark.parametrize(
    "settings",
    [
        {"prompt": f"The alarm code is {SECRET}"},
        {"functions": [function("login", template(SECRET))]},
        {"functions": f"- spec: {{name: login}}\n  function: {{type: {SECRET}: [\n"},
        {"extra_body": {"api_token": SECRET}},
    ],
    ids=["prompt", "functions", "broken functions", "extra_body"],
)
async def test_secrets_in_settings_are_left_out(make_agent, report, settings):
    assert SECRET not in await report(await make_agent(**settings))


@pytest.mark.parametrize("address", ["http://me:{}@{}/v1", "http://{1}/v1?key={0}"])
async def test_secret_in_the_address_is_left_out(make_agent, server, report, address):
    base_url = address.format(SECRET, f"127.0.0.1:{server.port}")
    agent = await make_agent(
        connection={"base_url": base_url, "skip_authentication": True}
    )
    assert SECRET not in await report(agent)
