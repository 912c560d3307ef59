"""What the index holds about a file."""

from dataclasses import dataclass

from ...files.errors import Cause


@dataclass(frozen=True, slots=True, kw_only=True)
class Record:
    """One version of a file, as it was indexed."""

    file_id: int
    path: str
    version: str
    modified: float = 0
    """The time of the last change."""
    pages: int | None = None
    problem: Cause | None = None
    """Why the file has no passages."""
    unrecognised: int = 0
    """How many of its pages have yet to be recognised."""
    title: str | None = None
    date: str | None = None
    """The document's own day, as ISO."""
    outer_title: str | None = None
    """Of the mail that it is attached to, which often says what it is about."""
    outer_date: str | None = None
    language: str | None = None
    """Its ISO 639-1 code."""
    prose_bytes: int = 0
    """The length of its text, unless that is a log or a table."""
    digest: str = ""
    members: tuple[tuple[str, int, int], ...] = ()
    """The names, sizes and checksums of the files inside it."""
