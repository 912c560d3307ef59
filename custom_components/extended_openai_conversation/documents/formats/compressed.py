"""A file that gzip has packed, which is mostly an old log."""

from gzip import BadGzipFile, GzipFile
from typing import BinaryIO
import zlib

from ..kinds import HEAD_BYTES
from ..model import DocumentError
from ..output import Output
from ..signatures import is_tar, is_text
from ..text import UTF8
from ..text_stream import read_blocks
from . import CUT_SHORT


def extract(file: BinaryIO, out: Output) -> None:
    """Write out the text, up to the limit on any document's text."""
    try:
        with GzipFile(fileobj=file, mode="rb") as packed:
            if not (head := packed.read(HEAD_BYTES)):
                raise DocumentError("empty_document")
            if is_tar(head, "") or not is_text(head):
                what = "a TAR archive" if is_tar(head, "") else "a packed binary file"
                raise DocumentError("unsupported_format", f"{what}. Unpack it")
        file.seek(0)
        for block in read_blocks(file, out.home.country):
            out.write(UTF8.decode(block).removesuffix("\n"))
    except (BadGzipFile, EOFError, zlib.error) as err:
        raise DocumentError("damaged_file", CUT_SHORT) from err
