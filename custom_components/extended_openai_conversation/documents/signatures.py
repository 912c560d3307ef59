"""Tell from the first bytes of a file, and its name, whether it is of a format."""

import codecs
import re

_CONTROL = bytes([*range(8), *range(14, 26), *range(28, 32)])
_MAX_CONTROL_SHARE = 0.05
# A power cut can leave a run of NUL bytes in a log, which is still text.
_NUL_RUN = re.compile(rb"\0{32,}")

UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
GZIP = b"\x1f\x8b\x08"
ZIP = b"PK\x03\x04"
OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
HEIF = re.compile(rb"....ftyp(?:hei[cmsx]|hev[cx]|m[is]f1)", re.DOTALL)
_PICTURE = re.compile(
    rb"\xff\xd8\xff|\x89PNG\r\n|GIF8[79]a|RIFF....WEBP|II\*\0|MM\0\*"
    rb"|BM....\0{4}|....ftypavi[fs]",
    re.DOTALL,
)
_RAW_SUFFIXES = {"arw", "cr2", "cr3", "dng", "nef", "orf", "raf", "rw2"}
_SOUND = re.compile(rb"ID3[\x02-\x04]|fLaC|OggS|RIFF....WAVE|....ftypM4[AB]", re.DOTALL)
_VIDEO = re.compile(
    rb"\0...(?:ftyp(?!crx )|moov|mdat|wide)|\x1aE\xdf\xa3|RIFF....AVI "
    rb"|0&\xb2u|\0\0\x01\xba",
    re.DOTALL,
)
_PDF_START = re.compile(rb"(?:\xef\xbb\xbf)?[\s\0]*%PDF-\d\.\d")
_PDF_OBJECT = re.compile(rb"[\r\n]\d+ \d+ obj\b")
# Readers of PDF skip this much, such as the warning of a web server's script.
_PDF_LEAD_BYTES = 1024

_MAIL_HEADERS = re.compile(rb"(?:[!-9;-~]+[ \t]*:.*\n(?:[ \t].*\n)*)+")
_MAIL_HEADER_NAME = re.compile(rb"^([!-9;-~]+)[ \t]*:", re.MULTILINE)
# People also type these headers in notes.
_TYPED_HEADERS = {b"from", b"to", b"subject", b"date", b"content-type"}
# Only mail programs write these.
_MACHINE_HEADERS = {
    b"arc-seal",
    b"authentication-results",
    b"content-transfer-encoding",
    b"delivered-to",
    b"dkim-signature",
    b"message-id",
    b"mime-version",
    b"return-path",
}


def suffix_of(name: str) -> str:
    """Return what follows the last dot of a name, in lower case."""
    _, dot, suffix = name.rpartition(".")
    return suffix.lower() if dot else ""


def is_picture(head: bytes, name: str) -> bool:
    """Return whether a file is a picture, as opposed to a text that begins with BM."""
    return b"\0" in head and bool(_PICTURE.match(head) or HEIF.match(head))


def is_raw_photo(head: bytes, name: str) -> bool:
    """Return whether a file is a camera's RAW, most of which begin like a TIFF."""
    return b"\0" in head and suffix_of(name) in _RAW_SUFFIXES


def is_rtf(head: bytes, name: str) -> bool:
    """Return whether a file is Rich Text."""
    return head.startswith(b"{\\rtf1")


def is_pdf(head: bytes, name: str) -> bool:
    """Return whether a file is a PDF, as opposed to a text about one."""
    named = suffix_of(name) == "pdf"
    if _PDF_START.match(head):
        return named or bool(_PDF_OBJECT.search(head)) or not is_text(head)
    return (
        named and b"%PDF-" in head[:_PDF_LEAD_BYTES] and bool(_PDF_OBJECT.search(head))
    )


def is_mail(head: bytes, name: str) -> bool:
    """Return whether a file is one mail, as opposed to a note that looks like one."""
    named = suffix_of(name) == "eml"
    head = _first_words(head)
    if named and head.startswith((b"From ", b">From ")):
        head = head.partition(b"\n")[2]
    if not (block := _MAIL_HEADERS.match(head + b"\n")):
        return False
    names = set(_MAIL_HEADER_NAME.findall(block[0].lower()))
    if named:
        return bool(names & (_TYPED_HEADERS | _MACHINE_HEADERS | {b"received"}))
    # `Received` headers can fill the whole head, so that `From` is not in it.
    origin = names & {b"from", b"received"}
    return bool(origin and names & _MACHINE_HEADERS) and b"@" in block[0]


def is_mailbox(head: bytes, name: str) -> bool:
    """Return whether a file is an mbox, which Thunderbird saves without a suffix."""
    suffix = suffix_of(name)
    first, _, rest = head.removeprefix(codecs.BOM_UTF8).partition(b"\n")
    return (
        first.startswith(b"From ")
        and suffix != "eml"
        and is_mail(rest, ".eml" if suffix in ("mbox", "mbx") else "")
    )


def is_calendar(head: bytes, name: str) -> bool:
    """Return whether a file is iCalendar."""
    return _first_words(head)[:15].upper() == b"BEGIN:VCALENDAR"


def is_contacts(head: bytes, name: str) -> bool:
    """Return whether a file is vCard."""
    return _first_words(head)[:11].upper() == b"BEGIN:VCARD"


def is_gzip(head: bytes, name: str) -> bool:
    """Return whether gzip has packed a file."""
    return head.startswith(GZIP)


def is_tar(head: bytes, name: str) -> bool:
    """Return whether a file is a TAR archive."""
    return head[257:263] in (b"ustar\0", b"ustar ") and b"\0" in head[:257]


def is_other_archive(head: bytes, name: str) -> bool:
    """Return whether a file is a RAR, 7z or TAR archive."""
    return head.startswith((b"Rar!\x1a\x07", b"7z\xbc\xaf\x27\x1c")) or is_tar(
        head, name
    )


def is_sound(head: bytes, name: str) -> bool:
    """Return whether a file is a recording of sound alone."""
    return b"\0" in head and bool(_SOUND.match(head))


def is_video(head: bytes, name: str) -> bool:
    """Return whether a file is a video, if it is neither a picture nor sound."""
    return b"\0" in head and bool(_VIDEO.match(head))


def _first_words(head: bytes) -> bytes:
    """Return the start of a text in an encoding that agrees with ASCII."""
    if head.startswith(UTF16_MARKS):
        head = head.decode("utf-16", "replace").encode()
    return head.removeprefix(codecs.BOM_UTF8).lstrip()


def is_text(head: bytes) -> bool:
    """Return whether a file that begins with these bytes is text."""
    if head.startswith(UTF16_MARKS):
        return not head.startswith(codecs.BOM_UTF32_LE)
    if b"\0" in head and not (head := _NUL_RUN.sub(b"", head)):
        return False
    controls = len(head) - len(head.translate(None, _CONTROL))
    return controls <= len(head) * _MAX_CONTROL_SHARE
