"""Run file work so that a share which hangs holds up nothing else.

A call into a hung mount cannot be interrupted. So each job has a thread of its own,
not one of Home Assistant's, and says which path it is about to touch. A job that
makes no progress is left behind, and until it comes back, every other job fails at
once at that path. A job that is merely long is left alone.
"""

import asyncio
from collections.abc import Callable
from contextlib import suppress
import errno
import os
import threading
import time
from typing import Any, override

from .errors import FileError

STALL_SECONDS = 5.0
# A memory card can take this many times as long to flush.
_SLOW_FACTOR = 12
_CHECKS_PER_STALL = 5
# A thread that uses less of the processor than this is waiting.
_BUSY_SHARE = 0.01
_MAX_ATTEMPTS = 4
# With this many hung paths in a folder, all of the folder counts as hung.
_MAX_HUNG_PER_FOLDER = 8

_hung: dict[threading.Thread, str] = {}


def is_within(path: str, folder: str) -> bool:
    """Return whether a path is a folder or below it, component by component."""
    return path == folder or path.startswith(f"{folder.rstrip('/')}/")


def reaching(path: str | None, *, slow: bool = False) -> None:
    """Announce a call that touches an absolute path. Raise OSError if it would hang.

    `slow` allows for a flush, or for a wait on another job that is flushing.
    """
    if path and _hung and any(is_within(path, one) for one in _hung.copy().values()):
        raise OSError(errno.ETIMEDOUT, os.strerror(errno.ETIMEDOUT))
    if isinstance(job := threading.current_thread(), _Job):
        if job.is_abandoned:
            # Its caller was told that it failed, so it must not go on to write.
            raise OSError(errno.ETIMEDOUT, os.strerror(errno.ETIMEDOUT))
        job.step = (path, time.monotonic(), slow)


def hangs_below(folder: str) -> bool:
    """Return whether a job is known to hang somewhere in a folder."""
    return any(is_within(one, folder) for one in _hung.copy().values())


async def async_on_disk[*Ts, T](
    work: Callable[[*Ts], T], *args: *Ts, repeatable: bool = True
) -> T:
    """Run a function that touches the household's files.

    Work that hangs is run again, and can then pass over the path or name it.
    Work that changes something is not `repeatable`.
    """
    for _ in range(_MAX_ATTEMPTS if repeatable else 1):
        job = _Job(lambda: work(*args))
        result: T = await job.begin()
        if not job.is_abandoned:
            return result
        if job.step[0] is None:
            break
    raise FileError("disk_not_answering", "")


class _Job(threading.Thread):
    """One run of a function, and the watch on it."""

    def __init__(self, work: Callable[[], Any]) -> None:
        super().__init__(name="Assistant files", daemon=True)
        self.is_abandoned = False
        self.step: tuple[str | None, float, bool] = (None, time.monotonic(), False)
        """The path that it last announced, when, and whether that may be slow."""
        self._work = work
        self._loop = asyncio.get_running_loop()
        self._outcome: asyncio.Future[Any] = self._loop.create_future()
        self._clock: int | None = None
        self._busy_at, self._processor_seconds = 0.0, 0.0

    def begin(self) -> asyncio.Future[Any]:
        """Start. The future gets None if the job is abandoned."""
        self.start()
        # The watch outlasts a caller that stops waiting.
        self._watch_later()
        return self._outcome

    @override
    def run(self) -> None:
        if hasattr(time, "pthread_getcpuclockid"):
            self._clock = time.pthread_getcpuclockid(threading.get_ident())
        # No variable here holds the error: that cycle would keep its files open.
        try:
            self._report(self._work(), None)
        except Exception as err:  # noqa: BLE001
            self._report(None, err)

    def _report(self, result: Any, error: Exception | None) -> None:
        with suppress(RuntimeError):  # The event loop has closed.
            self._loop.call_soon_threadsafe(self._finish, result, error)
        _hung.pop(self, None)

    def _finish(self, result: Any, error: Exception | None) -> None:
        self._timer.cancel()
        _hung.pop(self, None)
        # A finished thread can linger, and must not keep an open file alive.
        outcome = self._outcome
        del self._work, self._outcome
        if outcome.done():
            return
        if error is None:
            outcome.set_result(result)
        else:
            outcome.set_exception(error)

    def _watch_later(self) -> None:
        interval = STALL_SECONDS / _CHECKS_PER_STALL
        self._timer = self._loop.call_later(interval, self._watch, interval)

    def _watch(self, interval: float) -> None:
        now = time.monotonic()
        if self._clock is not None:
            with suppress(OSError):  # The thread has just ended.
                used = time.clock_gettime(self._clock)
                if used - self._processor_seconds > interval * _BUSY_SHARE:
                    self._busy_at = now
                self._processor_seconds = used
        path, since, slow = self.step
        limit = STALL_SECONDS * (_SLOW_FACTOR if slow else 1)
        if now - max(since, self._busy_at) < limit or not self.is_alive():
            self._watch_later()
            return
        self.is_abandoned = True
        if path:
            _hung[self] = _widened(path)
        if not self._outcome.done():
            self._outcome.set_result(None)


def _widened(path: str) -> str:
    """Return a hung path or, to bound the threads, a folder that has many such."""
    hung, folder = {path, *_hung.copy().values()}, path
    while (folder := os.path.dirname(folder)).strip("/"):
        if sum(is_within(one, folder) for one in hung) >= _MAX_HUNG_PER_FOLDER:
            return folder
    return path
