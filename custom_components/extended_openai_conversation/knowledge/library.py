"""The household's files as a knowledge base: their ids, their state and their index."""

import asyncio
from collections.abc import Callable, Iterable, Set
from contextlib import ExitStack, suppress
from dataclasses import dataclass
import sqlite3
from typing import Literal

from homeassistant.core import CALLBACK_TYPE, Context, HomeAssistant, callback
from homeassistant.helpers.start import async_at_started

from ..files import Access, Caller, FileError, Files, Root, async_on_disk
from ..files.disk import is_within
from ..files.errors import Cause
from ..files.settings import async_track_library_settings
from .counting.tables import TableCache
from .ids import Ids
from .index.digest import Digest
from .index.indexer import Indexer
from .index.records import Record
from .index.scans import ScanQueue
from .index.updates import Step, Update, Updates
from .intake import Intake
from .inventory import Inventory
from .meaning.embeddings import Embeddings
from .watch.roots import Watchers
from .watch.state import Changes, FileState
from .watch.tree import Absence
from .watch.watcher import Watcher

_EVERYTHING = Caller(context=Context(), is_admin=True)
_GUEST = Caller(context=Context(), is_admin=False)
# A search waits this long for the indexer, but only if this few files are waiting.
_FEW_FILES = 20
_WAIT_SECONDS = 0.5

type State = Literal["waiting", "indexed", "failed"]


@dataclass(frozen=True, slots=True)
class Status:
    """How far a file has come."""

    id: str
    state: State
    pages: int | None = None
    reason: Cause | None = None


