"""Text reads and tails over MCP, beside the reference filesystem server.

Ours is reached through core's MCP server over HTTP, the peer over its standard input.
In each row both end up with the same lines, which is checked. The peer cannot start
in the middle of a file, so there it sends the whole file. We send 32,000 characters
at most, so a whole file takes us a call for each page. We also count the file's lines.
"""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
import json
import os
from pathlib import Path
from typing import Any

from scripts.devtools import household
from scripts.devtools.project import DOMAIN
from scripts.devtools.realha import RealHA

from .harness import compare, home, medians
from .logs import LINES
from .mcp_clients import Rpc, add_mcp_server, call_tool, over_http, over_stdio
from .mcp_peer import SERVER

WANTED = 200

type Read = Callable[[], Awaitable[list[str]]]


async def our_lines(rpc: Rpc, path: Path, **paging: Any) -> list[str]:
    """Read the lines that are asked for or, with no paging, every page."""
    lines: list[str] = []
    whole = not paging
    while True:
        page = json.loads(await call_tool(rpc, "read_file", path=path.name, **paging))
        lines += page["content"].splitlines()
        if not whole or "next_offset" not in page:
            return lines
        paging = {"offset": page["next_offset"]}


async def their_lines(
    rpc: Rpc, path: Path, keep: slice = slice(None), **part: int
) -> list[str]:
    """Read with the peer."""
    text = await call_tool(rpc, "read_text_file", path=str(path), **part)
    return text.splitlines()[keep]


async def row(label: str, ours: Read, theirs: Read, rounds: int = 40) -> None:
    """Check that both give the same lines, and print their times."""
    assert await ours() == await theirs() != []
    times = await medians({"ours": ours, "peer": theirs}, rounds, min(rounds - 1, 5))
    compare(label, times["ours"], "reference", times["peer"])


async def large_file(ours: Rpc, peer: Rpc, path: Path, megabytes: int) -> None:
    """Print the rows for one large log."""
    data = LINES * round(megabytes * 1e6 / len(LINES))
    await asyncio.to_thread(path.write_bytes, data)
    mine, theirs = partial(our_lines, ours, path), partial(their_lines, peer, path)
    label, middle = f"{megabytes} MB", data.count(b"\n") // 2
    # The peer counts what follows the last line end as a line.
    tails = partial(mine, offset=-WANTED), partial(theirs, tail=WANTED + 1)

    async def unseen_tail() -> list[str]:
        os.utime(path)  # Makes it another version, which is scanned anew.
        return await tails[0]()

    await row(f"{label}, tail, first read", unseen_tail, tails[1], 5)
    await row(f"{label}, tail", *tails)
    head = partial(mine, limit=WANTED), partial(theirs, head=WANTED)
    await row(f"{label}, head", *head)
    if megabytes <= 10:
        inside = partial(theirs, slice(middle, middle + WANTED))
        page = partial(mine, offset=middle + 1, limit=WANTED)
        await row(f"{label}, middle", page, inside, 3)
        await row(f"{label}, whole", mine, theirs, 1)


async def measure(ha: RealHA) -> None:
    """Print every row."""
    workspace = ha.config_dir / DOMAIN
    async with over_http(ha) as ours, over_stdio("node", SERVER, workspace) as peer:
        pings = {"ours": partial(ours, "ping"), "peer": partial(peer, "ping")}
        times = await medians(pings, 40)
        compare(
            "A ping, which reaches no tool", times["ours"], "reference", times["peer"]
        )
        # Hidden files are not indexed, so nothing runs in the background.
        note = ha.write(f"{DOMAIN}/.note.txt", LINES[: LINES.index(b"\n", 2000) + 1])
        small = partial(our_lines, ours, note), partial(their_lines, peer, note)
        await row("2 kB, whole", *small)
        for megabytes in (10, 100):
            await large_file(ours, peer, workspace / f".{megabytes}.log", megabytes)


def run() -> None:
    """Print the figures."""
    if not SERVER.exists():
        print("Skipped: the peer needs Node.js and npm.")
        return
    with home() as ha:
        household.add_files_only(ha)
        add_mcp_server(ha)
        asyncio.run(measure(ha))
