"""Keep the index in step with the files, in the background."""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Set
from dataclasses import replace
import math
import os
import sqlite3
import threading
import time

from homeassistant.core import HomeAssistant

from ...const import LOGGER
from ...files import FileError, Files
from ..inventory import Inventory
from ..watch.scan import lineage
from ..watch.state import FileState
from .database import Index
from .records import Record
from .schedule import Schedule, has_picture_name
from .updates import Step, Update, Updates, is_current

# These errors may not be the file's fault, so the file gets a second try.
_PASSING_ERRORS = ("file_not_found", "file_system_error", "worker_died")
# A timeout may come from a busy machine, so it too is tried again at the next start.
_TRIED_AT_NEXT_START = (*_PASSING_ERRORS, "extraction_timeout")
AWAY_ERRORS = ("_away", "_not_answering")
_AFTER_DISK_ERROR_SECONDS = 30
_LOOK_AGAIN_SECONDS = 0.5
_REORDER_SECONDS = 0.25
_DISK_ERRORS = (
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_CANTOPEN,
)


def is_damage(err: Exception) -> bool:
    """Return whether building the index again would cure an error."""
    code = getattr(err, "sqlite_errorcode", 0) & 0xFF
    return isinstance(err, sqlite3.Error) and code not in _DISK_ERRORS


