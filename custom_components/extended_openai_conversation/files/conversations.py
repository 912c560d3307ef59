"""State that belongs to the conversation under way, and ends with it."""

from collections.abc import Callable
from functools import partial
import weakref

from homeassistant.core import callback
from homeassistant.helpers.chat_session import current_session


class PerConversation[T]:
    """One value for each conversation."""

    def __init__(self, create: Callable[[], T]) -> None:
        """Say how a conversation's value starts."""
        self._create = create
        self._values: dict[int, T] = {}

    @callback
    def async_get(self) -> T | None:
        """Return the value, or None outside a conversation."""
        if (session := current_session.get()) is None:
            return None
        if (key := id(session)) not in self._values:
            self._values[key] = self._create()
            forget = partial(self._values.pop, key, None)
            # Core runs no clean-up for a session whose first turn raises.
            session.async_on_cleanup(weakref.finalize(session, forget))
        return self._values[key]
