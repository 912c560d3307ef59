"""Set-up time and idle memory, beside core's llama_cpp.

Home Assistant starts with both entries disabled, so it has imported neither. One is
then enabled: the time includes its imports and those of what it depends on. Memory
is resident memory after some seconds of rest, with any child processes.
"""

import asyncio
from pathlib import Path
from statistics import median
import time

from scripts.devtools import household
from scripts.devtools.project import DOMAIN
from scripts.devtools.realha import RealHA
from tests.support.model_server import MODEL, ModelServer

from .harness import compare, home, memory_mb, watched, websocket
from .turn import greet

ROUNDS = 3
REST_SECONDS = 2


def children_mb(ha: RealHA) -> float:
    """Return the resident memory of the processes that Home Assistant has started."""
    assert ha.process
    tasks = Path(f"/proc/{ha.process.pid}/task")
    pids = " ".join(file.read_text() for file in tasks.glob("*/children")).split()
    statuses = (Path(f"/proc/{pid}/status").read_text() for pid in pids)
    return sum(int(text.partition("VmRSS:")[2].split()[0]) for text in statuses) / 1024


async def enable(ha: RealHA, entry_id: str) -> tuple[float, float, float]:
    """Return the set-up's milliseconds, its longest stall and the megabytes added."""
    before = memory_mb(ha)
    async with websocket(ha) as send, watched(ha, send) as cost:
        await send("config_entries/disable", entry_id=entry_id, disabled_by=None)
    household.wait_until_loaded(ha, entry_id)
    await asyncio.sleep(REST_SECONDS)
    return cost.ms, cost.stall_ms, memory_mb(ha) + children_mb(ha) - before


def run() -> None:
    """Print the figures."""
    with ModelServer(greet).in_thread() as server, home() as ha:
        ha.write(f"{DOMAIN}/notes.txt", "The spare key is under the blue pot.")
        ours = household.add_connection(ha, MODEL, base_url=server.base_url)
        household.add_core_agent(ha, server.base_url, ["assist"])
        core = ha.ws("config_entries/get", domain="llama_cpp")[0]["entry_id"]
        rounds: dict[str, list[tuple[float, float, float]]] = {ours: [], core: []}
        for entry_id in ROUNDS * [ours, core]:
            for either in rounds:
                ha.ws("config_entries/disable", entry_id=either, disabled_by="user")
            ha.restart()
            time.sleep(0.5)  # The last of Home Assistant's own start.
            rounds[entry_id].append(asyncio.run(enable(ha, entry_id)))
    figures = (("Set-up", "ms"), ("Longest stall", "ms"), ("Idle memory added", "MB"))
    for index, (label, unit) in enumerate(figures):
        mine, theirs = (median(one[index] for one in rounds[key]) for key in rounds)
        compare(label, mine, "llama_cpp", theirs, unit)
