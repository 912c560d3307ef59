"""What the index holds about files and gives back for a question."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True, kw_only=True)
class Record:
    """One version of a file, as it was indexed."""

    file_id: int
    path: str
    version: str
    pages: int | None = None
    problem: str | None = None
    """Why the file has no passages, in words for its owner."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Hit:
    """A passage that may answer a question."""

    file_id: int
    page: int | None
    line: int
    text: str
