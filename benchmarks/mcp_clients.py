"""Bare MCP clients, so that no SDK's own time is in the figures."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from itertools import count
import json
from pathlib import Path
from typing import Any

import aiohttp

from scripts.devtools import household
from scripts.devtools.project import DOMAIN
from scripts.devtools.realha import RealHA

type Rpc = Callable[..., Awaitable[Any]]

_HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "benchmark", "version": "1"},
}
_ids = count(1)


def _message(method: str, params: dict[str, Any]) -> dict[str, Any]:
    return {"jsonrpc": "2.0", "id": next(_ids), "method": method, "params": params}


def add_mcp_server(ha: RealHA) -> None:
    """Set up core's MCP server."""
    household.wait_until_loaded(ha, ha.flow("mcp_server", {})["result"]["entry_id"])


@asynccontextmanager
async def over_http(ha: RealHA) -> AsyncIterator[Rpc]:
    """Yield a function that sends one request to the Files API."""
    headers = {"Authorization": f"Bearer {ha.token}", "Accept": "application/json"}
    async with aiohttp.ClientSession(headers=headers, raise_for_status=True) as http:

        async def rpc(method: str, **params: Any) -> Any:
            url = f"{ha.url}/api/mcp/{DOMAIN}"
            async with http.post(url, json=_message(method, params)) as reply:
                return (await reply.json())["result"]

        await rpc("initialize", **_HELLO)
        yield rpc


@asynccontextmanager
async def over_stdio(*command: str | Path) -> AsyncIterator[Rpc]:
    """Start a server, and yield a function that sends it one request."""
    pipe, silent = asyncio.subprocess.PIPE, asyncio.subprocess.DEVNULL
    server = await asyncio.create_subprocess_exec(
        *command, stdin=pipe, stdout=pipe, stderr=silent, limit=2**30
    )

    async def rpc(method: str, **params: Any) -> Any:
        assert server.stdin
        assert server.stdout
        server.stdin.write(json.dumps(_message(method, params)).encode() + b"\n")
        return json.loads(await server.stdout.readline())["result"]

    try:
        await rpc("initialize", **_HELLO)
        yield rpc
    finally:
        server.kill()
        await server.wait()


async def call_tool(rpc: Rpc, name: str, **arguments: Any) -> str:
    """Return the text of a tool's result."""
    result = await rpc("tools/call", name=name, arguments=arguments)
    assert not result.get("isError"), result
    return result["content"][0]["text"]
