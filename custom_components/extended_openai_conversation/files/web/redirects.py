"""Follow redirects, leaving behind what is only for the first server."""

from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from http import HTTPStatus
import re
from typing import Any

import aiohttp
from aiohttp import hdrs
from yarl import URL

from homeassistant.core import HomeAssistant

from ..errors import FileError
from .urls import is_listed, parse_url, same_origin, shown_url

MAX_REDIRECTS = 5

_KEEP_METHOD = (HTTPStatus.TEMPORARY_REDIRECT, HTTPStatus.PERMANENT_REDIRECT)
_REDIRECTS = (
    HTTPStatus.MOVED_PERMANENTLY,
    HTTPStatus.FOUND,
    HTTPStatus.SEE_OTHER,
    *_KEEP_METHOD,
)
_PLAIN_HEADER = re.compile(
    r"accept(-.*)?|cache-control|content-type|sec-(ch|fetch)-.*|user-agent",
    re.IGNORECASE,
)

type Sender = Callable[..., AbstractAsyncContextManager[aiohttp.ClientResponse]]
"""Makes a request, given the arguments of `aiohttp.ClientSession.request`."""


def is_private_header(name: str) -> bool:
    """Return whether a header may hold a key."""
    return not _PLAIN_HEADER.fullmatch(name)


@asynccontextmanager
async def follow_redirects(
    hass: HomeAssistant,
    send: Sender,
    method: str,
    url: URL,
    options: dict[str, Any],
    *,
    stay_on_site: bool = False,
) -> AsyncIterator[aiohttp.ClientResponse]:
    """Yield the last response, or raise a `FileError`.

    Another server gets only the plain headers and the body out of `options`. A request
    with a body, or with `stay_on_site`, goes on to another site only if that is listed.
    """
    hop = url
    for _ in range(MAX_REDIRECTS + 1):
        async with send(method, hop, allow_redirects=False, **options) as response:
            location = response.headers.get(hdrs.LOCATION)
            if response.status not in _REDIRECTS or not location:
                yield response
                return
        target = _target(hop, location)
        if response.status not in _KEEP_METHOD:
            method, options = hdrs.METH_GET, options | {"data": None}
        if (stay_on_site or options.get("data")) and not (
            _same_site(url, target) or is_listed(hass, target)
        ):
            raise FileError("redirect_not_listed", shown_url(url), site=target.origin())
        if not _same_server(hop, target):
            options = _without_credentials(options)
        elif target.raw_user is None:
            target = target.with_user(hop.user).with_password(hop.password)
        hop = target
    raise FileError("too_many_redirects", shown_url(url), limit=MAX_REDIRECTS)


def _target(url: URL, location: str) -> URL:
    """Return where a redirect leads."""
    try:
        target = url.join(URL(location))
    except ValueError:
        raise FileError("url_invalid", location.rpartition("@")[2]) from None
    return parse_url(str(target))


def _without_credentials(options: dict[str, Any]) -> dict[str, Any]:
    headers = options.get("headers", {})
    return {
        "data": options.get("data"),
        "headers": {
            name: value
            for name, value in headers.items()
            if not is_private_header(name)
        },
    }


def _same_server(start: URL, target: URL) -> bool:
    """Return whether a redirect at most turns http into https."""
    return same_origin(start, target) or same_origin(start.with_scheme("https"), target)


def _same_site(start: URL, target: URL) -> bool:
    """Return whether a redirect at most adds https, or adds or drops `www.`."""
    start, target = (
        url.with_host((url.raw_host or "").removeprefix("www."))
        for url in (start, target)
    )
    return _same_server(start, target)
