"""Keep the index in step with the files, in the background."""

import asyncio
from collections.abc import Callable, Mapping
from dataclasses import replace
import os
import sqlite3
import threading
import time

from homeassistant.core import HomeAssistant

from ...const import LOGGER
from ...files import Access, FileError, Files
from ...files.read.texts import Text
from ..watch.state import FileState
from .database import Index
from .records import Record
from .schedule import Schedule

MAX_INDEXED_BYTES = 20_000_000
# Raised when what is extracted changes, as stored line numbers then no longer hold.
_EXTRACTION = 1

# These may not be the file's fault, so it gets a second try.
_PASSING_ERRORS = ("file_not_found", "file_system_error", "worker_died")
# A busy machine can also make a file late. All these are tried at the next start.
_TRIED_AT_NEXT_START = (*_PASSING_ERRORS, "extraction_timeout")
_AFTER_DISK_ERROR_SECONDS = 30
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


def stamp(version: str) -> str:
    """Return the version under which a file is recorded."""
    return f"{_EXTRACTION}:{version}"


class Indexer:
    """Owns the index, and works through the files that differ from their records."""

    def __init__(
        self, hass: HomeAssistant, files: Files, access: Callable[[], Access]
    ) -> None:
        """Open nothing yet."""
        self.records: dict[int, Record] = {}
        self.waiting: dict[int, tuple[str, FileState]] = {}
        self.gone: set[int] = set()
        """Files that are still in the index, but not in the workspace."""
        self._hass = hass
        self._access = access
        self._reader = files.reader
        self._path = os.path.join(files.cache_dir, "index.db")
        self._files: Mapping[int, tuple[str, FileState]] = {}
        self._index: Index | None = None
        self._lock = asyncio.Lock()
        # Closing a connection that another thread uses can crash the interpreter.
        self._writing = threading.Lock()
        self._task: asyncio.Task[None] | None = None
        self._schedule = Schedule()
        self._resume_at = 0.0

    async def async_index(self) -> Index:
        """Return the index, opened or rebuilt as needed."""
        async with self._lock:
            if self._index is None:
                run = self._hass.async_add_executor_job
                opening = run(_open, self._path)
                try:
                    await asyncio.shield(opening)
                finally:  # Cancelled or not, what was opened has to be closed later.
                    await asyncio.wait([opening])
                    if not opening.cancelled() and opening.exception() is None:
                        self._index, records = opening.result()
                        self.records = {record.file_id: record for record in records}
                        self.follow(self._files)
            assert self._index is not None
            return self._index

    def exists(self) -> bool:
        """Return whether an open index is still on disk. This runs in the executor."""
        return self._index is None or os.path.exists(self._path)

    async def async_discard(self, index: Index | None = None) -> None:
        """Throw away an index that is damaged."""
        async with self._lock:
            if self._index is not None and index in (None, self._index):
                LOGGER.warning(
                    "The search index is damaged or gone, and is being rebuilt"
                )
                index, self._index, self.records = self._index, None, {}
                self.follow(self._files)
                await self._async_write(lambda: _delete(index, self._path))

    def follow(self, files: Mapping[int, tuple[str, FileState]]) -> None:
        """Work out what there is to do for these files."""
        self._files = files
        self.gone = self.records.keys() - files.keys()
        self.waiting = {
            file_id: (path, state)
            for file_id, (path, state) in files.items()
            if (record := self.records.get(file_id)) is None
            or (record.path, record.version) != (path, stamp(state.version))
        }

    def work(self) -> asyncio.Task[None] | None:
        """Start on what there is to do, and return the task if one is running."""
        if self._task and not self._task.done():
            if not self._schedule.interrupt(self.waiting):
                return self._task
            self._task.cancel()
        if not (self.waiting or self.gone) or time.monotonic() < self._resume_at:
            return None
        self._task = self._hass.async_create_background_task(
            self._async_work(), "index files", eager_start=False
        )
        return self._task

    async def async_close(self) -> None:
        """Stop working and close the index."""
        if self._task:
            self._task.cancel()
            await asyncio.wait([self._task])
        async with self._lock:
            if index := self._index:
                self._index, self.records, self.waiting = None, {}, {}
                await self._async_write(index.close)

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
                self._resume_at = time.monotonic() + _AFTER_DISK_ERROR_SECONDS

    async def _async_pass(self, index: Index) -> bool:
        """Do what is due, small files first. Return whether anything was."""
        if gone := set(self.gone):
            await self._async_write(lambda: index.remove(gone))
            for file_id in gone:
                self.records.pop(file_id, None)
                self._schedule.forget(file_id)
            self.follow(self._files)
        files = self._files
        due = self._schedule.due(self.waiting)
        for file_id in due:
            self._schedule.begin(file_id)
            record = await self._async_put(index, file_id, *files[file_id])
            self._schedule.finish(file_id)
            if index is not self._index:
                break
            if record is None:
                continue
            self.records[file_id] = record
            if files is not self._files:  # Newer files may be more urgent.
                self.follow(self._files)
                break
            self.waiting.pop(file_id, None)
        return bool(gone or due)

    async def _async_put(
        self, index: Index, file_id: int, path: str, state: FileState
    ) -> Record | None:
        """Index a file, and return its record unless it is to be tried again."""
        record = Record(file_id=file_id, path=path, version=stamp(state.version))
        job = self._schedule.job
        old = self.records.get(file_id)
        if old and _is_renamed(old, record):
            record = replace(record, pages=old.pages)
            await self._async_write(lambda: index.rename(record))
            return record
        text, problem = await self._async_text(path)
        failed = problem is not None and problem.key in _PASSING_ERRORS
        if self._schedule.retry(file_id, failed=failed):
            return None
        record = replace(
            record,
            pages=text.extraction.total_pages if text else None,
            problem=str(problem) if problem else None,
        )
        try_again = problem and problem.key in _TRIED_AT_NEXT_START
        stored = replace(record, version="") if try_again else record
        await self._async_write(
            lambda: index.put(
                stored,
                text,
                lambda: index is not self._index or job is not self._schedule.job,
            )
        )
        if old and text:
            self._schedule.charge(file_id, text.lines.file.size)
        return record

    async def _async_text(self, path: str) -> tuple[Text | None, FileError | None]:
        """Return a file's text, and what its owner should know if it has none."""
        try:
            # The dot keeps a name such as kb:1 from being taken for a source.
            _, text = await self._reader.async_text(
                self._access(),
                f"./{path}",
                background=True,
                max_bytes=MAX_INDEXED_BYTES,
            )
        except FileError as err:
            if err.key == "disk_full":
                raise
            return None, err
        if text and text.is_scan:
            return text, FileError("no_text", path)
        return text, None

    async def _async_write(self, write: Callable[[], None]) -> None:
        """Write to the index. A write that has begun ends before the index closes."""

        def alone() -> None:
            with self._writing:
                write()

        await self._hass.async_add_executor_job(alone)


def _is_renamed(old: Record, new: Record) -> bool:
    """Return whether only the name is new. A rename moves the time of change too."""
    same = old.version.rpartition(":")[0] == new.version.rpartition(":")[0]
    return same and old.path != new.path and not old.problem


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
