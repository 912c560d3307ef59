"""What becomes of a model's words on their way to a person."""

from enum import Enum, auto

from homeassistant.components.conversation import ChatLog, ConversationInput

from .remote_images import RemoteImageFilter
from .spoken import SpokenFilter


class Audience(Enum):
    """Who gets a turn's words."""

    PROGRAM = auto()
    """An AI task's caller, which gets them untouched."""
    SCREEN = auto()
    ASSIST = auto()
    """Assist's dialog, which shows them and may speak them."""
    VOICE = auto()

    @classmethod
    def of(cls, user_input: ConversationInput, chat_log: ChatLog) -> Audience:
        """Return who gets the answer to a message."""
        device, user = user_input.device_id, user_input.context.user_id
        # A phone's app has a device too, but also a user.
        if user_input.satellite_id or (device and not user):
            return cls.VOICE
        return cls.ASSIST if chat_log.delta_listener or device else cls.SCREEN


class ReplyFilter:
    """Filters the messages of one turn for their audience, as they are streamed."""

    def __init__(self, audience: Audience) -> None:
        """Start at the first message."""
        self._audience = audience
        self._images = RemoteImageFilter()
        self._spoken = self._new_spoken()

    def _new_spoken(self) -> SpokenFilter | None:
        if self._audience not in (Audience.ASSIST, Audience.VOICE):
            return None
        return SpokenFilter(voice_only=self._audience is Audience.VOICE)

    def feed(self, text: str) -> str:
        """Return what can be passed on now."""
        if self._audience is Audience.PROGRAM:
            return text
        # Images come last, since taking markup out can join one together.
        return self._images.feed(self._spoken.feed(text) if self._spoken else text)

    def finish(self, *, more_follows: bool = False) -> str:
        """Return the rest of a message."""
        rest = self._spoken.feed("", final=True) if self._spoken else ""
        self._spoken = self._new_spoken()
        return self._images.feed(rest) + self._images.finish(more_follows=more_follows)
