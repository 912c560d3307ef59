"""A mailbox: all its mails in a row, each of which is also kept as a file."""

from collections.abc import Iterator
import re
from typing import BinaryIO

from ...model import DocumentError
from ...output import Output
from ..blocks import write_blocks
from .eml import read_mime
from .message import Mail, safe_file_name

MAX_SUBJECT_CHARS = 80

# Not every program quotes a line of the body that starts with "From ", so the line
# that starts a mail is told by its weekday, time of day and year.
_SEPARATOR = re.compile(
    rb"From .*\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)\b.{,20}\d:\d\d.{,20} \d{4}"
    rb"|From \S+ +\w{3}, \d\d? \w{3} \d{4} \d\d:\d\d:|From -?\s*$"
)
_BLANK_LINE = re.compile(rb"\n\r?\n")
_STATUS = re.compile(rb"^X-Mozilla-Status: ([0-9a-fA-F]{4})", re.MULTILINE)
_EXPUNGED = 0x0008
_QUOTED = re.compile(rb">+From ")


def extract(file: BinaryIO, out: Output) -> None:
    """Write each mail under the name by which it is kept."""
    deleted = 0
    for data in _mails(file):
        if _is_deleted(data):
            deleted += 1
            continue
        try:
            mail = read_mime(data, out.home.country)
        except DocumentError as err:
            mail = Mail(body=[f"[Not read: {err.reason}]"])
        subject = mail.headers.get("Subject", "")
        stem = (
            re.sub(r"[/\\]", "-", subject)[:MAX_SUBJECT_CHARS].strip(". ") or "message"
        )
        name = out.enclose(f"{mail.day or ''} {stem}.eml", data)
        out.begin_section(subject)
        out.mark(f"Mail: {name}")
        write_blocks(out, mail.blocks(list(map(safe_file_name, mail.attachments))))
    if deleted:
        out.begin_section(None)
        out.write(f"[Mails that were deleted or moved, not shown: {deleted}]")


def _is_deleted(mail: bytes) -> bool:
    """Return whether Thunderbird has only left this here until it next tidies up."""
    status = _STATUS.search(_BLANK_LINE.split(mail, 1)[0])
    return bool(status and int(status[1], 16) & _EXPUNGED)


def _mails(file: BinaryIO) -> Iterator[bytes]:
    file.readline()
    lines: list[bytes] = []
    for line in file:
        if _SEPARATOR.match(line):
            yield b"".join(lines)
            lines = []
        else:
            lines.append(line[1:] if _QUOTED.match(line) else line)
    yield b"".join(lines)
