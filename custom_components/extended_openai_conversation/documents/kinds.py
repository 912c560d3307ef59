"""Recognise what kind of file some bytes begin."""

import codecs
import re

HEAD_BYTES = 8192

_CONTROL = bytes([*range(8), *range(14, 26), *range(28, 32)])
_MAX_CONTROL_SHARE = 0.05
# A power cut leaves such a run in a log, which is text all the same.
_NUL_RUN = re.compile(rb"\0{32,}")


def is_text(head: bytes) -> bool:
    """Return whether a file that begins with these bytes is text."""
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return not head.startswith(codecs.BOM_UTF32_LE)
    if b"\0" in head and not (head := _NUL_RUN.sub(b"", head)):
        return False
    controls = len(head) - len(head.translate(None, _CONTROL))
    return controls <= len(head) * _MAX_CONTROL_SHARE
