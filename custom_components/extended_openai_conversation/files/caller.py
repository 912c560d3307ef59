"""On whose behalf files are used."""

from dataclasses import dataclass
from typing import Any, Self

from homeassistant.core import Context, HomeAssistant

from ..const import DEFAULT_PAGE_SIZE
from .attachments import Attachments


@dataclass(frozen=True, slots=True, kw_only=True)
class Caller:
    """A user, automation or voice satellite, and the agent that acts for it."""

    context: Context
    is_admin: bool
    """True only for a logged-in administrator. Satellites have no user."""
    user_name: str | None
    agent_id: str | None = None
    attachments: Attachments | None = None
    page_size: int = DEFAULT_PAGE_SIZE
    vision: bool = False
    chooses_urls: bool = False
    """The arguments come from a person or an automation, not from a model."""

    @classmethod
    async def async_create(
        cls, hass: HomeAssistant, context: Context | None, **details: Any
    ) -> Self:
        """Look up the user behind a context."""
        context = context or Context()
        user = context.user_id and await hass.auth.async_get_user(context.user_id)
        return cls(
            context=context,
            is_admin=bool(user and user.is_admin),
            user_name=user.name if user else None,
            **details,
        )
