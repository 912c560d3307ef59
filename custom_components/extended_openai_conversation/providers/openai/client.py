"""The openai SDK's client, as the adapters that build on it need it."""

from collections.abc import AsyncGenerator, Iterator, Mapping, Sequence
from contextlib import aclosing, contextmanager
from functools import partial
from typing import Any

import httpx
import openai

from homeassistant.const import CONF_API_KEY, CONF_API_VERSION

from ...const import CONF_API_PROVIDER, CONF_BASE_URL, CONF_ORGANIZATION
from ..base import Event, ModelOptions
from ..errors import Failure, ProviderError, error_from_response, error_from_transport
from ..fallbacks import Body, Fallback, FallbackSender
from ..http.encoding import Payload
from ..http.headers import only_ours
from ..http.sse import ReplyReader, read_reply
from . import azure

_CONNECT_SECONDS = 5
_LIST_SECONDS = 10
# How long a server may be silent. A model on a small computer can read a long
# prompt for minutes, and one that is told to think hard takes as long.
_HOSTED_SECONDS = 90
_SLOW_SECONDS = 600
_SLOW_EFFORTS = ("high", "xhigh", "max")


class OpenAIClient:
    """Sends ready-made JSON, which spares the event loop the SDK's typed models."""

    def __init__(
        self,
        connection: Mapping[str, Any],
        http_client: Any,
        fallbacks: Sequence[Fallback],
    ) -> None:
        """Build the client."""
        provider, address = connection[CONF_API_PROVIDER], connection[CONF_BASE_URL]
        # Without a key the SDK would send the one in the environment.
        key = connection.get(CONF_API_KEY) or "none"
        self._sender = FallbackSender(fallbacks)
        self._hosted = provider != "compatible" and address.startswith("https:")
        self._deployments: list[str] | None = None
        query = {}
        headers = {"Authorization": f"Bearer {key}"}
        if provider == "azure":
            if version := connection.get(CONF_API_VERSION):
                query["api-version"] = version
            headers = {"api-key": key}
            self._deployments = azure.deployments(address)
            address = azure.api_root(address, dated=bool(version))
        if organization := connection.get(CONF_ORGANIZATION):
            headers["OpenAI-Organization"] = organization
        self._sdk = openai.AsyncOpenAI(
            api_key=key,
            base_url=address,
            default_query=query,
            http_client=http_client,
            max_retries=0,
        )
        defaults = [*self._sdk.default_headers, "Authorization"]
        self._headers = only_ours(defaults, headers, openai.omit)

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
        seconds = _HOSTED_SECONDS if quick else _SLOW_SECONDS
        response = await self._sender.async_send(
            f"{options.model} {effort}",  # What a model refuses depends on the effort.
            _with_extras(body, options.extra_body),
            partial(self._async_post, path, seconds, headers or {}),
        )
        async with aclosing(read_reply(response, reader)) as events:
            async for event in events:
                yield event

    def _options(
        self, seconds: float, headers: Mapping[str, str]
    ) -> openai.RequestOptions:
        return {
            "timeout": openai.Timeout(seconds, connect=_CONNECT_SECONDS),
            "headers": {**self._headers, **headers},
        }

    async def _async_post(
        self, path: str, seconds: float, headers: Mapping[str, str], body: Body
    ) -> Any:
        """Return the HTTP response to a request, with its body still to be read."""
        payload = Payload(body)
        with _translate_errors():
            stream = await self._sdk.post(
                path,
                cast_to=object,
                content=payload.content,
                options=self._options(seconds, {**headers, **payload.headers}),
                stream=True,
                stream_cls=openai.AsyncStream[object],
            )
        return stream.response


@contextmanager
def _translate_errors() -> Iterator[None]:
    try:
        yield
    except openai.APIStatusError as err:
        raise error_from_response(err.response, err.body) from err
    except (openai.OpenAIError, httpx.HTTPError) as err:
        raise error_from_transport(err) from err


def _with_extras(body: Body, extras: Mapping[str, Any]) -> Body:
    """Add the user's own keys, and leave out whatever is None."""
    merged = {**body, **extras}
    for key, extra in extras.items():
        if isinstance(extra, dict) and isinstance(ours := body.get(key), dict):
            merged[key] = _with_extras(ours, extra)
    return {key: value for key, value in merged.items() if value is not None}
