"""Read a document or picture, having the scanned pages in view recognised first."""

from collections.abc import Container

from homeassistant.core import HomeAssistant

from ...documents.worker.pool import WorkerPool
from ..errors import FileError
from ..handle import OpenFile
from ..read.notes import note_scans, pages_in_view
from ..read.paging import Mode, Paging, cut_page
from ..read.pdf_pages import DEFAULT_PAGES, async_read_pages, lines_of_pages
from ..read.text_pages import read_page
from ..read.texts import Text, Texts
from ..result import Abilities, Citation, Result
from .recogniser import Recogniser


class PageReader:
    """Gives the part of a file that is asked for, in the forms that a model takes."""

    def __init__(
        self, hass: HomeAssistant, workers: WorkerPool, texts: Texts, scans: Recogniser
    ) -> None:
        """Initialize the reader."""
        self._hass = hass
        self._workers = workers
        self._texts = texts
        self._scans = scans

    async def async_lines(
        self, file: OpenFile, paging: Paging | None, abilities: Abilities
    ) -> tuple[Text, Result]:
        """Return a document's text, and some lines of it."""
        text, problem = await self._async_in_view(file, paging, abilities)
        return text, await self._async_page(file, text, paging, abilities, problem)

    async def _async_in_view(
        self,
        file: OpenFile,
        paging: Paging | None,
        abilities: Abilities,
        *,
        shown: bool = False,
    ) -> tuple[Text, FileError | None]:
        """Return a text, once the scanned pages in the wanted part are recognised."""
        text = await self._texts.async_converted(file)
        wanted: Container[int] = text.pending
        if wanted and paging:
            page = await self._hass.async_add_executor_job(
                cut_page, text.lines, paging, abilities.page_size
            )
            wanted = pages_in_view(text, page) or wanted
        return await self._scans.async_ask(file, text, wanted, shown=shown)

    async def _async_page(
        self,
        file: OpenFile,
        text: Text,
        paging: Paging | None,
        abilities: Abilities,
        problem: FileError | None,
    ) -> Result:
        result = await self._hass.async_add_executor_job(
            read_page, file, text, paging, abilities
        )
        result.note(f"{problem}." if problem else None)
        return result

    async def async_picture(
        self, file: OpenFile, paging: Paging | None, abilities: Abilities
    ) -> Result:
        """Return the text in a picture, and the picture itself if it can be seen."""
        mode, vision = paging.mode if paging else Mode.TEXT, abilities.vision
        text = await self._texts.async_converted(file)
        if paging and mode is not Mode.TEXT and text.extraction.total_pages:
            return await self.async_pages(file, paging, abilities)
        problem = None
        if not vision or mode is not Mode.IMAGE:
            text, problem = await self._async_in_view(
                file, paging, abilities, shown=vision
            )
        if text.is_scan and not vision:
            if problem:
                raise FileError("no_vision_or_text", file.name, reason=problem)
            if any(page.has_gaps for page in text.recognised.values()):
                raise FileError("scan_unreadable", file.name)
            raise FileError("no_vision", file.name)
        if text.lines.file.size:
            result = await self._async_page(file, text, paging, abilities, problem)
        else:
            content = f"(The picture {file.name} comes with this result.)"
            data = {"content": content, "size": file.size}
            result = Result(data, citations=[Citation(file.name)])
            note_scans(result, text, range(1, 2), vision=True)
        if vision:
            result.pictures = [await self._workers.picture(file.descriptor)]
            if text.extraction.total_pages:
                result.note("The picture is page 1. Use mode image for the others.")
        return result

    async def async_pages(
        self, file: OpenFile, paging: Paging, abilities: Abilities
    ) -> Result:
        """Return whole pages as pictures, as their text, or as both."""
        vision, size = abilities.vision, abilities.page_size
        if vision and paging.mode is Mode.IMAGE:
            return await async_read_pages(
                self._hass, self._workers, file, paging, None, size
            )
        text = await self._texts.async_converted(file)
        first = paging.first(text.extraction.total_pages or 0)
        count = max(paging.limit, 0) or DEFAULT_PAGES
        text, problem = await self._scans.async_ask(
            file, text, range(first, first + count), shown=vision
        )
        if vision:
            return await async_read_pages(
                self._hass, self._workers, file, paging, text, size
            )
        lines = lines_of_pages(text, paging, count)
        result = await self._async_page(file, text, lines, abilities, problem)
        result.note(
            "Images cannot be shown to this model, so this is the text of those pages. "
            "Read on in mode text, where offsets count lines."
        )
        return result
