"""Write a conversation as the Messages API takes it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
import re
from typing import Any

from homeassistant.helpers.json import json_bytes, json_dumps
from homeassistant.util.json import json_loads

from ...documents.model import Picture
from ..base import AssistantMessage, Message, ToolMessage, UserMessage
from ..http.encoding import Base64

type ContentBlock = dict[str, Any]
type Outline = list[tuple[int, int]]

CACHED = {"cache_control": {"type": "ephemeral"}}
THINKING_TYPES = ("thinking", "redacted_thinking")

_NOT_IN_NAMES = re.compile(r"[^a-zA-Z0-9_-]")
_MAX_NAME_CHARS = 128


@dataclass(frozen=True, slots=True)
class ThinkingReplay:
    """A reply with thinking in it, which has to go back in its own order."""

    blocks: Sequence[ContentBlock]
    outline: Outline
    """Of its request. Thinking is void once anything before it has been trimmed."""


def outline_of(messages: Iterable[Message]) -> Outline:
    """Return what changes when messages lose pictures or text, or are left out."""
    return [
        (
            len(one.pictures),
            len(json_bytes(one.data)) if isinstance(one, ToolMessage) else 0,
        )
        for one in messages
        if not isinstance(one, AssistantMessage)
    ]


def to_turns(messages: Sequence[Message]) -> list[dict[str, Any]]:
    """Return turns of alternating roles, marked for the prompt cache."""
    questions = [at for at, one in enumerate(messages) if isinstance(one, UserMessage)]
    last = len(messages) - 1
    # What follows a question changes when its turn ends and the thinking goes, so
    # the cache is also asked for everything up to that question.
    cached = {last, max((at for at in questions if at < last), default=last)}
    turns: list[dict[str, Any]] = []
    for at, message in enumerate(messages):
        if isinstance(message, AssistantMessage):
            # Thinking is signed with all before it, which changes between turns.
            replay: ThinkingReplay | None = message.native
            if replay and (
                at < questions[-1] or replay.outline != outline_of(messages[:at])
            ):
                replay = None
            role, blocks = "assistant", _assistant_blocks(message, replay)
        else:
            role, blocks = "user", _user_blocks(message)
            if at in cached:
                blocks[-1] |= CACHED
        if turns and turns[-1]["role"] == role:
            turns[-1]["content"] += blocks
        elif blocks:
            turns.append({"role": role, "content": blocks})
    return turns


def text_blocks(text: str) -> list[ContentBlock]:
    """Return a text as one block, or as none, since a blank one is refused."""
    return [{"type": "text", "text": text}] if text.strip() else []


def _user_blocks(message: UserMessage | ToolMessage) -> list[ContentBlock]:
    pictures = [_picture_block(picture) for picture in message.pictures]
    if isinstance(message, UserMessage):
        return pictures + text_blocks(message.text) or text_blocks("(nothing said)")
    return [
        {
            "type": "tool_result",
            "tool_use_id": _escape(message.call_id),
            "content": text_blocks(json_dumps(message.data)) + pictures,
            "is_error": message.error,
        }
    ]


def _picture_block(picture: Picture) -> ContentBlock:
    data = Base64(picture.data)
    source = {"type": "base64", "media_type": picture.mime_type, "data": data}
    return {"type": "image", "source": source}


def _assistant_blocks(
    message: AssistantMessage, replay: ThinkingReplay | None
) -> list[ContentBlock]:
    calls = (
        {
            "type": "tool_use",
            "id": _escape(call.id),
            "name": _escape(call.name)[:_MAX_NAME_CHARS],
            "input": json_loads(call.arguments),
        }
        for call in message.calls
    )
    if replay is None:
        return [*text_blocks(message.text), *calls]
    blocks: list[ContentBlock] = []
    for block in replay.blocks:
        if block["type"] == "tool_use":
            blocks.append(next(calls))  # It may have been given a new id.
        elif block["type"] == "text":
            blocks += text_blocks(block["text"])
        else:
            blocks.append(block)
    return blocks


def _escape(name: str) -> str:
    """Make another provider's id or name acceptable, and keep it distinct."""
    return _NOT_IN_NAMES.sub(lambda match: f"_{ord(match[0]):x}", name)
