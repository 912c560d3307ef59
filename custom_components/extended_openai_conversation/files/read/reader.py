"""The reader that specs, tools and actions all call."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
import math
from typing import Any

from homeassistant.core import HomeAssistant

from ...documents.kinds import Kind, has_digest
from ...documents.model import DocumentError
from ...documents.signatures import is_mailbox
from ...documents.worker.pool import WorkerPool
from ..access import Access, Source
from ..attachments import Attachments
from ..audit import audited
from ..disk import async_on_disk
from ..errors import FileError
from ..handle import OpenFile
from ..result import Abilities, Result
from ..scans.pages import PageReader
from ..scans.recogniser import Recogniser
from ..web.authorship import async_get_authorship
from .limits import checked_kind
from .listing import BY_NAME, View, async_list_folder
from .members import Members, listed
from .paging import Mode, Paging
from .sources import Sources
from .text_pages import WHOLE_READ_BYTES, read_page
from .texts import Text, Texts, needs_converting

_MAX_NAMED = 25
_MAX_ATTACHED = 250


class Reader:
    """Reads files for callers."""

    def __init__(self, hass: HomeAssistant, cache_dir: str) -> None:
        """Initialize the reader. No process starts until a document is read."""
        self.hass = hass
        self.workers = WorkerPool()
        self.texts = Texts(hass, cache_dir, self.workers)
        self.background_workers = WorkerPool(1, background=True)
        self.scans = Recogniser(hass, cache_dir, self.texts)
        self._pages = PageReader(hass, self.workers, self.texts, self.scans)
        self.members = Members(self.texts, self._async_document)
        self.sources = Sources(hass, self.texts, self.members)

    async def async_close(self) -> None:
        """Let go of every process and file."""
        self.sources.downloads.clear()
        self.members.clear()
        await self.scans.async_close()
        self.texts.clear()
        await self.workers.close()
        await self.background_workers.close()

    async def async_list(
        self,
        access: Access,
        path: str = "",
        pattern: str = "",
        offset: int = 0,
        view: View = BY_NAME,
    ) -> dict[str, Any]:
        """List a folder, the files inside a file, or the conversation's attachments."""
        if Source.of(path) is Source.ATTACHMENT:
            paths = (access.attachments or Attachments()).paths
            return {"entries": [{"path": one} for one in paths], "total": len(paths)}
        with audited(self.hass, access.caller, "list", path or "."):
            return await async_list_folder(
                access.guard, self.members, path, pattern, offset, view
            )

    async def async_read(
        self, access: Access, path: str, paging: Paging | None, abilities: Abilities
    ) -> Result:
        """Read a page of a file or, with no paging, all of a small one."""
        with audited(self.hass, access.caller, "read", path) as use:
            reading_on = paging is not None and max(paging.offset, paging.column) > 1
            opener = await self.sources.async_opener(
                access, path, reading_on=reading_on
            )
            file, kind, result = await async_on_disk(
                self._open_and_read, opener, paging, abilities
            )
            use.path = file.name
            if authorship := async_get_authorship():
                authorship.read(file.name)
            with naming(file.name):
                return result or await self._async_parse(
                    access, file, kind, paging, abilities
                )

    async def async_open(self, access: Access, path: str) -> OpenFile:
        """Open what a path names, for a caller that reads it in its own way."""
        opener = await self.sources.async_opener(access, path, reading_on=False)
        return await async_on_disk(opener)

    async def async_text(
        self,
        access: Access,
        path: str,
        *,
        background: bool = False,
        max_bytes: float = math.inf,
    ) -> tuple[OpenFile, Text]:
        """Return a file with its text, to be searched. No scan is waited for."""
        opener = await self.sources.async_opener(
            access, path, reading_on=False, background=background
        )

        def check_size(file: OpenFile, size: int) -> None:
            if size > max_bytes:
                raise FileError(
                    "too_large_to_index", file.name, limit=round(max_bytes / 10**6)
                )

        def open_text() -> tuple[OpenFile, Text | None]:
            kind = checked_kind(file := opener())
            if kind is Kind.TEXT and not has_digest(file.head, file.name):
                check_size(file, file.size)
            plain = kind is Kind.TEXT and not needs_converting(file)
            return file, self.texts.plain(file) if plain else None

        file, text = await async_on_disk(open_text)
        if text is None:
            workers = self.background_workers if background else None
            with naming(file.name):
                text = await self.texts.async_converted(file, workers)
            # A mailbox is searched one mail at a time.
            if not is_mailbox(file.head, file.name):
                check_size(file, text.lines.file.size)
        return file, text

    async def _async_document(self, file: OpenFile, background: bool) -> Text | None:
        """Return the text of a file, if it is of a kind that can hold others."""
        if checked_kind(file) not in (Kind.DOCUMENT, Kind.PDF):
            return None
        with naming(file.name):
            workers = self.background_workers if background else None
            return await self.texts.async_converted(file, workers)

    def _open_and_read(
        self,
        opener: Callable[[], OpenFile],
        paging: Paging | None,
        abilities: Abilities,
    ) -> tuple[OpenFile, Kind, Result | None]:
        """Open a file and, if it is plain text, read it in the same job."""
        file = opener()
        if paging is None and file.size > WHOLE_READ_BYTES:
            raise FileError(
                "file_too_large", file.name, size=file.size, limit=WHOLE_READ_BYTES
            )
        kind = checked_kind(file)
        if kind is not Kind.TEXT or (paging and needs_converting(file)):
            return file, kind, None
        return file, kind, read_page(file, self.texts.plain(file), paging, abilities)

    async def _async_parse(
        self,
        access: Access,
        file: OpenFile,
        kind: Kind,
        paging: Paging | None,
        abilities: Abilities,
    ) -> Result:
        if kind is Kind.PICTURE:
            return await self._pages.async_picture(file, paging, abilities)
        if kind is Kind.PDF and paging and paging.mode is not Mode.TEXT:
            return await self._pages.async_pages(file, paging, abilities)
        text, result = await self._pages.async_lines(file, paging, abilities)
        if paging and paging.mode is not Mode.TEXT and kind is Kind.DOCUMENT:
            result.note("Only a PDF has page images, so this is the text.")
        if has_digest(file.head, file.name):
            result.note("This is a digest. The file itself has other lines to edit.")
        if (note := self._offer_members(access, file, text)) and paging:
            result.note(note)
        return result

    def _offer_members(self, access: Access, file: OpenFile, text: Text) -> str | None:
        """Make a file's members attachments of the conversation, and name some."""
        members = listed(text)
        paths = [f"{file.name}/{one.name}" for one in members[:_MAX_NAMED]]
        has_paths = not (file.url or Source.of(file.name))
        if text.enclosures and access.attachments:
            names = [
                access.attachments.add_enclosure(file, text.enclosures, one, self.texts)
                for one in members[:_MAX_ATTACHED]
            ]
            paths = paths if has_paths else names[:_MAX_NAMED]
        elif not has_paths:
            return None
        if not paths:
            return None
        note = f"Its attachments can be read as: {', '.join(paths)}"
        if more := len(members) - len(paths):
            where = (
                file.name if has_paths else f"attachment: for the first {_MAX_ATTACHED}"
            )
            note += f". It has {more} more: use list_files with the path {where}"
        return note


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Add the file's name to what the worker reports."""
    try:
        yield
    except DocumentError as err:
        raise FileError(err.key, name, **err.details) from err
    except OSError as err:
        raise FileError.from_os_error(err, name) from err
