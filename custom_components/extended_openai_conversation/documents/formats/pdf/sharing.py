"""Share the pages of a long document between the machine's cores.

PDFium cannot be used from several threads, so the worker forks.
"""

from collections.abc import Callable, Generator
from contextlib import suppress
import ctypes
import os
from pathlib import Path
import pickle
import signal
from typing import BinaryIO, NoReturn

_PAGES_FOR_A_CORE = 10
_MAX_CORES = 4
_LOWEST_PRIORITY = 19
_SIGNAL_AT_DEATH_OF_PARENT = 1


def in_order[T](read: Callable[[int], T], count: int) -> Generator[T]:
    """Yield `read(0)` and so on. The file that it reads must keep no shared offset."""
    cores = min(_usable_cores(), count // _PAGES_FOR_A_CORE) or 1
    helpers: dict[int, tuple[int, BinaryIO]] = {}
    try:
        with suppress(OSError):
            for first in range(1, cores):
                helpers[first] = _start(read, range(first, count, cores))
        for index in range(count):
            if helper := helpers.get(index % cores):
                # If the helper has died, its page is read here, where an error shows.
                with suppress(EOFError, pickle.UnpicklingError):
                    yield pickle.load(helper[1])  # noqa: S301 - from a copy of ourselves
                    continue
            yield read(index)
    finally:
        for pid, results in helpers.values():
            results.close()
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)


def _usable_cores() -> int:
    """Work in the background is in no hurry, and helpers count against the budget."""
    is_watched = Path("/proc/thread-self/children").exists()
    if os.nice(0) == _LOWEST_PRIORITY or not is_watched:
        return 1
    return min(os.process_cpu_count() or 1, _MAX_CORES)


def _start(read: Callable[[int], object], indexes: range) -> tuple[int, BinaryIO]:
    ours, theirs = os.pipe()
    with open(theirs, "wb") as results:  # noqa: PTH123
        parent = os.getpid()
        if not (pid := os.fork()):
            _help(read, indexes, results, parent)
    return pid, open(ours, "rb")  # noqa: PTH123


def _help(
    read: Callable[[int], object], indexes: range, results: BinaryIO, parent: int
) -> NoReturn:
    try:
        ctypes.CDLL(None).prctl(
            _SIGNAL_AT_DEATH_OF_PARENT, ctypes.c_ulong(signal.SIGKILL)
        )
        for index in indexes if os.getppid() == parent else ():
            pickle.dump(read(index), results)
            results.flush()
    finally:
        os._exit(0)
