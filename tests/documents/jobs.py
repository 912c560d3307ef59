"""Read bytes through the action, or hand them to a pool of workers."""

from pathlib import Path
from tempfile import TemporaryFile

import pytest

from custom_components.extended_openai_conversation.const import DOMAIN
from homeassistant.exceptions import HomeAssistantError


async def read(hass, name, data, **fields):
    """Save a file in the workspace and return the action's response."""
    if data is not None:
        Path(hass.config.path(DOMAIN, name)).write_bytes(data)
    return await hass.services.async_call(
        DOMAIN, "read_file", {"path": name} | fields, True, return_response=True
    )


async def refusal(hass, name, data):
    """Return the key and the reason with which the action refuses a file."""
    with pytest.raises(HomeAssistantError) as raised:
        await read(hass, name, data)
    error = raised.value
    return error.translation_key, error.translation_placeholders.get("reason", "")


async def run(job, data, *arguments):
    """Run one of a pool's jobs on some bytes."""
    with TemporaryFile(buffering=0) as file:
        file.write(data)
        return await job(file.fileno(), *arguments)
