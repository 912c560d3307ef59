"""Have the scans among the files recognised, whenever the indexer has nothing to do."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Set
import time

from homeassistant.core import HomeAssistant

from ...files import Access, FileError, Files
from ...files.errors import Cause
from ..inventory import Inventory
from .indexer import AWAY_ERRORS, Indexer
from .records import Record
from .schedule import has_picture_name
from .updates import Update

# After this many, a long scan is indexed as far as it has come, and others get a turn.
_PAGES_PER_TURN = 10
_RECENT_SECONDS = 86_400


class ScanQueue:
    """The files with pages that have yet to be recognised."""

    def __init__(
        self,
        hass: HomeAssistant,
        files: Files,
        inventory: Inventory,
        indexer: Indexer,
        access: Callable[[], Access],
    ) -> None:
        """Follow what the indexer records."""
        self._hass = hass
        self._reader = files.reader
        self._scans = files.reader.scans
        self._inventory = inventory
        self._indexer = indexer
        self._access = access
        self._pending: set[int] = set()
        self._tried = defaultdict[int, set[int]](set)
        self._problems: dict[int, FileError] = {}
        self._given_up: set[int] = set()
        """Until they change, or the next start."""
        self._task: asyncio.Task[None] | None = None
        self._timer: asyncio.TimerHandle | None = None
        self._is_open = False
        indexer.on_opened.append(self._async_opened)
        indexer.on_indexed.append(self._async_indexed)
        indexer.on_pass.append(self.work)
        self._scans.on_asked.append(self._asked)

    @property
    def queued(self) -> Set[int]:
        """Return the files that are to be recognised."""
        if not self._pending or not self._scans.is_on:
            return set()
        return (self._pending & self._indexer.records.keys()) - self._given_up

    @property
    def under_way(self) -> Set[int]:
        """Return the files that will soon have more text."""
        return set() if self.is_held_up else self.queued - self._inventory.away

    @property
    def is_held_up(self) -> bool:
        """Return whether the model or the runtime could not be had."""
        return self._scans.supplies.problem is not None

    @property
    def note(self) -> Cause | None:
        """Return what the queue waits for."""
        supplies = self._scans.supplies
        if supplies.is_fetching:
            return FileError("scans_fetching", "").cause
        return supplies.problem.cause if supplies.problem else None

    def state_of(self, record: Record) -> tuple[bool, Cause]:
        """Return whether a file with unrecognised pages is still queued, and why so."""
        if not self._scans.is_on:
            return False, FileError("scans_off", record.path).cause
        if record.file_id in self._given_up:
            return False, self._problems[record.file_id].cause
        waiting = FileError("scan_queued", "", count=record.unrecognised)
        return True, self.note or waiting.cause

    def settings_changed(self, _: object) -> None:
        """Try again at once."""
        self._scans.supplies.reset()
        self.work()

    def work(self) -> None:
        """Start on the queue, unless that is under way or has to wait."""
        if self._timer:
            self._timer.cancel()
        if not self._is_open or self._task or not self.queued:
            return
        if (wait := self._scans.supplies.retry_at - time.monotonic()) > 0:
            self._timer = self._hass.loop.call_later(wait, self.work)
            return
        self._task = self._hass.async_create_background_task(
            self._async_work(), "recognise scans", eager_start=False
        )
        self._task.add_done_callback(self._ended)

    def _ended(self, _: object) -> None:
        self._task = None
        if self._scans.supplies.retry_at > time.monotonic():
            self.work()

    def _asked(self, path: str) -> None:
        """Index what was recognised for a reader."""
        if (file_id := self._inventory.ids.by_path.get(path)) in self._pending:
            self._indexer.redo(file_id)

    async def async_close(self) -> None:
        """Stop, and forget the queue."""
        self._is_open = False
        if self._timer:
            self._timer.cancel()
        if self._task:
            self._task.cancel()
            await asyncio.wait([self._task])

    async def _async_opened(self) -> None:
        records = self._indexer.records.values()
        self._pending = {record.file_id for record in records if record.unrecognised}
        self._tried.clear()
        self._problems.clear()
        self._given_up.clear()
        self._is_open = True

    async def _async_indexed(self, update: Update, old: Record | None) -> None:
        file_id = update.record.file_id
        if update.record.unrecognised:
            self._pending.add(file_id)
        else:
            self._pending.discard(file_id)
        # Without a version, the old record only waited for the recognised pages.
        if file_id not in self._pending or (old and old.version):
            self._tried.pop(file_id, None)
            self._problems.pop(file_id, None)
            self._given_up.discard(file_id)

    async def _async_work(self) -> None:
        indexer, inventory = self._indexer, self._inventory
        # The indexer calls `work` again when it has done what is due.
        while not indexer.schedule.due(indexer.waiting) and (
            ready := (self.queued & inventory.states.keys())
            - (indexer.waiting.keys() | inventory.away)
        ):
            record = min((indexer.records[key] for key in ready), key=self._urgency)
            try:
                await self._async_turn(record)
            except FileError as err:
                if err.key.endswith(AWAY_ERRORS):
                    return
                self._problems[record.file_id] = err
                self._given_up.add(record.file_id)
            if self.is_held_up:
                return

    def _urgency(self, record: Record) -> tuple[bool, int, float]:
        """Put the photo album last, and otherwise the newest files first."""
        is_old = time.time() - record.modified > _RECENT_SECONDS
        is_photo = has_picture_name(record.path) and not record.pages
        turns = len(self._tried.get(record.file_id, ()))
        return is_old and is_photo, turns, -record.modified

    async def _async_turn(self, record: Record) -> None:
        file_id, tried = record.file_id, self._tried[record.file_id]
        file, text = await self._reader.async_text(
            self._access(), f"./{record.path}", background=True
        )
        pages = [n for n in text.pending if n not in tried][:_PAGES_PER_TURN]
        problem = await self._scans.async_work_off(file, text, pages)
        if len(text.pending) != record.unrecognised:
            self._indexer.redo(file_id)
        if self.is_held_up or not self._scans.is_on:
            return
        tried.update(pages)
        if problem:
            self._problems[file_id] = problem
        if text.pending and tried.issuperset(text.pending):
            self._problems.setdefault(file_id, FileError("worker_died", record.path))
            self._given_up.add(file_id)
