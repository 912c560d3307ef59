"""What a worker does with the requests on its socket."""

from collections.abc import Callable
import errno
import gc
from io import BufferedReader, BufferedWriter
from itertools import batched, zip_longest
import json
import os
import resource
import socket
from typing import Any, BinaryIO

from .. import formats
from ..model import DocumentError, Picture
from ..output import Output
from .descriptor import Descriptor
from .protocol import LENGTH, MAX_MEMORY, MAX_MEMORY_BYTES

# Few enough for the event loop to decode in a moment.
_BATCH = 1000
_MAX_REASON = 200
_MAX_DESCRIPTORS = 3
# A worker that holds on to more would leave the next job too little.
_MAX_KEPT_BYTES = MAX_MEMORY_BYTES // 4

type _Reply = tuple[dict[str, Any], list[bytes]]


def serve(channel_fd: int) -> None:
    """Answer one request after another."""
    channel = socket.socket(fileno=channel_fd)
    while True:
        length, fds, _, _ = socket.recv_fds(channel, LENGTH.size, _MAX_DESCRIPTORS)
        if not length:
            return
        (size,) = LENGTH.unpack(length)
        request = json.loads(channel.recv(size, socket.MSG_WAITALL))
        _send(channel, *_answer(request, fds))


def _send(channel: socket.socket, head: dict[str, Any], frames: list[bytes]) -> None:
    for frame in (json.dumps(head | {"frames": len(frames)}).encode(), *frames):
        channel.sendall(LENGTH.pack(len(frame)) + frame)


def _answer(request: dict[str, Any], fds: list[int]) -> _Reply:
    frames: list[bytes] = []
    sound = True
    try:
        head, frames = _run(request, fds)
    except BaseException as err:  # noqa: BLE001 - A panic in Rust is no Exception.
        error = _explain(err)
        head = {"error": [error.key, " ".join(error.reason.split())[:_MAX_REASON]]}
        sound = isinstance(err, Exception) and error.key != "extraction_memory"
    for fd in fds:
        os.close(fd)
    gc.collect(1)  # The worker seldom collects by itself.
    return head | {"reusable": sound and _address_space() < _MAX_KEPT_BYTES}, frames


def _run(request: dict[str, Any], fds: list[int]) -> _Reply:
    with BufferedReader(Descriptor(fds[0])) as source:
        if not source.peek(1):
            raise DocumentError("empty_document")
        return _JOBS[request.pop("job")](source, *fds[1:], **request)


def _explain(err: BaseException) -> DocumentError:
    """Name the cause of whatever a library raised."""
    match err:
        case DocumentError():
            return err
        case MemoryError() | OSError(errno=errno.ENOMEM):
            return DocumentError("extraction_memory", MAX_MEMORY)
        case RecursionError():
            return DocumentError("too_complex", "its parts are nested too deeply")
        case OSError(errno=errno.ENOSPC | errno.EDQUOT):
            return DocumentError("disk_full")
        case OSError(errno=errno.EIO):
            return DocumentError("file_system_error", os.strerror(errno.EIO))
        case ImportError():
            return DocumentError("unsupported_format", f"a library is missing: {err}")
    return DocumentError("damaged_file", str(err) or type(err).__name__)


def _address_space() -> int:
    with open("/proc/self/statm", "rb") as sizes:  # noqa: PTH123
        return int(sizes.read().split()[0]) * resource.getpagesize()


def _extract(
    source: BinaryIO, text_fd: int, enclosures_fd: int, **origin: Any
) -> _Reply:
    with (
        BufferedWriter(Descriptor(text_fd)) as text,
        BufferedWriter(Descriptor(enclosures_fd)) as enclosures,
    ):
        out = Output(text, enclosures)
        formats.extract(source, out, **origin)
    lists = out.result()._asdict()
    head = {key: lists.pop(key) for key in ("total_pages", "title", "date")}
    batches = (batched(items, _BATCH, strict=False) for items in lists.values())
    return head, [
        json.dumps(dict(zip(lists, batch, strict=True))).encode()
        for batch in zip_longest(*batches, fillvalue=())
    ]


def _picture(source: BinaryIO) -> _Reply:
    return _pictures([formats.load("picture").convert(source)])


def _render(source: BinaryIO, first: int, count: int) -> _Reply:
    total_pages, pages = formats.load("pdf").render(source, first, count)
    return _pictures(pages, total_pages=total_pages)


def _pictures(pictures: list[Picture], **head: int) -> _Reply:
    mime_types = [picture.mime_type for picture in pictures]
    return {"mime_types": mime_types, **head}, [picture.data for picture in pictures]


_JOBS: dict[str, Callable[..., _Reply]] = {
    "extract": _extract,
    "picture": _picture,
    "render": _render,
}
