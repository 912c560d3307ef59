"""The google-genai SDK's client, with the least work for the event loop."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from http import HTTPStatus
import re
from typing import Any, override

from google import genai
from google.genai import errors, types
import httpx

from homeassistant.const import CONF_API_KEY

from ...const import CONF_BASE_URL
from ..errors import Failure, ProviderError, error_from_body
from ..http.encoding import Payload

# The SDK adds the version itself.
_VERSION = re.compile(r"/v1(alpha|beta)?(/openai)?/*$")
_LIST_TIMEOUT = httpx.Timeout(10, connect=5).as_dict()
# A model that thinks may say nothing for a long while.
_STREAM_TIMEOUT = httpx.Timeout(120, connect=5).as_dict()
_ONCE = types.HttpRetryOptions(attempts=1)
_LIST: types.ListModelsConfigDict = {
    "page_size": 1000,
}

_payload: ContextVar[Payload] = ContextVar("payload")
_opened: ContextVar[list[httpx.Response]] = ContextVar("opened")


class _Relay(httpx.AsyncClient):
    """Sends the SDK's requests with Home Assistant's client, and keeps the streams.

    The SDK has no raw response for a stream. It builds a tree of models for each
    event, and leaves the connection open if its reader stops early. It takes no
    ready-made body either.
    """

    def __init__(self, client: httpx.AsyncClient) -> None:
        super().__init__(transport=httpx.AsyncBaseTransport(), trust_env=False)
        self._client = client

    @override
    async def send(
        self, request: httpx.Request, *, stream: bool = False, **_: Any
    ) -> httpx.Response:
        if stream:
            payload = _payload.get()
            request.headers.update(payload.headers)
            request = httpx.Request(
                request.method,
                request.url,
                headers=request.headers,
                content=payload.content,
            )
        request.extensions["timeout"] = _STREAM_TIMEOUT if stream else _LIST_TIMEOUT
        response = await self._client.send(request, stream=stream)
        if stream and response.status_code == HTTPStatus.OK:
            _opened.get().append(response)
            return httpx.Response(HTTPStatus.OK)
        return response


@contextmanager
def _translate_errors() -> Iterator[None]:
    try:
        yield
    except errors.APIError as err:
        error = error_from_body(err.code, err.details)
        # A key that is missing, or that Google has withdrawn as leaked.
        if err.code == HTTPStatus.FORBIDDEN and "api key" in error.detail.lower():
            error = ProviderError(Failure.INVALID_AUTH, error.detail, status=err.code)
        raise error from err
    except UnicodeEncodeError, httpx.LocalProtocolError:
        # No header can carry this key, and the cause would quote it.
        raise ProviderError(Failure.INVALID_AUTH) from None
    except (httpx.ReadTimeout, httpx.WriteTimeout) as err:
        raise ProviderError(Failure.TIMEOUT) from err
    except (httpx.HTTPError, httpx.InvalidURL) as err:
        raise ProviderError(Failure.CANNOT_CONNECT) from err


def _arguments(model: str) -> dict[str, Any]:
    """Return a call, whose body the relay replaces."""
    return {
        "model": model,
        "contents": "Replaced",
        "config": {"automatic_function_calling": {"disable": True}},
    }


def _stand_in(request: httpx.Request) -> httpx.Response:
    models = {"models": [{"name": "model"}]} if request.method == "GET" else None
    return httpx.Response(HTTPStatus.OK, json=models)


class GeminiClient:
    """Sends ready-made JSON, which spares the event loop the SDK's typed models."""

    def __init__(self, connection: Mapping[str, Any], http_client: Any) -> None:
        """Build the client."""
        self._sdk = genai.Client(
            # Left to the SDK, both of these would come from the environment.
            vertexai=False,
            api_key=connection.get(CONF_API_KEY) or "none",
            http_options=types.HttpOptions(
                base_url=_VERSION.sub("", connection[CONF_BASE_URL]),
                retry_options=_ONCE,
                httpx_async_client=_Relay(http_client),
                httpx_client=httpx.Client(transport=httpx.MockTransport(_stand_in)),
            ),
        )
        # The SDK builds its types at first use. These calls have it do so here, in
        # the executor, and reach only the stand-in.
        with _translate_errors():
            self._sdk.models.list(config=_LIST)
            list(self._sdk.models.generate_content_stream(**_arguments("model")))

    async def async_list_models(self) -> list[str]:
        """Return the names of the models that generate content."""
        try:
            with _translate_errors():
                return sorted(
                    [
                        model.name.removeprefix("models/")
                        async for model in await self._sdk.aio.models.list(config=_LIST)
                        if model.name
                        and "generateContent" in (model.supported_actions or ())
                    ]
                )
        except (AttributeError, TypeError, ValueError) as err:
            raise ProviderError(Failure.CANNOT_CONNECT) from err

    async def async_post(self, model: str, body: dict[str, Any]) -> httpx.Response:
        """Return the HTTP response to a request, with its body still to be read."""
        opened: list[httpx.Response] = []
        try:
            with _payload.set(Payload(body)), _opened.set(opened), _translate_errors():
                async for _ in await self._sdk.aio.models.generate_content_stream(
                    **_arguments(model)
                ):
                    pass
        except ValueError as err:  # The SDK checks the name of the model.
            raise ProviderError(Failure.REFUSED, str(err)) from err
        return opened[0]
