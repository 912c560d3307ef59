"""Stop waiting for a model server that hangs, or that is slower than Assist allows."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing

from ..providers.base import Event
from ..providers.errors import Failure, ProviderError

# Assist gives up after 300 s, which includes the listening and the speaking.
_ANSWER_SECONDS = 270
_PROBE_AFTER_SECONDS = 10
_MISSED_PROBES = 2

type Probe = Callable[[], Awaitable[object]]


class TimeLimit:
    """How long a conversation waits: for all of a turn, or else for each word."""

    def __init__(self, *, whole_turn: bool) -> None:
        """Start the clock."""
        self._now = asyncio.get_running_loop().time
        self._end = self._now() + _ANSWER_SECONDS if whole_turn else None

    @property
    def deadline(self) -> float:
        """Return the loop's time at which to give up."""
        return self._end or self._now() + _ANSWER_SECONDS


async def stream_within(
    reply: AsyncGenerator[Event], limit: TimeLimit | None, probe: Probe | None
) -> AsyncGenerator[Event]:
    """Yield a reply's events while there is time.

    A model can read a prompt for minutes. Until its first word, `probe` tells that
    from a server that hangs.
    """
    async with aclosing(reply):
        while True:
            watcher = None
            try:
                async with asyncio.timeout_at(
                    limit.deadline if limit else None
                ) as wait:
                    if probe:
                        watcher = asyncio.create_task(_async_watch(probe, wait))
                        probe = None
                    event = await anext(reply, None)
            except TimeoutError as err:
                raise ProviderError(Failure.TIMEOUT) from err
            finally:
                if watcher:
                    watcher.cancel()
            if event is None:
                return
            yield event


async def _async_watch(probe: Probe, wait: asyncio.Timeout) -> None:
    """End a wait once the server has stopped answering anything."""
    missed = 0
    while missed < _MISSED_PROBES:
        await asyncio.sleep(_PROBE_AFTER_SECONDS)
        try:
            await probe()
        except ProviderError as err:
            missed = 0 if err.status else missed + 1
        else:
            missed = 0
    if not wait.expired():
        wait.reschedule(0)
