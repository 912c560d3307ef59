"""What a file tool gives back."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ..const import DEFAULT_PAGE_SIZE
from ..documents.model import Picture, Section


@dataclass(frozen=True, slots=True)
class Abilities:
    """What the model that gets a result can take in."""

    page_size: int = DEFAULT_PAGE_SIZE
    vision: bool = False


@dataclass(frozen=True, slots=True)
class Citation:
    """A place in a file that a result shows."""

    path: str
    page: int | None = None
    line: int | None = None
    found: bool = False
    """A search turned it up. Otherwise it was asked for."""
    text: str = field(default="", compare=False, repr=False)
    """What was read from `line` on, in which the page looks for the answer."""
    sections: Sequence[Section] = field(default=(), compare=False, repr=False)


@dataclass(slots=True)
class Result:
    """The JSON for the model, and what travels beside it."""

    data: dict[str, Any]
    pictures: Sequence[Picture] = ()
    citations: Sequence[Citation] = ()

    def note(self, text: str | None) -> None:
        """Tell the model something more."""
        if text:
            self.data["note"] = f"{self.data.get('note', '')} {text}".lstrip()
