"""Fixtures for the tools that count."""

import pytest

from tests.common import Caller, write

TOOLS = ["read_file", "list_files", "search_files", "grep_files", "query_table"]


@pytest.fixture
async def agent(hass, make_agent):
    """Return an agent with the reading tools, in a British home."""
    await hass.config.async_update(country="GB", time_zone="Europe/London")
    return await make_agent(file_tools=TOOLS)


@pytest.fixture
def query(agent, workspace):
    """Return a function that saves a table and runs SQL on it."""

    async def run(content, sql="", name="bank.csv"):
        write(workspace / name, content)
        return await agent.run("query_table", {"path": name, "sql": sql})

    return run


@pytest.fixture
def grep(agent):
    """Return a function that has the model call grep_files."""

    async def run(pattern, by=Caller.ADMIN, **arguments):
        return await agent.call("grep_files", {"pattern": pattern, **arguments}, by=by)

    return run
