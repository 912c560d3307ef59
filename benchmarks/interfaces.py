"""Read, list and search through each interface, at three sizes of workspace.

Each cell is the median time of a call, and in brackets the event loop's longest stall.
Assist and AI Task make two requests to a scripted server, which calls the tool and
repeats its result. A first read is of a PDF that nothing has extracted yet.
"""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import count
import json
import random
from typing import Any

from scripts.devtools import household
from scripts.devtools.project import DOMAIN
from scripts.devtools.realha import RealHA
from tests.documents.pdfs import text_pdf
from tests.support.model_server import (
    MODEL,
    ModelServer,
    Reply,
    Request,
    call,
    text,
    tool_calls,
)

from .harness import Send, action, home, medians, watched, websocket
from .mcp_clients import Rpc, add_mcp_server, call_tool, over_http
from .search import until_indexed

type Interface = Callable[[str, dict[str, Any]], Awaitable[Any]]

FACT = "The stopcock is behind the washing machine."
TASK_ID = "ai_task.task"
ROUNDS = 9
PAGE_LINES = 40


@dataclass(frozen=True)
class Size:
    """How much the workspace holds."""

    name: str
    files: int
    text_lines: int
    pdf_pages: int


SIZES = (
    Size("small", 10, 30, 1),
    Size("large", 1000, 15_000, 50),
    Size("tenfold", 10_000, 150_000, 500),
)


def respond(request: Request) -> Reply:
    """Make the call that the user has spelled out, then repeat its result."""
    if not request.body["messages"]:  # The set-up checks the key.
        return Reply(body={}, status=400)
    last = request.body["messages"][-1]
    if last["role"] == "tool":
        return text(last["content"])
    return tool_calls(call(*json.loads(last["content"])))


def interfaces(send: Send, rpc: Rpc) -> dict[str, Interface]:
    """Return the ways to call a tool."""

    def assist(*order: Any) -> Awaitable[Any]:
        agent = household.AGENT_ID
        return send("conversation/process", text=json.dumps(order), agent_id=agent)

    def task(*order: Any) -> Awaitable[Any]:
        data = {"entity_id": TASK_ID, "instructions": json.dumps(order)}
        return action(send, "ai_task.generate_data", task_name="Benchmark", **data)

    def page(tool: str, data: dict[str, Any]) -> Awaitable[Any]:
        if tool == "read_file":
            return send(f"{DOMAIN}/view", as_text=True, **data)
        return send(f"{DOMAIN}/{tool.removesuffix('_files')}", **data)

    return {
        "Assist": assist,
        "Action": lambda tool, data: action(send, f"{DOMAIN}.{tool}", **data),
        "MCP": lambda tool, data: call_tool(rpc, tool, **data),
        "AI Task": task,
        "Page": page,
    }


def furnish(ha: RealHA, size: Size) -> bytes:
    """Replace the text and the PDF, and add notes. Return the PDF."""
    rng = random.Random(0)
    words = ["".join(rng.choices("etaoinshrdlucm", k=6)) for _ in range(5000)]

    def lines(number: int) -> str:
        return "".join(" ".join(rng.choices(words, k=10)) + "\n" for _ in range(number))

    for number in range(size.files):
        ha.write(f"{DOMAIN}/notes/note {number}.txt", lines(5))
    ha.write(f"{DOMAIN}/diary.txt", f"{FACT}\n{lines(size.text_lines)}")
    pages = [lines(PAGE_LINES) for _ in range(size.pdf_pages)]
    pdf = text_pdf(f"{FACT}\n{pages[0]}", *pages[1:])
    ha.write(f"{DOMAIN}/manual.pdf", pdf)
    return pdf


def unread_copies(ha: RealHA, pdf: bytes, folder: str) -> Iterator[str]:
    """Yield new copies of a PDF, in a hidden folder that the indexer leaves alone."""
    for number in count():
        # A comment makes it another document, whose text is not kept yet.
        ha.write(f"{DOMAIN}/.{folder}/{number}.pdf", b"%b\n%% %d\n" % (pdf, number))
        yield f".{folder}/{number}.pdf"


async def cell(
    ha: RealHA, send: Send, job: Callable[[], Awaitable[Any]], proof: str, rounds: int
) -> str:
    """Time a call whose result must hold the proof."""

    async def checked() -> None:
        result = str(await job())
        assert proof in result, result[:500]

    async with watched(ha, send) as cost:
        times = await medians({"": checked}, rounds, warm_up=0)
    return f"{times['']:.1f} ({cost.stall_ms:.0f})"


async def measure(ha: RealHA) -> None:
    """Print a table for each size."""
    jobs = {
        "Read text": ("read_file", {"path": "diary.txt"}, FACT),
        "Read PDF": ("read_file", {"path": "manual.pdf"}, FACT),
        "List": ("list_files", {"path": "notes"}, "note 1.txt"),
        "Search": ("search_files", {"query": "Where is the stopcock?"}, FACT),
    }
    async with websocket(ha) as send, over_http(ha) as rpc:
        ways = interfaces(send, rpc)
        for size in SIZES:
            copies = unread_copies(ha, furnish(ha, size), size.name)
            await until_indexed(send)
            await asyncio.sleep(
                3
            )  # The indexer looks again until folders have settled.
            await until_indexed(send)
            print_row(f"{size.name}, ms", *ways)
            for label, (tool, data, proof) in jobs.items():
                calls = (partial(way, tool, data) for way in ways.values())
                print_row(
                    label, *[await cell(ha, send, c, proof, ROUNDS) for c in calls]
                )
            # Starts the worker.
            await ways["Action"]("read_file", {"path": next(copies)})
            calls = (
                partial(w, "read_file", {"path": next(copies)}) for w in ways.values()
            )
            print_row("PDF, first", *[await cell(ha, send, c, FACT, 1) for c in calls])


def print_row(label: str, *cells: str) -> None:
    """Print one line of a table."""
    print(f"{label:<12}", *(f"{one:>12}" for one in cells), flush=True)


def run() -> None:
    """Print the figures."""
    with ModelServer(respond).in_thread() as server, home() as ha:
        entry_id = household.add_connection(ha, MODEL, base_url=server.base_url)
        task = {"name": "Task", "chat_model": MODEL, "advanced": {}}
        ha.flow([entry_id, "ai_task_data"], task, kind="subentries/flow")
        add_mcp_server(ha)
        ha.wait(lambda: ha.get(f"/api/states/{TASK_ID}"))
        household.wait_until_loaded(ha, entry_id)
        asyncio.run(measure(ha))
