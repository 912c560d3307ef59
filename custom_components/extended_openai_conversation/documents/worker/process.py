"""One worker process, seen from outside."""

import asyncio
from collections.abc import Callable, Sequence
import json
import os
from pathlib import Path
import resource
import signal
import socket
import subprocess
import sys
from typing import Any

from ..model import DocumentError
from .protocol import LENGTH, JobResult, Setup

_SCRIPT = Path(__file__).with_name("main.py")
_INHERITED_VARIABLES = ("LD_LIBRARY_PATH", "TZ")
_WATCH_SECONDS = 0.05


class Worker:
    """A process, and the socket to it."""

    def __init__(self, setup: Setup) -> None:
        """Start a process that sees Home Assistant's libraries but not its secrets."""
        self.setup = setup
        self.channel, theirs = socket.socketpair()
        self.channel.setblocking(False)
        self._outgrown = False
        self._watching: asyncio.TimerHandle | None = None
        arguments = [str(theirs.fileno()), json.dumps(setup), *filter(None, sys.path)]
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

    def memory(self) -> int:
        """Return the bytes that the process and its helpers hold."""
        pid = self.process.pid
        family = [pid, *_numbers(f"{pid}/task/{pid}/children")]
        pages = sum(sum(_numbers(f"{one}/statm")[1:2]) for one in family)
        return pages * resource.getpagesize()

    async def ask(
        self,
        request: dict[str, Any],
        fds: Sequence[int],
        room: int,
        may_use: Callable[[int], bool],
    ) -> JobResult:
        """Send a job and return its reply, which may take `room` bytes.

        Raises MemoryError once `may_use` has refused the memory that the job took.
        """
        self._watch(may_use)
        try:
            return await self._exchange(request, fds, room)
        except EOFError, ConnectionError:
            # Native libraries abort when they are refused memory.
            if await self.ended() == -signal.SIGABRT or self._outgrown:
                raise MemoryError from None
            raise DocumentError("worker_died") from None
        except (OSError, ValueError) as err:
            raise DocumentError("worker_died", str(err)) from err
        finally:
            if self._watching:
                self._watching.cancel()

    def _watch(self, may_use: Callable[[int], bool]) -> None:
        if may_use(self.memory()):
            loop = asyncio.get_running_loop()
            self._watching = loop.call_later(_WATCH_SECONDS, self._watch, may_use)
        else:
            self._outgrown = True
            self.process.kill()

    async def _exchange(
        self, request: dict[str, Any], fds: Sequence[int], room: int
    ) -> JobResult:
        data = json.dumps(request).encode()
        socket.send_fds(self.channel, [LENGTH.pack(len(data))], fds)
        await asyncio.get_running_loop().sock_sendall(self.channel, data)
        head = json.loads(await self._frame(room))
        frames = []
        for _ in range(head.pop("frames")):
            frames.append(await self._frame(room))
            room -= LENGTH.size + len(frames[-1])
            await asyncio.sleep(0)
        head["reusable"] &= not self._outgrown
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


def _numbers(name: str) -> list[int]:
    """Read a file in /proc, which the kernel answers at once."""
    try:
        with open(f"/proc/{name}", "rb") as file:  # noqa: PTH123
            return list(map(int, file.read().split()))
    except OSError:
        return []
