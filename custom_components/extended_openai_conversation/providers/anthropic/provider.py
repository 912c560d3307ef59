"""The adapter for Anthropic's Messages API."""

from collections.abc import AsyncGenerator, Iterator, Mapping, Sequence
from contextlib import aclosing, contextmanager
from functools import partial
from typing import Any, override

import anthropic
import httpx

from homeassistant.const import CONF_API_KEY

from ...const import CONF_BASE_URL, CONF_WORKSPACE_ID
from ..base import Event, ModelFacts, ModelOptions, ModelRequest, Provider
from ..errors import error_from_response, error_from_transport, no_model_list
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
        if workspace := connection.get(CONF_WORKSPACE_ID):
            credentials["anthropic-workspace-id"] = workspace
        self._headers = only_ours(
            self._sdk.default_headers, credentials, anthropic.omit
        )
        self._sender = FallbackSender(FALLBACKS)
        self._contexts: dict[str, int | None] = {}

    @override
    async def async_list_models(self) -> list[str]:
        contexts: dict[str, int | None] = {}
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
                for model in page["data"] or ():
                    contexts[str(model["id"])] = model.get("max_input_tokens")
                if not page.get("has_more"):
                    break
                query["after_id"] = page["last_id"]
        except (KeyError, TypeError, ValueError) as err:
            raise no_model_list() from err
        self._contexts = contexts
        return sorted(contexts)

    @override
    async def async_check_key(self, models: Sequence[str]) -> None:
        with _translate_errors():
            await self._sdk.post(
                "/v1/messages",
                cast_to=bytes,
                body={"model": next(iter(models), ""), "messages": []},
                options={"headers": self._headers, "timeout": _LIST_TIMEOUT_SECONDS},
            )

    @override
    async def async_describe(self, options: ModelOptions) -> ModelFacts:
        return ModelFacts(context=self._contexts.get(options.model))

    @override
    def stream(self, request: ModelRequest) -> AsyncGenerator[Event]:
        send = partial(self._send, request)
        return self._sender.stream(request.options, build_body(request), send)

    async def _send(self, request: ModelRequest, body: Body) -> AsyncGenerator[Event]:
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
        reply = read_reply(stream.response, AnthropicStream(request))
        async with aclosing(reply) as events:
            async for event in events:
                yield event
