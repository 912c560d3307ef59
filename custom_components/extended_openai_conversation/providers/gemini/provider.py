"""The Gemini adapter."""

from collections.abc import AsyncGenerator, Mapping, Sequence
from contextlib import aclosing
from functools import partial
from typing import Any, override

from ..base import Event, ModelFacts, ModelOptions, ModelRequest, Provider
from ..fallbacks import Body, FallbackSender
from ..http.sse import read_reply
from .body import build_body
from .client import GeminiClient
from .fallbacks import FALLBACKS, for_model
from .stream import GeminiStream


class GeminiProvider(Provider):
    """Talks to Google's generateContent."""

    def __init__(self, connection: Mapping[str, Any], http_client: Any) -> None:
        """Build the client."""
        self._client = GeminiClient(connection, http_client)
        self._sender = FallbackSender(FALLBACKS)
        self._contexts: dict[str, int | None] = {}

    @override
    async def async_list_models(self) -> list[str]:
        self._contexts = await self._client.async_list_models()
        return sorted(self._contexts)

    @override
    async def async_describe(self, options: ModelOptions) -> ModelFacts:
        name = options.model.removeprefix("models/")
        return ModelFacts(context=self._contexts.get(name))

    @override
    async def async_embed(self, model: str, texts: Sequence[str]) -> list[list[float]]:
        return await self._client.async_embed(model, texts)

    @override
    def stream(self, request: ModelRequest) -> AsyncGenerator[Event]:
        body = for_model(request.options.model, build_body(request))
        return self._sender.stream(request.options, body, partial(self._send, request))

    async def _send(self, request: ModelRequest, body: Body) -> AsyncGenerator[Event]:
        response = await self._client.async_generate(request.options.model, body)
        async with aclosing(read_reply(response, GeminiStream(request))) as events:
            async for event in events:
                yield event
