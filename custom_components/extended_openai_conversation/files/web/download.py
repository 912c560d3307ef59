"""Downloading a URL into a file, within limits."""

import asyncio
from dataclasses import dataclass
from http import HTTPStatus

import aiofiles
import aiohttp
from aiohttp import hdrs
from yarl import URL

from homeassistant.core import HomeAssistant

from ..errors import FileError
from .failures import failure_reason
from .request import guarded_request
from .urls import shown_url

MAX_BYTES = 100_000_000
MAX_SECONDS = 60

_CHUNK_BYTES = 256 * 1024


@dataclass(frozen=True, slots=True, kw_only=True)
class Download:
    """What the server said about a file."""

    url: URL
    """Where the redirects ended, without user and password."""
    content_type: str
    charset: str | None
    """A hint at the file's kind. The server chose it: never use it as a path."""


async def async_download(hass: HomeAssistant, url: URL, descriptor: int) -> Download:
    """Write what a URL holds into an empty file, which stays open."""
    try:
        async with (
            asyncio.timeout(MAX_SECONDS),
            guarded_request(hass, hdrs.METH_GET, url) as response,
        ):
            if response.status >= HTTPStatus.MULTIPLE_CHOICES:
                reason = f"HTTP {response.status} {response.reason or ''}".strip()
                raise FileError("download_failed", shown_url(url), reason=reason)
            await _async_save(url, response, descriptor)
    except TimeoutError:
        raise FileError("download_timeout", shown_url(url), limit=MAX_SECONDS) from None
    except aiohttp.ClientError as err:
        raise FileError(
            "download_failed", shown_url(url), reason=failure_reason(err)
        ) from err
    except OSError as err:
        raise FileError.from_os_error(err, shown_url(url)) from err
    return Download(
        url=response.url.with_user(None),
        content_type=response.content_type,
        charset=response.charset,
    )


async def _async_save(
    url: URL, response: aiohttp.ClientResponse, descriptor: int
) -> None:
    """Stream the body. aiohttp decompresses only as much as is read."""
    _check_size(url, response.content_length or 0)
    size = 0
    async with aiofiles.open(descriptor, "wb", closefd=False) as file:
        async for chunk in response.content.iter_chunked(_CHUNK_BYTES):
            size += len(chunk)
            _check_size(url, size)
            await file.write(chunk)


def _check_size(url: URL, size: int) -> None:
    if size > MAX_BYTES:
        raise FileError("download_too_large", shown_url(url), limit=MAX_BYTES // 10**6)
