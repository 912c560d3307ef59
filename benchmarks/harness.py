"""What the suites share: a Home Assistant with the probe, and a way to time it."""

from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path
import shutil
from statistics import median
import sys
import time
from typing import Any

import aiohttp

from scripts.devtools.project import DOMAIN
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


async def _wall_ms() -> float:
    return time.perf_counter() * 1000


async def loop_ms(send: Send) -> float:
    """Return the processor time that Home Assistant's event loop has used."""
    return (await action(send, "probe.loop_time"))["ms"]


async def medians(
    jobs: Mapping[str, Callable[[], Awaitable[object]]],
    rounds: int,
    warm_up: int = 5,
    clock: Callable[[], Awaitable[float]] = _wall_ms,
) -> dict[str, float]:
    """Return each job's median milliseconds. They take turns, to share any noise."""
    times: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(warm_up + rounds):
        for name, job in jobs.items():
            start = await clock()
            await job()
            times[name].append(await clock() - start)
    return {name: median(values[warm_up:]) for name, values in times.items()}


def compare(
    label: str, ours: float, peer: str, theirs: float, unit: str = "ms"
) -> None:
    """Print one figure beside a peer's."""
    print(
        f"{label}: {ours:.1f} {unit}; {peer} {theirs:.1f} {unit}; {ours / theirs:.2f}x",
        flush=True,
    )


async def action(send: Send, name: str, **data: Any) -> Any:
    """Return the response of an action such as "probe.stall"."""
    domain, service = name.split(".")
    call = {"domain": domain, "service": service, "service_data": data}
    return (await send("call_service", **call, return_response=True))["response"]


async def read_file(send: Send, **data: Any) -> Any:
    """Return the response of the read_file action."""
    return await action(send, f"{DOMAIN}.read_file", **data)


def _proc(ha: RealHA, file: str, key: str) -> int:
    assert ha.process
    text = Path(f"/proc/{ha.process.pid}/{file}").read_text()
    return int(text.partition(f"{key}:")[2].split()[0])


def bytes_read(ha: RealHA) -> int:
    """Return how much Home Assistant has read from files and sockets."""
    return _proc(ha, "io", "rchar")


def memory_mb(ha: RealHA, key: str = "VmRSS") -> float:
    """Return Home Assistant's resident memory, or with VmHWM its peak."""
    return _proc(ha, "status", key) / 1024


@dataclass
class Cost:
    """What some work cost Home Assistant."""

    ms: float = 0
    stall_ms: float = 0
    added_mb: float = 0

    def __str__(self) -> str:
        """Give what is not the time."""
        return (
            f"longest stall {self.stall_ms:.1f} ms; peak memory +{self.added_mb:.1f} MB"
        )


@asynccontextmanager
async def watched(ha: RealHA, send: Send) -> AsyncIterator[Cost]:
    """Measure the time, the event loop's longest stall and the peak of memory."""
    assert ha.process
    Path(f"/proc/{ha.process.pid}/clear_refs").write_text("5")  # Resets the peak.
    cost, before = Cost(), memory_mb(ha)
    await action(send, "probe.watch")
    start = time.perf_counter()
    yield cost
    cost.ms = (time.perf_counter() - start) * 1000
    cost.stall_ms = (await action(send, "probe.stall"))["ms"]
    cost.added_mb = memory_mb(ha, "VmHWM") - before