class Library:
    """Follows the roots."""

    def __init__(self, hass: HomeAssistant, files: Files) -> None:
        """Start nothing yet."""
        self.hass = hass
        self.files = files
        self.ids = Ids(hass)
        self.inventory = Inventory(self.ids)
        updates = Updates(files, self.inventory, self._access)
        self.indexer = Indexer(hass, files, self.inventory, updates)
        self.tables = TableCache(hass, files, self._tell)
        self.scans = ScanQueue(hass, files, self.inventory, self.indexer, self._access)
        self.embeddings = Embeddings(
            hass,
            self.indexer,
            lambda: self.hidden_ids(_GUEST),
            lambda file_ids: self.async_current(files.access(_GUEST), file_ids),
        )
        self.on_added: list[Callable[[Record], None]] = []
        """Each gets a new file, once, when it can be searched. Not one that was there
        when its root was first read, is for administrators, or lies inside another."""
        self._subscribers: list[Callable[[Set[str]], None]] = []
        self._intake = Intake(hass, self.inventory, self.indexer, updates, self._tell)
        self._watchers = Watchers(
            hass, lambda: self._access().guard, self._async_report
        )
        self._away: dict[str, Absence] = {}
        self._lock = asyncio.Lock()
        self._running: ExitStack | None = None
        files.reader.sources.path_of_id = self._async_path
        files.writer.listeners.append(self.async_refresh)
        files.root_listeners.append(self.async_refresh)
        self.indexer.on_opened.append(self._async_index_opened)
        self.indexer.on_indexed.append(self._async_indexed)
        self.indexer.on_pruned.append(files.reader.texts.async_keep_only)
        self.indexer.on_pruned.append(self.tables.async_keep_only)

    def _access(self) -> Access:
        return self.files.access(_EVERYTHING)

    @callback
    def async_start(self) -> None:
        """Begin to follow the files, once Home Assistant has started."""

        @callback
        def begin(hass: HomeAssistant) -> None:
            hass.async_create_background_task(self.async_refresh(), "look at files")

        self._running = ExitStack()
        self._running.callback(async_at_started(self.hass, begin))
        self._running.callback(
            async_track_library_settings(self.hass, self.scans.settings_changed)
        )

    async def async_stop(self) -> None:
        """Stop following the files."""
        if self._running:
            self._running.close()
        async with self._lock:
            self._running, self._away = None, {}
            self.files.away.clear()
            await self._watchers.async_stop()
            await self.scans.async_close()
            await self.indexer.async_close()
            await self.tables.async_close()
            await self._intake.async_close()

    @callback
    def async_subscribe(self, listener: Callable[[Set[str]], None]) -> CALLBACK_TYPE:
        """Tell a listener the paths of files that came, went or were indexed whole.

        Private paths are among them, and those of folders that went away or came back.
        A log that grows is not. Files that arrive together are indexed one by one, so
        the listener should only take note.
        """
        self._subscribers.append(listener)
        return lambda: self._subscribers.remove(listener)

    def _tell(self, paths: Set[str]) -> None:
        for listener in list(self._subscribers):
            listener(paths)

    async def async_refresh(self) -> None:
        """Give new files their ids, and have them indexed in the background."""
        await asyncio.shield(
            self.hass.async_create_background_task(self._async_follow_roots(), "roots")
        )
        await asyncio.gather(self._watchers.async_refresh(), self.indexer.async_check())
        self._follow_away()
        self.indexer.schedule.hurry()
        self.indexer.work()
        self.scans.work()

    async def async_catch_up(self) -> None:
        """Refresh, and give the indexer a moment if it has little to do."""
        await self.async_refresh()
        if 0 < self.waiting <= _FEW_FILES and (task := self.indexer.work()):
            await asyncio.wait([task], timeout=_WAIT_SECONDS)

    async def _async_follow_roots(self) -> None:
        async with self._lock:
            watchers, roots, ids = self._watchers, self.files.roots, self.ids
            if self._running is None or not (names := watchers.outdated(roots)):
                return
            if not watchers.by_name:
                await self._intake.async_load()
                await self.tables.async_open()
                with suppress(sqlite3.Error, OSError):  # The indexer reports it.
                    await self.indexer.async_index()
                self.indexer.resume()
            former = self._former_roots(roots)
            gone: Changes = {}
            to_erase = set()
            for path, file_id in ids.by_path.items():
                if watchers.name_of(path) in names:
                    # Who may see the file is unknown until its root is scanned again.
                    self.inventory.unseen.add(file_id)
                if (top := path.partition("/")[0]) in former:
                    gone[path] = None
                    if not former[top]:
                        to_erase.add(file_id)
            ctimes = ids.ctimes()
            watchers.follow(roots, {key: ctimes[key] for key in ctimes.keys() - gone})
            ids.known_roots &= set(map(_key, roots))
            if former:
                await self._intake.async_take(gone, may_return=True)
                self.indexer.erase(to_erase)

    def _former_roots(self, roots: tuple[Root, ...]) -> dict[str, bool]:
        """Return the folders that were removed or changed, also before this start.

        With each name comes whether its files may turn up again: under a new name, at
        a new path, or as part of a folder around it.
        """
        watched = (watcher.tree.root for watcher in self._watchers.by_name.values())
        keys = self.ids.known_roots.union(map(_key, watched)) - set(map(_key, roots))
        return {
            name: any(one.name == name or is_within(path, one.path) for one in roots)
            for name, path in (key.split("/", 1) for key in keys)
        }

    async def _async_report(self, watcher: Watcher, changes: Changes) -> None:
        known_roots, key = self.ids.known_roots, _key(watcher.tree.root)
        was_known, away = key in known_roots, watcher.tree.away
        if "" not in away and Absence.NOT_ANSWERING not in away.values():
            known_roots.add(key)
        if changes or self.ids.wants_saving or was_known != (key in known_roots):
            await self._intake.async_take(changes, are_arrivals=was_known)
        self._follow_away()
        self.indexer.work()
        self.scans.work()

    def _follow_away(self) -> None:
        before, self._away = self._away, self._watchers.away
        if before == self._away:
            return
        missing = {folder for folder, why in self._away.items() if why is Absence.AWAY}
        self.files.away &= missing
        self.files.away |= missing
        away = {
            file_id
            for file_id, path in (self.ids.paths.items() if self._away else ())
            if self._watchers.is_below(path, self._away)
        }
        changed, self.inventory.away = away ^ self.inventory.away, away
        for file_id in changed:
            self.indexer.follow(file_id)
        self._tell(before.keys() ^ self._away.keys())

    async def _async_index_opened(self) -> None:
        records = self.indexer.records.values()
        self.ids.arrivals -= {
            one.file_id
            for one in records
            if Digest.parse(one.digest).size and not one.problem
        }
        await self._intake.async_follow_members(
            [one.file_id for one in records if one.members]
        )

    async def _async_indexed(self, update: Update, old: Record | None) -> None:
        record = update.record
        if old and update.step is Step.RENAME and old.path != record.path:
            await self.files.reader.texts.async_move(old.path, record.path)
        if record.members or (old and old.members):
            await self._intake.async_follow_members([record.file_id])
        state = self.inventory.states.get(record.file_id)
        is_searchable = state and state.size and not record.problem
        if is_searchable and record.file_id in self.ids.arrivals:
            self.ids.arrivals.remove(record.file_id)
            if record.file_id not in self.inventory.private:
                for listener in self.on_added:
                    listener(record)
        self.indexer.follow(record.file_id)
        # A table that keeps growing is loaded again when it is asked about.
        is_growing = update.step is Step.APPEND or (old and record.problem)
        if not is_growing:
            self.tables.async_load_later(self._access(), record.path)
        if update.step is not Step.APPEND:
            self._tell({record.path})

    async def _async_path(self, file_id: int) -> str | None:
        await self.async_refresh()
        return self.ids.paths.get(file_id)

    @property
    def waiting(self) -> int:
        """Return how many files are not indexed as they are now, resting logs aside."""
        waiting = self.indexer.waiting
        return len(waiting) - len(self.indexer.schedule.resting & waiting.keys())

    def hidden_ids(self, caller: Caller) -> set[int]:
        """Return the files that may be in the index, but in no result for a caller."""
        inventory = self.inventory
        hidden = inventory.away | inventory.unseen | self.indexer.gone.keys()
        return hidden if caller.is_admin else hidden | inventory.private

    def files_below(self, access: Access, folder: str) -> list[FileState]:
        """Return the files at or below a path as results give it, members included."""
        found = self.inventory.below(folder, is_admin=access.caller.is_admin)
        return sorted((state for _, state in found), key=lambda state: state.path)

    async def async_current(
        self, access: Access, file_ids: Iterable[int]
    ) -> dict[int, bool]:
        """Return the files that a caller may read, and whether each is as indexed."""
        states = self.inventory.states
        wanted = [key for key in file_ids if key in states]
        await self._watchers.async_look_at({states[key].path_on_disk for key in wanted})
        self._follow_away()
        paths = {
            key: states[key].path_on_disk
            for key in wanted
            if key in states and key not in self.inventory.away
        }

        def readable() -> list[int]:
            found = []
            for key, path in paths.items():
                with suppress(FileError):
                    access.guard.resolve(f"./{path}")
                    found.append(key)
            return found

        return {
            key: self.indexer.waiting.keys().isdisjoint(
                (key, self.ids.by_path.get(paths[key], key))
            )
            for key in (await async_on_disk(readable) if paths else ())
        }

    def is_away(self, folder: str) -> bool:
        """Return whether a folder, as results give it, is missing or hangs."""
        return self._away.get(folder) in (Absence.AWAY, Absence.NOT_ANSWERING)

    async def async_away(self, access: Access, path: str = "") -> list[str]:
        """Say why folders that bear on a path, as results give it, are out of reach."""
        return [str(error) for error in await self.async_absences(access, path)]

    async def async_absences(self, access: Access, path: str = "") -> list[FileError]:
        """Return the same as errors."""
        is_below, guard = self._watchers.is_below, access.guard
        errors = {
            folder: FileError(f"{'folder' if folder else 'workspace'}_{why}", folder)
            for folder, why in self._away.items()
            if not path or is_below(folder, [path]) or is_below(path, [folder])
        }

        def may_be_named() -> list[str]:
            closed = {one.name for one in guard.roots} - {
                one.name for one in guard.named_roots
            }
            return [
                folder
                for folder in sorted(errors)
                if not folder
                or not (
                    folder.partition("/")[0] in closed
                    or guard.is_closed(guard.absolute(folder))
                )
            ]

        named = await async_on_disk(may_be_named) if errors else []
        return [errors[folder] for folder in named]

    def status(self, path: str) -> Status | None:
        """Return the state of a file, if it has an id."""
        if (file_id := self.ids.by_path.get(path)) is None:
            return None
        indexer = self.indexer
        record = indexer.records.get(file_id)
        is_waiting = (
            file_id in indexer.waiting and file_id not in indexer.schedule.resting
        )
        if record is None or is_waiting:
            return Status(f"kb:{file_id}", "waiting")
        state: State = "failed" if record.problem else "indexed"
        reason = record.problem
        if record.unrecognised:
            is_queued, reason = self.scans.state_of(record)
            if is_queued and record.problem:
                state = "waiting"
        return Status(f"kb:{file_id}", state, record.pages, reason)


def _key(root: Root) -> str:
    """Return what a root is remembered by. The workspace has no fixed path."""
    return f"{root.name}/{root.path}" if root.name else ""
