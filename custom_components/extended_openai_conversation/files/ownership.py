"""Keep a conversation, which may hold private files, to the user who had it.

Home Assistant does so itself from 2026.12. Before that, whoever passes a
conversation's id to any agent continues it.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from inspect import signature

from homeassistant.components.conversation import ChatLog, Content
from homeassistant.core import Context, callback
from homeassistant.exceptions import Unauthorized
from homeassistant.helpers.chat_session import async_get_chat_session

from .conversations import PerConversation

SESSIONS_HAVE_OWNERS = "context" in signature(async_get_chat_session).parameters


@dataclass(slots=True)
class _Owned:
    user_id: str | None = None
    withheld: list[Content] = field(default_factory=list)


_OWNED = PerConversation(_Owned)


@callback
def async_require_owner(context: Context | None) -> None:
    """Give the conversation under way to its first user, and refuse anyone else."""
    if owned := _OWNED.async_get():
        user_id = context.user_id if context else None
        if owned.user_id not in (None, user_id):
            raise Unauthorized(context=context)
        owned.user_id = user_id


@contextmanager
def withholding(chat_log: ChatLog, *, sees_private_files: bool) -> Iterator[None]:
    """Surround a turn. Between turns, keep what may be private out of the chat log.

    The agents of other integrations would hand it to anyone.
    """
    if SESSIONS_HAVE_OWNERS or (owned := _OWNED.async_get()) is None:
        yield
        return
    before = chat_log.content
    chat_log.content = [before[0], *owned.withheld, *before[1:]]
    try:
        yield
    except BaseException:
        chat_log.content = before
        raise
    system, *said = chat_log.content
    if owned.withheld or (sees_private_files and any(map(_may_hold_a_file, said))):
        chat_log.content, owned.withheld = [system], said


def _may_hold_a_file(content: Content) -> bool:
    return content.role == "tool_result" or (
        content.role == "user" and bool(content.attachments)
    )
