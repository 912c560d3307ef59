"""The memory that all workers share, and the order in which jobs get it."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
import os
from pathlib import Path

from .protocol import MB, USUAL_MEMORY

_PART_OF_MACHINE = 0.4
_MAX_JOB = 1000 * MB
_MIN_TOTAL = 700 * MB
_MAX_TOTAL = 2 * (_MAX_JOB + USUAL_MEMORY)
_GROWTH = 100 * MB
_SMALL_INPUT = MB
_CONTAINER_LIMITS = ("memory.max", "memory/memory.limit_in_bytes")
# Most jobs take less time than a worker takes to start, so it pays to wait for one.
_NEW_JOBS = 2
_NEW_SECONDS = 0.3


@dataclass(eq=False, slots=True)
class Share:
    """One job's part of the budget."""

    background: bool
    memory: int
    input_bytes: int
    is_new: bool = True
    granted: asyncio.Event = field(default_factory=asyncio.Event)


class Budget:
    """Starts the smallest waiting job first, and keeps room for one more small one."""

    def __init__(self, machine_bytes: int, cores: int) -> None:
        """Size the budget for a machine."""
        part = int(machine_bytes * _PART_OF_MACHINE) // _GROWTH * _GROWTH
        self.total = min(max(part, _MIN_TOTAL), _MAX_TOTAL)
        self.largest = min(self.total - USUAL_MEMORY, _MAX_JOB)
        """The most that one job may use."""
        self.idle: dict[Callable[[], None], int] = {}
        """For each idle worker, what ends it and removes it here, and its memory."""
        self._seats = max(cores, 2) + 1
        self._waiting: list[Share] = []
        self._running: list[Share] = []

    @asynccontextmanager
    async def hold(self, share: Share) -> AsyncIterator[None]:
        """Wait until there is room for a job, and keep it while the job runs."""
        self._waiting.append(share)
        timer = None
        try:
            self._admit()
            await share.granted.wait()
            timer = asyncio.get_running_loop().call_later(
                _NEW_SECONDS, self._age, share
            )
            yield
        finally:
            if timer:
                timer.cancel()
            (self._running if share.granted.is_set() else self._waiting).remove(share)
            self._admit()

    def cover(self, share: Share, used: int) -> bool:
        """Let a running job's share grow to what it uses. Return whether it could."""
        if used > share.memory:
            room = min(share.memory + self._free() - USUAL_MEMORY, self.largest)
            share.memory = max(share.memory, min(used + _GROWTH, room))
            self.evict()
        return used <= share.memory

    def evict(self) -> None:
        """End the idle workers whose memory running jobs may need, oldest first."""
        while self.idle and sum(self.idle.values()) > self._free():
            next(iter(self.idle))()

    def _free(self) -> int:
        return self.total - sum(share.memory for share in self._running)

    def _age(self, share: Share) -> None:
        share.is_new = False
        self._admit()

    def _admit(self) -> None:
        self._waiting.sort(key=lambda s: (s.background, s.memory, s.input_bytes))
        while self._waiting and self._fits(self._waiting[0]):
            self._running.append(share := self._waiting.pop(0))
            share.granted.set()

    def _fits(self, share: Share) -> bool:
        peers = [one for one in self._running if one.background == share.background]
        if sum(peer.is_new for peer in peers) >= _NEW_JOBS:
            return False
        is_small = share.input_bytes < _SMALL_INPUT or all(
            2 * share.input_bytes < peer.input_bytes for peer in peers
        )
        passes = is_small and share.memory <= USUAL_MEMORY and not share.background
        kept = 0 if passes else 1
        return (
            len(peers) + kept < self._seats
            and share.memory + kept * USUAL_MEMORY <= self._free()
        )


def _machine_bytes() -> int:
    """Return the machine's memory, or the container's if that has less."""
    sizes = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    for name in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            sizes.append(int(Path("/sys/fs/cgroup", name).read_bytes()))
    return min(sizes)


BUDGET = Budget(_machine_bytes(), os.process_cpu_count() or 1)
"""There is one machine, however many pools there are."""
