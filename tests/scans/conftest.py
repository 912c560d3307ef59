"""Fixtures: an agent whose library has the model, and a count of its work."""

import pytest

from custom_components.extended_openai_conversation.documents.worker.pool import (
    WorkerPool,
)
from custom_components.extended_openai_conversation.files.scans import recogniser
from homeassistant.config_entries import ConfigSubentry

from .paper import MODELS


@pytest.fixture
async def bare_agent(make_agent, monkeypatch):
    """Return an agent with the library's default settings."""
    monkeypatch.setattr(recogniser, "WAIT_SECONDS", 150)  # The machine may be busy.
    return await make_agent(file_tools=["read_file", "list_files", "search_files"])


@pytest.fixture
def configure(hass, bare_agent):
    """Return a function that replaces the library's settings."""

    def configure(**data):
        entry = bare_agent.entry
        for old in entry.get_subentries_of_type("library"):
            hass.config_entries.async_update_subentry(entry, old, data=data)
            return
        new = ConfigSubentry(
            data=data, subentry_type="library", title="Library", unique_id=None
        )
        hass.config_entries.async_add_subentry(entry, new)

    return configure


@pytest.fixture
async def agent(hass, bare_agent, configure):
    """Return an agent that can recognise text."""
    configure(ocr_models=str(MODELS))
    await hass.async_block_till_done()
    return bare_agent


@pytest.fixture
def recognised(monkeypatch):
    """Return the number of each page that is handed to the model, in order."""
    numbers, run = [], WorkerPool.run

    async def counted(pool, job, fds=(), arguments=None, **options):
        if job.function == "ocr.job:recognise":
            numbers.append(arguments["number"])
        return await run(pool, job, fds, arguments, **options)

    monkeypatch.setattr(WorkerPool, "run", counted)
    return numbers
