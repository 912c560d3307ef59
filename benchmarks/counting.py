"""The grep_files and query_table actions, beside GNU grep and pandas.

The log repeats the lines that this Home Assistant wrote while it started, at the debug
level. Every file is in the page cache. Memory is Home Assistant's and its workers'.
"""

import asyncio
from collections.abc import Awaitable, Callable
from datetime import date, timedelta
from functools import partial
import os
from pathlib import Path
from random import Random
import subprocess
import time
from typing import Any

from scripts.devtools import household
from scripts.devtools.environments import group_environment
from scripts.devtools.project import DOMAIN
from scripts.devtools.realha import RealHA

from .harness import Send, action, compare, home, watched, websocket

LOG_BYTES = 1_000_000_000
FAILURE = b"2027-01-02 10:00:00.123 ERROR (MainThread) [boiler] Ignition failed: F28\n"
PATTERNS = {
    "ignition failed": "-ic",
    "ignition (failed|lost): F[0-9]+": "-icE",
    "F[0-9][0-9]$": "-icE",
}
SUM = "SELECT sum(Amount) FROM t WHERE Payee LIKE '%amazon%'"
PANDAS = """
import sys, time, pandas
times = []
for _ in range(5):
    start = time.perf_counter()
    table = pandas.read_csv(sys.argv[1])
    total = table.Amount[table.Payee.str.contains("amazon", case=False)].sum()
    times.append(time.perf_counter() - start)
print(total, min(times) * 1000)
"""


def workers_peak_mb(ha: RealHA) -> float:
    """Return the highest peak of memory among the workers that are alive."""
    assert ha.process
    peaks = [0]
    for children in Path(f"/proc/{ha.process.pid}/task").glob("*/children"):
        for pid in children.read_text().split():
            status = Path(f"/proc/{pid}/status").read_text()
            peaks += map(int, status.partition("VmHWM:")[2].split()[:1])
    return max(peaks) / 1024


async def best(job: Callable[[], Awaitable[Any]], rounds: int) -> tuple[Any, float]:
    """Return a job's result, and its best time in milliseconds."""
    times = []
    for _ in range(rounds):
        start = time.perf_counter()
        result = await job()
        times.append((time.perf_counter() - start) * 1000)
    return result, min(times)


async def grep(ha: RealHA, send: Send, path: Path) -> None:
    """Count the lines of a log that match each pattern."""
    lines = ha.log.encode()
    lines = lines * (1_000_000 // len(lines) + 1) + FAILURE
    await send(
        "call_service",
        domain="logger",
        service="set_default_level",
        service_data={"level": "warning"},
    )
    with path.open("wb") as file:
        for _ in range(LOG_BYTES // len(lines)):
            file.write(lines)
    for pattern, options in PATTERNS.items():
        rounds = 3 if pattern.startswith("ignition") else 1
        ours = partial(
            action, send, f"{DOMAIN}.grep_files", pattern=pattern, path=path.name
        )
        async with watched(ha, send) as cost:
            result, our_ms = await best(ours, rounds)
        command = ["grep", options, pattern, path]
        environment = os.environ | {"LC_ALL": "C.UTF-8"}
        theirs = partial(
            asyncio.to_thread, subprocess.check_output, command, env=environment
        )
        count, their_ms = await best(theirs, rounds)
        assert result["total"] == int(count) > 0
        compare(pattern, our_ms, f"grep {options}", their_ms)
        print(f"  {cost}; the worker's peak {workers_peak_mb(ha):.0f} MB")
    path.unlink()


def write_export(path: Path, rows: int) -> None:
    """Write a bank's export, and give it its name once it is whole."""
    random = Random(rows)
    payees = ["AMAZON EU", *(f"Shop {number}" for number in range(300))]
    draft = path.with_name(".draft")
    with draft.open("w") as file:
        file.write("Date,Payee,Reference,Amount,Balance\n")
        for number in range(rows):
            day = date(2016, 1, 1) + timedelta(number * 4000 // rows)
            amount, balance = random.uniform(-200, 50), random.uniform(0, 9000)
            file.write(
                f"{day},{random.choice(payees)},R{number},{amount:.2f},{balance:.2f}\n"
            )
    draft.rename(path)


async def add_up(ha: RealHA, send: Send, path: Path) -> None:
    """Sum a column of a table that is loaded, and load a much larger one."""
    ours = partial(action, send, f"{DOMAIN}.query_table", path=path.name, sql=SUM)
    write_export(path, 100_000)
    _, first_ms = await best(ours, 1)
    result, our_ms = await best(ours, 5)
    python = group_environment("table-peer") / "bin/python"
    output = await asyncio.to_thread(
        subprocess.check_output, [python, "-c", PANDAS, path]
    )
    total, their_ms = map(float, output.split())
    assert result["rows"] == [[round(total, 2)]]
    compare("Sum over 100,000 rows", our_ms, "pandas", their_ms)
    print(f"  asked before it was indexed, so with loading: {first_ms:.0f} ms")

    write_export(path, 1_000_000)
    async with watched(ha, send) as cost:
        await ours()
    print(f"Loading a million rows: {cost.ms / 1000:.1f} s; {cost}")
    print(f"  the worker's peak {workers_peak_mb(ha):.0f} MB")


async def measure(ha: RealHA) -> None:
    """Run both parts."""
    workspace = ha.config_dir / DOMAIN
    async with websocket(ha) as send:
        await grep(ha, send, workspace / "big.log")
        await add_up(ha, send, workspace / "bank.csv")


def run() -> None:
    """Print the figures."""
    with home("logger:\n  default: debug\n") as ha:
        household.add_files_only(ha)
        asyncio.run(measure(ha))
