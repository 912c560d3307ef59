"""Mail in the Internet's format."""

from email.headerregistry import HeaderRegistry
from email.message import EmailMessage
from email.parser import BytesParser
from email.policy import EmailPolicy
import re
from typing import Any, BinaryIO, cast, override

from ...model import DocumentError
from ...output import Output
from ...text import codec_of, decode, without_utf16
from ..blocks import Block
from .message import HEADERS, AttachedFile, Mail, body_blocks, encrypted, write_mail
from .smime import signed_content
from .versions import fullest

_BODIES = ("text/plain", "text/html", "text/rtf", "text/enriched")
_WORD_CHARSET = re.compile(r"(?<==\?)[\w.:-]+(?=\?[bBqQ]\?)")
_AS_TEXT = HeaderRegistry(use_default_map=False)


class _Policy(EmailPolicy):
    """Reads headers as mail programs do, rather than as the standards demand."""

    country: str | None = None

    @override
    def header_fetch_parse(self, name: str, value: str) -> Any:
        if not value.isascii():
            value = decode(value.encode(errors="surrogateescape"), None, self.country)
        value = _WORD_CHARSET.sub(lambda word: codec_of(word[0]) or word[0], value)
        value = value.replace("\r", "").replace("\n", "")
        if name.lower() in ("content-type", "content-disposition"):
            # The parser fails on a last parameter such as `name*`, with no value.
            return self.header_factory(name, value.rstrip("*"))
        # The parsers for addresses and dates drop what they find malformed.
        return _AS_TEXT(name, value)


class _Message(EmailMessage):
    """Keeps a forwarded mail whole if it is encoded, which the standards forbid."""

    @override
    def get_content_maintype(self) -> str:
        kind = super().get_content_maintype()
        if kind == "message":
            encoding = self.get("Content-Transfer-Encoding", "").strip().lower()
            if encoding in ("base64", "quoted-printable"):
                return "application"
        return kind


def extract(file: BinaryIO, out: Output) -> None:
    """Write a mail and keep its attachments."""
    write_mail(out, read_mime(file.read(), out.home.country))


def read_mime(data: bytes, country: str | None) -> Mail:
    """Return the mail in a MIME message."""
    policy = _Policy(refold_source="none", country=country)  # type: ignore[call-overload]
    parser = BytesParser(_Message, policy=policy)
    try:
        message = parser.parsebytes(b"".join(without_utf16([data])).lstrip())
        mail = Mail({name: ", ".join(message.get_all(name, [])) for name in HEADERS})
        mail.body = _read(cast("EmailMessage", message), mail.attachments)
    except RecursionError as err:
        raise DocumentError("too_complex", "its parts nest too deeply") from err
    return mail


def _read(part: EmailMessage, attachments: list[AttachedFile]) -> list[Block]:
    """Return the body within a part, and add the files that it holds."""
    kind = part.get_content_type()
    if kind == "multipart/encrypted":
        raise encrypted("PGP")
    if kind.endswith("pkcs7-mime") and part.get_filename("smime.p7m") == "smime.p7m":
        envelope = cast("bytes", part.get_payload(decode=True))
        signed = read_mime(signed_content(envelope), _country(part))
        attachments += signed.attachments
        return signed.body
    if part.is_multipart():
        children = cast("list[EmailMessage]", part.get_payload())
        if kind.startswith("multipart/"):
            return _read_parts(kind, children, attachments)
        if kind not in ("message/rfc822", "message/global"):
            return [f"{key}: {value}" for c in children for key, value in c.items()]
        subject = re.sub(r"[/\\]", "-", children[0].get("Subject", "")) or "message"
        name = part.get_filename() or f"{subject}.eml"
        attachments.append(AttachedFile(name, "message/rfc822", children[0].as_bytes()))
        return []
    data = cast("bytes", part.get_payload(decode=True))
    name = part.get_filename("")
    # A multipart whose boundary is lost is still legible as text.
    if (kind in _BODIES or kind.startswith("multipart/")) and not (
        name or part.is_attachment()
    ):
        return _body(part, data)
    attachments.append(AttachedFile(name, kind, data))
    return []


def _read_parts(
    kind: str, parts: list[EmailMessage], attachments: list[AttachedFile]
) -> list[Block]:
    if kind == "multipart/signed":
        parts = parts[:1]
    if kind != "multipart/alternative":
        return [block for part in parts for block in _read(part, attachments)]
    plain: list[Block] = []
    formatted: list[Block] = []
    # The last version is the one that mail programs show.
    for part in parts:
        blocks = _read(part, attachments)
        if part.get_content_type() == "text/plain":
            plain = blocks or plain
        elif part.get_content_type() != "text/enriched" or not plain:
            formatted = blocks or formatted
    return fullest(plain, formatted)


def _country(part: EmailMessage) -> str | None:
    return cast("_Policy", part.policy).country


def _body(part: EmailMessage, data: bytes) -> list[Block]:
    text = decode(data, part.get_content_charset(), _country(part))
    if str(part.get_param("format")).lower() == "flowed":
        space = "" if str(part.get_param("delsp")).lower() == "yes" else " "
        text = re.sub(r"(?m)(?<!^--) \r?\n(?![>\r\n]) ?", space, text)
    return body_blocks(text, part.get_content_subtype())
