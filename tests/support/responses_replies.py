"""Replies in the format of the Responses API, for the scripted model server.

server.queue(response(reasoning("state"), call("ping")), text("Done"))
"""

from collections.abc import Iterator
from itertools import count
import json
from typing import Any

from .model_server import MODEL, Json, Reply, sse

_ids = count(1)


def message(*pieces: str, **fields: Any) -> Json:
    """Return a message, which is streamed in these pieces."""
    parts = [{"type": "output_text", "text": one, "annotations": []} for one in pieces]
    return {
        "type": "message",
        "id": f"msg_{next(_ids)}",
        "role": "assistant",
        "status": "completed",
        "content": parts,
    } | fields


def reasoning(encrypted_content: str | None, *summaries: str) -> Json:
    """Return a reasoning item."""
    return {
        "type": "reasoning",
        "id": f"rs_{next(_ids)}",
        "summary": [{"type": "summary_text", "text": one} for one in summaries],
        "encrypted_content": encrypted_content,
    }


def call(name: str, arguments: object = "{}", call_id: str | None = None) -> Json:
    """Return one tool call. Arguments that are a string go out as they are."""
    return {
        "type": "function_call",
        "id": f"fc_{next(_ids)}",
        "call_id": call_id or f"call_{next(_ids)}",
        "name": name,
        "arguments": arguments if isinstance(arguments, str) else json.dumps(arguments),
        "status": "completed",
    }


def whole(
    *items: Json, tokens: tuple[int, int, int] = (0, 0, 0), **fields: Any
) -> Json:
    """Return a response object. `tokens` are the input, cached and output ones."""
    given, cached, output = tokens
    return {
        "id": "resp_1",
        "object": "response",
        "created_at": 0,
        "model": MODEL,
        "status": "completed",
        "error": None,
        "incomplete_details": None,
        "output": list(items),
        "parallel_tool_calls": True,
        "tool_choice": "auto",
        "tools": [],
        "usage": {
            "input_tokens": given,
            "input_tokens_details": {"cached_tokens": cached},
            "output_tokens": output,
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": given + output,
        },
    } | fields


def events(*items: Json, **fields: Any) -> list[Json]:
    """Return the events of a response. `fields` are those of `whole`."""
    end = whole(*items, **fields)
    start = end | {"status": "in_progress", "output": [], "usage": None, "error": None}
    return [
        {"type": "response.created", "response": start},
        *(
            event | {"output_index": index}
            for index, item in enumerate(items)
            for event in _item_events(item)
        ),
        {"type": f"response.{end['status']}", "response": end},
    ]


def _item_events(item: Json) -> Iterator[Json]:
    if item["type"] == "message":
        empty: Json = {"content": []}
        kind, pieces = "output_text", [part["text"] for part in item["content"]]
    elif item["type"] == "reasoning":
        empty = {"summary": [], "encrypted_content": "partial"}
        kind = "reasoning_summary_text"
        pieces = [part["text"] for part in item["summary"]]
    else:
        empty = {"arguments": ""}
        kind, pieces = "function_call_arguments", [item["arguments"]]
    yield {"type": "response.output_item.added", "item": item | empty}
    for piece in pieces:
        yield {"type": f"response.{kind}.delta", "item_id": item["id"], "delta": piece}
    yield {"type": "response.output_item.done", "item": item}


def stream(*given: Json, broken: bool = False) -> Reply:
    """Stream these events, each under its name."""
    numbered = (one | {"sequence_number": at} for at, one in enumerate(given))
    return Reply([sse(one, one["type"]) for one in numbered], broken=broken)


def response(*items: Json, **fields: Any) -> Reply:
    """Stream a response with these items."""
    return stream(*events(*items, **fields))


def text(*pieces: str, **fields: Any) -> Reply:
    """Stream an answer, one event for each piece."""
    return response(message(*pieces), **fields)
