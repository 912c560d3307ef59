"""The adapters for servers that have Chat Completions, Responses or both."""

from collections.abc import AsyncGenerator, Callable, Mapping, Sequence
from contextlib import aclosing
from dataclasses import dataclass
from functools import partial
from typing import Any, override

from ...const import LOGGER
from ..base import Event, ModelFacts, ModelOptions, ModelRequest, Provider
from ..errors import Failure, ProviderError
from ..fallbacks import Body, FallbackSender, matches, with_extras
from ..http.sse import ReplyReader, read_reply
from .chat import chat_body
from .chat_stream import ChatStream
from .client import OpenAIClient
from .fallbacks import CHAT_FALLBACKS, RESPONSES_FALLBACKS
from .responses import responses_body
from .responses_stream import ResponsesStream

_NAMES_AN_API = matches(
    r"responses api|v1/responses|chat.?completions? (api|operation|endpoint)"
    r"|requested operation is unsupported"
)
# As llama.cpp, vLLM, OpenRouter, Groq and Mistral name it in their lists.
_CONTEXT_KEYS = (
    *("n_ctx", "max_model_len", "context_length"),
    *("context_window", "max_context_length"),
)
# The `owned_by` of servers that list their models while they work; the last is
# LM Studio's. Others wait with the list, or even break off a reply for it.
_LIST_WHILE_BUSY = ("llamacpp", "vllm", "sglang", "organization_owner")


@dataclass(frozen=True, slots=True)
class _Api:
    path: str
    build_body: Callable[[ModelRequest], Body]
    new_reader: Callable[[ModelRequest], ReplyReader]
    sender: FallbackSender


class ChatProvider(Provider):
    """Uses Chat Completions, and Responses for a model that its server sends there."""

    def __init__(self, connection: Mapping[str, Any], http_client: Any) -> None:
        """Build the client."""
        self._client = OpenAIClient(connection, http_client)
        chat = FallbackSender(CHAT_FALLBACKS)
        responses = FallbackSender(RESPONSES_FALLBACKS)
        self._apis = [
            _Api("/chat/completions", chat_body, ChatStream, chat),
            _Api("/responses", responses_body, ResponsesStream, responses),
        ]
        self._on_second_api: set[str] = set()
        self._listed: dict[str, dict[str, Any]] = {}

    @override
    async def async_list_models(self) -> list[str]:
        self._listed = await self._client.async_list_models()
        return sorted(self._listed)

    @override
    async def async_check_key(self, models: Sequence[str]) -> None:
        body = {"model": next(iter(models), ""), "messages": []}
        await self._client.async_try(self._apis[0].path, body)

    @override
    async def async_describe(self, options: ModelOptions) -> ModelFacts:
        first = next(iter(self._listed.values()), {})
        owner = first.get("owned_by")
        # With one model loaded, llama.cpp answers to any name.
        any_name = owner == "llamacpp" and len(self._listed) == 1
        listed = first if any_name else self._listed.get(options.model, {})
        return ModelFacts(
            context=_context(listed), lists_while_busy=owner in _LIST_WHILE_BUSY
        )

    @override
    async def async_embed(self, model: str, texts: Sequence[str]) -> list[list[float]]:
        return await self._client.async_embed(model, texts)

    @override
    async def stream(self, request: ModelRequest) -> AsyncGenerator[Event]:
        model = request.options.model
        usual, other = self._apis[::-1] if model in self._on_second_api else self._apis
        events = self._stream(usual, request)
        try:
            first = await anext(events)
        except ProviderError as refusal:
            if refusal.failure is not Failure.REFUSED or not _NAMES_AN_API(refusal):
                raise
            LOGGER.debug("Trying %s after a refusal: %s", other.path, refusal.detail)
            events = self._stream(other, request)
            try:
                first = await anext(events)
            except ProviderError as err:
                if err.failure is Failure.REFUSED:
                    raise refusal from err
                raise
            if other is self._apis[1]:
                self._on_second_api.add(model)
            else:
                self._on_second_api.discard(model)
        async with aclosing(events):
            yield first
            async for event in events:
                yield event

    def _stream(self, api: _Api, request: ModelRequest) -> AsyncGenerator[Event]:
        options = request.options
        body = with_extras(api.build_body(request), options.extra_body)
        return api.sender.stream(options, body, partial(self._send, api, request))

    async def _send(
        self, api: _Api, request: ModelRequest, body: Body
    ) -> AsyncGenerator[Event]:
        response = await self._client.async_post(api.path, request, body)
        async with aclosing(read_reply(response, api.new_reader(request))) as events:
            async for event in events:
                yield event


class ResponsesProvider(ChatProvider):
    """Uses Responses, and Chat Completions for a model that its server sends there."""

    def __init__(self, connection: Mapping[str, Any], http_client: Any) -> None:
        """Build the client."""
        super().__init__(connection, http_client)
        self._apis.reverse()


def _context(listed: dict[str, Any]) -> int | None:
    """Return the context that a list of models gives for one of them."""
    fields = listed | meta if isinstance(meta := listed.get("meta"), dict) else listed
    sizes = (fields.get(key) for key in _CONTEXT_KEYS)
    return next((size for size in sizes if isinstance(size, int) and size > 0), None)
