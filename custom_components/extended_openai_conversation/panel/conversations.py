"""Keep the page's conversations going. Home Assistant ends one after five minutes."""

from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from typing import NamedTuple

from homeassistant.components import conversation
from homeassistant.core import CALLBACK_TYPE, Context, HomeAssistant, callback
from homeassistant.exceptions import Unauthorized
from homeassistant.helpers.event import async_track_time_interval
from homeassistant.util import dt as dt_util

from ..files import Access, FileError, Source, async_get_attachments
from ..services.ask import open_session

KEPT_FOR = timedelta(hours=1)
_TOUCH_INTERVAL = timedelta(minutes=2)
# Each may hold a large attachment on disk.
_MAX_KEPT = 10


class _Kept(NamedTuple):
    context: Context
    until: datetime


class Conversations:
    """The conversations that a user may come back to."""

    def __init__(self, hass: HomeAssistant) -> None:
        """Start with none."""
        self._hass = hass
        self._kept: dict[str, _Kept] = {}
        self._stop: CALLBACK_TYPE | None = None

    @callback
    def async_keep(self, conversation_id: str, context: Context) -> None:
        """Keep a conversation that has just had a turn."""
        self._kept.pop(conversation_id, None)
        self._kept[conversation_id] = _Kept(context, dt_util.utcnow() + KEPT_FOR)
        if len(self._kept) > _MAX_KEPT:
            del self._kept[next(iter(self._kept))]
        self._stop = self._stop or async_track_time_interval(
            self._hass, self._touch, _TOUCH_INTERVAL, cancel_on_shutdown=True
        )

    @callback
    def async_end(self, conversation_id: str) -> None:
        """Leave a conversation to Home Assistant, which ends it in a few minutes."""
        self._kept.pop(conversation_id, None)

    @callback
    def async_require(self, conversation_id: str, context: Context) -> None:
        """Refuse a conversation that has ended, since the model has forgotten it."""
        kept = self._kept.get(conversation_id)
        if not (
            kept
            and kept.context.user_id == context.user_id
            and self._goes_on(conversation_id, kept)
        ):
            raise FileError("conversation_ended", "")

    @callback
    def async_with_attachments(self, access: Access, conversation_id: str) -> Access:
        """Return an access that reaches a conversation's attachments."""
        hass, context = self._hass, access.caller.context
        self.async_require(conversation_id, context)
        with (
            open_session(hass, conversation_id, context) as session,
            conversation.async_get_chat_log(hass, session),
        ):
            attachments = async_get_attachments()
        sources = frozenset({Source.ATTACHMENT})
        return replace(access, sources=sources, attachments=attachments)

    def _goes_on(self, conversation_id: str, kept: _Kept) -> bool:
        """Return whether a conversation goes on. Opening its session prolongs it."""
        goes_on = False
        if dt_util.utcnow() < kept.until:
            with (
                suppress(Unauthorized),
                open_session(self._hass, conversation_id, kept.context) as session,
            ):
                goes_on = session.conversation_id == conversation_id
        return goes_on

    @callback
    def _touch(self, _: datetime) -> None:
        self._kept = {
            key: kept for key, kept in self._kept.items() if self._goes_on(key, kept)
        }
        if not self._kept and self._stop:
            self._stop()
            self._stop = None
