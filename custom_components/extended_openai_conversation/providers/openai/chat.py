"""The Chat Completions adapter."""

from collections.abc import AsyncGenerator, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any, override
from urllib.parse import quote

from homeassistant.helpers.json import json_dumps

from ...const import CONF_API_PROVIDER
from ...documents.model import Picture
from ..base import (
    AssistantMessage,
    Event,
    Message,
    ModelRequest,
    Provider,
    ToolMessage,
    UserMessage,
)
from ..fallbacks import Body
from ..http.encoding import data_url
from .chat_stream import ChatStream, ReasoningFields
from .client import OpenAIClient
from .fallbacks import CHAT_FALLBACKS
from .schemas import function, output_format


class ChatProvider(Provider):
    """Talks to any server that has /chat/completions."""

    def __init__(self, connection: Mapping[str, Any], http_client: Any) -> None:
        """Build the client."""
        self._client = OpenAIClient(connection, http_client, CHAT_FALLBACKS)
        self._provider: str = connection[CONF_API_PROVIDER]

    @override
    async def async_list_models(self) -> list[str]:
        return await self._client.async_list_models()

    @override
    def stream(self, request: ModelRequest) -> AsyncGenerator[Event]:
        path, headers = "/chat/completions", {}
        if self._provider == "azure":
            path = f"/deployments/{quote(request.options.model, safe='')}{path}"
        elif self._provider == "xai" and request.cache_key:
            headers["x-grok-conv-id"] = request.cache_key
        reader = ChatStream(request.tools)
        return self._client.stream(
            path, _body(request), request.options, reader, headers
        )


def _body(request: ModelRequest) -> Body:
    options = request.options
    body = {
        "model": options.model,
        "messages": [
            {"role": "system", "content": request.system},
            *_messages(request.messages),
        ],
        "stream": True,
        "stream_options": {"include_usage": True},
        "max_tokens": options.max_tokens,
        "temperature": options.temperature,
        "top_p": options.top_p,
        "reasoning_effort": options.reasoning_effort,
    }
    if request.tools:
        body["tools"] = [
            {"type": "function", "function": function(tool)} for tool in request.tools
        ]
        if request.must_answer:
            body["tool_choice"] = "none"
    if request.output_schema:
        body["response_format"] = {
            "type": "json_schema",
            "json_schema": output_format(request.output_schema),
        }
    return body


def _messages(messages: Sequence[Message]) -> Iterator[Body]:
    """Yield the messages. A result holds only text, so pictures follow its round."""
    for _, run in groupby(messages, type):
        shown: list[Body] = []
        for message in run:
            yield _message(message)
            if isinstance(message, ToolMessage) and message.pictures:
                label = f"Pictures in the result of {message.name} ({message.call_id}):"
                shown += _parts(label, message.pictures)
        if shown:
            yield {"role": "user", "content": shown}


def _parts(text: str, pictures: Sequence[Picture]) -> list[Body]:
    return [
        {"type": "text", "text": text},
        *({"type": "image_url", "image_url": {"url": data_url(p)}} for p in pictures),
    ]


def _message(message: Message) -> Body:
    match message:
        case UserMessage(text, pictures):
            content = _parts(text, pictures) if pictures else text
            return {"role": "user", "content": content}
        case ToolMessage():
            return {
                "role": "tool",
                "tool_call_id": message.call_id,
                "content": json_dumps(message.data),
            }
        case AssistantMessage(calls=[]):
            return {"role": "assistant", "content": message.text}
    reasoning: ReasoningFields = message.native or ReasoningFields()
    return {
        "role": "assistant",
        "content": message.text,
        **reasoning.message,
        "tool_calls": [
            {
                "id": call.id,
                "type": "function",
                "function": {"name": call.name, "arguments": call.arguments},
                **reasoning.calls.get(position, {}),
            }
            for position, call in enumerate(message.calls)
        ],
    }
