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
class SideResult:
    """A tool's result or an attachment's first page, with its pictures."""

    data: dict[str, Any]
    pictures: Sequence[Picture]
    without_vision: Callable[[], Awaitable[dict[str, Any]]]
    """Gives the result for a model that cannot see."""
    removed: int = 0

    def data_with_note(self) -> dict[str, Any]:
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


class SideResults(dict[Hashable, SideResult]):
    """The side results of a conversation, oldest first, by call id or by attachment."""

    def keep_newest_pictures(self, count: int = MAX_PICTURES) -> None:
        """Remove the pictures that do not fit in a request."""
        room = _MAX_PICTURE_BYTES
        for side in reversed(self.values()):
            kept = 0
            for picture in reversed(side.pictures):
                count, room = count - 1, room - len(picture.data)
                if count >= 0 and room >= 0:
                    kept += 1
            side.remove(len(side.pictures) - kept)

    async def async_replace_pictures_with_text(self) -> None:
        """Replace each result that has pictures by the one without."""
        for side in self.values():
            if side.pictures:
                side.data, side.pictures = await side.without_vision(), ()
                side.removed = 0


_SIDE_RESULTS = PerConversation(SideResults)


def current_side_results() -> SideResults:
    """Return the side results of the conversation that is under way."""
    side_results = _SIDE_RESULTS.async_get()
    return SideResults() if side_results is None else side_results
