"""Who is offered the tools that count, and what is kept for them."""

import asyncio

import pytest

from tests.common import DOMAIN, tools, write


@pytest.mark.parametrize(
    ("stored", "offered"),
    [
        (["search_files"], {"search_files", "grep_files", "query_table"}),
        (["read_file"], {"read_file"}),
    ],
)
async def test_released_agent_that_searches_can_count(hass, add_entry, stored, offered):
    entry = add_entry(file_tools=stored)
    hass.config_entries.async_update_entry(entry, minor_version=2)
    assert await hass.config_entries.async_setup(entry.entry_id)
    [subentry] = entry.subentries.values()
    assert (entry.minor_version, set(subentry.data["file_tools"])) == (3, offered)


async def test_unticked_tools_stay_unticked(make_agent):
    agent = await make_agent(file_tools=["search_files"])
    assert list(tools(await agent.request())) == ["search_files"]


async def test_table_is_loaded_when_indexed_and_goes_with_its_file(
    hass, agent, workspace, config_dir
):
    async def kept(count):
        folder = config_dir / ".cache" / DOMAIN / "tables"
        while len(found := list(folder.glob("*.sqlite.json"))) != count:
            await agent.action("list_files")
            await asyncio.sleep(0.02)
        return found

    path = write(workspace / "bank.csv", "Item,Cost\nTea,2\n")
    before = await kept(1)
    await hass.config_entries.async_reload(agent.entry.entry_id)
    result = await agent.action(
        "query_table", path="bank.csv", sql="SELECT Cost FROM t"
    )
    assert result["rows"] == [[2]]
    assert await kept(1) == before

    path.write_text("Item,Cost\nTea,3\n")
    await agent.action("query_table", path="bank.csv")
    assert not before[0].exists()
    await agent.action("save_file", path="other.txt", content="Something")
    path.unlink()
    await kept(0)
