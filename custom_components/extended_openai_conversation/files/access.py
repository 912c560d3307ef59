"""Who uses files, and what one call may reach."""

from dataclasses import dataclass
from enum import StrEnum
import re
from typing import Self

from homeassistant.core import Context, HomeAssistant

from .attachments import Attachments
from .guard.paths import Guard

_SOURCE = re.compile(r"(attachment|kb):|[a-z][a-z0-9+.-]*://", re.IGNORECASE)


class Source(StrEnum):
    """Where a file can come from, besides the disk."""

    ATTACHMENT = "attachment"
    KB = "kb"
    URL = "url"

    @classmethod
    def of(cls, path: str) -> Source | None:
        """Return the source that a path names. None is a local file."""
        if (match := _SOURCE.match(path.lstrip())) is None:
            return None
        return cls(match[1].lower()) if match[1] else cls.URL


def as_local_path(path: str) -> str:
    """Keep the name of a file, such as kb:1, from being taken for a source."""
    return f"./{path}" if Source.of(path) else path


@dataclass(frozen=True, slots=True, kw_only=True)
class Caller:
    """A user, automation or voice satellite, and the agent that acts for it."""

    context: Context
    is_admin: bool
    """True only for a logged-in administrator. Satellites have no user."""
    user_name: str | None = None
    agent_id: str | None = None
    is_browsing: bool = False
    """An administrator looks around on the page, which is no use of a file."""

    @classmethod
    async def async_create(
        cls, hass: HomeAssistant, context: Context | None, agent_id: str | None = None
    ) -> Self:
        """Look up the user behind a context."""
        context = context or Context()
        user = context.user_id and await hass.auth.async_get_user(context.user_id)
        return cls(
            context=context,
            is_admin=bool(user and user.is_admin),
            user_name=user.name if user else None,
            agent_id=agent_id,
        )


@dataclass(frozen=True, slots=True)
class Access:
    """A caller, and the folders and sources that are open to this call."""

    caller: Caller
    guard: Guard
    sources: frozenset[Source]
    attachments: Attachments | None = None
    """None outside a conversation."""
    trusts_urls: bool = False
    """The path comes from a person, an automation or a spec, not from a model."""
