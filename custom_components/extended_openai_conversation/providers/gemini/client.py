"""The calls to the Gemini API.

Google's SDK is not used. It takes no ready-made body, so it would encode every
picture on the event loop, and it adds 47 MB of memory.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import aclosing, contextmanager
import re
from typing import Any
from urllib.parse import quote

import httpx

from homeassistant.const import CONF_API_KEY
from homeassistant.util.json import json_loads

from ...const import CONF_BASE_URL
from ..errors import (
    Failure,
    ProviderError,
    error_from_response,
    error_from_transport,
    no_model_list,
)
from ..fallbacks import Body
from ..http.encoding import Payload

_VERSION = re.compile(r"(/v1(alpha|beta)?(/openai)?)?/*$")
_MAX_LIST_PAGES = 10
_LIST_TIMEOUT = httpx.Timeout(10, connect=5)
# A model that thinks may say nothing for a long while.
_STREAM_TIMEOUT = httpx.Timeout(120, connect=5)


@contextmanager
def _translate_errors() -> Iterator[None]:
    try:
        yield
    except UnicodeEncodeError, httpx.LocalProtocolError:
        # No header can carry this key, and the cause would quote it.
        raise ProviderError(Failure.INVALID_AUTH) from None
    except (httpx.HTTPError, httpx.InvalidURL) as err:
        raise error_from_transport(err) from err


class GeminiClient:
    """Sends requests with Home Assistant's HTTP client."""

    def __init__(
        self, connection: Mapping[str, Any], http_client: httpx.AsyncClient
    ) -> None:
        """Keep the address and the key."""
        self._http = http_client
        self._root = _VERSION.sub("/v1beta", connection[CONF_BASE_URL], count=1)
        self._headers = {
            "x-goog-api-key": connection.get(CONF_API_KEY) or "none",
            "Content-Type": "application/json",
        }

    async def async_list_models(self) -> dict[str, int | None]:
        """Return the models that generate content, each with its context."""
        models: dict[str, int | None] = {}
        query = {"pageSize": "1000"}
        try:
            for _ in range(_MAX_LIST_PAGES):
                page = await self._async_get("models", query)
                models |= {
                    model["name"].removeprefix("models/"): model.get("inputTokenLimit")
                    for model in page.get("models", ())
                    if "generateContent" in model.get("supportedGenerationMethods", ())
                }
                if not page.get("nextPageToken"):
                    break
                query["pageToken"] = page["nextPageToken"]
        except (AttributeError, KeyError, TypeError, ValueError) as err:
            raise no_model_list() from err
        return models

    async def async_embed(self, model: str, texts: Sequence[str]) -> list[list[float]]:
        """Return a vector for each text."""
        requests = [
            {"model": _resource(model), "content": {"parts": [{"text": text}]}}
            for text in texts
        ]
        body = {"requests": requests}
        response = await self._async_post(model, "batchEmbedContents", body)
        with _translate_errors():
            async with aclosing(response):
                answer: Any = await response.aread()
        try:
            answer = json_loads(answer)
            return [embedding["values"] for embedding in answer["embeddings"]]
        except (KeyError, TypeError, ValueError) as err:
            raise ProviderError(Failure.STREAM_BROKEN) from err

    async def async_generate(self, model: str, body: Body) -> httpx.Response:
        """Return the HTTP response to a request, with its stream still to be read."""
        return await self._async_post(model, "streamGenerateContent?alt=sse", body)

    async def _async_get(self, path: str, query: Mapping[str, str]) -> Any:
        with _translate_errors():
            response = await self._http.get(
                f"{self._root}/{path}",
                params=query,
                headers=self._headers,
                timeout=_LIST_TIMEOUT,
            )
            await _async_raise_for_status(response)
        return response.json()

    async def _async_post(self, model: str, method: str, body: Body) -> httpx.Response:
        collection, _, name = _resource(model).partition("/")
        payload = Payload(body)
        with _translate_errors():
            request = self._http.build_request(
                "POST",
                f"{self._root}/{collection}/{quote(name, safe='')}:{method}",
                headers=self._headers | payload.headers,
                content=payload.content,
                timeout=_STREAM_TIMEOUT,
            )
            response = await self._http.send(request, stream=True)
            await _async_raise_for_status(response)
        return response


def _resource(model: str) -> str:
    return model if model.startswith(("models/", "tunedModels/")) else f"models/{model}"


async def _async_raise_for_status(response: httpx.Response) -> None:
    if response.is_success:
        return
    async with aclosing(response):
        await response.aread()
    try:
        body = response.json()
    except ValueError:
        body = response.text
    raise error_from_response(response, body)
