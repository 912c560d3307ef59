"""What the suites share: a Home Assistant with the probe, and a way to time it."""

from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager
from itertools import count
from pathlib import Path
import shutil
from statistics import median
import sys
import time
from typing import Any

import aiohttp

from scripts.devtools.realha import HAError, RealHA

type Send = Callable[..., Awaitable[Any]]

HERE = Path(__file__).parent


def home(config: str = "") -> RealHA:
    """Return a Home Assistant, not yet started, with the integration and the probe."""
    ha = RealHA(
        sys.prefix, HERE.parent / "custom_components", config=f"probe:\n{config}"
    )
    shutil.copytree(HERE / "probe", ha.config_dir / "custom_components/probe")
    return ha


@asynccontextmanager
async def websocket(ha: RealHA) -> AsyncIterator[Send]:
    """Yield a function that runs one command at a time on an open connection."""
    async with (
        aiohttp.ClientSession() as http,
        http.ws_connect(f"{ha.url}/api/websocket", max_msg_size=0) as socket,
    ):
        await socket.receive_json()
        await socket.send_json({"type": "auth", "access_token": ha.token})
        await socket.receive_json()
        ids = count(1)

        async def send(command: str, **fields: Any) -> Any:
            await socket.send_json({"id": next(ids), "type": command, **fields})
            reply = await socket.receive_json()
            if not reply["success"]:
                raise HAError(reply["error"]["message"])
            return reply["result"]

        yield send


async def medians(
    jobs: Mapping[str, Callable[[], Awaitable[object]]], rounds: int, warm_up: int = 5
) -> dict[str, float]:
    """Return each job's median milliseconds. They take turns, to share any noise."""
    times: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(warm_up + rounds):
        for name, job in jobs.items():
            start = time.perf_counter()
            await job()
            times[name].append((time.perf_counter() - start) * 1000)
    return {name: median(values[warm_up:]) for name, values in times.items()}


def compare(
    label: str, ours: float, peer: str, theirs: float, unit: str = "ms"
) -> None:
    """Print one figure beside a peer's."""
    print(
        f"{label}: {ours:.1f} {unit}; {peer} {theirs:.1f} {unit}; {ours / theirs:.2f}x",
        flush=True,
    )
