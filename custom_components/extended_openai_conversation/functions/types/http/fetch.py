"""Send a request and read its response, within limits."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import aiohttp
from aiohttp import hdrs

from homeassistant.core import HomeAssistant
from homeassistant.helpers.aiohttp_client import async_create_clientsession
from homeassistant.util import ssl as ssl_util

from ....documents.text import decode
from ....files.errors import FileError
from ....files.web import async_authorize, guarded_request
from ....files.web.failures import failure_reason
from ....files.web.redirects import follow_redirects
from ....files.web.urls import is_listed
from ...values import FunctionError
from .request import Request

_MAX_BYTES = 5_000_000
_MAX_SECONDS = 300
_MAX_ERROR_BYTES = 8192
_MAX_ERROR_CHARS = 500


@dataclass(frozen=True, slots=True)
class Fetched:
    """The body of a successful response."""

    text: str
    content_type: str


async def async_fetch(
    hass: HomeAssistant, config: dict[str, Any], request: Request
) -> Fetched:
    """Return the response. An error names only the host: a URL may hold a key."""
    host = request.url.host
    seconds = min(config["timeout"] or _MAX_SECONDS, _MAX_SECONDS)
    send = _to_chosen_host if request.model_chose_host else _to_own_host
    try:
        async with asyncio.timeout(seconds), send(hass, config, request) as response:
            limit = _MAX_BYTES if response.ok else _MAX_ERROR_BYTES
            data = await _async_read(response, limit)
    except TimeoutError:
        raise FunctionError(f"Request to {host} timed out after {seconds} s") from None
    except FileError as err:
        details = (err.translation_placeholders or {}) | {"path": str(host)}
        raise FileError(err.key, **details) from None
    except (aiohttp.ClientError, ValueError) as err:
        raise FunctionError(
            f"Request to {host} failed: {failure_reason(err)}"
        ) from None
    if response.ok and len(data) > _MAX_BYTES:
        raise FunctionError(
            f"Response from {host} too large (limit: {_MAX_BYTES} bytes). Ask for less"
        )
    charset = response.charset or config.get("encoding")
    text = await hass.async_add_executor_job(
        partial(decode, data, charset, hass.config.country, html=True)
    )
    if response.ok:
        return Fetched(text, response.content_type)
    said = response.reason or ""
    if text.strip() and response.content_type != "text/html":
        said += f": {text.strip()}"
    said = request.redact(said)[:_MAX_ERROR_CHARS]
    raise FunctionError(f"Request to {host} failed: HTTP {response.status} {said}")


@asynccontextmanager
async def _to_own_host(
    hass: HomeAssistant, config: dict[str, Any], request: Request
) -> AsyncIterator[aiohttp.ClientResponse]:
    """Ask the server that the author named, wherever it is."""
    # A session of its own shares no cookies, but does share the connections.
    session = async_create_clientsession(
        hass,
        config["verify_ssl"],
        auto_cleanup=False,
        ssl_cipher=config["ssl_cipher_list"],
    )
    try:
        async with follow_redirects(
            hass,
            session.request,
            config["method"],
            request.url,
            _with_credentials(config, request),
            stay_on_site=request.has_values,
        ) as response:
            yield response
    finally:
        session.detach()


@asynccontextmanager
async def _to_chosen_host(
    hass: HomeAssistant, config: dict[str, Any], request: Request
) -> AsyncIterator[aiohttp.ClientResponse]:
    """Ask through the URL guard. Only a listed server gets credentials or a body."""
    await async_authorize(hass, request.url, trusted=request.is_trusted)
    options: dict[str, Any]
    if is_listed(hass, request.url):
        context = (
            ssl_util.client_context
            if config["verify_ssl"]
            else ssl_util.client_context_no_verify
        )
        options = _with_credentials(config, request) | {
            "ssl": await hass.async_add_executor_job(
                context, config["ssl_cipher_list"]
            ),
        }
    elif request.body:
        raise FunctionError(
            f"Access denied: nothing is sent to {request.url.host} "
            "unless the owner lists it in allowlist_external_urls"
        )
    else:
        plain = request.headers.keys() - request.private_headers
        options = {"headers": {name: request.headers[name] for name in plain}}
    async with guarded_request(
        hass, config["method"], request.url, **options
    ) as response:
        yield response


def _with_credentials(config: dict[str, Any], request: Request) -> dict[str, Any]:
    """Return aiohttp's options. The author's own Authorization header wins."""
    headers, middlewares = request.headers.copy(), []
    if (user := config.get("username")) and config["authentication"] == "digest":
        middlewares.append(aiohttp.DigestAuthMiddleware(user, request.password))
    elif user:
        basic = aiohttp.encode_basic_auth(user, request.password)
        headers.setdefault(hdrs.AUTHORIZATION, basic)
    return {"headers": dict(headers), "data": request.body, "middlewares": middlewares}


async def _async_read(response: aiohttp.ClientResponse, limit: int) -> bytes:
    """Read up to one byte past the limit. No more than that is decompressed."""
    data = bytearray()
    while chunk := await response.content.read(min(limit + 1 - len(data), 65536)):
        data += chunk
    return bytes(data)
