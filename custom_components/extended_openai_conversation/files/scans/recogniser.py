"""Recognise one page at a time, and those first that somebody is waiting for."""

import asyncio
from collections.abc import Callable, Container, Iterable
import json
import os

from homeassistant.core import HomeAssistant

from ...documents.kinds import Kind, recognise
from ...documents.model import DocumentError, Recognition
from ...documents.worker.pool import WorkerPool
from ...documents.worker.protocol import MB, Job
from ..errors import FileError
from ..handle import OpenFile
from ..read.texts import Text, Texts
from ..settings import async_library_settings
from .supplies import Supplies

WAIT_SECONDS, SHORT_WAIT_SECONDS = 25, 5

_IS_BLANK = Job("ocr.job:is_blank")
# A page of small print takes a Raspberry Pi minutes.
_RECOGNISE = Job(
    "ocr.job:recognise", seconds=900, memory=450 * MB, unused_addresses=600 * MB
)


class Recogniser:
    """Adds pages to the texts of scans."""

    def __init__(self, hass: HomeAssistant, cache_dir: str, texts: Texts) -> None:
        """Fetch and start nothing yet."""
        self.supplies = Supplies(hass, os.path.join(cache_dir, "models"))
        self.on_asked: list[Callable[[str], None]] = []
        """Each gets the path of a file that has gained pages because it was read."""
        self._hass = hass
        self._texts = texts
        self._workers = WorkerPool(1, background=True)
        self._turn = asyncio.Lock()
        self._asked: list[asyncio.Task[FileError | None]] = []

    @property
    def is_on(self) -> bool:
        """Return whether the owner wants scans to be read."""
        return async_library_settings(self._hass).read_scans

    async def async_close(self) -> None:
        """Give up all work."""
        for task in self._asked:
            task.cancel()
        if self._asked:
            await asyncio.wait(self._asked)
        await self._workers.close()
        self.supplies.reset()

    async def async_ask(
        self, file: OpenFile, text: Text, wanted: Container[int], *, shown: bool = False
    ) -> tuple[Text, FileError | None]:
        """Put pages first, wait a while, and return the text and why it lacks any.

        The work goes on after that, so the next reading finds them done. The wait is
        short if the pages are `shown` to a model that can see.
        """
        if not (pages := [number for number in text.pending if number in wanted]):
            return text, None
        if not self.is_on:
            return text, FileError("scans_off", file.name)
        task = self._hass.async_create_background_task(
            self._async_asked(file, text, pages),
            "recognise a scan",
            eager_start=False,
        )
        self._asked.append(task)
        task.add_done_callback(self._asked.remove)
        await asyncio.wait(
            [task], timeout=SHORT_WAIT_SECONDS if shown else WAIT_SECONDS
        )
        if task.done() and not task.cancelled():
            problem = task.result()
        else:
            problem = FileError("scan_under_way", file.name)
        return await self._texts.async_converted(file), problem

    async def async_work_off(
        self, file: OpenFile, text: Text, pages: Iterable[int]
    ) -> FileError | None:
        """Recognise pages while nobody asks for others, and return what went wrong."""
        return await self._async_pages(file, text, pages, lambda: not self._asked)

    async def _async_asked(
        self, file: OpenFile, text: Text, pages: list[int]
    ) -> FileError | None:
        problem = await self._async_pages(
            file, text, pages, lambda: asyncio.current_task() is self._asked[-1]
        )
        if not text.recognised.keys().isdisjoint(pages):
            for listener in self.on_asked:
                listener(file.name)
        return problem

    async def _async_pages(
        self,
        file: OpenFile,
        text: Text,
        pages: Iterable[int],
        is_next: Callable[[], bool],
    ) -> FileError | None:
        problem = None
        for number in pages:
            while not is_next():
                await asyncio.wait(self._asked[-1:])
                await asyncio.sleep(0)  # Until that task is off the list.
            async with self._turn:
                if number in text.recognised or not self.is_on:
                    continue
                try:
                    page = await self._async_page(file, number)
                except FileError as err:  # No other page would fare better.
                    return err
                except DocumentError as err:
                    problem = FileError(err.key, file.name, reason=err.reason)
                else:
                    await self._texts.async_add_page(file, text, number, page)
        return problem

    async def _async_page(self, file: OpenFile, number: int) -> Recognition:
        is_pdf = recognise(file.head, file.name) is Kind.PDF
        page = {"number": number, "is_pdf": is_pdf}
        fds = [file.descriptor]
        # The empty back of a manual's cover is no reason to download a model.
        if not self.supplies.has_been_ready:
            head, _ = await self._workers.run(_IS_BLANK, fds, page)
            if head["is_blank"]:
                return Recognition("")
        models = await self.supplies.async_open()
        fds += (model.descriptor for model in models)
        _, [reply] = await self._workers.run(_RECOGNISE, fds, page)
        return Recognition(*json.loads(reply))
