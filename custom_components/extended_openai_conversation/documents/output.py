"""Where a format's module puts what it extracts."""

from typing import BinaryIO

from .model import DocumentError, Enclosure, Extraction, Section

MAX_TEXT_BYTES = 200_000_000


class Output:
    """Writes UTF-8 text with LF line ends, and notes where its parts begin."""

    def __init__(self, text: BinaryIO, enclosures: BinaryIO) -> None:
        """Write to these two files."""
        self.total_pages: int | None = None
        self.pages_without_text: list[int] = []
        self._text = text
        self._enclosed = enclosures
        self._sections: list[Section] = []
        self._enclosures: list[Enclosure] = []
        self._page: int | None = None
        self._lines = 0
        self._size = 0

    def write(self, text: str) -> None:
        """Add one or more lines. The last line end is added here."""
        if "\r" in text:
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        data = f"{text}\n".encode(errors="replace")
        self._size += len(data)
        if self._size > MAX_TEXT_BYTES:
            raise DocumentError("too_much_text", f"{MAX_TEXT_BYTES // 10**6} MB")
        self._lines += data.count(b"\n")
        self._text.write(data)

    def mark(self, label: str, page: int | None = None) -> None:
        """Begin a page, slide or sheet with a line such as `--- Page 3 ---`."""
        self._page = page
        self.header(None)
        self.write(f"--- {label} ---")

    def header(self, row: str | None) -> None:
        """Say that the next lines are the body of a table, or with None, are not."""
        self._sections.append(Section(self._lines + 1, self._page, row))

    def enclose(self, name: str, data: bytes) -> None:
        """Keep a mail's attachment."""
        self._enclosures.append(Enclosure(name, self._enclosed.tell(), len(data)))
        self._enclosed.write(data)

    def result(self) -> Extraction:
        """Return what was noted."""
        return Extraction(
            self._sections, self._enclosures, self.total_pages, self.pages_without_text
        )
