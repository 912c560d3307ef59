"""Write a request as the body of Chat Completions."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from homeassistant.helpers.json import json_dumps

from ...documents.model import Picture
from ..base import AssistantMessage, Message, ModelRequest, ToolMessage, UserMessage
from ..fallbacks import Body
from ..http.encoding import data_url
from .chat_stream import ReasoningFields
from .schemas import function, output_format


def chat_body(request: ModelRequest) -> Body:
    """Return the body of a request."""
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
    reasoning = message.native
    if not isinstance(reasoning, ReasoningFields):
        reasoning = ReasoningFields()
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
