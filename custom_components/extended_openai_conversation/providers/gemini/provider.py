"""The Gemini adapter."""

from collections.abc import AsyncGenerator, Mapping
from contextlib import aclosing
from functools import partial
from typing import Any, override

from ..base import Event, ModelRequest, Provider, Usage
from ..errors import Failure, ProviderError
from ..fallbacks import FallbackSender
from ..http.sse import read_events
from .body import build_body
from .client import GeminiClient
from .fallbacks import FALLBACKS, for_model
from .stream import GeminiStream

# Google withholds a malformed tool call, and a second try usually gives a good one.
_TRIES = 2


class GeminiProvider(Provider):
    """Talks to Google's generateContent."""

    def __init__(self, connection: Mapping[str, Any], http_client: Any) -> None:
        """Build the client."""
        self._client = GeminiClient(connection, http_client)
        self._sender = FallbackSender(FALLBACKS)

    @override
    async def async_list_models(self) -> list[str]:
        return await self._client.async_list_models()

    @override
    async def stream(self, request: ModelRequest) -> AsyncGenerator[Event]:
        model = request.options.model
        body = for_model(model, build_body(request))
        # A model that refuses one effort may well take another.
        model_and_effort = f"{model} {request.options.reasoning_effort}"
        spent = Usage()
        for _ in range(_TRIES):
            response = await self._sender.async_send(
                model_and_effort, body, partial(self._client.async_post, model)
            )
            reply = GeminiStream(request, spent)
            async with aclosing(read_events(response)) as batches:
                async for batch in batches:
                    for event in reply.feed(batch):
                        yield event
            if not reply.has_bad_call:
                for last in reply.finish():
                    yield last
                return
            if reply.has_text:  # It would be said twice.
                break
            spent = reply.usage
        raise ProviderError(
            Failure.ROUND_LIMIT if request.must_answer else Failure.STREAM_BROKEN,
            usage=reply.usage,
        )
