"""Core's llama_cpp agent and an MCP client read a PDF through the Files API."""

from contextlib import asynccontextmanager
import json

from mcp import ClientSession
from mcp.client.streamable_http import create_mcp_http_client, streamable_http_client
import pytest

from scripts.devtools.household import (
    OUTSIDE_FILE,
    OUTSIDE_TEXT,
    add_core_agent,
    wait_until_loaded,
)
from scripts.devtools.project import DOMAIN
from tests.documents.pdfs import text_pdf
from tests.support.model_server import ModelServer, Reply, call, chunk, text, tool_calls

MANUAL = "dishwasher.pdf"
FACT = "E24 means that the drain hose is blocked."


@pytest.fixture(scope="module", autouse=True)
def manual(ha):
    path = ha.write(f"{DOMAIN}/{MANUAL}", text_pdf("Safety first.", FACT))
    yield
    path.unlink()


@pytest.fixture(scope="module")
def mcp_server(ha, entry_id):
    server_id = ha.flow("mcp_server", {})["result"]["entry_id"]
    wait_until_loaded(ha, server_id)
    yield
    ha.request("DELETE", f"/api/config/config_entries/entry/{server_id}")


@asynccontextmanager
async def mcp_session(ha, path):
    headers = {"Authorization": f"Bearer {ha.token}"}
    async with (
        create_mcp_http_client(headers) as http,
        streamable_http_client(ha.url + path, http_client=http) as (read, write, *_),
        ClientSession(read, write) as session,
    ):
        await session.initialize()
        yield session


async def mcp_call(session, name, **arguments):
    """Return a tool's result, and whether it is marked as an error."""
    result = (await session.call_tool(name, arguments)).model_dump(by_alias=True)
    return json.loads(result["content"][0]["text"]), result["isError"]


def read_and_repeat(request):
    """Read the manual, then answer with what the tool gave."""
    body = request.body
    names = (tool["function"]["name"] for tool in body.get("tools", ()))
    name = next((name for name in names if name.endswith("read_file")), None)
    if name is None:  # Core's flow tries the model.
        if body.get("stream"):
            return text("Hello")
        message = {"role": "assistant", "content": "Hello"}
        return Reply(body=chunk() | {"choices": [{"index": 0, "message": message}]})
    if (last := body["messages"][-1])["role"] == "tool":
        return text(last["content"])
    return tool_calls(call(name, {"path": MANUAL}))


def test_llama_cpp(ha):
    with ModelServer(read_and_repeat).in_thread() as server:
        agent_id = add_core_agent(ha, server.base_url, ["assist", DOMAIN])
        result = ha.ws("conversation/process", text="What is E24?", agent_id=agent_id)
    assert FACT in result["response"]["speech"]["plain"]["speech"]


@pytest.mark.parametrize("path", ["/api/mcp", f"/api/mcp/{DOMAIN}"])
async def test_mcp_reads(ha, mcp_server, path):
    async with mcp_session(ha, path) as session:
        tools = (await session.list_tools()).tools
        [read_file] = [tool for tool in tools if tool.name.endswith("read_file")]
        page, failed = await mcp_call(session, read_file.name, path=MANUAL)
    assert not failed
    assert FACT in page["content"]
    assert page["total_pages"] == 2
    definition = read_file.model_dump(by_alias=True)
    assert definition["inputSchema"]["required"] == ["path"]
    assert definition["annotations"]["readOnlyHint"]


async def test_mcp_lists_and_is_guarded(ha, mcp_server):
    async with mcp_session(ha, f"/api/mcp/{DOMAIN}") as session:
        listing, _ = await mcp_call(session, "list_files")
        outside = await mcp_call(session, "read_file", path=f"../{OUTSIDE_FILE}")
        url = await mcp_call(session, "read_file", path=f"https://127.0.0.1:{ha.port}/")
    assert MANUAL in str(listing)
    assert OUTSIDE_TEXT not in str(outside)
    assert outside[0]["error"].startswith("Access denied")
    assert "outside a conversation" in url[0]["error"]
    assert outside[1]
    assert url[1]
