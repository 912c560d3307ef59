"""An HTTP request that reaches only public or listed addresses."""

from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from functools import partial
import socket
from typing import Any

import aiohttp
from aiohttp import hdrs
from yarl import URL

from homeassistant.core import HomeAssistant
from homeassistant.helpers.aiohttp_client import SERVER_SOFTWARE
from homeassistant.util import ssl as ssl_util

from ..errors import FileError
from .addresses import is_public
from .redirects import follow_redirects
from .urls import is_listed, require_https, shown_url


class _PublicSockets:
    """Makes sockets for public addresses only.

    It is asked just before each connection, so names, IP literals and answers that
    change between look-ups are all judged on the address that is really used.
    """

    def __init__(self) -> None:
        self._verdicts: set[bool] = set()

    def __call__(self, address_info: aiohttp.AddrInfoType) -> socket.socket:
        family, kind, protocol, _, address = address_info
        self._verdicts.add(public := is_public(str(address[0])))
        if not public:
            raise PermissionError("Not a public address")
        return socket.socket(family, kind, protocol)

    @property
    def refused_all(self) -> bool:
        return self._verdicts == {False}


def guarded_request(
    hass: HomeAssistant, method: str, url: URL, **options: Any
) -> AbstractAsyncContextManager[aiohttp.ClientResponse]:
    """Make a request, judging it and each redirect, and yield the last response.

    A refusal is a `FileError`. Failures of the network are aiohttp's own errors,
    and the time limit is the caller's.
    """
    return follow_redirects(hass, partial(_single_request, hass), method, url, options)


@asynccontextmanager
async def _single_request(
    hass: HomeAssistant, method: str, url: URL, **options: Any
) -> AsyncIterator[aiohttp.ClientResponse]:
    """Make one request in a session of its own, which shares no connection."""
    sockets = None
    if not is_listed(hass, url):
        require_https(url)
        sockets = _PublicSockets()
    async with aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(
            resolver=aiohttp.ThreadedResolver(),
            socket_factory=sockets,
            ssl=ssl_util.get_default_context(),
            use_dns_cache=False,
        ),
        cookie_jar=aiohttp.DummyCookieJar(),
        headers={hdrs.USER_AGENT: SERVER_SOFTWARE},
    ) as session:
        try:
            response = await session.request(method, url, **options)
        except aiohttp.InvalidURL, UnicodeError:
            raise FileError("url_invalid", shown_url(url)) from None
        except aiohttp.ClientConnectorError:
            if sockets and sockets.refused_all:
                raise FileError("url_not_public", shown_url(url)) from None
            raise
        async with response:
            yield response
