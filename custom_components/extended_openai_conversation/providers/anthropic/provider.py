"""The adapter for Anthropic's Messages API."""

from collections.abc import AsyncGenerator, Iterator, Mapping
from contextlib import aclosing, contextmanager
from typing import Any, override

import anthropic
import httpx

from homeassistant.const import CONF_API_KEY

from ...const import CONF_BASE_URL
from ..base import Event, ModelRequest, Provider
from ..errors import Failure, ProviderError, error_from_response, error_from_transport
from ..fallbacks import Body, FallbackSender
from ..http.encoding import Payload
from ..http.headers import only_ours
from ..http.sse import read_reply
from . import ANTHROPIC_URL
from .body import build_body
from .fallbacks import FALLBACKS
from .stream import AnthropicStream

_LIST_TIMEOUT_SECONDS = 10
_MAX_LIST_PAGES = 10
# Anthropic pings while a model thinks, so a silence this long is a dead connection.
_HOSTED_TIMEOUT = anthropic.Timeout(60, connect=5)
# A model on a small computer can read a long prompt for minutes before it answers.
_OTHER_TIMEOUT = anthropic.Timeout(600, connect=5)


@contextmanager
def _translate_errors() -> Iterator[None]:
    try:
        yield
    except anthropic.APIStatusError as err:
        raise error_from_response(err.response, err.body) from err
    except (anthropic.AnthropicError, httpx.HTTPError) as err:
        raise error_from_transport(err) from err


class AnthropicProvider(Provider):
    """Talks to Anthropic, or to any server that has /v1/messages."""

    def __init__(self, connection: Mapping[str, Any], http_client: Any) -> None:
        """Build the client."""
        url = connection[CONF_BASE_URL].rstrip("/").removesuffix("/v1")
        hosted = url == ANTHROPIC_URL
        self._sdk = anthropic.AsyncAnthropic(
            # Without a key the SDK would look in the environment and on disk.
            api_key=connection.get(CONF_API_KEY) or "none",
            base_url=url,
            http_client=http_client,
            timeout=_HOSTED_TIMEOUT if hosted else _OTHER_TIMEOUT,
            max_retries=0,
        )
        credentials = {
            name: str(value) for name, value in self._sdk.auth_headers.items()
        }
        self._headers = only_ours(
            self._sdk.default_headers, credentials, anthropic.omit
        )
        self._sender = FallbackSender(FALLBACKS)

    @override
    async def async_list_models(self) -> list[str]:
        names: set[str] = set()
        query: dict[str, object] = {"limit": 1000}
        try:
            for _ in range(_MAX_LIST_PAGES):
                with _translate_errors():
                    page: Any = await self._sdk.get(
                        "/v1/models",
                        cast_to=object,
                        options={
                            "headers": self._headers,
                            "params": query,
                            "timeout": _LIST_TIMEOUT_SECONDS,
                        },
                    )
                names.update(str(model["id"]) for model in page["data"] or ())
                if not page.get("has_more"):
                    break
                query["after_id"] = page["last_id"]
        except (KeyError, TypeError, ValueError) as err:
            raise ProviderError(Failure.CANNOT_CONNECT) from err
        return sorted(names)

    @override
    async def stream(self, request: ModelRequest) -> AsyncGenerator[Event]:
        response = await self._sender.async_send(
            request.options.model, build_body(request), self._async_post
        )
        async with aclosing(read_reply(response, AnthropicStream(request))) as events:
            async for event in events:
                yield event

    async def _async_post(self, body: Body) -> Any:
        """Return the HTTP response to a request, with its body still to be read."""
        payload = Payload(body)
        with _translate_errors():
            stream = await self._sdk.post(
                "/v1/messages",
                cast_to=object,
                content=payload.content,
                options={"headers": {**self._headers, **payload.headers}},
                stream=True,
                stream_cls=anthropic.AsyncStream[object],
            )
        return stream.response
