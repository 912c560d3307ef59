"""What a worker does with the requests on its socket."""

import errno
import gc
from importlib import import_module
import json
import os
import socket
from typing import Any

from ..model import DocumentError
from .bytecode import uncompiled
from .protocol import LENGTH, MAX_DESCRIPTORS, JobResult

_MAX_REASON = 200


def serve(channel_fd: int) -> None:
    """Answer one request after another."""
    channel = socket.socket(fileno=channel_fd)
    while True:
        length, fds, _, _ = socket.recv_fds(channel, LENGTH.size, MAX_DESCRIPTORS)
        if not length:
            return
        (size,) = LENGTH.unpack(length)
        request = json.loads(channel.recv(size, socket.MSG_WAITALL))
        _send(channel, *_answer(request, fds))


def _send(channel: socket.socket, head: dict[str, Any], frames: list[bytes]) -> None:
    for frame in (json.dumps(head | {"frames": len(frames)}).encode(), *frames):
        channel.sendall(LENGTH.pack(len(frame)) + frame)


def _answer(request: dict[str, Any], fds: list[int]) -> JobResult:
    frames: list[bytes] = []
    sound = True
    try:
        module, name = request["function"].split(":")
        function = getattr(import_module(f"..{module}", __package__), name)
        head, frames = function(*fds, **request["arguments"])
    except BaseException as err:  # noqa: BLE001 - A panic in Rust is no Exception.
        error = _explain(err)
        reason = " ".join(error.reason.split())[:_MAX_REASON]
        head = {"failure": [error.key, reason, error.numbers]}
        sound = isinstance(err, Exception) and error.key != "extraction_memory"
    for fd in fds:
        os.close(fd)
    gc.collect(1)  # The worker seldom collects by itself.
    return head | {"reusable": sound, "uncompiled": uncompiled()}, frames


def _explain(err: BaseException) -> DocumentError:
    """Name the cause of whatever a library raised."""
    match err:
        case DocumentError():
            return err
        case MemoryError() | OSError(errno=errno.ENOMEM):
            return DocumentError("extraction_memory")
        case RecursionError():
            return DocumentError("too_complex", "its parts are nested too deeply")
        case OSError(errno=errno.ENOSPC | errno.EDQUOT):
            return DocumentError("disk_full")
        case OSError(errno=errno.EIO):
            return DocumentError("file_system_error", os.strerror(errno.EIO))
        case ImportError():
            return DocumentError("unsupported_format", f"a library is missing: {err}")
    return DocumentError("damaged_file", str(err) or type(err).__name__)
