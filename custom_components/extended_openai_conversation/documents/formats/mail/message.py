"""What the two mail formats share: bodies, and how a mail is written."""

from dataclasses import dataclass, field
from datetime import date
from email.utils import parsedate_to_datetime
import mimetypes
from pathlib import PureWindowsPath

from ...model import DocumentError
from ...output import Output
from ..blocks import Block, write_blocks
from ..html import html_blocks
from ..rtf import rtf_blocks

HEADERS = ("From", "To", "Cc", "Bcc", "Date", "Subject")
MAX_NAME = 150

# Python's table lacks these, or has a suffix that nobody uses.
_SUFFIXES = {"text/calendar": ".ics", "text/vcard": ".vcf", "image/jpg": ".jpg"}
_SIGNATURES = {b"%PDF-": ".pdf", b"\x89PNG": ".png", b"\xff\xd8\xff": ".jpg"}


@dataclass(slots=True)
class AttachedFile:
    """A file in a mail, whose name and type may be missing."""

    name: str
    mime_type: str
    data: bytes


@dataclass(slots=True)
class Mail:
    """A message, whichever format it was saved in."""

    headers: dict[str, str] = field(default_factory=dict)
    body: list[Block] = field(default_factory=list)
    attachments: list[AttachedFile] = field(default_factory=list)

    @property
    def day(self) -> date | None:
        """Return the day of sending, in the sender's time zone."""
        try:
            return parsedate_to_datetime(self.headers.get("Date", "")).date()
        except ValueError, OverflowError:
            return None

    def header_lines(self) -> list[str]:
        """Return one line for each header that has a value."""
        return [
            f"{name}: {value}"
            for name in HEADERS
            if (value := " ".join(self.headers.get(name, "").split()))
        ]

    def blocks(self, attachment_names: list[str]) -> list[Block]:
        """Return the headers, the names of the attachments and the body."""
        lines = self.header_lines()
        if attachment_names:
            lines.append(f"Attachments: {', '.join(attachment_names)}")
        return [*lines, "", *self.body] if lines and self.body else [*lines, *self.body]


def encrypted(scheme: str) -> DocumentError:
    """Return the error for a mail that only its recipient's key opens."""
    return DocumentError(
        "unsupported_format", f"the mail is encrypted with {scheme}. Save it decrypted"
    )


def body_blocks(text: str, subtype: str) -> list[Block]:
    """Return a body that is plain text, `html` or `rtf`."""
    if subtype == "html":
        return html_blocks(text)
    if subtype == "rtf":
        return rtf_blocks(text.encode("cp1252", "replace"))
    if text.lstrip().startswith("-----BEGIN PGP MESSAGE-----"):
        raise encrypted("PGP")
    return [text.rstrip().lstrip("\r\n")] if text.strip() else []


def write_mail(out: Output, mail: Mail) -> None:
    """Write a mail and keep its attachments."""
    out.set_title(mail.headers.get("Subject"))
    out.set_date(mail.day)
    names = [
        out.enclose(safe_file_name(attachment), attachment.data)
        for attachment in mail.attachments
    ]
    if not (blocks := mail.blocks(names)):
        raise DocumentError("empty_document")
    write_blocks(out, blocks)


def safe_file_name(attachment: AttachedFile) -> str:
    """Return a name on one line, without folders and with a suffix."""
    name = "".join(filter(str.isprintable, " ".join(attachment.name.split())))
    name = name.replace("\\", "/").rpartition("/")[2].strip(". ")[-MAX_NAME:]
    if PureWindowsPath(name).suffix:
        return name
    return (name or "attachment") + _suffix(attachment)


def _suffix(attachment: AttachedFile) -> str:
    for signature, suffix in _SIGNATURES.items():
        if attachment.data.startswith(signature):
            return suffix
    kind = attachment.mime_type
    return _SUFFIXES.get(kind) or mimetypes.guess_extension(kind, False) or ".bin"
