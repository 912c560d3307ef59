"""Rich Text Format: the body of some mail, and many a file named .doc."""

import re
from typing import BinaryIO

from striprtf.striprtf import rtf_to_text

from ..output import Output
from .blocks import Block, write_blocks
from .html import html_blocks

# Outlook wraps an HTML body in RTF, and marks what belongs to only one of them.
_RTF_ONLY = re.compile(r"\\htmlrtf1?(?!\d).*?(?:\\htmlrtf0 ?|\Z)", re.DOTALL)
_HTML_ONLY = re.compile(r"\\\*\\htmltag\d+ ?")


def extract(file: BinaryIO, out: Output) -> None:
    """Write out the text."""
    write_blocks(out, rtf_blocks(file.read().decode("cp1252", "replace")))


def rtf_blocks(rtf: str) -> list[Block]:
    """Return the text, by way of the original HTML where that is kept."""
    if is_html := r"\fromhtml" in rtf[:200]:
        rtf = _HTML_ONLY.sub("", _RTF_ONLY.sub("{}", rtf))
    text: str = rtf_to_text(rtf, errors="replace")  # type: ignore[no-untyped-call]
    # RTF spells a character beyond 16 bits as two halves.
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if is_html:
        return html_blocks(text)
    return [text] if (text := text.replace("\0", "").strip()) else []