class Indexer:
    """Owns the index, and works through the files that differ from their records."""

    def __init__(
        self, hass: HomeAssistant, files: Files, inventory: Inventory, updates: Updates
    ) -> None:
        """Open nothing yet."""
        self.records: dict[int, Record] = {}
        self.waiting: dict[int, FileState] = {}
        self.gone: dict[int, float] = {}
        """Files that are only in the index, and when each is to be removed."""
        self.schedule = Schedule()
        self.on_opened: list[Callable[[], Awaitable[None]]] = []
        self.on_indexed: list[Callable[[Update, Record | None], Awaitable[None]]] = []
        """Each gets a change that was made, and the record from before it."""
        self.on_pruned: list[Callable[[Collection[str]], Awaitable[None]]] = []
        """Each gets the paths that remain, after files went or were replaced."""
        self.on_pass: list[Callable[[], None]] = []
        """Each is called when all that was due has been done."""
        self._hass = hass
        self._inventory = inventory
        self._updates = updates
        self._path = os.path.join(files.cache_dir, "index.db")
        self._index: Index | None = None
        self._lock = asyncio.Lock()
        # Closing a connection that another thread uses can crash the interpreter.
        self._writing = threading.Lock()
        self._task: asyncio.Task[None] | None = None
        self._timer: asyncio.TimerHandle | None = None
        self._resume_at = math.inf
        self._has_news = False
        self._wants_pruning = True
        self._wants_erasing = False

    async def async_index(self) -> Index:
        """Return the index, opened or rebuilt as needed."""
        async with self._lock:
            if self._index is None:
                opening = self._hass.async_add_executor_job(_open, self._path)
                try:
                    await asyncio.shield(opening)
                finally:  # Cancelled or not, what was opened has to be closed later.
                    await asyncio.wait([opening])
                    if not opening.cancelled() and opening.exception() is None:
                        self._start_from(*opening.result())
                for listener in self.on_opened:
                    await listener()
            assert self._index is not None
            return self._index

    def _start_from(self, index: Index | None, records: list[Record]) -> None:
        self._index = index
        self.records = {record.file_id: record for record in records}
        self.gone = dict.fromkeys(self.records.keys() - self._inventory.ids.paths, 0)
        self.waiting = {}
        for file_id in self._inventory.states:
            self.follow(file_id)

    async def async_check(self) -> None:
        """Start over if somebody has deleted the index."""
        run = self._hass.async_add_executor_job
        if (index := self._index) and not await run(os.path.exists, self._path):
            await self.async_discard(index)

    async def async_discard(self, index: Index) -> None:
        """Throw away an index that is damaged."""
        async with self._lock:
            if index is self._index:
                LOGGER.warning(
                    "The search index is damaged or gone, and is being rebuilt"
                )
                self._start_from(None, [])
                await self._async_write(lambda: _delete(index, self._path))
        self.work()

    def follow(self, file_id: int, keep_seconds: float = 0) -> None:
        """Work out what a file needs, after the inventory has changed."""
        record, state = self.records.get(file_id), self._inventory.states.get(file_id)
        self.waiting.pop(file_id, None)
        self.gone.pop(file_id, None)
        if file_id not in self._inventory.ids.paths:
            self.schedule.forget(file_id)
            if record:
                self.gone[file_id] = time.monotonic() + keep_seconds
        elif (
            state
            and file_id not in self._inventory.away
            and not (record and is_current(record, state))
        ):
            self.waiting[file_id] = state
            self._has_news |= not state.inside

    def redo(self, file_id: int) -> None:
        """Index a file again whose text has grown, although it has not changed."""
        if record := self.records.get(file_id):
            self.records[file_id] = replace(record, version="")
            if file_id not in self.gone:
                self.follow(file_id)
            self.work()

    def work(self) -> asyncio.Task[None] | None:
        """Start on what there is to do, and return the task if one is running."""
        if self._task and not self._task.done():
            if not self.schedule.interrupt(self.waiting):
                self._work_later(_LOOK_AGAIN_SECONDS)
                return self._task
            self._task.cancel()
        elif (wait := self._seconds_until_due()) > 0:
            self._work_later(wait)
            return None
        self._task = self._hass.async_create_background_task(
            self._async_work(), "index files", eager_start=False
        )
        self._work_later(_LOOK_AGAIN_SECONDS)
        return self._task

    def _seconds_until_due(self) -> float:
        now = time.monotonic()
        due = min(self.gone.values(), default=math.inf)
        if self._index is None or self.schedule.due(self.waiting):
            due = now
        elif self.waiting:
            due = min(due, now + _LOOK_AGAIN_SECONDS)
        return max(due, self._resume_at) - now

    def _work_later(self, seconds: float) -> None:
        if self._timer:
            self._timer.cancel()
        if seconds < math.inf:
            self._timer = self._hass.loop.call_later(seconds, self.work)

    async def async_close(self) -> None:
        """Stop working and close the index."""
        self._resume_at = math.inf
        if self._task:
            self._task.cancel()
            await asyncio.wait([self._task])
        self._work_later(math.inf)
        async with self._lock:
            index, self._index = self._index, None
            self.records, self.waiting, self.gone = {}, {}, {}
            self.schedule, self._wants_pruning = Schedule(), True
            if index:
                await self._async_write(index.close)

    def resume(self) -> None:
        """Allow work, now that the ids are loaded."""
        self._resume_at = 0
        self._start_from(self._index, list(self.records.values()))

    def erase(self, file_ids: Set[int]) -> None:
        """Remove files that have gone at once, and leave no word of them on disk."""
        for file_id in file_ids & self.gone.keys():
            self.gone[file_id] = 0
            self._wants_erasing = True

    async def _async_work(self) -> None:
        index = None
        try:
            index = await self.async_index()
            while index is self._index and await self._async_pass(index):
                pass
        except (sqlite3.Error, OSError, FileError) as err:
            if index and is_damage(err):
                await self.async_discard(index)
            else:
                LOGGER.warning("Indexing has to wait: %s", err)
                resume_at = time.monotonic() + _AFTER_DISK_ERROR_SECONDS
                self._resume_at = max(self._resume_at, resume_at)

    async def _async_pass(self, index: Index) -> bool:
        """Do what is due, small files first. Return whether anything was."""
        started = time.monotonic()
        if gone := {key for key, due in self.gone.items() if due <= started}:
            await self._async_remove(index, gone)
            if self._wants_erasing:
                self._wants_erasing = False
                await self._async_write(index.erase_removed)
        self._has_news = False
        due = self.schedule.due(self.waiting)
        for file_id in due:
            if state := self.waiting.get(file_id):
                await self._async_update(index, file_id, state)
            is_outdated = (
                self._has_news and time.monotonic() - started > _REORDER_SECONDS
            )
            if is_outdated or index is not self._index:  # New files may be more urgent.
                break
        if gone or due:
            return True
        return await self._async_end_pass()

    async def _async_end_pass(self) -> bool:
        if self._wants_pruning:
            self._wants_pruning = False
            paths = {record.path for record in self.records.values()}
            paths.update(self._inventory.ids.by_path)
            for prune in self.on_pruned:
                await prune(paths)
            return True  # More may have become due meanwhile.
        for listener in self.on_pass:
            listener()
        return False

    async def _async_remove(self, index: Index, gone: Set[int]) -> None:
        await self._async_write(lambda: index.remove(gone))
        self._wants_pruning = True
        for file_id in gone:
            self.records.pop(file_id, None)
            self.follow(file_id)

    async def _async_update(self, index: Index, file_id: int, state: FileState) -> None:
        schedule, old = self.schedule, self.records.get(file_id)
        job = schedule.begin(file_id)
        update = await self._updates.async_prepare(file_id, state, old)
        if not self._is_final(file_id, update.error):
            schedule.finish(file_id)
            return
        update = update._replace(record=self._with_outer(update.record, state))

        def is_stopped() -> bool:
            return index is not self._index or job is not schedule.job

        await self._async_write(lambda: _write(index, update, old, is_stopped))
        schedule.finish(file_id)
        if index is not self._index:
            return
        if old and old.version and update.step is Step.REPLACE:
            self._note_rewrite(update, old)
        self.records[file_id] = update.record
        try:
            for listener in self.on_indexed:
                await listener(update, old)
        finally:
            self.follow(file_id)

    def _with_outer(self, record: Record, state: FileState) -> Record:
        """Tell an attachment of its mail. A logo, or another mail, is not about it."""
        if (
            not state.inside
            or has_picture_name(state.path)
            or state.path.endswith(".eml")
        ):
            return record
        by_path = self._inventory.ids.by_path
        above = filter(None, map(by_path.get, lineage(os.path.dirname(state.path))))
        if (outer := self.records.get(next(above, 0))) is None:
            return record
        return replace(record, outer_title=outer.title, outer_date=outer.date)

    def _note_rewrite(self, update: Update, old: Record) -> None:
        text = update.text
        if text is None and update.error and old.problem:
            return  # It may still be being copied.
        # Pruning goes through every path, and plain text leaves nothing behind.
        self._wants_pruning |= text is None or text.content is not None
        self.schedule.charge(old.file_id, text.lines.file.size if text else 0)

    def _is_final(self, file_id: int, error: FileError | None) -> bool:
        """Return whether to record this outcome, or else plan another try."""
        key = error.key if error else ""
        if error and key == "disk_full":
            raise error
        if key.endswith(AWAY_ERRORS):
            self.schedule.postpone(file_id)
            return False
        return not self.schedule.retry(file_id, failed=key in _PASSING_ERRORS)

    async def _async_write(self, write: Callable[[], None]) -> None:
        """Write to the index. A write that has begun ends before the index closes."""

        def alone() -> None:
            with self._writing:
                write()

        await self._hass.async_add_executor_job(alone)


def _write(
    index: Index, update: Update, old: Record | None, is_stopped: Callable[[], bool]
) -> None:
    step, record, text, error = update
    if error and error.key in _TRIED_AT_NEXT_START:
        record = replace(record, version="")
    if step is Step.RENAME:
        index.rename(record)
    elif step is Step.APPEND and text:
        index.append(record, text, is_stopped)
    # A log that is too large to index is not written down anew for each line.
    elif not (
        error
        and error.key == "too_large_to_index"
        and old
        and old.problem == record.problem
    ):
        index.put(record, text, is_stopped)


def _open(path: str) -> tuple[Index, list[Record]]:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    index = None
    try:
        index = Index(path)
        return index, index.records()
    except sqlite3.DatabaseError as err:
        if not is_damage(err):
            if index:
                index.close()
            raise
        LOGGER.info("Rebuilding the search index: %s", err)
        _delete(index, path)
        return Index(path), []


def _delete(index: Index | None, path: str) -> None:
    if index:
        index.close()
    Index.delete(path)
