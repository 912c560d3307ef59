"""What the worker gives back. Both processes import this, so it stays light."""

from binascii import b2a_base64
from collections.abc import Sequence
from typing import NamedTuple

EXTRACTION_VERSION = 3
"""Raised when what is extracted changes, so that kept texts are not used."""


class DocumentError(Exception):
    """Why a document or picture cannot be read."""

    def __init__(self, key: str, reason: str = "", **numbers: float) -> None:
        """Name the cause by its translation key, with what its message shows.

        The reason is a few words in English, so only the numbers reach the page.
        """
        super().__init__(key, reason)
        self.key = key
        self.reason = reason
        self.numbers = numbers

    @property
    def details(self) -> dict[str, object]:
        """Return the placeholders of the message."""
        return {"reason": self.reason, **self.numbers}


class Home(NamedTuple):
    """The household that a document is read for."""

    country: str | None = None
    """Makes some encodings likelier than others."""
    time_zone: str = "UTC"
    today: str | None = None
    """As ISO. A calendar is shown around this day."""


class Section(NamedTuple):
    """A stretch of extracted text, which lasts until the next one starts."""

    line: int
    """Its first line, counted from 1."""
    page: int | None = None
    """The number of the page or slide."""
    header: str | None = None
    """The header row, when the stretch is the body of a table."""
    title: str | None = None
    """The heading or the name of the sheet that the stretch lies under."""


class Enclosure(NamedTuple):
    """A file attached to a mail, as a range of the extraction's second output."""

    name: str
    start: int
    size: int


class Extraction(NamedTuple):
    """What is known of a document besides its text."""

    sections: list[Section]
    enclosures: list[Enclosure]
    total_pages: int | None
    """Only for a PDF."""
    pages_without_text: list[int]
    title: str | None = None
    date: str | None = None
    """The document's own day, as ISO. Never the time of saving or download."""


class Box(NamedTuple):
    """Where some letters stand on the picture of a page."""

    text: str
    """With the space that follows them, if one does."""
    corners: Sequence[int]
    """The x and y of four corners, in thousandths of the width and the height."""


class Recognition(NamedTuple):
    """What was made out on a scanned page."""

    text: str
    has_gaps: bool = False
    """Whether there is more writing, which could not be read."""
    boxes: Sequence[Box] = ()


class Picture(NamedTuple):
    """A JPEG or PNG that every provider takes."""

    mime_type: str
    data: bytes

    @property
    def data_url(self) -> str:
        """Return the picture as a URL."""
        text = b2a_base64(self.data, newline=False).decode()
        return f"data:{self.mime_type};base64,{text}"

    def __repr__(self) -> str:  # type: ignore[explicit-override]
        """Keep the bytes out of logs."""
        return f"<{self.mime_type}, {len(self.data)} bytes>"
