"""Read a text file of any size as blocks of whole lines, in UTF-8."""

from collections.abc import Iterator
from functools import partial
from gzip import GzipFile
from typing import BinaryIO

import stringzilla as sz

from .model import DocumentError
from .private_keys import KeyBlanker
from .signatures import GZIP
from .text import UTF8, Encoding, encoding_of, without_utf16

# Small enough to stay in the processor's cache while it is searched several times.
_BLOCK_BYTES = 256 * 1024
_MAX_LINE_BYTES = 20_000_000


def read_blocks(file: BinaryIO, country: str | None) -> Iterator[bytes]:
    """Yield a text, gzipped or not. Its lines end in LF or CR LF, the last one too.

    The lines of a private key are empty.
    """
    return map(KeyBlanker().blank, _as_utf8(_pieces(file), country))


def _as_utf8(pieces: Iterator[bytes], country: str | None) -> Iterator[bytes]:
    encoding: Encoding | None = None
    for block in _whole_lines(pieces):
        if encoding is not UTF8 and not block.isascii():
            # An earlier guess may rest on nothing but a stray byte.
            found = encoding_of(block, country)
            encoding = found if found is UTF8 else encoding or found
        if encoding and encoding is not UTF8:
            yield encoding.decode(block).encode(errors="replace")
        elif b"\r" in block and sz.count(block, b"\r") != sz.count(block, b"\r\n"):
            yield block.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        else:
            yield block


def _pieces(file: BinaryIO) -> Iterator[bytes]:
    is_gzip = file.read(len(GZIP)) == GZIP
    file.seek(0)
    source = GzipFile(fileobj=file) if is_gzip else file
    return without_utf16(iter(partial(source.read, _BLOCK_BYTES), b""))


def _whole_lines(pieces: Iterator[bytes]) -> Iterator[bytes]:
    rest = bytearray()
    for piece in pieces:
        # A last CR may be half of a line end.
        end = piece.rfind(b"\n") + 1 or piece.rfind(b"\r", 0, -1) + 1
        if end:
            yield b"".join((rest, memoryview(piece)[:end]))
            rest.clear()
        rest += memoryview(piece)[end:]
        if len(rest) > _MAX_LINE_BYTES:
            raise DocumentError(
                "too_complex", f"a line has over {_MAX_LINE_BYTES // 10**6} MB"
            )
    if rest:
        yield bytes(rest + b"\n")
