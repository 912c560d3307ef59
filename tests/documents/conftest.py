"""Fixtures for the tests of documents and pictures."""

import pytest

from custom_components.extended_openai_conversation.documents.worker.pool import (
    WorkerPool,
)


@pytest.fixture
async def pool():
    """Return a pool of workers, which is closed afterwards."""
    workers = WorkerPool()
    yield workers
    await workers.close()
