"""Get the vector of a question, without letting a slow server hold up the search."""

import asyncio

from lru import LRU

from homeassistant.core import HomeAssistant

from ...const import LOGGER
from .embedder import Embedder, EmbeddingError, Matrix

_WAIT_SECONDS = 0.8
_MAX_CHARS = 500
_REMEMBERED = 32


class Questions:
    """Waits for the server only while it has been answering in time."""

    def __init__(self, hass: HomeAssistant, embedder: Embedder) -> None:
        """Ask nothing yet."""
        self._hass, self._embedder = hass, embedder
        self._known: LRU[str, Matrix] = LRU(_REMEMBERED)
        self._started: dict[asyncio.Task[None], float] = {}
        self._late = 0
        """How many requests in a row were late. One may have been a cold start."""

    async def async_vector(self, query: str) -> Matrix | None:
        """Return a question's vector, or None if the search should go on without."""
        query = query[:_MAX_CHARS].encode(errors="replace").decode()
        is_stuck = any(self._is_overdue(at) for at in self._started.values())
        if query not in self._known and not is_stuck:
            task = self._hass.async_create_background_task(
                self._async_ask(query), "embed a question", eager_start=False
            )
            self._started[task] = self._hass.loop.time()
            task.add_done_callback(self._finished)
            # A late request runs on, to show when the server is quick again.
            if self._late <= 1:
                await asyncio.wait([task], timeout=_WAIT_SECONDS)
        return self._known.get(query)

    async def _async_ask(self, query: str) -> None:
        try:
            self._known[query] = await self._embedder.async_query(query)
        except EmbeddingError as err:
            LOGGER.debug("Searching by words alone: %s", err)

    def _finished(self, task: asyncio.Task[None]) -> None:
        self._late = self._late + 1 if self._is_overdue(self._started.pop(task)) else 0

    def _is_overdue(self, started: float) -> bool:
        return self._hass.loop.time() - started >= _WAIT_SECONDS

    def close(self) -> None:
        """Give up what is under way."""
        for task in self._started:
            task.cancel()
