"""Rich Text Format, which many a file named .doc really is."""

from typing import BinaryIO

from ..output import Output
from .blocks import write_blocks
from .mail.rtf_body import rtf_blocks


def extract(file: BinaryIO, out: Output) -> None:
    """Write out the text."""
    write_blocks(out, rtf_blocks(file.read().decode("cp1252", "replace")))
