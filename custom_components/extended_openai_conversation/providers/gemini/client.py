"""The two calls to the Gemini API.

Google's SDK is not used. It takes no ready-made body, so it would encode every
picture on the event loop, and it adds 47 MB of memory.
"""

from collections.abc import Iterator, Mapping
from contextlib import aclosing, contextmanager
import re
from typing import Any
from urllib.parse import quote

import httpx

from homeassistant.const import CONF_API_KEY

from ...const import CONF_BASE_URL
from ..errors import Failure, ProviderError, error_from_response, error_from_transport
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

    async def async_list_models(self) -> list[str]:
        """Return the names of the models that generate content."""
        names: list[str] = []
        query = {"pageSize": "1000"}
        try:
            for _ in range(_MAX_LIST_PAGES):
                page = await self._async_get("models", query)
                names += (
                    model["name"].removeprefix("models/")
                    for model in page.get("models", ())
                    if "generateContent" in model.get("supportedGenerationMethods", ())
                )
                if not page.get("nextPageToken"):
                    break
                query["pageToken"] = page["nextPageToken"]
        except (AttributeError, KeyError, TypeError, ValueError) as err:
            raise ProviderError(Failure.CANNOT_CONNECT) from err
        return sorted(names)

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

    async def async_post(self, model: str, body: Body) -> httpx.Response:
        """Return the HTTP response to a request, with its body still to be read."""
        if not model.startswith(("models/", "tunedModels/")):
            model = f"models/{model}"
        collection, _, name = model.partition("/")
        payload = Payload(body)
        with _translate_errors():
            request = self._http.build_request(
                "POST",
                f"{self._root}/{collection}/{quote(name, safe='')}"
                ":streamGenerateContent?alt=sse",
                headers=self._headers | payload.headers,
                content=payload.content,
                timeout=_STREAM_TIMEOUT,
            )
            response = await self._http.send(request, stream=True)
            await _async_raise_for_status(response)
        return response


async def _async_raise_for_status(response: httpx.Response) -> None:
    if response.is_success:
        return
    async with aclosing(response):
        await response.aread()
    try:
        body = response.json()
    except ValueError:
        body = response.text
    error = error_from_response(response, body)
    # A key that is missing, or that Google has withdrawn as leaked.
    if error.status == httpx.codes.FORBIDDEN and "api key" in error.detail.lower():
        raise ProviderError(Failure.INVALID_AUTH, error.detail, status=error.status)
    raise error
