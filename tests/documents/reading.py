"""Read a generated document through the action or a worker."""

from tempfile import TemporaryFile

import pytest

from custom_components.extended_openai_conversation.documents.worker.pool import (
    WorkerPool,
)
from homeassistant.exceptions import HomeAssistantError
from tests.common import DOMAIN, write


@pytest.fixture(name="lines_of")
async def lines_of_fixture(hass, add_entry, workspace):
    """Return what saves a file and gives the lines that the action reads in it."""
    await hass.config_entries.async_setup(add_entry().entry_id)

    async def lines_of(name, content):
        data = {"path": str(write(workspace / name, content))}
        answer = await hass.services.async_call(
            DOMAIN, "read_file", data, blocking=True, return_response=True
        )
        return answer["content"].splitlines()

    return lines_of


async def refusal(reading):
    """Return the message of the error that a reading ends in."""
    with pytest.raises(HomeAssistantError) as caught:
        await reading
    return str(caught.value)


async def outline(data, name):
    """Return what is known of a document besides its text."""
    return (await _extract(data, name))[0]


async def extract(data, name, **options):
    """Return a document's lines, and the files that it encloses by name."""
    return (await _extract(data, name, **options))[1:]


async def _extract(data, name, **options):
    pool = WorkerPool()
    with TemporaryFile() as source, TemporaryFile() as text, TemporaryFile() as rest:
        source.write(data)
        source.seek(0)
        try:
            result = await pool.extract(
                source.fileno(), text.fileno(), rest.fileno(), name=name, **options
            )
        finally:
            await pool.close()
        text.seek(0)
        rest.seek(0)
        enclosed = rest.read()
        return (
            result,
            text.read().decode().splitlines(),
            {
                item.name: enclosed[item.start : item.start + item.size]
                for item in result.enclosures
            },
        )
