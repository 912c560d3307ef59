"""The workspace as a knowledge base: its files, their ids and their index."""

import asyncio
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from typing import Any, Literal

from homeassistant.core import Context, HomeAssistant, callback
from homeassistant.helpers.event import async_track_time_interval
from homeassistant.helpers.start import async_at_started

from ..const import LOGGER
from ..files import Access, Caller, Files
from .ids import Ids
from .index.indexer import Indexer
from .watch.snapshot import Snapshot

_POLL_INTERVAL = timedelta(seconds=1.5)
_EVERYTHING = Caller(context=Context(), is_admin=True)


@dataclass(frozen=True, slots=True)
class Status:
    """How far a file has come."""

    id: str
    state: Literal["waiting", "indexed", "failed"]
    pages: int | None = None
    reason: str | None = None


class Library:
    """Follows the workspace."""

    def __init__(self, hass: HomeAssistant, files: Files) -> None:
        """Start nothing yet."""
        self.hass = hass
        self.files = files
        self.ids = Ids(hass)
        self.indexer = Indexer(hass, files, self._access)
        self.private_ids: frozenset[int] = frozenset()
        self._snapshot: Snapshot | None = None
        self._lock = asyncio.Lock()
        self._running: ExitStack | None = None
        files.reader.sources.path_of_id = self._async_path
        files.writer.listeners.append(partial(self.async_refresh, thorough=True))

    def _access(self) -> Access:
        return self.files.access(_EVERYTHING)

    @callback
    def async_start(self) -> None:
        """Begin to follow the files, once Home Assistant has started."""
        running = self._running = ExitStack()

        @callback
        def begin(hass: HomeAssistant) -> None:
            running.callback(
                async_track_time_interval(hass, self._poll, _POLL_INTERVAL)
            )
            self._poll()

        running.callback(async_at_started(self.hass, begin))

    async def async_stop(self) -> None:
        """Stop following the files."""
        if self._running:
            self._running.close()
        async with self._lock:
            self._running = self._snapshot = None
            await self.indexer.async_close()
            await self.ids.async_flush()

    @callback
    def _poll(self, *_: object) -> None:
        if not self._lock.locked():
            self.hass.async_create_background_task(
                self.async_refresh(thorough=True), "look at files"
            )

    async def async_refresh(self, *, thorough: bool = False) -> None:
        """Give new files their ids, and have them indexed in the background."""
        async with self._lock:
            if self._running is None:
                return
            run = self.hass.async_add_executor_job
            try:
                snapshot, has_index = await run(self._look, thorough)
            except OSError as err:  # A share that is away has not lost its files.
                LOGGER.debug("Cannot look at the workspace: %s", err)
                return
            if not has_index:
                await self.indexer.async_discard()
            earlier, self._snapshot = self._snapshot, snapshot
            if (
                earlier is None
                or self.ids.wants_update
                or (snapshot is not earlier and snapshot.files != earlier.files)
            ):
                await self._async_follow(snapshot)
            self.indexer.work()

    def _look(self, thorough: bool) -> tuple[Snapshot, bool]:
        snapshot = self._snapshot
        if snapshot is None or not snapshot.is_current(thorough=thorough):
            snapshot = Snapshot(self._access().guard)
        return snapshot, self.indexer.exists()

    async def _async_follow(self, snapshot: Snapshot) -> None:
        try:
            await self.ids.async_update(snapshot.files)
        except BaseException:
            self._snapshot = None  # The next look starts over.
            raise
        files = {
            file_id: (path, snapshot.files[path])
            for path, file_id in self.ids.by_path.items()
        }
        self.private_ids = frozenset(
            key for key, (_, state) in files.items() if state.is_private
        )
        self.indexer.follow(files)

    async def _async_path(self, file_id: int) -> str | None:
        await self.async_refresh()
        return self.ids.paths.get(file_id)

    @property
    def waiting(self) -> int:
        """Return how many files are not indexed as they are now."""
        return len(self.indexer.waiting)

    def status(self, path: str) -> Status | None:
        """Return the state of a workspace file, if it has an id."""
        if (file_id := self.ids.by_path.get(path)) is None:
            return None
        record = self.indexer.records.get(file_id)
        if record is None or file_id in self.indexer.waiting:
            return Status(f"kb:{file_id}", "waiting")
        state: Literal["failed", "indexed"] = "failed" if record.problem else "indexed"
        return Status(f"kb:{file_id}", state, record.pages, record.problem)

    async def async_list(self, access: Access, **arguments: Any) -> dict[str, Any]:
        """List a folder, with each file's id and why it cannot be searched."""
        listing = await self.files.reader.async_list(access, **arguments)
        await self.async_refresh()
        for entry in listing["entries"]:
            if status := self.status(entry["path"]):
                entry["id"] = status.id
                if status.reason:
                    entry["not_indexed"] = status.reason
        return listing
