"""Rich Text Format: the body of some mail, and many a file named .doc."""

from typing import BinaryIO

from ...model import DocumentError
from ...output import Output
from ..blocks import Block, write_blocks
from .reader import RtfReader
from .syntax import parse


def extract(file: BinaryIO, out: Output) -> None:
    """Write the headers, the body, the notes and comments, and the footers."""
    reader = RtfReader(parse(file.read()))
    if not (blocks := reader.read()):
        raise DocumentError("empty_document")
    out.set_title(reader.title)
    write_blocks(out, blocks)


def rtf_blocks(data: bytes) -> list[Block]:
    """Return the text of a mail's body."""
    return RtfReader(parse(data)).read()
