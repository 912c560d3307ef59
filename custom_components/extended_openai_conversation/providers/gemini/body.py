"""Write a request as the body of generateContent, in the form that Gemini 3 takes."""

from collections.abc import Iterable, Sequence
from typing import Any

from homeassistant.helpers.json import json_dumps
from homeassistant.util.json import json_loads

from ...documents.model import Picture
from ..base import AssistantMessage, Message, ModelRequest, ToolMessage, UserMessage
from ..fallbacks import Body
from ..http.encoding import Base64
from .stream import SignedParts

type ContentPart = dict[str, Any]

UNSIGNED = "skip_thought_signature_validator"
"""Google's stand-in for the signature of a call that this model did not make."""

_LEVELS = {"minimal": "MINIMAL", "low": "LOW", "medium": "MEDIUM"}


def build_body(request: ModelRequest) -> Body:
    """Return the body of a request."""
    options = request.options
    config: Body = {
        "maxOutputTokens": options.max_tokens,
        "temperature": options.temperature,
        "topP": options.top_p,
        "thinkingConfig": _thinking(options.reasoning_effort),
    }
    if request.output_schema:
        config["responseMimeType"] = "application/json"
        config["responseJsonSchema"] = request.output_schema
    body: Body = {"contents": _contents(request.messages)}
    if request.system:
        body["systemInstruction"] = {"parts": [{"text": request.system}]}
    if request.tools:
        declarations = [
            {
                "name": tool.name,
                "description": tool.description,
                "parametersJsonSchema": tool.parameters,
            }
            for tool in request.tools
        ]
        body["tools"] = [{"functionDeclarations": declarations}]
        if request.must_answer:
            body["toolConfig"] = {"functionCallingConfig": {"mode": "NONE"}}
    extra = dict(options.extra_body)
    for key in ("generationConfig", "generation_config"):
        config.update(extra.pop(key, None) or {})
    if more_tools := extra.pop("tools", None):  # Such as Google Search.
        body["tools"] = [*body.get("tools", ()), *more_tools]
    return _given(body | extra | {"generationConfig": _given(config)})


def _given(fields: Body) -> Body:
    return {key: value for key, value in fields.items() if value is not None}


def _thinking(effort: str | None) -> Body | None:
    if not effort:
        return None
    if effort == "none":
        return {"thinkingLevel": "MINIMAL"}
    return {"thinkingLevel": _LEVELS.get(effort, "HIGH"), "includeThoughts": True}


def _contents(messages: Sequence[Message]) -> list[Body]:
    contents: list[Body] = []
    ids: dict[str, str | None] = {}
    for message in messages:
        match message:
            case UserMessage():
                # An empty text is refused, in this and in every later request.
                parts = [*_pictures(message.pictures), {"text": message.text or " "}]
                contents.append({"role": "user", "parts": parts})
            case AssistantMessage():
                calls = _calls(message)
                ids = {
                    call.id: part["functionCall"].get("id")
                    for call, part in zip(message.calls, calls, strict=True)
                }
                contents.append({"role": "model", "parts": _text(message) + calls})
            case ToolMessage():
                # All the results of a round have to be in one turn.
                if contents[-1]["role"] == "model":
                    contents.append({"role": "user", "parts": []})
                contents[-1]["parts"].append(_result(message, ids.get(message.call_id)))
    return contents


def _pictures(pictures: Iterable[Picture]) -> list[ContentPart]:
    return [
        {"inlineData": {"mimeType": picture.mime_type, "data": Base64(picture.data)}}
        for picture in pictures
    ]


def _text(message: AssistantMessage) -> list[ContentPart]:
    signed: SignedParts = message.native or SignedParts()
    if not message.text and not signed.signature:
        return []
    return [_given({"text": message.text, "thoughtSignature": signed.signature})]


def _calls(message: AssistantMessage) -> list[ContentPart]:
    if isinstance(message.native, SignedParts):
        return message.native.calls
    parts: list[ContentPart] = [
        {
            "functionCall": {
                "id": call.id,
                "name": call.name,
                "args": json_loads(call.arguments),
            }
        }
        for call in message.calls
    ]
    if parts:
        parts[0]["thoughtSignature"] = UNSIGNED
    return parts


def _result(message: ToolMessage, call_id: str | None) -> ContentPart:
    # As an object it would lose the order of its keys, and a key "$ref" in it would
    # be taken for a reference to a picture.
    response = {"error" if message.error else "output": json_dumps(message.data)}
    return {
        "functionResponse": _given(
            {
                "id": call_id,
                "name": message.name,
                "response": response,
                "parts": _pictures(message.pictures) or None,
            }
        )
    }
