"""The openai SDK's client, as the adapters that build on it need it."""

import asyncio
from collections.abc import AsyncGenerator, Iterable, Iterator, Mapping, Sequence
from contextlib import aclosing, contextmanager
from functools import partial
from time import monotonic
from typing import Any, Protocol

import anyio
import httpx
import openai

from homeassistant.const import CONF_API_KEY, CONF_API_VERSION
from homeassistant.helpers.json import json_bytes

from ..const import CONF_API_PROVIDER, CONF_BASE_URL, CONF_ORGANIZATION
from . import azure
from .base import Event, ModelOptions
from .errors import Failure, ProviderError, error_from_body
from .remedies import Body, Remedies, Remedy
from .sse import read_events

_CONNECT_SECONDS = 5
_LIST_SECONDS = 10
# How long a server may be silent. A model on a small computer can read a long
# prompt for minutes, and one that is told to think hard takes as long.
_HOSTED_SECONDS = 90
_SLOW_SECONDS = 600
_SLOW_EFFORTS = ("high", "xhigh", "max")

# The SDK's own retries repeat a request that timed out, and obey a Retry-After of
# minutes. Someone is waiting, so no retry starts later than this after the first try.
_RETRY_WITHIN_SECONDS = 5
_RETRY_PAUSES = (0.25, 1)
_PASSING = (Failure.CANNOT_CONNECT, Failure.RATE_LIMITED, Failure.OUTAGE)


class ReplyReader(Protocol):
    """Assembles one reply from the events of its wire format."""

    def feed(self, events: Iterable[dict[str, Any]], /) -> Iterator[Event]:
        """Take the events that arrived together."""

    def finish(self) -> Iterator[Event]:
        """Yield what was held back, then the reply."""


class OpenAIClient:
    """Sends ready-made JSON, which spares the event loop the SDK's typed models."""

    def __init__(
        self,
        connection: Mapping[str, Any],
        http_client: Any,
        remedies: Sequence[Remedy],
    ) -> None:
        """Build the client."""
        provider, address = connection[CONF_API_PROVIDER], connection[CONF_BASE_URL]
        # Without a key the SDK would send the one in the environment.
        key = connection.get(CONF_API_KEY) or "none"
        self._remedies = Remedies(remedies)
        self._hosted = provider != "compatible" and address.startswith("https:")
        self._headers: dict[str, Any] = {}
        self._deployments: list[str] | None = None
        query = {}
        if provider == "azure":
            if version := connection.get(CONF_API_VERSION):
                query["api-version"] = version
            self._headers = {"api-key": key, "Authorization": openai.omit}
            self._deployments = azure.deployments(address)
            address = azure.api_root(address, dated=bool(version))
        self._sdk = openai.AsyncOpenAI(
            api_key=key,
            base_url=address,
            default_query=query,
            http_client=http_client,
            max_retries=0,
        )
        # Left to the SDK, these would come from the environment too.
        self._sdk.organization = connection.get(CONF_ORGANIZATION)
        self._sdk.project = None
        self._sdk.platform_headers()  # Reads files the first time.
        anyio.get_available_backends()  # Imports what the first request would.

    async def async_list_models(self) -> list[str]:
        """Return the names that a request can give as its model."""
        try:
            with _translate_errors():
                page: Any = await self._sdk.get(
                    "/models", cast_to=object, options=self._options(_LIST_SECONDS, {})
                )
            models = page if isinstance(page, list) else page["data"] or ()
            names = sorted(str(model["id"]) for model in models)
        except (KeyError, TypeError, ValueError) as err:
            raise ProviderError(Failure.CANNOT_CONNECT) from err
        # Azure lists all that could be deployed, not what is.
        return names if self._deployments is None else self._deployments

    async def stream(
        self,
        path: str,
        body: Body,
        options: ModelOptions,
        reader: ReplyReader,
        headers: Mapping[str, str] | None = None,
    ) -> AsyncGenerator[Event]:
        """Send a request, in a form that the server takes, and yield its reply."""
        effort = options.reasoning_effort
        quick = self._hosted and effort not in _SLOW_EFFORTS
        http = self._options(_HOSTED_SECONDS if quick else _SLOW_SECONDS, headers or {})
        response = await self._remedies.async_send(
            f"{options.model} {effort}",  # What a model refuses depends on the effort.
            _with_extras(body, options.extra_body),
            partial(self._async_post, path, http),
        )
        async with aclosing(read_events(response)) as batches:
            async for batch in batches:
                for event in reader.feed(batch):
                    yield event
        for event in reader.finish():
            yield event

    def _options(
        self, seconds: float, headers: Mapping[str, str]
    ) -> openai.RequestOptions:
        return {
            "timeout": openai.Timeout(seconds, connect=_CONNECT_SECONDS),
            "headers": {**self._headers, **headers},
        }

    async def _async_post(
        self, path: str, http: openai.RequestOptions, body: Body
    ) -> Any:
        """Return the HTTP response to a request, with its body still to be read."""
        content, pauses = json_bytes(body), list(_RETRY_PAUSES)
        deadline = monotonic() + _RETRY_WITHIN_SECONDS
        while True:
            try:
                with _translate_errors():
                    stream = await self._sdk.post(
                        path,
                        cast_to=object,
                        content=content,
                        options=http,
                        stream=True,
                        stream_cls=openai.AsyncStream[object],
                    )
            except ProviderError as err:
                if err.failure not in _PASSING or not pauses:
                    raise
                pause = _pause(err, pauses.pop(0))
                if not monotonic() + pause < deadline:
                    raise
                await asyncio.sleep(pause)
            else:
                return stream.response


@contextmanager
def _translate_errors() -> Iterator[None]:
    try:
        yield
    except openai.APIStatusError as err:
        raise error_from_body(err.status_code, err.body) from err
    except (openai.OpenAIError, httpx.HTTPError) as err:
        silent = isinstance(err, openai.APITimeoutError) and not isinstance(
            err.__cause__, httpx.ConnectTimeout
        )
        raise ProviderError(
            Failure.TIMEOUT if silent else Failure.CANNOT_CONNECT
        ) from err


def _pause(err: ProviderError, default: float) -> float:
    """Return the seconds that the server asks us to wait."""
    if not isinstance(err.__cause__, openai.APIStatusError):
        return default
    headers = err.__cause__.response.headers
    try:
        if "retry-after-ms" in headers:
            return float(headers["retry-after-ms"]) / 1000
        return float(headers.get("retry-after", default))
    except ValueError:  # A date, which no server gives for a short wait.
        return _RETRY_WITHIN_SECONDS


def _with_extras(body: Body, extras: Mapping[str, Any]) -> Body:
    """Add the user's own keys, and leave out whatever is None."""
    merged = {**body, **extras}
    for key, extra in extras.items():
        if isinstance(extra, dict) and isinstance(ours := body.get(key), dict):
            merged[key] = _with_extras(ours, extra)
    return {key: value for key, value in merged.items() if value is not None}
