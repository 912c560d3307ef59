"""Wait for the background work on files."""

import asyncio


async def indexed(agent):
    """Return once every file can be searched, and every table is loaded."""
    async with asyncio.timeout(120):
        while "indexing" in await agent.action("search_files", query="x"):  # noqa: ASYNC110
            await asyncio.sleep(0.05)
        for pattern in ("*.csv", "*.xlsx"):
            for entry in (await agent.action("list_files", pattern=pattern))["entries"]:
                await agent.action("query_table", path=entry["path"])
