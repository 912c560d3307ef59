"""The openai SDK's client, as the adapters that build on it need it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import openai

from homeassistant.const import CONF_API_KEY
from homeassistant.helpers.json import json_bytes

from ..const import CONF_BASE_URL, CONF_ORGANIZATION
from .errors import Failure, ProviderError, error_from_body

_LIST_TIMEOUT_SECONDS = 10
# A model on a small computer can read a long prompt for minutes before it answers.
_TIMEOUT = openai.Timeout(600, connect=5)


@contextmanager
def _translate_errors() -> Iterator[None]:
    try:
        yield
    except openai.APIStatusError as err:
        raise error_from_body(err.status_code, err.body) from err
    except openai.APITimeoutError as err:
        raise ProviderError(Failure.TIMEOUT) from err
    except openai.OpenAIError as err:
        raise ProviderError(Failure.CANNOT_CONNECT) from err


class OpenAIClient:
    """Sends ready-made JSON, which spares the event loop the SDK's typed models."""

    def __init__(self, connection: Mapping[str, Any], http_client: Any) -> None:
        """Build the client."""
        self._sdk = openai.AsyncOpenAI(
            # Without a key the SDK would send the one in the environment.
            api_key=connection.get(CONF_API_KEY) or "none",
            base_url=connection[CONF_BASE_URL],
            http_client=http_client,
            timeout=_TIMEOUT,
        )
        # Left to the SDK, these would come from the environment too.
        self._sdk.organization = connection.get(CONF_ORGANIZATION)
        self._sdk.project = None
        self._sdk.platform_headers()  # Reads files the first time.

    async def async_list_models(self) -> list[str]:
        """Return the names of the server's models."""
        try:
            with _translate_errors():
                page: Any = await self._sdk.get(
                    "/models",
                    cast_to=object,
                    options={"timeout": _LIST_TIMEOUT_SECONDS, "max_retries": 0},
                )
            models = page if isinstance(page, list) else page["data"] or ()
            return sorted(str(model["id"]) for model in models)
        except (KeyError, TypeError, ValueError) as err:
            raise ProviderError(Failure.CANNOT_CONNECT) from err

    async def async_post(self, path: str, body: dict[str, Any]) -> Any:
        """Return the HTTP response to a request, with its body still to be read."""
        with _translate_errors():
            stream = await self._sdk.post(
                path,
                cast_to=object,
                content=json_bytes(body),
                stream=True,
                stream_cls=openai.AsyncStream[object],
            )
        return stream.response
