"""Fixtures for the tests of the guard and the reader."""

import os

import pytest

from custom_components.extended_openai_conversation.runtime import async_get_runtime
from tests.common import reader, write

from . import SECRET


@pytest.fixture
async def agent(make_agent):
    """Return an agent that reads any path the model names."""
    return await make_agent(reader())


@pytest.fixture
def secret(outside):
    """Return a file that no function may read."""
    return write(outside / "plans.txt", SECRET)


@pytest.fixture
async def around_open(hass, agent, monkeypatch):
    """Return a function that runs actions, once, around the opening of a named file."""
    await async_get_runtime(hass).library.async_stop()  # The indexer opens files too.
    real_open = os.open

    def install(name, *, before=None, after=None):
        opened = []

        def hooked(path, *args, **kwargs):
            first = not opened and os.fsdecode(path).rpartition("/")[2] == name
            if first:
                opened.append(path)
                if before:
                    before()
            descriptor = real_open(path, *args, **kwargs)
            if first and after:
                after()
            return descriptor

        monkeypatch.setattr(os, "open", hooked)
        return opened

    return install
