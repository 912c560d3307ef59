"""Ask again after a passing failure, for every provider alike.

The SDKs' own retries repeat a request that timed out, sit out a Retry-After of
minutes while someone waits, and miss an overload that comes inside a stream.
"""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing
from time import monotonic

from ..base import Event, ModelRequest, Provider, Reply
from ..errors import Failure, ProviderError

# No retry starts later than this after the first try.
_WITHIN_SECONDS = 5
_PAUSES = (0.25, 1)
_PASSING = (Failure.CANNOT_CONNECT, Failure.OUTAGE)


async def stream_with_retries(
    provider: Provider, request: ModelRequest
) -> AsyncGenerator[Event]:
    """Yield a reply. Once any of it has been passed on, a failure is final.

    A failure that cost tokens comes after a Reply that holds nothing but them.
    """
    deadline = monotonic() + _WITHIN_SECONDS
    pauses = list(_PAUSES)
    while True:
        try:
            async with aclosing(provider.stream(request)) as events:
                async for event in events:
                    pauses.clear()  # No retry once the reply has begun.
                    yield event
        except ProviderError as err:
            if err.usage:
                yield Reply(usage=err.usage)
                raise
            # A rate limit is worth a wait only if the server says that it is short.
            short_limit = (
                err.failure is Failure.RATE_LIMITED and err.retry_after is not None
            )
            if not (pauses and (short_limit or err.failure in _PASSING)):
                raise
            pause = pauses.pop(0)
            pause = pause if err.retry_after is None else err.retry_after
            if not monotonic() + pause < deadline:
                raise
            await asyncio.sleep(pause)
        else:
            return
