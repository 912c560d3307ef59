"""Run jobs in worker processes, which stay while there is work."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from functools import partial
import json
import os
from typing import Any

from ..model import DocumentError, Enclosure, Extraction, Picture, Section
from .budget import BUDGET, Share
from .bytecode import compile_sources, not_yet_tried
from .process import Worker
from .protocol import MAX_PICTURE_BYTES, MB, Job, JobResult, Setup

IDLE_SECONDS = 30

_BACKGROUND_NICENESS = 19

EXTRACT = Job("worker.jobs:extract")
PICTURE = Job("worker.jobs:picture")
RENDER = Job("worker.jobs:render")


class WorkerPool:
    """Runs jobs within the machine's budget. Every failure is a DocumentError."""

    def __init__(self, size: int | None = None, *, background: bool = False) -> None:
        """Run at most `size` jobs at once, in the background at the lowest priority."""
        self._slots = asyncio.Semaphore(size) if size else nullcontext()
        self._background = background
        self._closings = 0
        self._workers: set[Worker] = set()
        self._idle: dict[Worker, tuple[asyncio.TimerHandle, Callable[[], None]]] = {}
        self._leaving: set[asyncio.Future[int]] = set()

    async def extract(
        self,
        source_fd: int,
        text_fd: int,
        enclosures_fd: int,
        *,
        name: str,
        **options: str | None,
    ) -> Extraction:
        """Write a document's text and enclosures into two empty files.

        The options are the fields of `Home` and, for the HTML of a page that was
        fetched, its `url` and `charset`.
        """
        head, frames = await self.run(
            EXTRACT,
            (source_fd, text_fd, enclosures_fd),
            {"name": name, **options},
        )
        sections: list[Section] = []
        enclosures: list[Enclosure] = []
        blank_pages: list[int] = []
        for frame in frames:
            batch = json.loads(frame)
            sections += map(Section._make, batch["sections"])
            enclosures += map(Enclosure._make, batch["enclosures"])
            blank_pages += batch["pages_without_text"]
            await asyncio.sleep(0)
        return Extraction(
            sections,
            enclosures,
            head["total_pages"],
            blank_pages,
            head["title"],
            head["date"],
        )

    async def picture(self, source_fd: int) -> Picture:
        """Return a picture's first frame, upright, scaled down and without metadata."""
        head, [data] = await self.run(PICTURE, (source_fd,))
        return Picture(head["mime_types"][0], data)

    async def render(
        self, source_fd: int, first: int, count: int
    ) -> tuple[int, list[Picture]]:
        """Return how many pages a PDF has, and pictures of up to `count` of them.

        The first page is 1 and the last is -1.
        """
        head, frames = await self.run(
            RENDER._replace(reply_bytes=(count + 1) * MAX_PICTURE_BYTES),
            (source_fd,),
            {"first": first, "count": count},
        )
        return head["total_pages"], list(
            map(Picture, head["mime_types"], frames, strict=True)
        )

    async def close(self) -> None:
        """Fail the jobs under way and end every worker. Later jobs start new ones."""
        self._closings += 1
        for worker in list(self._workers):
            self._dismiss(worker)
        if self._leaving:
            await asyncio.wait(self._leaving)

    async def run(
        self,
        job: Job,
        fds: Sequence[int] = (),
        arguments: Mapping[str, Any] | None = None,
        *,
        readable: Sequence[str] = (),
        writable: Sequence[str] = (),
    ) -> JobResult:
        """Return a job's reply. Of the household's files it can open only these.

        The first descriptor is the input, whose size decides the job's turn.
        """
        closings = self._closings
        setup = Setup(
            _BACKGROUND_NICENESS if self._background else 0,
            BUDGET.largest + job.unused_addresses,
            tuple(readable),
            tuple(writable),
        )
        request = {"function": job.function, "arguments": arguments or {}}
        # The file may lie on a share that does not answer.
        size = (await asyncio.to_thread(os.fstat, fds[0])).st_size if fds else 0
        async with self._slots:
            # A job that finds no room to grow waits for all that it could need.
            for memory in (min(job.memory, BUDGET.largest), BUDGET.largest):
                async with BUDGET.hold(share := Share(self._background, memory, size)):
                    if closings != self._closings:
                        raise DocumentError("worker_died")
                    try:
                        return await self._ask(setup, job, request, fds, share)
                    except MemoryError:
                        if share.memory == BUDGET.largest:
                            break
        raise DocumentError("extraction_memory", limit=BUDGET.largest // MB)

    async def _ask(
        self,
        setup: Setup,
        job: Job,
        request: dict[str, Any],
        fds: Sequence[int],
        share: Share,
    ) -> JobResult:
        worker = self._take(setup)
        reusable = False
        try:
            BUDGET.evict()
            async with asyncio.timeout(job.seconds):
                head, frames = await worker.ask(
                    request, fds, job.reply_bytes, partial(BUDGET.cover, share)
                )
            reusable = head.pop("reusable")
        except TimeoutError:
            raise DocumentError(
                "extraction_timeout", limit=round(job.seconds)
            ) from None
        finally:
            if reusable and worker in self._workers and worker.memory() < job.memory:
                self._rest(worker)
            else:
                self._dismiss(worker)
                worker.channel.close()
        if sources := not_yet_tried(head.pop("uncompiled")):
            loop = asyncio.get_running_loop()
            self._await_at_close(loop.run_in_executor(None, compile_sources, sources))
        match head.get("failure"):
            case ["extraction_memory", *_]:
                raise MemoryError
            case [key, reason, numbers]:
                raise DocumentError(key, reason, **numbers)
        return head, frames

    def _take(self, setup: Setup) -> Worker:
        """Return the worker that worked last, so that a spare one gets to leave."""
        for worker in reversed(list(self._idle)):
            if worker.process.poll() is not None:
                self._dismiss(worker)
            elif worker.setup == setup:
                self._wake(worker)
                return worker
        try:
            worker = Worker(setup)
        except OSError as err:
            raise DocumentError("worker_died", str(err)) from err
        self._workers.add(worker)
        return worker

    def _rest(self, worker: Worker) -> None:
        """Keep a worker for the next job, until its time is up or room is needed."""
        dismiss = partial(self._dismiss, worker)
        timer = asyncio.get_running_loop().call_later(IDLE_SECONDS, dismiss)
        self._idle[worker] = timer, dismiss
        BUDGET.idle[dismiss] = worker.memory()

    def _wake(self, worker: Worker) -> None:
        timer, dismiss = self._idle.pop(worker)
        timer.cancel()
        del BUDGET.idle[dismiss]

    def _dismiss(self, worker: Worker) -> None:
        """End a worker. The channel of a busy one is left for its job to close."""
        if worker not in self._workers:
            return
        self._workers.remove(worker)
        if worker in self._idle:
            self._wake(worker)
            worker.channel.close()
        worker.process.kill()
        self._await_at_close(worker.ended())

    def _await_at_close(self, ended: asyncio.Future[int]) -> None:
        self._leaving.add(ended)
        ended.add_done_callback(self._leaving.discard)
