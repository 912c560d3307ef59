"""The table of formats, and which of them a file is."""

from collections.abc import Callable
from enum import StrEnum
from typing import NamedTuple

from . import signatures
from .signatures import OLE, ZIP, is_text, suffix_of

HEAD_BYTES = 8192


class Kind(StrEnum):
    """How a file is read."""

    TEXT = "text"
    BINARY = "binary"
    PDF = "pdf"
    PICTURE = "picture"
    DOCUMENT = "document"


class Unsupported(NamedTuple):
    """Stands for the module of a format that is recognised but not read."""

    key: str
    """Of the message that says what the file is, and what to save it as."""


class FileFormat(NamedTuple):
    """A format, and what tells its files from others."""

    module: str | Unsupported
    """The module in `formats/` that has its `extract(file, out)`."""
    suffixes: str
    kind: Kind = Kind.DOCUMENT
    """A format of the kind TEXT is edited as it is, but read through its module."""
    signature: Callable[[bytes, str], bool] | None = None
    """Judges by the file's first bytes and its name."""
    zip_parts: tuple[str, ...] | None = None
    """A ZIP has all of these, at the start of a member's name or of its `mimetype`."""
    ole_streams: tuple[str, ...] = ()
    """A Windows compound file has one of these, at the start of a stream's name."""


_OOXML = "[content_types].xml"
_OPEN_DOCUMENT = "application/vnd.oasis.opendocument."

# The first format that matches a file is taken.
FORMATS = (
    FileFormat("rtf", "rtf", signature=signatures.is_rtf),
    FileFormat(
        Unsupported("unsupported_raw_photo"), "", Kind.BINARY, signatures.is_raw_photo
    ),
    FileFormat(
        "picture",
        "avif bmp gif heic heif jpeg jpg png tif tiff webp",
        Kind.PICTURE,
        signatures.is_picture,
    ),
    FileFormat("mail.mbox", "mbox", signature=signatures.is_mailbox),
    FileFormat("mail.eml", "eml", signature=signatures.is_mail),
    FileFormat("pdf", "pdf", Kind.PDF, signatures.is_pdf),
    FileFormat(
        "mail.msg", "msg", ole_streams=("__properties_version1.0", "__substg1.0_")
    ),
    FileFormat("office.docx", "docm docx", zip_parts=(_OOXML, "word/")),
    FileFormat("office.pptx", "pptm pptx", zip_parts=(_OOXML, "ppt/")),
    FileFormat(
        Unsupported("unsupported_xlsb"),
        "xlsb",
        zip_parts=(_OOXML, "xl/workbook.bin"),
    ),
    FileFormat("sheets", "xlsm xlsx", zip_parts=(_OOXML, "xl/")),
    FileFormat("sheets", "ods", zip_parts=(f"{_OPEN_DOCUMENT}spreadsheet",)),
    FileFormat("sheets", "xls", ole_streams=("workbook", "book")),
    FileFormat(
        "office.legacy", "doc ppt", ole_streams=("worddocument", "powerpoint document")
    ),
    FileFormat(
        "opendocument.document", "odg odp odt otp ott", zip_parts=(_OPEN_DOCUMENT,)
    ),
    FileFormat("epub", "epub", zip_parts=("application/epub+zip",)),
    FileFormat(
        Unsupported("unsupported_xps"),
        "oxps xps",
        zip_parts=(_OOXML, "documents/1/"),
    ),
    FileFormat(
        Unsupported("unsupported_iwork"),
        "",
        zip_parts=("index/document.iwa",),
    ),
    FileFormat(Unsupported("unsupported_pages"), "pages"),
    FileFormat(Unsupported("unsupported_numbers"), "numbers"),
    FileFormat(Unsupported("unsupported_keynote"), "key"),
    FileFormat("archive", "zip", zip_parts=()),
    FileFormat("compressed", "gz", signature=signatures.is_gzip),
    FileFormat("organiser.calendar", "", Kind.TEXT, signatures.is_calendar),
    FileFormat("organiser.contacts", "", Kind.TEXT, signatures.is_contacts),
    FileFormat(
        Unsupported("unsupported_archive"),
        "7z rar tar",
        Kind.BINARY,
        signatures.is_other_archive,
    ),
    FileFormat(
        Unsupported("unsupported_sound"),
        "aac flac m4a mp3 ogg opus wav",
        Kind.BINARY,
        signatures.is_sound,
    ),
    FileFormat(
        Unsupported("unsupported_video"),
        "3gp avi m2ts m4v mkv mov mp4 mpg mts webm wmv",
        Kind.BINARY,
        signatures.is_video,
    ),
)
_BY_SUFFIX = {suffix: entry for entry in FORMATS for suffix in entry.suffixes.split()}


def by_signature(head: bytes, name: str) -> FileFormat | None:
    """Return the format of a file that is neither a ZIP nor a compound file."""
    for entry in FORMATS:
        if entry.signature and entry.signature(head, name):
            return entry
    return None


def by_suffix(name: str) -> FileFormat | None:
    """Return the format that a file's name promises."""
    return _BY_SUFFIX.get(suffix_of(name))


def has_digest(head: bytes, name: str) -> bool:
    """Return whether a text, such as a calendar, is rewritten to be read."""
    found = by_signature(head, name)
    return found is not None and found.kind is Kind.TEXT


def refusal_of_binary(head: bytes, name: str) -> str:
    """Return the key of the message for a file of the kind BINARY."""
    found = by_signature(head, name) or by_suffix(name)
    if found and isinstance(found.module, Unsupported):
        return found.module.key
    return "binary_file"


def detect_kind(head: bytes, name: str) -> Kind:
    """Return the kind of a file. Its content decides, and its name breaks ties."""
    if head.startswith((ZIP, OLE)):
        return Kind.DOCUMENT
    if found := by_signature(head, name):
        return found.kind
    if head and is_text(head):
        return Kind.TEXT
    # The worker says what is wrong with a file that is not what its name promises.
    if named := by_suffix(name):
        return named.kind
    return Kind.BINARY if head else Kind.TEXT
