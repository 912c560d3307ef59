"""Replies in Gemini's format, for the scripted model server."""

import json
from typing import Any

from .model_server import MODEL, Json, Reply


def chunk(*parts: Json, finish_reason: str | None = None, **counts: int) -> Json:
    """Return one chunk, with token counts such as `promptTokenCount=9`."""
    candidate: Json = {"content": {"role": "model", "parts": list(parts)}, "index": 0}
    if finish_reason:
        candidate["finishReason"] = finish_reason
    usage = {"promptTokenCount": 1} | counts
    return {"candidates": [candidate], "usageMetadata": usage, "modelVersion": MODEL}


def parts(*items: Json, finish_reason: str = "STOP", **counts: int) -> Reply:
    """Stream one chunk for each part, then one with the reason and the counts."""
    last = chunk({"text": ""}, finish_reason=finish_reason, **counts)
    events = [*map(chunk, items), last]
    return Reply([f"data: {json.dumps(event)}\r\n\r\n".encode() for event in events])


def text(*pieces: str, **ending: Any) -> Reply:
    """Stream an answer, one chunk for each piece."""
    return parts(*({"text": piece} for piece in pieces), **ending)


def call(
    name: str,
    arguments: Json | None = None,
    call_id: str | None = None,
    signature: str | None = None,
) -> Json:
    """Return the part that calls a tool."""
    made = {"name": name, "args": arguments, "id": call_id}
    part = {"functionCall": {k: v for k, v in made.items() if v is not None}}
    return part | ({"thoughtSignature": signature} if signature else {})


def model(name: str, *methods: str) -> Json:
    """Return the description of a model."""
    return {
        "name": f"models/{name}",
        "supportedGenerationMethods": list(methods or ["generateContent"]),
    }


def models(*names: str) -> Reply:
    """Return a list of models that generate content."""
    return Reply(body={"models": [model(name) for name in names]})


def http_error(status: int, message: str = "Scripted failure") -> Reply:
    """Fail with Google's error body."""
    return Reply(body={"error": {"code": status, "message": message}}, status=status)
