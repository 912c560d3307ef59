"""What following the files costs: at rest, beside a growing log, and for new files.

Processor time and writes are those of the whole Home Assistant process.
$WATCHING_SECONDS is the length of each phase, and $WATCHING_FILES the number of files.
"""

import asyncio
from collections.abc import Awaitable, Callable
from itertools import count
import os
from pathlib import Path
import time
from typing import Any

from scripts.devtools import household
from scripts.devtools.project import DOMAIN
from scripts.devtools.realha import RealHA

from .harness import Send, action, home, websocket

FILES = int(os.environ.get("WATCHING_FILES", "20000"))
SECONDS = int(os.environ.get("WATCHING_SECONDS", "60"))
FILES_IN_FOLDER = 50
LOG_LINES = 15_000


def _used(ha: RealHA) -> tuple[float, float]:
    """Return the seconds of processor time, and the megabytes sent to the disk."""
    assert ha.process
    pid = ha.process.pid
    written = Path(f"/proc/{pid}/io").read_text().partition("\nwrite_bytes:")[2]
    process_clock = (~pid << 3) | 2  # What clock_getcpuclockid(3) returns
    return time.clock_gettime(process_clock), int(written.split()[0]) / 1e6


async def _per_minute(
    ha: RealHA, each_second: Callable[[], Awaitable[object]] | None = None
) -> tuple[float, float]:
    before, start = _used(ha), time.monotonic()
    for second in range(1, SECONDS + 1):
        if each_second:
            await each_second()
        await asyncio.sleep(start + second - time.monotonic())
    seconds, megabytes = (
        (now - then) * 60 / SECONDS for now, then in zip(_used(ha), before, strict=True)
    )
    return seconds, megabytes


async def _search(send: Send, query: str) -> Any:
    return await action(send, f"{DOMAIN}.search_files", query=query)


async def _until_indexed(send: Send) -> None:
    while {"indexing", "away"} & (await _search(send, "anything")).keys():  # noqa: ASYNC110
        await asyncio.sleep(1)


async def _ids(send: Send) -> dict[str, str]:
    found = {}
    for number in range(FILES // FILES_IN_FOLDER):
        listing = await action(send, f"{DOMAIN}.list_files", path=f"notes/{number}")
        found |= {entry["path"]: entry["id"] for entry in listing["entries"]}
    return found


def _line(number: int) -> str:
    return f"2026-01-05 10:{number % 60:02} INFO pump reached step code{number}x\n"


async def _measure(ha: RealHA) -> None:
    async def phase(label: str, job: Callable[[], Awaitable[object]] | None) -> None:
        seconds, megabytes = await _per_minute(ha, job)
        print(f"{label}: {seconds:.3f} s, {megabytes:.2f} MB a minute", flush=True)

    for number in range(FILES):
        folder = number // FILES_IN_FOLDER
        ha.write(f"{DOMAIN}/notes/{folder}/{number}.txt", f"Note number {number}")
    log = ha.write(f"{DOMAIN}/pump.log", "".join(map(_line, range(LOG_LINES))))
    numbers = count(LOG_LINES)

    async def add_line() -> int:
        with log.open("a") as file:
            file.write(_line(number := next(numbers)))
        return number

    async def add_file() -> None:
        ha.write(f"{DOMAIN}/new/{next(numbers)}.txt", "A new note")

    async with websocket(ha) as send:
        await _until_indexed(send)
    await asyncio.sleep(3)
    await phase(f"At rest, with {FILES} files", None)
    await phase("A log gains a line a second", add_line)
    async with websocket(ha) as send:
        start, word = time.monotonic(), f"code{await add_line()}x"
        while word not in str((await _search(send, word))["results"]):  # noqa: ASYNC110
            await asyncio.sleep(0.05)
        print(f"Its new line is found after {time.monotonic() - start:.2f} s")
    await phase("A new file each second", add_file)

    notes, away = ha.config_dir / DOMAIN / "notes", ha.config_dir / "away"
    async with websocket(ha) as send:
        before = await _ids(send)
        notes.rename(away)
        await asyncio.sleep(6)
        away.rename(notes)
        waiting = (await _search(send, "anything")).get("indexing", 0)
        changed = len(before.items() - (await _ids(send)).items())
    print(f"Away for 6 s: {changed} of {len(before)} ids changed, {waiting} to index")


def run() -> None:
    """Print the figures."""
    with home() as ha:
        household.add_files_only(ha)
        asyncio.run(_measure(ha))
