"""Turn the chat log into the messages of a request."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from homeassistant.components.conversation import (
    AssistantContent,
    Content,
    ToolResultContent,
    UserContent,
)
from homeassistant.helpers.json import json_dumps

from ...documents.model import Picture
from ...providers.base import (
    AssistantMessage,
    Message,
    ToolCall,
    ToolMessage,
    UserMessage,
)
from ..calls.toolbox import Toolbox

_UNANSWERED = "[That did not get through. Act only on what I ask next.]"


@dataclass(frozen=True, slots=True)
class ReplyState:
    """What the chat log keeps of a reply besides its text."""

    origin: tuple[type, str]
    """The adapter and the model, as no other can use the state."""
    state: Any
    tokens: int
    """The size of the conversation up to here, as the server counted it."""


def to_messages(
    contents: Iterable[Content], toolbox: Toolbox, origin: tuple[type, str]
) -> list[Message]:
    """Return the conversation without its system prompt."""
    messages: list[Message] = []
    for content in contents:
        match content:
            case UserContent():
                message = _user_message(content, toolbox)
                # Many servers refuse two messages of the user in a row.
                if messages and isinstance(unanswered := messages[-1], UserMessage):
                    messages[-1] = UserMessage(
                        f"{unanswered.text}\n\n{_UNANSWERED}\n\n{message.text}",
                        [*unanswered.pictures, *message.pictures],
                    )
                else:
                    messages.append(message)
            case ToolResultContent():
                messages.append(_tool_message(content, toolbox))
            case AssistantContent() if content.content or content.tool_calls:
                messages.append(_assistant_message(content, origin))
    return messages


def _user_message(content: UserContent, toolbox: Toolbox) -> UserMessage:
    if not content.attachments or (attachments := toolbox.attachments) is None:
        return UserMessage(content.content)
    paths = {one: attachments.add_upload(one) for one in content.attachments}
    parts = [content.content, f"[Attached files: {', '.join(paths.values())}]"]
    pictures: list[Picture] = []
    for attachment, path in paths.items():
        if side := toolbox.side_results.get(attachment):
            parts.append(f"[Reading {path} gave: {json_dumps(side.data_with_note())}]")
            pictures += side.pictures
    return UserMessage("\n\n".join(parts), pictures)


def _tool_message(content: ToolResultContent, toolbox: Toolbox) -> ToolMessage:
    call_id, name = content.tool_call_id, content.tool_name
    if side := toolbox.side_results.get(call_id):
        return ToolMessage(
            call_id, name, side.data_with_note(), "error" in side.data, side.pictures
        )
    return ToolMessage(call_id, name, content.result.data, content.result.error)


def _assistant_message(
    content: AssistantContent, origin: tuple[type, str]
) -> AssistantMessage:
    native = content.native
    is_ours = isinstance(native, ReplyState) and native.origin == origin
    calls = [
        ToolCall(call.id, call.tool_name, json_dumps(call.tool_args))
        for call in content.tool_calls or ()
    ]
    return AssistantMessage(
        content.content or "", calls, native.state if is_ours else None
    )
