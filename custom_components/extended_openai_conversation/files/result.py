"""What a file tool gives back."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..const import DEFAULT_PAGE_SIZE
from ..documents.model import Picture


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
