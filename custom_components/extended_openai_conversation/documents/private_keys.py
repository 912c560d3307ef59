"""What a private key looks like, and how its lines are kept from a model."""

import re

import stringzilla as sz

_MARKS = (b"PRIVATE KEY", b"Private-Lines:")
_LABEL = "[A-Z0-9 ]*PRIVATE KEY"
KEY_START = re.compile(f"BEGIN {_LABEL}|Private-Lines:".encode())
_END = re.compile(f"END {_LABEL}|Private-MAC:".encode())
_START_AND_BODY = re.compile(
    rf"-----BEGIN {_LABEL}(?: BLOCK)?-----(?:\s|\\[rn])+"
    r"(?:[A-Za-z0-9+/]{8}|[A-Za-z-]+: )"
)
_BODY = re.compile(rb"[A-Za-z0-9+/]{16}")
# A text that only mentions the first line of a key has no body below it.
_MAX_HEADER_LINES = 8


def holds_private_key(text: str) -> bool:
    """Return whether text holds a private key, and does not just speak of one."""
    return text.startswith("PuTTY-User-Key-File-") or bool(_START_AND_BODY.search(text))


class KeyBlanker:
    """Is given the blocks of one text in order."""

    def __init__(self) -> None:
        """Start outside any key."""
        self._lines_left = 0
        self._after_body = False

    def blank(self, block: bytes) -> bytes:
        """Return a block with the lines of each key emptied."""
        if not self._lines_left and all(sz.find(block, mark) < 0 for mark in _MARKS):
            return block
        return b"\n".join(
            b"" if self._is_key(one) else one for one in block.split(b"\n")
        )

    def _is_key(self, line: bytes) -> bool:
        if KEY_START.search(line):
            self._lines_left = 0 if _END.search(line) else _MAX_HEADER_LINES
            return True
        if not (self._lines_left and line.strip()):
            return False
        follows_body, self._after_body = self._after_body, bool(_BODY.search(line))
        if _END.search(line):
            self._lines_left = 0
            return True
        self._lines_left = (
            _MAX_HEADER_LINES if self._after_body else self._lines_left - 1
        )
        return self._after_body or follows_body
