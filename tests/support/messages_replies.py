"""Replies of Anthropic's Messages API, for the scripted model server.

server.queue(message(thinking("Hm"), tool_use("read_file", {"path": "a.txt"})))
"""

from itertools import count
import json

from .model_server import MODEL, Json, Reply, sse

# A block is what its start event holds, followed by its deltas.
type Block = list[Json]

_call_ids = count(1)


def text(*pieces: str) -> Block:
    """Return a text block, with one delta for each piece."""
    deltas = [{"type": "text_delta", "text": piece} for piece in pieces]
    return [{"type": "text", "text": ""}, *deltas]


def thinking(*pieces: str, signature: str = "signed") -> Block:
    """Return a thinking block."""
    return [
        {"type": "thinking", "thinking": "", "signature": ""},
        *({"type": "thinking_delta", "thinking": piece} for piece in pieces),
        {"type": "signature_delta", "signature": signature},
    ]


def redacted_thinking(data: str) -> Block:
    """Return thinking that comes encrypted."""
    return [{"type": "redacted_thinking", "data": data}]


def tool_use(name: str, arguments: object = "", call_id: str | None = None) -> Block:
    """Return a call. Arguments that are a string go out as they are."""
    encoded = arguments if isinstance(arguments, str) else json.dumps(arguments)
    half = len(encoded) // 2
    call_id = call_id or f"toolu_{next(_call_ids)}"
    return [
        {"type": "tool_use", "id": call_id, "name": name, "input": {}},
        *(
            {"type": "input_json_delta", "partial_json": piece}
            for piece in ("", encoded[:half], encoded[half:])
        ),
    ]


def events(*blocks: Block, stop_reason: str | None = None, **usage: int) -> list[Json]:
    """Return the events of a whole reply. `usage` has the API's own names."""
    usage = {"input_tokens": 10, "output_tokens": 5} | usage
    head = {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": MODEL,
        "content": [],
        "usage": usage | {"output_tokens": 1},
    }
    made: list[Json] = [{"type": "message_start", "message": head}, {"type": "ping"}]
    for index, (start, *deltas) in enumerate(blocks):
        made += [
            {"type": "content_block_start", "index": index, "content_block": start},
            *(
                {"type": "content_block_delta", "index": index, "delta": delta}
                for delta in deltas
            ),
            {"type": "content_block_stop", "index": index},
        ]
    calls = any(block[0]["type"] == "tool_use" for block in blocks)
    end = {
        "type": "message_delta",
        "delta": {"stop_reason": stop_reason or ("tool_use" if calls else "end_turn")},
        "usage": {"input_tokens": None, "output_tokens": usage["output_tokens"]},
    }
    return [*made, end, {"type": "message_stop"}]


def stream(*these: Json, broken: bool = False) -> Reply:
    """Stream events, each under its name."""
    return Reply([sse(event, event["type"]) for event in these], broken=broken)


def message(*blocks: Block, stop_reason: str | None = None, **usage: int) -> Reply:
    """Stream a whole reply."""
    return stream(*events(*blocks, stop_reason=stop_reason, **usage))


def error(words: str, kind: str = "invalid_request_error") -> Json:
    """Return an error, as a body or as an event."""
    return {"type": "error", "error": {"type": kind, "message": words}}


def http_error(status: int, words: str, kind: str = "invalid_request_error") -> Reply:
    """Fail with a status and an error body."""
    return Reply(body=error(words, kind), status=status)
