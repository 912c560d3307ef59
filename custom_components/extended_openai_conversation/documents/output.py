"""Where a format's module puts what it extracts."""

from datetime import date
import posixpath
import re
import shutil
from typing import IO, BinaryIO
import unicodedata

from .model import DocumentError, Enclosure, Extraction, Home, Section

MAX_TEXT_BYTES = 200_000_000
MAX_TITLE_CHARS = 150
MAX_ENCLOSURES = 20_000
MAX_ENCLOSED_BYTES = 500_000_000

# What programs fill in where the author gave no title, in the commoner languages.
_JUNK_TITLE = re.compile(
    r"""
    microsoft\ (word|powerpoint|excel)\b.*
    | .*\.(docx?|dotx?|xlsx?|pptx?|od[tsp]|pdf|rtf|txt|indd|qx[dp]|cdr|ai|e?ps|dvi|fm
        |pages|jpe?g|png|tiff?|html?)
    | ([a-z]:\\|\\\\|/|file:|https?:).*
    | (powerpoint[ -])?(pr[eéä]senta[tczç]\w+|presentazione|prezentac\w+)
        ((\ de|\ do|\ di|\ programu|\ standard\ di)?\ powerpoint)?[ \d]*
    | (untitled|unbenannt|ohne\ titel|sans\ titre|sin\ título|senza\ titolo|naamloos
        |no\ title|unknown|title|titel|do[ck]ument[oe]?|slide|folie|diapositi[av]+e?
        |dia|book|mappe|classeur|sheet|layout|print|scan|scanned\ document)
        (\ (document|presentation|spreadsheet))?[ \d_-]*
    | [\W\d_]*
    """,
    re.IGNORECASE | re.VERBOSE,
)


class Output:
    """Writes UTF-8 text with LF line ends, and notes where its parts begin."""

    def __init__(self, text: BinaryIO, enclosures: BinaryIO) -> None:
        """Write to these two files."""
        self.home = Home()
        self.total_pages: int | None = None
        self.pages_without_text: list[int] = []
        self._text = text
        self._enclosed = enclosures
        self._sections: list[Section] = []
        self._enclosures: list[Enclosure] = []
        self._name_counts: dict[str, int] = {}
        self._section = Section(1)
        self._title: str | None = None
        self._date: str | None = None
        self._lines = 0
        self._size = 0

    def write(self, text: str) -> None:
        """Add one or more lines. The last line end is added here."""
        if "\r" in text:
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        data = f"{text}\n".encode(errors="replace")
        self._size += len(data)
        if self._size > MAX_TEXT_BYTES:
            raise DocumentError("too_much_text", limit=MAX_TEXT_BYTES // 10**6)
        self._lines += data.count(b"\n")
        self._text.write(data)

    def set_title(self, title: str | None) -> None:
        """Offer a title for the document. The first that is no placeholder is kept."""
        title = shortened(title)
        if not self._title and title and not _JUNK_TITLE.fullmatch(title):
            self._title = title

    def set_date(self, day: date | None) -> None:
        """Give the document's own date. Of a datetime, the day is kept."""
        self._date = day.isoformat()[:10] if day else None

    def begin_section(self, title: str | None) -> None:
        """Say that the next lines lie under this heading, also on later pages."""
        self._begin(self._section._replace(header=None, title=shortened(title)))

    def mark(self, label: str, page: int | None = None) -> None:
        """Begin a page, slide or sheet with a line such as `--- Page 3 ---`."""
        self._begin(self._section._replace(page=page, header=None))
        self.write(f"--- {label} ---")

    def header(self, row: str | None) -> None:
        """Say that the next lines are the body of a table, or with None, are not."""
        self._begin(self._section._replace(header=row))

    def _begin(self, section: Section) -> None:
        """Start a section at the next line, in place of one that has no lines."""
        self._section = section._replace(line=self._lines + 1)
        if self._sections and self._sections[-1].line == self._section.line:
            self._sections.pop()
        self._sections.append(self._section)

    def enclose(self, name: str, content: bytes | IO[bytes]) -> str:
        """Keep a file that the document holds, and return the name that it gets.

        That is a relative path on one line, which no other enclosure has.
        """
        start = self._enclosed.tell()
        if isinstance(content, bytes):
            self._enclosed.write(content)
        else:
            shutil.copyfileobj(content, self._enclosed)
        end = self._enclosed.tell()
        check_enclosed(len(self._enclosures) + 1, end)
        name = wanted = _plain_path(name)
        while name.casefold() in self._name_counts:
            self._name_counts[wanted.casefold()] += 1
            stem, suffix = posixpath.splitext(wanted)
            name = f"{stem}-{self._name_counts[wanted.casefold()]}{suffix}"
        self._name_counts[name.casefold()] = 1
        self._enclosures.append(Enclosure(name, start, end - start))
        return name

    def result(self) -> Extraction:
        """Return what was noted."""
        return Extraction(
            self._sections,
            self._enclosures,
            self.total_pages,
            self.pages_without_text,
            self._title,
            self._date,
        )


def check_enclosed(count: int, size: int) -> None:
    """Refuse a document whose enclosures are too many or too large in all."""
    if count > MAX_ENCLOSURES:
        raise DocumentError("too_complex", f"it holds over {MAX_ENCLOSURES:,} files")
    if size > MAX_ENCLOSED_BYTES:
        limit = MAX_ENCLOSED_BYTES // 10**6
        raise DocumentError("too_complex", f"it unpacks to over {limit} MB")


def _plain_path(name: str) -> str:
    name = "".join(filter(str.isprintable, " ".join(name.split())))
    parts = unicodedata.normalize("NFC", name).replace("\\", "/").split("/")
    return "/".join(part.strip() for part in parts if part.strip(". ")) or "file"


def shortened(title: str | None) -> str | None:
    """Return a title as one short line, or None if it is blank."""
    words = (title or "").split(maxsplit=MAX_TITLE_CHARS)
    line = "".join(filter(str.isprintable, " ".join(words)[:MAX_TITLE_CHARS]))
    return line.strip() or None
