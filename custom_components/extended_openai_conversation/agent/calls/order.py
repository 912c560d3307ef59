"""Run the calls of a reply as if one after another, while reads still overlap."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager


class CallOrder:
    """Home Assistant starts all calls at once, in the order that the model gave."""

    def __init__(self) -> None:
        """Start with no call under way."""
        self._unfinished: dict[asyncio.Future[None], bool] = {}
        """The end of each call, and whether that call only reads."""

    @asynccontextmanager
    async def wait_for_turn(self, *, read_only: bool) -> AsyncIterator[None]:
        """Wait for the earlier calls. A read waits only for those that may write."""
        earlier = [
            end for end, reads in self._unfinished.items() if not (reads and read_only)
        ]
        end: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._unfinished[end] = read_only
        try:
            if earlier:
                await asyncio.wait(earlier)
            if any(one.cancelled() for one in earlier):
                # The turn was cancelled, and this call may build on a half-done one.
                raise asyncio.CancelledError  # noqa: TRY301
            yield
        except asyncio.CancelledError:
            end.cancel()
            raise
        finally:
            del self._unfinished[end]
            if not end.done():
                end.set_result(None)
