"""Write a request as the body of the Responses API, which is to store nothing."""

from collections.abc import Iterator, Sequence

from homeassistant.helpers.json import json_dumps

from ...documents.model import Picture
from ..base import AssistantMessage, Message, ModelRequest, ToolMessage, UserMessage
from ..fallbacks import Body
from ..http.encoding import data_url
from .responses_stream import CALL
from .schemas import function, output_format

_RESULT = "function_call_output"


def responses_body(request: ModelRequest) -> Body:
    """Return the body of a request."""
    options = request.options
    body = {
        "model": options.model,
        "instructions": request.system,
        "input": [item for message in request.messages for item in _items(message)],
        "stream": True,
        "store": False,
        "include": ["reasoning.encrypted_content"],
        "prompt_cache_key": request.cache_key or None,
        "max_output_tokens": options.max_tokens,
        "temperature": options.temperature,
        "top_p": options.top_p,
    }
    if options.reasoning_effort:
        body["reasoning"] = {"effort": options.reasoning_effort}
    if request.tools:
        # Left to itself, this API makes every parameter of a tool required.
        body["tools"] = [
            {"type": "function", **function(tool), "strict": False}
            for tool in request.tools
        ]
        if request.must_answer:
            body["tool_choice"] = "none"
    if schema := request.output_schema:
        body["text"] = {"format": {"type": "json_schema", **output_format(schema)}}
    return body


def _items(message: Message) -> Iterator[Body]:
    match message:
        case UserMessage(text, pictures):
            yield _user(_content(text, pictures))
        case ToolMessage():
            output = _content(json_dumps(message.data), message.pictures)
            yield {"type": _RESULT, "call_id": message.call_id, "output": output}
        case AssistantMessage():
            yield from _replay(message)


def _user(content: str | list[Body]) -> Body:
    return {"type": "message", "role": "user", "content": content}


def _content(text: str, pictures: Sequence[Picture]) -> str | list[Body]:
    if not pictures:
        return text
    return [
        {"type": "input_text", "text": text},
        *(
            {"type": "input_image", "image_url": data_url(picture), "detail": "auto"}
            for picture in pictures
        ),
    ]


def _replay(message: AssistantMessage) -> Iterator[Body]:
    """Yield a reply's items in their order, with the calls as they were run."""
    calls = (
        {"type": CALL, "call_id": c.id, "name": c.name, "arguments": c.arguments}
        for c in message.calls
    )
    if message.native and isinstance(message.native, list):
        for item in message.native:
            yield next(calls) if item["type"] == CALL else item
    elif message.text:
        yield {"type": "message", "role": "assistant", "content": message.text}
    yield from calls
