"""Ask again after a passing failure, for every provider alike.

The SDKs' own retries repeat a request that timed out, sit out a Retry-After of
minutes while someone waits, and miss an overload that comes inside a stream.
"""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing
from time import monotonic

from ..base import Event, ModelRequest, Provider, Reply, TextDelta
from ..errors import Failure, ProviderError

# No retry after an outage starts later than this after the first try.
_WITHIN_SECONDS = 5
_PAUSES = (0.25, 1)
_PASSING = (Failure.CANNOT_CONNECT, Failure.OUTAGE)


async def stream_with_retries(
    provider: Provider, request: ModelRequest
) -> AsyncGenerator[Event]:
    """Yield a reply. Once any of its text has been passed on, a failure is final.

    A try that failed and cost tokens gives a Reply that holds nothing but them.
    """
    deadline = monotonic() + _WITHIN_SECONDS
    pauses = list(_PAUSES)
    # A server withholds a malformed tool call, and a second try is usually good.
    may_redo_call = True
    while True:
        try:
            async with aclosing(provider.stream(request)) as events:
                async for event in events:
                    pauses.clear()
                    if isinstance(event, TextDelta):
                        may_redo_call = False
                    yield event
        except ProviderError as err:
            if err.usage:
                yield Reply(usage=err.usage)
            if err.failure is Failure.MALFORMED_CALL:
                if may_redo_call:
                    may_redo_call = False
                    continue
                if request.must_answer:
                    raise ProviderError(Failure.ROUND_LIMIT) from err
            if err.usage or not pauses or not _is_passing(err):
                raise
            pause = pauses.pop(0)
            pause = pause if err.retry_after is None else err.retry_after
            if not monotonic() + pause < deadline:
                raise
            await asyncio.sleep(pause)
        else:
            return


def _is_passing(err: ProviderError) -> bool:
    # A rate limit is worth a wait only if the server says how long it lasts.
    if err.failure is Failure.RATE_LIMITED:
        return err.retry_after is not None
    return err.failure in _PASSING
