"""The openai SDK's client, as the adapters that build on it need it."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any
from urllib.parse import quote

import httpx
import openai

from homeassistant.const import CONF_API_KEY, CONF_API_VERSION
from homeassistant.util.json import json_loads

from ...const import CONF_API_PROVIDER, CONF_BASE_URL, CONF_ORGANIZATION
from ..base import ModelRequest
from ..errors import (
    Failure,
    ProviderError,
    error_from_response,
    error_from_transport,
    no_model_list,
)
from ..fallbacks import Body
from ..http.encoding import Payload
from ..http.headers import only_ours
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

    def __init__(self, connection: Mapping[str, Any], http_client: Any) -> None:
        """Build the client."""
        self._provider: str = connection[CONF_API_PROVIDER]
        address = self._address = connection[CONF_BASE_URL]
        # Without a key the SDK would send the one in the environment.
        key = connection.get(CONF_API_KEY) or "none"
        self._hosted = self._provider != "compatible" and address.startswith("https:")
        self._azure_version: str | None = None
        headers = {"Authorization": f"Bearer {key}"}
        if self._provider == "azure":
            self._azure_version = connection.get(CONF_API_VERSION)
            headers = {"api-key": key}
            address = azure.api_root(address, dated=False)
        if organization := connection.get(CONF_ORGANIZATION):
            headers["OpenAI-Organization"] = organization
        self._sdk = openai.AsyncOpenAI(
            api_key=key, base_url=address, http_client=http_client, max_retries=0
        )
        defaults = [*self._sdk.default_headers, "Authorization"]
        self._headers = only_ours(defaults, headers, openai.omit)

    async def async_list_models(self) -> dict[str, dict[str, Any]]:
        """Return what the server lists, by the name that a request can give."""
        page: Any = None
        try:
            with _translate_errors():
                page = await self._sdk.get(
                    self._url("/models"),
                    cast_to=object,
                    options=self._options(_LIST_SECONDS, {}),
                )
            models = page if isinstance(page, list) else page["data"] or ()
            listed = {str(model["id"]): model for model in models}
        except (KeyError, TypeError, ValueError) as err:
            raise no_model_list(page) from err
        if self._provider == "azure":  # It lists what could be deployed, not what is.
            return {name: {} for name in azure.deployments(self._address)}
        return listed

    async def async_try(self, path: str, body: Body) -> None:
        """Send a request for the sake of its refusal."""
        with _translate_errors():
            await self._sdk.post(
                path, cast_to=bytes, body=body, options=self._options(_LIST_SECONDS, {})
            )

    async def async_embed(self, model: str, texts: Sequence[str]) -> list[list[float]]:
        """Return a vector for each text."""
        body = {"model": model, "input": list(texts), "encoding_format": "float"}
        try:
            with _translate_errors():
                raw = await self._sdk.post(
                    self._url("/embeddings", model),
                    cast_to=bytes,
                    body=body,
                    options=self._options(_HOSTED_SECONDS, {}),
                )
            answer: Any = json_loads(raw)
            in_order = sorted(answer["data"], key=lambda one: one.get("index", 0))
            return [one["embedding"] for one in in_order]
        except (AttributeError, KeyError, TypeError, ValueError) as err:
            raise ProviderError(Failure.STREAM_BROKEN) from err

    async def async_post(self, path: str, request: ModelRequest, body: Body) -> Any:
        """Return the HTTP response to a request, with its body still to be read."""
        options = request.options
        quick = self._hosted and options.reasoning_effort not in _SLOW_EFFORTS
        payload = Payload(body)
        headers = dict(payload.headers)
        if self._provider == "xai" and request.cache_key:
            headers["x-grok-conv-id"] = request.cache_key
        with _translate_errors():
            stream = await self._sdk.post(
                self._url(path, options.model),
                cast_to=object,
                content=payload.content,
                options=self._options(
                    _HOSTED_SECONDS if quick else _SLOW_SECONDS, headers
                ),
                stream=True,
                stream_cls=openai.AsyncStream[object],
            )
        return stream.response

    def _url(self, path: str, model: str | None = None) -> str:
        """Return a path, or its place in Azure's dated API, which lacks Responses."""
        if not self._azure_version or path == "/responses":
            return path
        root = azure.api_root(self._address, dated=True)
        if model is not None:
            root += f"/deployments/{quote(model, safe='')}"
        return f"{root}{path}?api-version={quote(self._azure_version, safe='')}"

    def _options(
        self, seconds: float, headers: Mapping[str, str]
    ) -> openai.RequestOptions:
        return {
            "timeout": openai.Timeout(seconds, connect=_CONNECT_SECONDS),
            "headers": {**self._headers, **headers},
        }


@contextmanager
def _translate_errors() -> Iterator[None]:
    try:
        yield
    except openai.APIStatusError as err:
        raise error_from_response(err.response, err.body) from err
    except (openai.OpenAIError, httpx.HTTPError) as err:
        raise error_from_transport(err) from err
