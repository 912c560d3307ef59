"""Save a file in the workspace, for an automation."""

import base64
from collections.abc import AsyncIterator
from contextlib import ExitStack, suppress
from email.errors import HeaderParseError
from email.header import decode_header, make_header
from pathlib import PurePath
import quopri
import re
from typing import Any

from homeassistant.core import ServiceCall, ServiceResponse

from ..files import Access, Caller, FileError, Source, async_on_disk
from ..files.attachments import attachment_name, open_upload
from ..files.errors import printable
from ..files.write.uploads import Saving, check_size
from ..runtime import async_require_running
from .ask import async_resolve_media

CONTENT_FIELDS = ("content", "content_base64", "media", "mail_part")
_CHUNK_BYTES = 1 << 20
_DATA_URL = re.compile(r"\s*data:[^,]{0,200};base64,")
# What no name on a share can hold, and marks that make text run backwards
_UNFIT = re.compile(r'[\x00-\x1f\x7f-\x9f/\\:*?"<>|\u202a-\u202e\u2066-\u2069]')
_MAX_STEM_BYTES = 200
_MAX_SUFFIX_CHARS = 10


async def async_save_file(call: ServiceCall) -> ServiceResponse:
    """Save what the call gives, and respond with the path that it got."""
    hass, path = call.hass, call.data["path"].strip()
    files = async_require_running(hass).files
    access = files.access(await Caller.async_create(hass, call.context), sources=())
    if Source.of(path):
        raise FileError("not_a_local_file", path)
    name: str | None
    with ExitStack() as stills:
        if "media" in call.data:
            media = await async_resolve_media(
                hass, call.context, stills, call.data["media"]
            )
            name, chunks = attachment_name(media), _file_chunks(access, str(media.path))
        else:
            name, data = await _async_bytes(call, path)
            chunks = _one_chunk(data, path)
        if path.endswith("/"):
            if not name:
                raise FileError("not_a_file", path)
            path += _fit_name(name)
        saving = Saving(access.guard, path, replace=call.data["replace"])
        await files.writer.async_upload(access, saving, chunks)
    return {"path": saving.path}


async def _async_bytes(call: ServiceCall, path: str) -> tuple[str | None, bytes]:
    """Return the content, with its own name if it has one."""
    run, data = call.hass.async_add_executor_job, call.data
    if "content" in data:
        return None, data["content"].encode(errors="replace")
    if "content_base64" in data:
        return None, await run(_from_base64, data["content_base64"], path)
    # Fetched here because a template cannot pass on more than 256 KB.
    part = await call.hass.services.async_call(
        "imap",
        "fetch_part",
        data["mail_part"],
        True,
        call.context,
        return_response=True,
    )
    return await run(_from_mail, part, path)


def _from_base64(text: str, path: str) -> bytes:
    if start := _DATA_URL.match(text):
        text = text[start.end() :]
    text = "".join(text.split()).rstrip("=").replace("-", "+").replace("_", "/")
    try:
        return base64.b64decode(text + "=" * (-len(text) % 4), validate=True)
    except ValueError as err:
        raise FileError("invalid_base64", path) from err


def _from_mail(part: Any, path: str) -> tuple[str, bytes]:
    name = part["filename"] or "attachment"
    with suppress(HeaderParseError, LookupError, UnicodeError):
        name = str(make_header(decode_header(name)))
    encoding = (part["content_transfer_encoding"] or "").strip().lower()
    if encoding == "base64":
        return name, _from_base64(part["part_data"], path)
    data = part["part_data"].encode(errors="surrogateescape")
    return name, quopri.decodestring(data) if encoding == "quoted-printable" else data


def _fit_name(name: str) -> str:
    """Turn a stranger's words into the name of one visible file."""
    name = _UNFIT.sub("_", " ".join(printable(name).split())).strip(". ")
    path = PurePath(name)
    stem = path.stem.encode()[:_MAX_STEM_BYTES].decode(errors="ignore")
    return (stem or "attachment") + path.suffix[:_MAX_SUFFIX_CHARS]


async def _one_chunk(data: bytes, path: str) -> AsyncIterator[bytes]:
    check_size(len(data), path)
    yield data


async def _file_chunks(access: Access, path: str) -> AsyncIterator[bytes]:
    file = await async_on_disk(open_upload, path, access.guard)
    check_size(file.size, file.name)
    for start in range(0, file.size, _CHUNK_BYTES):
        yield await async_on_disk(file.read, start, _CHUNK_BYTES)
