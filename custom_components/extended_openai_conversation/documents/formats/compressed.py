"""A file that gzip has packed, which is mostly an old log."""

from collections.abc import Iterator
from gzip import BadGzipFile, GzipFile
from typing import BinaryIO
import zlib

from ..kinds import HEAD_BYTES
from ..model import DocumentError
from ..output import Output
from ..signatures import UTF16_MARKS, is_tar, is_text
from ..text import UTF8, encoding_of

MAX_LINE_BYTES = 20_000_000
_BLOCK_BYTES = 256 * 1024


def extract(file: BinaryIO, out: Output) -> None:
    """Write out the text, up to the limit on any document's text."""
    try:
        with GzipFile(fileobj=file, mode="rb") as packed:
            if not (head := packed.read(HEAD_BYTES)):
                raise DocumentError("empty_document")
            if is_tar(head, "") or not is_text(head):
                what = "a TAR archive" if is_tar(head, "") else "a packed binary file"
                raise DocumentError("unsupported_format", f"{what}. Unpack it")
            packed.rewind()
            encoding = None
            for block in _blocks(packed, whole=head.startswith(UTF16_MARKS)):
                if encoding is None and not block.isascii():
                    encoding = encoding_of(block, out.home.country)
                out.write((encoding or UTF8).decode(block).removesuffix("\n"))
    except (BadGzipFile, EOFError, zlib.error) as err:
        raise DocumentError("damaged_file", "it is cut short or corrupt") from err


def _blocks(packed: GzipFile, *, whole: bool) -> Iterator[bytes]:
    """Yield whole lines. UTF-16 cannot be cut at a byte, so it is taken `whole`."""
    read_rest = packed.read if whole else packed.readline
    while block := packed.read(_BLOCK_BYTES):
        if len(rest := read_rest(MAX_LINE_BYTES)) == MAX_LINE_BYTES:
            what = "a text in UTF-16" if whole else "a line"
            limit = MAX_LINE_BYTES // 10**6
            raise DocumentError("too_complex", f"it holds {what} of over {limit} MB")
        yield block + rest
