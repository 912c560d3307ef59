"""Keep the overview up to date, and unchanged while no file comes or goes."""

import asyncio
from collections.abc import Mapping, Set
from contextlib import suppress
from itertools import islice

from homeassistant.core import Context
from homeassistant.util import dt as dt_util

from ...documents.tables.model import Table
from ...files import Caller, FileError, async_on_disk
from ...files.read.texts import Text
from ..index.records import Record
from ..library import Library
from ..memory import MEMORY_FILE, newest_memories
from ..watch.state import FileState
from .contents import Contents, Listed, contents_of, table_shapes
from .wording import MAX_CHARS, MAX_MEMORIES, worded

_GUEST = Caller(context=Context(), is_admin=False)
_MEMORY_WAIT_SECONDS = 0.5
_MEMORY_LINES = 200


class Overview:
    """The same for every caller, so it holds only what a guest may read."""

    def __init__(self, library: Library) -> None:
        """Work nothing out until it is asked for."""
        self._library = library
        self._lock = asyncio.Lock()
        self._changes = 0
        self._seen: object = None
        self._files: dict[str, Listed] = {}
        self._contents = Contents()
        self._memories: tuple[str, ...] = ()
        self._away: tuple[str, ...] = ()
        self._memory_path = self._memory_version = ""
        self._reading: asyncio.Task[None] | None = None
        self._deadline = 0.0
        library.async_subscribe(self._note_change)

    def _note_change(self, _: Set[str]) -> None:
        self._changes += 1

    async def async_text(
        self, limit: int = MAX_CHARS, *, memories_only: bool = False
    ) -> str:
        """Return the overview, in at most so many characters."""
        async with self._lock:
            if (now := self._circumstances()) != self._seen:
                await self._async_take_stock()
                self._seen = now
        await self._async_follow_memories()
        today = dt_util.now().date()
        if memories_only:
            return worded(Contents(), self._memories, (), today, limit)
        return worded(self._contents, self._memories, self._away, today, limit)

    def _circumstances(self) -> object:
        """Return what differs once a file has come, gone or been closed to guests."""
        library, inventory = self._library, self._library.inventory
        groups = (inventory.states, inventory.private, inventory.unseen)
        sizes = (*map(len, groups), len(library.indexer.records))
        return self._changes, tuple(library.files.roots), sizes

    async def _async_take_stock(self) -> None:
        library = self._library
        self._away = tuple(await library.async_away(library.files.access(_GUEST)))
        self._files, self._contents = await library.hass.async_add_executor_job(
            self._stock,
            library.inventory.states.copy(),
            library.indexer.records.copy(),
            library.hidden_ids(_GUEST),
            tuple(f"{root.name}/" for root in library.files.roots if root.admin_only),
        )
        # `remember` also writes to a Memory.md that the owner has made.
        spellings = (path for path in self._files if path.lower() == MEMORY_FILE)
        self._memory_path = max(spellings, default="")

    def _stock(
        self,
        states: Mapping[int, FileState],
        records: Mapping[int, Record],
        hidden: Set[int],
        closed: tuple[str, ...],
    ) -> tuple[dict[str, Listed], Contents]:
        files = {}
        for file_id, state in states.items():
            if file_id not in hidden and not state.path.startswith(closed):
                tables = self._library.tables.described(state.path)
                files[state.path] = self._listed(state, records.get(file_id), tables)
        if files == self._files:
            return self._files, self._contents
        return files, contents_of(files)

    def _listed(
        self, state: FileState, record: Record | None, tables: list[Table]
    ) -> Listed:
        shapes = table_shapes(tables) if tables else ()
        if not shapes and (earlier := self._files.get(state.path)):
            shapes = earlier.tables  # It has changed, and is being loaded again.
        if record is None or record.problem:
            return Listed(bool(state.inside), shapes)
        return Listed(bool(state.inside), shapes, record.title, True, record)

    async def _async_follow_memories(self) -> None:
        """Read the memories if they have changed. A slow disk leaves the last ones."""
        library = self._library
        file_id = library.ids.by_path.get(self._memory_path, -1)
        if (state := library.inventory.states.get(file_id)) is None:
            self._memories, self._memory_version = (), ""
        elif state.version != self._memory_version:
            if self._reading is None or self._reading.done():
                self._reading = library.hass.async_create_background_task(
                    self._async_read_memories(state.version), "read memories"
                )
                self._deadline = library.hass.loop.time() + _MEMORY_WAIT_SECONDS
            if (seconds := self._deadline - library.hass.loop.time()) > 0:
                await asyncio.wait([self._reading], timeout=seconds)

    async def _async_read_memories(self, version: str) -> None:
        files = self._library.files
        memories: tuple[str, ...] = ()
        with suppress(FileError):
            _, text = await files.reader.async_text(files.access(_GUEST), MEMORY_FILE)
            if text:
                memories = await async_on_disk(_newest, text)
            self._memory_version = version
        self._memories = memories


def _newest(text: Text) -> tuple[str, ...]:
    first = max(text.lines.index.total_lines - _MEMORY_LINES, 1)
    end = "".join(text.lines.text_from(first))
    return tuple(islice(newest_memories(end), MAX_MEMORIES + 1))
