"""What one call may reach."""

from dataclasses import dataclass
from enum import StrEnum
import re

from .caller import Caller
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
        if (match := _SOURCE.match(path)) is None:
            return None
        return cls(match[1].lower()) if match[1] else cls.URL


@dataclass(frozen=True, slots=True)
class Access:
    """A caller, and the folders and sources that are open to this call."""

    caller: Caller
    guard: Guard
    sources: frozenset[Source]
