"""A 1 GB log through the read_file action, beside `wc -l`.

The file is in the page cache for both.
"""

import asyncio
from pathlib import Path
import subprocess
import time

from scripts.devtools import household
from scripts.devtools.project import DOMAIN
from scripts.devtools.realha import RealHA

from .harness import Send, bytes_read, compare, home, read_file, watched, websocket

LOG_BYTES = 1_000_000_000
LINES = "".join(
    f"2027-01-02 10:{number % 60:02}:00.123 WARNING (MainThread) [sensor] "
    f"Update {number} is taking {'very ' * (number % 23)}long\n"
    for number in range(10_000)
).encode()


def write_log(path: Path, lines: bytes) -> None:
    """Write a log of the full size."""
    with path.open("wb") as file:
        for _ in range(LOG_BYTES // len(lines) + 1):
            file.write(lines)


def count_lines(path: Path) -> tuple[int, float]:
    """Return what `wc -l` counts, and its best time in milliseconds."""
    times = []
    for _ in range(3):
        start = time.perf_counter()
        output = subprocess.check_output(["wc", "-l", path])
        times.append((time.perf_counter() - start) * 1000)
    return int(output.split()[0]), min(times)


async def tail(ha: RealHA, send: Send, path: Path, label: str) -> None:
    """Read the last lines, and print what that cost."""
    lines, wc_ms = count_lines(path)
    before = bytes_read(ha)
    async with watched(ha, send) as cost:
        result = await read_file(send, path=path.name, offset=-50)
    assert result["total_lines"] == lines
    compare(label, cost.ms, "wc -l", wc_ms)
    print(f"  read {(bytes_read(ha) - before) / 1e6:.1f} MB; {cost}")


async def measure(ha: RealHA) -> None:
    """Read a log, read on, let it grow, and read one with Windows line ends."""
    path = ha.config_dir / DOMAIN / "big.log"
    write_log(path, LINES)
    async with websocket(ha) as send:
        await tail(ha, send, path, "First read")
        await tail(ha, send, path, "Later page")
        with path.open("ab") as file:
            file.write(LINES)
        await tail(ha, send, path, f"After {len(LINES) / 1e6:.1f} MB more")
        write_log(path, LINES.replace(b"\n", b"\r\n"))
        await tail(ha, send, path, "First read, CRLF")


def run() -> None:
    """Print the figures."""
    with home() as ha:
        household.add_files_only(ha)
        asyncio.run(measure(ha))
