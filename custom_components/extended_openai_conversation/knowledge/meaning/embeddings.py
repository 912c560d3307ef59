"""Have passages embedded in the background, and questions while their asker waits."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Set as AbstractSet
from datetime import timedelta
from functools import partial
import sqlite3
from typing import NamedTuple

import numpy as np

from homeassistant.core import CALLBACK_TYPE, HomeAssistant, callback
from homeassistant.helpers import issue_registry as ir
from homeassistant.helpers.event import async_track_time_interval
from homeassistant.helpers.storage import STORAGE_DIR

from ...const import DOMAIN, LOGGER
from ..index.catalogue import Integers, Scores
from ..index.database import Index
from ..index.indexer import Indexer
from ..index.tables import read_passages
from .embedder import Embedder, EmbeddingError
from .questions import Questions
from .vectors import Vectors

# Small enough that a question does not wait long behind one on a slow machine.
_BATCH = 16
_RETRY_INTERVAL = timedelta(minutes=1)
# A passage that is too long for the model is halved, but not below this.
_MIN_CHARS = 200
_ISSUE = "embedding_refused"

type Similarity = Callable[[Integers], Scores | None]
"""Takes the digests of passages. This blocks."""


class _Missing(NamedTuple):
    file_id: int
    digest: int
    text: str


class Embeddings:
    """Does nothing until it is handed an embedder."""

    def __init__(
        self,
        hass: HomeAssistant,
        indexer: Indexer,
        withheld: Callable[[], AbstractSet[int]],
        check: Callable[[Iterable[int]], Awaitable[dict[int, bool]]],
    ) -> None:
        """Send no file that is withheld, or that fails the check just before."""
        self._hass, self._indexer = hass, indexer
        self._withheld, self._check = withheld, check
        self._path = hass.config.path(STORAGE_DIR, f"{DOMAIN}.embeddings")
        self._embedder: Embedder | None = None
        self._vectors: Vectors | None = None
        self._questions: Questions | None = None
        self._refused: set[int] = set()
        self._task: asyncio.Task[None] | None = None
        self._stop_timer: CALLBACK_TYPE | None = None
        self._is_due = self._has_failed = False
        indexer.on_pass.append(self.async_work)

    @callback
    def async_use(self, embedder: Embedder | None) -> None:
        """Change the model. With None, nothing more is sent."""
        for stop in (self._task and self._task.cancel, self._stop_timer):
            if stop:
                stop()
        if self._questions:
            self._questions.close()
        self._task = self._stop_timer = self._vectors = self._questions = None
        self._embedder, self._refused = embedder, set()
        ir.async_delete_issue(self._hass, DOMAIN, _ISSUE)
        if embedder:
            self._questions = Questions(self._hass, embedder)
            self._stop_timer = async_track_time_interval(
                self._hass, self._retry, _RETRY_INTERVAL, cancel_on_shutdown=True
            )
            self._retry()

    @property
    def is_on(self) -> bool:
        """Return whether there is an embedding model."""
        return self._embedder is not None

    async def async_meaning(self, query: str) -> Similarity | None:
        """Return how to compare passages with a query, if its vector comes in time."""
        self.async_work()
        vectors, questions = self._vectors, self._questions
        if not vectors or not vectors.size or not questions or not query.strip():
            return None
        if (vector := await questions.async_vector(query)) is None:
            return None
        if vector.shape[1] != vectors.size:
            await self._hass.async_add_executor_job(
                vectors.expect_size, vector.shape[1]
            )
            self._retry()
        return partial(vectors.similarity, vector)

    @callback
    def _retry(self, *_: object) -> None:
        self._has_failed = False
        self.async_work()

    @callback
    def async_work(self) -> None:
        """Embed what has no vector yet. After a failure, only the timer does."""
        self._is_due = True
        if (
            self._embedder
            and not self._has_failed
            and (not self._task or self._task.done())
        ):
            self._task = self._hass.async_create_background_task(
                self._async_work(self._embedder), "embed passages", eager_start=False
            )

    async def _async_work(self, embedder: Embedder) -> None:
        try:
            if self._vectors is None:
                self._vectors = await self._hass.async_add_executor_job(
                    Vectors, self._path, embedder.model
                )
            while self._is_due and self._indexer.records:
                self._is_due = False
                await self._async_pass(embedder, self._vectors)
        except (EmbeddingError, sqlite3.Error, OSError) as err:
            self._has_failed = True
            LOGGER.debug("Embedding has to wait: %s", err)
            if isinstance(err, EmbeddingError) and err.is_refusal:
                ir.async_create_issue(
                    self._hass,
                    DOMAIN,
                    _ISSUE,
                    is_fixable=False,
                    severity=ir.IssueSeverity.WARNING,
                    translation_key=_ISSUE,
                    translation_placeholders={
                        "model": embedder.model,
                        "reason": str(err),
                    },
                )

    async def _async_pass(self, embedder: Embedder, vectors: Vectors) -> None:
        run = self._hass.async_add_executor_job
        index = await self._indexer.async_index()
        changed: set[int] = set()
        has_added = False
        while batch := await run(
            _missing, index, vectors, self._withheld() | changed, list(self._refused)
        ):
            passed = await self._check({one.file_id for one in batch})
            changed |= {one.file_id for one in batch if not passed.get(one.file_id)}
            if batch := [one for one in batch if one.file_id not in changed]:
                await self._async_embed(embedder, vectors, batch)
                ir.async_delete_issue(self._hass, DOMAIN, _ISSUE)
                has_added = True
        # While the index is rebuilt, most passages are only missing for now.
        if has_added and not self._indexer.waiting:
            await run(lambda: vectors.prune(_all_digests(index)))

    async def _async_embed(
        self, embedder: Embedder, vectors: Vectors, batch: list[_Missing]
    ) -> None:
        """Embed a batch. If the server objects to a passage, the rest do not suffer."""
        try:
            matrix = await embedder.async_passages([one.text for one in batch])
        except EmbeddingError as err:
            if not err.is_refusal:
                raise
            await embedder.async_passages(["test"])  # Raises if it refuses everything.
            first, half = batch[0], len(batch) // 2
            if half:
                await self._async_embed(embedder, vectors, batch[:half])
                await self._async_embed(embedder, vectors, batch[half:])
            elif len(first.text) > _MIN_CHARS:
                shorter = first._replace(text=first.text[: len(first.text) // 2])
                await self._async_embed(embedder, vectors, [shorter])
            else:
                self._refused.add(first.digest)
            return
        digests = np.array([one.digest for one in batch], np.int64)
        await self._hass.async_add_executor_job(vectors.add, digests, matrix)


def _missing(
    index: Index, vectors: Vectors, withheld: AbstractSet[int], refused: list[int]
) -> list[_Missing]:
    """Return the next passages to embed, from the smallest files."""
    with index.snapshot() as (db, catalogue):
        file_of, digests = catalogue.file_of, catalogue.digests
        wanted = catalogue.among(None, withheld)[file_of] & (digests != 0)
        wanted &= np.isin(
            digests,
            np.append(vectors.digests, np.array(refused, np.int64)),
            invert=True,
        )
        numbers = np.flatnonzero(wanted)
        first = np.argsort(catalogue.sizes[file_of[numbers]], kind="stable")[:_BATCH]
        distinct = {int(digests[number]): number for number in numbers[first]}
        passages = read_passages(db, map(catalogue.row, distinct.values()))
        return [
            _Missing(
                int(catalogue.ids[file_of[number]]),
                digest,
                passages[catalogue.row(number)].with_section,
            )
            for digest, number in distinct.items()
        ]


def _all_digests(index: Index) -> Integers:
    with index.snapshot() as (_, catalogue):
        return np.extract(catalogue.digests, catalogue.digests)
