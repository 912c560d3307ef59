"""Run jobs in worker processes, which stay while there is work."""

import asyncio
from collections.abc import Sequence
import json
import os
from pathlib import Path
import signal
import socket
import subprocess
import sys
from typing import Any

from ..model import DocumentError, Enclosure, Extraction, Picture, Section
from .protocol import (
    LENGTH,
    MAX_MEMORY,
    MAX_OUTLINE_BYTES,
    MAX_PICTURE_BYTES,
    MAX_SECONDS,
)

IDLE_SECONDS = 30

_SCRIPT = Path(__file__).with_name("main.py")
_INHERITED_VARIABLES = ("LD_LIBRARY_PATH", "TZ")
_BACKGROUND_NICENESS = 19
_HEAD_BYTES = 65536

type _Reply = tuple[dict[str, Any], list[bytes]]


class _Worker:
    """One process, and the socket to it."""

    def __init__(self, niceness: int) -> None:
        """Start a process that sees Home Assistant's libraries but not its secrets."""
        self.channel, theirs = socket.socketpair()
        self.channel.setblocking(False)
        arguments = [str(theirs.fileno()), str(niceness), *filter(None, sys.path)]
        try:
            # asyncio makes this same call in the loop, and may add a thread to watch.
            self.process = subprocess.Popen(  # noqa: S603
                [sys.executable, "-I", "-S", _SCRIPT, *arguments],
                # Never written to: the worker ends when this pipe closes.
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                env={n: os.environ[n] for n in _INHERITED_VARIABLES if n in os.environ},
            )
        except OSError:
            self.channel.close()
            raise
        finally:
            theirs.close()

    def ended(self) -> asyncio.Future[int]:
        """Return the exit status of a process that is ending."""
        return asyncio.get_running_loop().run_in_executor(None, self._wait)

    def _wait(self) -> int:
        with self.process:
            return self.process.wait()

    async def ask(
        self, request: dict[str, Any], fds: Sequence[int], room: int
    ) -> _Reply:
        """Send a job and return its reply, whose frames may take `room` bytes."""
        data = json.dumps(request).encode()
        socket.send_fds(self.channel, [LENGTH.pack(len(data))], fds)
        await asyncio.get_running_loop().sock_sendall(self.channel, data)
        head = json.loads(await self._frame(_HEAD_BYTES))
        frames = []
        for _ in range(head["frames"]):
            frames.append(await self._frame(room))
            room -= LENGTH.size + len(frames[-1])
            await asyncio.sleep(0)
        return head, frames

    async def _frame(self, room: int) -> bytes:
        (size,) = LENGTH.unpack(await self._read(LENGTH.size))
        if size > room:
            raise DocumentError("too_complex", "it has too many parts")
        return await self._read(size)

    async def _read(self, size: int) -> bytes:
        loop = asyncio.get_running_loop()
        parts = []
        while size:
            if not (part := await loop.sock_recv(self.channel, size)):
                raise EOFError
            parts.append(part)
            size -= len(part)
        return b"".join(parts)


class WorkerPool:
    """Reads documents and pictures. Every failure is a DocumentError."""

    def __init__(self, size: int = 2, *, background: bool = False) -> None:
        """Run up to `size` jobs at once, in the background at the lowest priority."""
        self._slots = asyncio.Semaphore(size)
        self._niceness = _BACKGROUND_NICENESS if background else 0
        self._closings = 0
        self._workers: set[_Worker] = set()
        self._idle: dict[_Worker, asyncio.TimerHandle] = {}
        self._leaving: set[asyncio.Future[int]] = set()

    async def extract(
        self,
        source_fd: int,
        text_fd: int,
        enclosures_fd: int,
        *,
        name: str,
        url: str | None = None,
        charset: str | None = None,
    ) -> Extraction:
        """Write a document's text and enclosures into two empty files.

        With a URL, the source is the HTML that was fetched from it.
        """
        head, frames = await self._run(
            {"job": "extract", "name": name, "url": url, "charset": charset},
            (source_fd, text_fd, enclosures_fd),
            MAX_OUTLINE_BYTES,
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
        head, [data] = await self._run(
            {"job": "picture"}, (source_fd,), MAX_PICTURE_BYTES
        )
        return Picture(head["mime_types"][0], data)

    async def render(
        self, source_fd: int, first: int, count: int
    ) -> tuple[int, list[Picture]]:
        """Return how many pages a PDF has, and pictures of up to `count` of them.

        The first page is 1 and the last is -1.
        """
        head, frames = await self._run(
            {"job": "render", "first": first, "count": count},
            (source_fd,),
            count * (LENGTH.size + MAX_PICTURE_BYTES),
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

    async def _run(
        self, request: dict[str, Any], fds: Sequence[int], room: int
    ) -> _Reply:
        closings = self._closings
        async with self._slots:
            if closings != self._closings:
                raise DocumentError("worker_died")
            worker = self._take()
            reusable = False
            try:
                async with asyncio.timeout(MAX_SECONDS):
                    head, frames = await _ask(worker, request, fds, room)
                reusable = head["reusable"]
            except TimeoutError:
                raise DocumentError(
                    "extraction_timeout", f"{MAX_SECONDS} seconds"
                ) from None
            finally:
                if reusable and worker in self._workers:
                    self._idle[worker] = asyncio.get_running_loop().call_later(
                        IDLE_SECONDS, self._dismiss, worker
                    )
                else:
                    self._dismiss(worker)
                    worker.channel.close()
        if "error" in head:
            raise DocumentError(*head["error"])
        return head, frames

    def _take(self) -> _Worker:
        """Return the worker that worked last, so that a spare one gets to leave."""
        for worker in reversed(list(self._idle)):
            if worker.process.poll() is None:
                self._idle.pop(worker).cancel()
                return worker
            self._dismiss(worker)
        try:
            worker = _Worker(self._niceness)
        except OSError as err:
            raise DocumentError("worker_died", str(err)) from err
        self._workers.add(worker)
        return worker

    def _dismiss(self, worker: _Worker) -> None:
        """End a worker. The channel of a busy one is left for its job to close."""
        if worker not in self._workers:
            return
        self._workers.remove(worker)
        if timer := self._idle.pop(worker, None):
            timer.cancel()
            worker.channel.close()
        worker.process.kill()
        self._leaving.add(ended := worker.ended())
        ended.add_done_callback(self._leaving.discard)


async def _ask(
    worker: _Worker, request: dict[str, Any], fds: Sequence[int], room: int
) -> _Reply:
    """Return a worker's reply, or say why there is none."""
    try:
        return await worker.ask(request, fds, room)
    except EOFError, ConnectionError:
        # This is how the native libraries end when they are refused memory.
        if await worker.ended() == -signal.SIGABRT:
            raise DocumentError("extraction_memory", MAX_MEMORY) from None
        raise DocumentError("worker_died") from None
    except (OSError, ValueError) as err:
        raise DocumentError("worker_died", str(err)) from err
