"""The Ollama adapter."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncGenerator, Awaitable, Iterator, Mapping, Sequence
from contextlib import aclosing, contextmanager
from functools import partial
from http import HTTPStatus
from typing import Any, cast, override

import httpx
import ollama

from homeassistant.const import CONF_API_KEY
from homeassistant.util.ssl import get_default_context

from ...const import CONF_BASE_URL
from ..base import Event, ModelFacts, ModelOptions, ModelRequest, Provider
from ..errors import (
    Failure,
    ProviderError,
    error_from_body,
    error_from_transport,
    no_model_list,
)
from ..fallbacks import Body, FallbackSender
from . import server_root
from .body import FALLBACKS, build_body
from .context import ContextSize
from .stream import OllamaStream

_LOOKUP_SECONDS = 10
# A model on a small computer can read a long prompt for minutes.
_TIMEOUT = httpx.Timeout(600, connect=5)


@contextmanager
def _translate_errors() -> Iterator[None]:
    try:
        yield
    except ollama.ResponseError as err:
        in_stream = err.status_code < 0
        status = HTTPStatus.OK if in_stream else err.status_code
        raise error_from_body(status, err.error) from err
    except TimeoutError as err:
        raise ProviderError(Failure.TIMEOUT) from err
    except (ConnectionError, httpx.HTTPError) as err:
        raise error_from_transport(err) from err


async def _async_look_up[T](call: Awaitable[T]) -> T:
    try:
        with _translate_errors():
            async with asyncio.timeout(_LOOKUP_SECONDS):
                return await call
    except (TypeError, ValueError) as err:  # Whatever answered is no Ollama.
        raise no_model_list() from err


class OllamaProvider(Provider):
    """Talks to Ollama, and asks it for a context that holds each request."""

    def __init__(self, connection: Mapping[str, Any], http_client: Any) -> None:
        """Build the client. The package takes no HTTP client but its own."""
        root = server_root(connection[CONF_BASE_URL])
        # Without a key the package would send the one in the environment.
        key = connection.get(CONF_API_KEY) or "none"
        self._sdk = ollama.AsyncClient(
            str(root.with_user(None)),
            headers={"Authorization": f"Bearer {key}"},
            auth=(root.user, root.password or "") if root.user else None,
            timeout=_TIMEOUT,
            verify=get_default_context(),
            follow_redirects=False,
            # No connection outlasts its request, so there is nothing to close.
            limits=httpx.Limits(max_keepalive_connections=0),
        )
        self._sender = FallbackSender(FALLBACKS)
        self._contexts: defaultdict[str, ContextSize] = defaultdict(ContextSize)
        self._capabilities: dict[str, list[str] | None] = {}

    @override
    async def async_list_models(self) -> list[str]:
        listed = await _async_look_up(self._sdk.list())
        return sorted(model.model for model in listed.models if model.model)

    @override
    async def async_check_key(self, models: Sequence[str]) -> None:
        # With the name of a real model, Ollama would load it.
        await _async_look_up(self._sdk.chat("no-such-model"))

    @override
    async def async_describe(self, options: ModelOptions) -> ModelFacts:
        shown = await _async_look_up(self._sdk.show(options.model))
        context = self._contexts[options.model]
        context.update(shown)
        can = self._capabilities[options.model] = shown.capabilities
        empty = ModelRequest(options=options, system="", messages=())
        chosen = build_body(empty, can_think=False)["options"].get("num_ctx")
        return ModelFacts(
            context=context.to_plan_for(chosen),
            tools=None if can is None else "tools" in can,
            vision=None if can is None else "vision" in can,
            lists_while_busy=True,
        )

    @override
    async def async_embed(self, model: str, texts: Sequence[str]) -> list[list[float]]:
        try:
            with _translate_errors():
                answer = await self._sdk.embed(model, list(texts), truncate=True)
        except (TypeError, ValueError) as err:
            raise ProviderError(Failure.STREAM_BROKEN) from err
        return [list(vector) for vector in answer.embeddings]

    @override
    async def stream(self, request: ModelRequest) -> AsyncGenerator[Event]:
        options = request.options
        if options.model not in self._capabilities:
            await self.async_describe(options)
        can = self._capabilities[options.model]
        body = build_body(request, can_think=can is None or "thinking" in can)
        loaded = await self._async_loaded_context(options.model)
        size = self._contexts[options.model].to_ask_for(body, loaded)
        body["options"] = body["options"] | {"num_ctx": size}
        reply = self._sender.stream(options, body, partial(self._send, request))
        async with aclosing(reply) as events:
            async for event in events:
                yield event

    async def _async_loaded_context(self, model: str) -> int:
        """Return the context with which a model is in memory, or 0."""
        try:
            running = await _async_look_up(self._sdk.ps())
        except ProviderError as err:
            if err.status:  # A proxy or Ollama's cloud may not have this call.
                return 0
            raise
        names = (model, f"{model}:latest")
        sizes = (
            one.context_length or 0 for one in running.models if one.model in names
        )
        return next(sizes, 0)

    async def _send(self, request: ModelRequest, body: Body) -> AsyncGenerator[Event]:
        reply = OllamaStream(request)
        with _translate_errors():
            chunks = cast(
                "AsyncGenerator[ollama.ChatResponse]",
                await self._sdk.chat(**body, stream=True),
            )
            async with aclosing(chunks):
                try:
                    async for chunk in chunks:
                        for event in reply.feed(chunk):
                            yield event
                except httpx.RemoteProtocolError as err:
                    raise ProviderError(Failure.STREAM_BROKEN) from err
        for event in reply.finish():
            yield event
