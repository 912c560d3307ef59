"""Run a command, with limits on its time and output."""

import asyncio
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
import os
import signal
import subprocess
from typing import Any, override

SHELL = "/bin/sh"

_MAX_CHARS = 10_000
_KEPT_BYTES = 4 * (_MAX_CHARS + 1)
# A command that prints more than this is taken for endless, and is stopped.
_MAX_BYTES = 32 * 1024 * 1024
_TRUNCATED = "\n... (truncated, output too large)"

type _Process = subprocess.Popen[bytes]


class _Output(asyncio.Protocol):
    """Keeps the beginning of a stream."""

    def __init__(self, process: _Process) -> None:
        self.closed = asyncio.Event()
        self._process = process
        self._kept = b""
        self._size = 0

    @override
    def data_received(self, data: bytes) -> None:
        self._kept += data[: _KEPT_BYTES - len(self._kept)]
        self._size += len(data)
        if self._size > _MAX_BYTES:
            _kill(self._process)

    @override
    def connection_lost(self, exc: Exception | None) -> None:
        self.closed.set()

    @property
    def text(self) -> str:
        text = self._kept.decode(errors="replace")
        return text[:_MAX_CHARS] + _TRUNCATED if len(text) > _MAX_CHARS else text


def _start(
    command: str,
    folder: str,
    environment: Mapping[str, str],
    confine: Callable[[], None] | None,
) -> _Process:
    def start() -> _Process:
        return subprocess.Popen(  # noqa: S603
            [SHELL, "-c", command],
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )

    if confine is None:
        return start()
    # A process inherits the confinement of its thread, which is of no use afterwards.
    with ThreadPoolExecutor(1) as thread:
        thread.submit(confine).result()
        return thread.submit(start).result()


def _kill(process: _Process) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)


def _abandon(starting: asyncio.Future[_Process]) -> None:
    """End a process that nobody waits for any more."""
    if starting.exception() is None:
        _kill(process := starting.result())
        starting.get_loop().run_in_executor(None, process.__exit__, None, None, None)


async def async_run_command(
    command: str,
    folder: str,
    environment: Mapping[str, str],
    seconds: float,
    confine: Callable[[], None] | None = None,
) -> dict[str, Any]:
    """Return the result, or raise TimeoutError. The process group ends either way."""
    loop = asyncio.get_running_loop()
    # asyncio's own subprocesses are started on the event loop.
    starting = loop.run_in_executor(None, _start, command, folder, environment, confine)
    try:
        process = await asyncio.shield(starting)
    except asyncio.CancelledError:
        starting.add_done_callback(_abandon)
        raise
    stdout, stderr = _Output(process), _Output(process)
    transports = []
    try:
        async with asyncio.timeout(seconds):
            transports.append(
                (await loop.connect_read_pipe(lambda: stdout, process.stdout))[0]
            )
            transports.append(
                (await loop.connect_read_pipe(lambda: stderr, process.stderr))[0]
            )
            await stdout.closed.wait()
            await stderr.closed.wait()
            await loop.run_in_executor(None, process.wait)
    finally:
        _kill(process)
        for transport in transports:
            transport.close()
        if process.returncode is None:
            loop.run_in_executor(None, process.wait)
    result = {"exit_code": process.returncode, "stdout": stdout.text}
    return result | {"stderr": stderr.text} if stderr.text else result
