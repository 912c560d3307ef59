"""What goes to the model beside the chat log, which holds only text and JSON."""

from collections.abc import Awaitable, Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any

from ...documents.model import Picture
from ...files.conversations import PerConversation

# Every provider takes a request within these.
MAX_PICTURES = 20
_MAX_PICTURE_BYTES = 14_000_000


@dataclass(slots=True)
class Extra:
    """A result and its pictures."""

    data: dict[str, Any]
    pictures: Sequence[Picture]
    without_vision: Callable[[], Awaitable[dict[str, Any]]]
    """Gives the result for a model that cannot see."""
    removed: int = 0

    def noted(self) -> dict[str, Any]:
        """Return the result, saying so if pictures have been taken from it."""
        if not self.removed:
            return self.data
        note = (
            f"The first {self.removed} pictures were removed. Read again to see them."
        )
        return {**self.data, "note": note}

    def remove(self, count: int) -> None:
        """Take away the first pictures."""
        self.removed += len(self.pictures[:count])
        self.pictures = self.pictures[count:]


class Extras(dict[Hashable, Extra]):
    """The extras of a conversation, oldest first, by call id or by attachment."""

    @property
    def has_pictures(self) -> bool:
        """Return whether the next request shows any."""
        return any(extra.pictures for extra in self.values())

    def keep_newest_pictures(self, count: int = MAX_PICTURES) -> None:
        """Remove the pictures that do not fit in a request."""
        room = _MAX_PICTURE_BYTES
        for extra in reversed(self.values()):
            kept = 0
            for picture in reversed(extra.pictures):
                count, room = count - 1, room - len(picture.data)
                kept += count >= 0 and room >= 0
            extra.remove(len(extra.pictures) - kept)

    async def async_replace_pictures_with_text(self) -> None:
        """Replace each result that has pictures by the one without."""
        for extra in self.values():
            if extra.pictures:
                extra.data, extra.pictures = await extra.without_vision(), ()
                extra.removed = 0


_EXTRAS = PerConversation(Extras)


def current_extras() -> Extras:
    """Return the extras of the conversation that is under way."""
    extras = _EXTRAS.async_get()
    return Extras() if extras is None else extras
