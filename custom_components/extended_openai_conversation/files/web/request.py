"""An HTTP request that reaches only public or listed addresses."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from http import HTTPStatus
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
from .urls import is_listed, parse_url, require_https, same_origin, shown

MAX_REDIRECTS = 5

_KEEP_METHOD = (HTTPStatus.TEMPORARY_REDIRECT, HTTPStatus.PERMANENT_REDIRECT)
_REDIRECTS = (
    HTTPStatus.MOVED_PERMANENTLY,
    HTTPStatus.FOUND,
    HTTPStatus.SEE_OTHER,
    *_KEEP_METHOD,
)
_BODY = ("data", "json")
_CREDENTIALS = ("auth", "cookies", "headers")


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


@asynccontextmanager
async def guarded_request(
    hass: HomeAssistant, method: str, url: URL, **kwargs: Any
) -> AsyncIterator[aiohttp.ClientResponse]:
    """Make a request, judging it and each redirect, and yield the last response.

    A refusal is a `FileError`. Failures of the network are aiohttp's own errors,
    and the time limit is the caller's.
    """
    hop = url
    for _ in range(MAX_REDIRECTS + 1):
        async with _single_request(hass, method, hop, kwargs) as response:
            location = response.headers.get(hdrs.LOCATION)
            if response.status not in _REDIRECTS or not location:
                yield response
                return
        target = _redirect_target(hop, location)
        dropped = ["params"]
        if response.status not in _KEEP_METHOD and (
            response.status == HTTPStatus.SEE_OTHER or method.upper() == hdrs.METH_POST
        ):
            method = hdrs.METH_GET
            dropped += _BODY
        if not same_origin(hop, target):
            dropped += _CREDENTIALS
        elif target.raw_user is None:
            target = target.with_user(hop.user).with_password(hop.password)
        kwargs = {key: value for key, value in kwargs.items() if key not in dropped}
        hop = target
    raise FileError("too_many_redirects", shown(url), limit=MAX_REDIRECTS)


def _redirect_target(url: URL, location: str) -> URL:
    """Return where a redirect leads."""
    try:
        target = url.join(URL(location))
    except ValueError:
        raise FileError("url_invalid", location.rpartition("@")[2]) from None
    return parse_url(str(target))


@asynccontextmanager
async def _single_request(
    hass: HomeAssistant, method: str, url: URL, kwargs: dict[str, Any]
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
            response = await session.request(
                method, url, allow_redirects=False, **kwargs
            )
        except aiohttp.InvalidURL, UnicodeError:
            raise FileError("url_invalid", shown(url)) from None
        except aiohttp.ClientConnectorError:
            if sockets and sockets.refused_all:
                raise FileError("url_not_public", shown(url)) from None
            raise
        async with response:
            yield response
