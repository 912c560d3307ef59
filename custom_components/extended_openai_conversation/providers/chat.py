"""The Chat Completions adapter."""

from collections.abc import AsyncGenerator, Mapping
from contextlib import aclosing
from typing import Any, override

from homeassistant.helpers.json import json_dumps

from .base import (
    AssistantMessage,
    Event,
    Message,
    Provider,
    Request,
    ToolMessage,
    UserMessage,
)
from .chat_stream import ChatStream, Echo
from .errors import ProviderError
from .openai_client import OpenAIClient
from .sse import read_events


class ChatProvider(Provider):
    """Talks to any server that has /chat/completions."""

    def __init__(self, connection: Mapping[str, Any], http_client: Any) -> None:
        """Build the client."""
        self._client = OpenAIClient(connection, http_client)
        self._renamed_limit: set[str] = set()

    @override
    async def async_list_models(self) -> list[str]:
        return await self._client.async_list_models()

    @override
    async def stream(self, request: Request) -> AsyncGenerator[Event]:
        response = await self._async_post(request)
        reply = ChatStream(request.tools)
        async with aclosing(read_events(response)) as batches:
            async for batch in batches:
                for event in reply.feed(batch):
                    yield event
        for event in reply.finish():
            yield event

    async def _async_post(self, request: Request) -> Any:
        """Send a request, learning which models want another name for the limit."""
        body, model = _body(request), request.options.model
        if model in self._renamed_limit and "max_tokens" in body:
            body["max_completion_tokens"] = body.pop("max_tokens")
        try:
            return await self._client.async_post("/chat/completions", body)
        except ProviderError as err:
            if err.param != "max_tokens" or model in self._renamed_limit:
                raise
        self._renamed_limit.add(model)
        return await self._async_post(request)


def _body(request: Request) -> dict[str, Any]:
    options = request.options
    body = {
        "model": options.model,
        "messages": [
            {"role": "system", "content": request.system},
            *map(_message, request.messages),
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
            {
                "type": "function",
                "function": {
                    "name": tool.name,
                    "description": tool.description,
                    "parameters": tool.parameters,
                },
            }
            for tool in request.tools
        ]
        if request.must_answer:
            body["tool_choice"] = "none"
    body.update(options.extra_body)
    return {key: value for key, value in body.items() if value is not None}


def _message(message: Message) -> dict[str, Any]:
    match message:
        case UserMessage():
            return {"role": "user", "content": message.text}
        case ToolMessage():
            return {
                "role": "tool",
                "tool_call_id": message.call_id,
                "content": json_dumps(message.data),
            }
        case AssistantMessage(calls=[]):
            return {"role": "assistant", "content": message.text}
    echo: Echo = message.native or Echo()
    return {
        "role": "assistant",
        "content": message.text,
        **echo.message,
        "tool_calls": [
            {
                "id": call.id,
                "type": "function",
                "function": {"name": call.name, "arguments": call.arguments},
                **echo.calls.get(position, {}),
            }
            for position, call in enumerate(message.calls)
        ],
    }
