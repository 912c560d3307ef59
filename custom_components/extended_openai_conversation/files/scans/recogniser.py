"""Recognise one page at a time, and those first that somebody is waiting for."""

import asyncio
from collections.abc import Callable, Container, Iterable
import json
import os

from homeassistant.core import HomeAssistant

from ...documents.kinds import Kind, detect_kind
from ...documents.model import DocumentError, Recognition
from ...documents.worker.pool import WorkerPool
from ...documents.worker.protocol import MB, Job, JobResult
from ..errors import FileError
from ..handle import OpenFile
from ..read.texts import Text, Texts
from ..settings import async_library_settings
from .recognised import Recognised
from .supplies import Supplies

WAIT_SECONDS, SHORT_WAIT_SECONDS = 25, 5

_BLANK = Recognition("")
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
        self._workers = WorkerPool(1)
        self._background = WorkerPool(1, background=True)
        self._turn = asyncio.Lock()
        self._asked: list[asyncio.Task[FileError | None]] = []
        self._unasked: tuple[asyncio.Task[JobResult], Recognised, int] | None = None
        """The page in the background, which starts over if it is in the way."""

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
        await self._background.close()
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
        return await self._async_pages(file, text, pages, self._background)

    async def _async_asked(
        self, file: OpenFile, text: Text, pages: list[int]
    ) -> FileError | None:
        if self._unasked:
            job, recognised, number = self._unasked
            if recognised is not text.recognised or number not in pages:
                job.cancel()
        problem = await self._async_pages(file, text, pages, self._workers)
        if not text.recognised.keys().isdisjoint(pages):
            for listener in self.on_asked:
                listener(file.name)
        return problem

    async def _async_pages(
        self, file: OpenFile, text: Text, pages: Iterable[int], workers: WorkerPool
    ) -> FileError | None:
        problem = None
        for number in pages:
            try:
                while number not in text.recognised and self.is_on:
                    await self._async_try(file, text, number, workers)
            except FileError as err:  # It is not about this page, so the rest fail too.
                return err
            except DocumentError as err:
                problem = FileError(err.key, file.name, **err.details)
        return problem

    def _has_to_wait(self) -> bool:
        """Return whether somebody has asked for a scan since this task began."""
        return bool(self._asked) and self._asked[-1] is not asyncio.current_task()

    async def _async_try(
        self, file: OpenFile, text: Text, number: int, workers: WorkerPool
    ) -> None:
        """Recognise a page, unless it has to make way for another."""
        if self._has_to_wait():
            await asyncio.wait(self._asked[-1:])
            await asyncio.sleep(0)  # Until that task is off the list.
            return
        is_pdf = detect_kind(file.head, file.name) is Kind.PDF
        which = {"number": number, "is_pdf": is_pdf}
        async with self._turn:
            if number in text.recognised:
                return
            # The empty back of a manual's cover is no reason to download a model.
            if not self.supplies.has_been_ready:
                head, _ = await workers.run(_IS_BLANK, [file.descriptor], which)
                if head["is_blank"]:
                    await self._texts.async_add_page(file, text, number, _BLANK)
                    return
            files = [file, *await self.supplies.async_open()]
            if self._has_to_wait():
                return
            job = self._hass.async_create_background_task(
                workers.run(_RECOGNISE, [one.descriptor for one in files], which),
                "recognise a page",
            )
            if workers is self._background:
                self._unasked = job, text.recognised, number
            try:
                await asyncio.wait([job])
            finally:
                self._unasked = None
                job.cancel()
            if not job.cancelled():
                page = Recognition(*json.loads(job.result()[1][0]))
                await self._texts.async_add_page(file, text, number, page)
