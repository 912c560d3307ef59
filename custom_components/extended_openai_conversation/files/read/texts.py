"""The text of any file, worked out once for each version of it."""

import asyncio
from collections import OrderedDict
from collections.abc import Collection
from dataclasses import dataclass, field, replace
import os
from typing import Any
from weakref import WeakValueDictionary

from lru import LRU

from homeassistant.core import HomeAssistant
from homeassistant.util import dt as dt_util

from ...documents.kinds import Kind, detect_kind, has_digest
from ...documents.model import DocumentError, Extraction, Recognition
from ...documents.signatures import UTF16_MARKS, is_calendar
from ...documents.text import UTF8, without_utf16
from ...documents.worker.pool import WorkerPool
from ..disk import async_on_disk
from ..handle import OpenFile
from ..scans.recognised import Recognised, splice
from .lines import BLOCK_BYTES, LineIndex, Lines, scan
from .store import Converted, TextStore

_MAX_INDEXES = 64
# Each holds a descriptor or two, and its text on disk.
_MAX_CONVERTED = 64
_MAX_CONVERTED_BYTES = 500_000_000
_PLAIN = Extraction([], [], None, [])

type _Key = tuple[tuple[int, int], tuple[object, ...]]


@dataclass(frozen=True, slots=True)
class Text:
    """A file's text, and what is known of its structure."""

    lines: Lines
    extraction: Extraction = _PLAIN
    enclosures: OpenFile | None = None
    content: str | None = None
    """What the store knows the file by, if its text is kept."""
    recognised: Recognised = field(default_factory=Recognised)
    """Goes on growing. `pages_without_text` has the pages that `lines` lacks."""

    @property
    def is_plain(self) -> bool:
        """Return whether this is a text file's own text, in whichever encoding."""
        return self.extraction is _PLAIN

    @property
    def is_scan(self) -> bool:
        """Return whether this is a PDF or picture without any text."""
        blank = self.extraction.pages_without_text
        return len(blank) == (self.extraction.total_pages or 1)

    @property
    def pending(self) -> list[int]:
        """Return the pages that have yet to be recognised."""
        blank = self.extraction.pages_without_text
        return [number for number in blank if number not in self.recognised]

    @property
    def missing(self) -> dict[int, str]:
        """Return the texts of the pages that were recognised since this was made."""
        return {
            number: page.text
            for number in self.extraction.pages_without_text
            if (page := self.recognised.get(number)) and page.text
        }

    @property
    def bytes_used(self) -> int:
        """Return the room that a converted text takes on disk."""
        return self.lines.file.size + (self.enclosures.size if self.enclosures else 0)


def is_utf16(file: OpenFile) -> bool:
    """Return whether a text has to be converted before its lines can be found."""
    return file.head.startswith(UTF16_MARKS)


def needs_converting(file: OpenFile) -> bool:
    """Return whether a text file is paged and searched in another form than its own."""
    return is_utf16(file) or has_digest(file.head, file.name)


