"""Tell the user why a turn has no answer."""

from homeassistant.components.conversation import (
    AssistantContent,
    ChatLog,
    ConversationInput,
)
from homeassistant.exceptions import HomeAssistantError

from ...helpers.wording import async_word_error
from .output import Audience, ReplyFilter


async def async_explain(
    error: HomeAssistantError, user_input: ConversationInput, chat_log: ChatLog
) -> str:
    """Return the speech for an error, which stays out of the chat log.

    What is in the log would be sent to the model later, as its own words.
    """
    audience = Audience.of(user_input, chat_log)
    output = ReplyFilter(audience)
    words = await async_word_error(chat_log.hass, error, user_input.language)
    speech = output.feed(words) + output.finish()
    has_dialog = audience is not Audience.VOICE and user_input.context.user_id
    if chat_log.delta_listener and not has_dialog and _has_spoken(chat_log):
        # Once speech has begun, Assist speaks only what is streamed. A chat dialog
        # would show the error twice.
        chat_log.delta_listener(chat_log, {"content": f" {speech}"})
    if not isinstance(chat_log.content[-1], AssistantContent):
        # Unless the log ends with a reply, Assist adds the error to it as one.
        chat_log.async_add_assistant_content_without_tools(
            AssistantContent(user_input.agent_id)
        )
    return speech


def _has_spoken(chat_log: ChatLog) -> bool:
    """Return whether the model has said anything since the user's message."""
    for content in reversed(chat_log.content):
        if content.role == "user":
            break
        if isinstance(content, AssistantContent) and content.content:
            return True
    return False
