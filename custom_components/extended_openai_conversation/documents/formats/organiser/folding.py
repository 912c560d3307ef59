"""The folded lines in which calendars and address books are written."""

import re
from typing import BinaryIO

from ...text import decode, without_utf16

_FOLD = re.compile(rb"\n[ \t]")


def unfolded(file: BinaryIO, country: str | None) -> str:
    """Return the text with each property on one line, and LF line ends."""
    data = b"".join(without_utf16([file.read()]))
    data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    # A line may be folded in the middle of a character.
    return decode(_FOLD.sub(b"", data), None, country)