class Texts:
    """Caches the line indexes of large files and the text of documents."""

    def __init__(self, hass: HomeAssistant, folder: str, workers: WorkerPool) -> None:
        """Use a folder for the store, and for nameless files with all other text."""
        self.store = TextStore(os.path.join(folder, "texts"))
        self._hass = hass
        self._folder = folder
        self._workers = workers
        self._indexes: LRU[tuple[int, int], LineIndex] = LRU(_MAX_INDEXES)
        self._converted: OrderedDict[_Key, Text] = OrderedDict()
        self._converting: dict[_Key, asyncio.Task[Text | Exception]] = {}
        self._recognised = WeakValueDictionary[str, Recognised]()

    def plain(self, file: OpenFile) -> Text:
        """Return a text file as it is written. This runs in the executor."""
        if is_utf16(file):
            return self._transcode(file)
        country = self._hass.config.country
        if file.size <= BLOCK_BYTES:
            return Text(Lines(file, scan(file, country=country)))
        index = self._indexes.get(file.identity)
        if index is None or index.version != file.version:
            file.settle()
            index = self._indexes[file.identity] = scan(file, index, country=country)
        return Text(Lines(file, index))

    async def async_converted(
        self, file: OpenFile, background: WorkerPool | None = None
    ) -> Text:
        """Return the text of a document or picture, with all that is recognised."""
        key = (file.identity, (*file.version, *self._options(file).values()))
        text = await self._async_shared(key, file, background)
        if pages := text.missing:
            text = await self._hass.async_add_executor_job(self._splice, text, pages)
            if key in self._converted:
                self._converted[key] = text
        return text

    def _splice(self, text: Text, pages: dict[int, str]) -> Text:
        file = self.temporary(text.lines.file.name)
        extraction = splice(text.lines, text.extraction, pages, file)
        lines = Lines(file, scan(file, encoding=UTF8))
        return replace(text, lines=lines, extraction=extraction)

    async def async_add_page(
        self, file: OpenFile, text: Text, number: int, page: Recognition
    ) -> None:
        """Keep what was recognised on a page of a file."""
        text.recognised[number] = page
        if text.content:
            await async_on_disk(self.store.add_page, text.content, file, number, page)

    async def _async_shared(
        self, key: _Key, file: OpenFile, background: WorkerPool | None
    ) -> Text:
        """Return a text from the cache. Callers that overlap share the work."""
        if text := self._converted.get(key):
            self._converted.move_to_end(key)
            return text
        if background and key not in self._converting:
            # This runs at a low priority, so it is not shared with a read that waits.
            text = await self._async_convert(file, background)
            self._keep(key, text, in_use=False)
            return text
        if (task := self._converting.get(key)) is None or task.done():
            task = self._converting[key] = self._hass.async_create_background_task(
                self._async_fill(key, file), "document text", eager_start=False
            )
        await asyncio.wait([task])
        result = DocumentError("worker_died") if task.cancelled() else task.result()
        if isinstance(result, Exception):
            raise result
        return result

    async def _async_fill(self, key: _Key, file: OpenFile) -> Text | Exception:
        try:
            text = await self._async_convert(file, self._workers)
        except Exception as err:  # noqa: BLE001
            return err  # Raised by each caller, of which there may be none left.
        finally:
            del self._converting[key]
        self._keep(key, text, in_use=True)
        return text

    def _keep(self, key: _Key, text: Text, *, in_use: bool) -> None:
        cache = self._converted
        for outdated in [other for other in cache if other[0] == key[0]]:
            del cache[outdated]
        cache[key] = text
        cache.move_to_end(key, last=in_use)
        while len(cache) > _MAX_CONVERTED or (
            len(cache) > 1
            and sum(one.bytes_used for one in cache.values()) > _MAX_CONVERTED_BYTES
        ):
            cache.popitem(last=False)

    async def _async_convert(self, file: OpenFile, workers: WorkerPool) -> Text:
        """Turn a document, picture or UTF-16 text into UTF-8, unless that was done."""
        run = self._hass.async_add_executor_job
        is_text = file.url is None and detect_kind(file.head, file.name) is Kind.TEXT
        if is_text and not has_digest(file.head, file.name):
            return await async_on_disk(self._transcode, file)
        options = self._options(file)
        content, converted = await async_on_disk(self._look_up, file, options)
        if converted is None:
            out, enclosures = [await run(self.temporary, file.name) for _ in range(2)]
            extraction = await workers.extract(
                file.descriptor,
                out.descriptor,
                enclosures.descriptor,
                name=file.name,
                **options,
            )
            await run(out.refresh)
            await run(enclosures.refresh)
            converted = Converted(out, enclosures, extraction)
            if content:
                converted = await async_on_disk(
                    self.store.save, content, file, options, converted
                )
        text = await run(self._finish, content, converted)
        if content and text.pending:
            pages = Recognised(await run(self.store.pages, content))
            return replace(text, recognised=self._recognised.setdefault(content, pages))
        return text

    def _options(self, file: OpenFile) -> dict[str, Any]:
        """Return all that a text depends on, besides the file's content and suffix."""
        options = {"url": file.url, "charset": file.charset}
        if detect_kind(file.head, file.name) not in (Kind.PDF, Kind.PICTURE):
            options["country"] = self._hass.config.country
        if is_calendar(file.head, file.name):
            options["time_zone"] = self._hass.config.time_zone
            # A calendar is shown in whole months, so its text lasts for one.
            options["today"] = dt_util.now().date().replace(day=1).isoformat()
        return options

    def _look_up(
        self, file: OpenFile, options: dict[str, Any]
    ) -> tuple[str | None, Converted | None]:
        file.settle()
        content = self.store.identify(file)
        return content, self.store.load(content, file, options) if content else None

    def _finish(self, content: str | None, converted: Converted) -> Text:
        text, enclosures, extraction = converted
        lines = Lines(text, scan(text, encoding=UTF8))
        return Text(
            lines, extraction, enclosures if extraction.enclosures else None, content
        )

    def _transcode(self, source: OpenFile) -> Text:
        source.settle()
        target = self.temporary(source.name)
        starts = range(0, source.size, BLOCK_BYTES)
        blocks = (source.read(start, BLOCK_BYTES) for start in starts)
        for block in without_utf16(blocks):
            target.append(block)
        target.refresh()
        return Text(Lines(target, scan(target, encoding=UTF8)))

    def temporary(self, name: str) -> OpenFile:
        """Create a nameless file. This runs in the executor."""
        return OpenFile.temporary(self._folder, name)

    async def async_move(self, old: str, new: str) -> None:
        """Keep the text of a file that was renamed."""
        await self._hass.async_add_executor_job(self.store.move, old, new)

    async def async_keep_only(self, paths: Collection[str]) -> None:
        """Remove the kept text of every file but these."""
        kept = await self._hass.async_add_executor_job(self.store.keep_only, paths)
        for key, text in list(self._converted.items()):
            if text.content and text.content not in kept:
                del self._converted[key]

    def clear(self) -> None:
        """Forget everything."""
        for task in self._converting.values():
            task.cancel()
        self._indexes.clear()
        self._converted.clear()
        self.store = TextStore(self.store.folder)
