"""ZIP archives: a list of their files, each of which is kept to be read by itself."""

import lzma
import stat
from typing import BinaryIO
from zipfile import BadZipFile, ZipFile, ZipInfo
import zlib

from ..model import DocumentError
from ..output import Output, check_enclosed
from ..text import UTF8, encoding_of

_NAME_IS_UTF8 = 0x800
# What file managers leave in a folder.
_CLUTTER = {"__macosx", ".ds_store", "thumbs.db", "desktop.ini"}


def extract(file: BinaryIO, out: Output) -> None:
    """List and keep the files."""
    with ZipFile(file) as archive:
        members = list(filter(_is_content, archive.infolist()))
        if not members:
            raise DocumentError("empty_document")
        check_enclosed(len(members), sum(member.file_size for member in members))
        out.write("Files in this ZIP archive:")
        for member in members:
            name = _name(member)
            try:
                with archive.open(member) as content:
                    name = out.enclose(name, content)
            except NotImplementedError:
                out.write(f"- {name!r} [Not read: its compression is not supported]")
            except BadZipFile, EOFError, lzma.LZMAError, zlib.error:
                out.write(f"- {name!r} [Not read: it is damaged]")
            else:
                out.write(f"- {name} ({member.file_size:,} bytes)")


def _is_content(member: ZipInfo) -> bool:
    parts = member.filename.lower().replace("\\", "/").split("/")
    is_link = stat.S_ISLNK(member.external_attr >> 16 & 0xFFFF)
    return bool(parts[-1]) and not is_link and _CLUTTER.isdisjoint(parts)


def _name(member: ZipInfo) -> str:
    """Return a member's name. macOS writes it in UTF-8 without saying so."""
    if not member.flag_bits & _NAME_IS_UTF8 and member.filename == member.orig_filename:
        stored = member.filename.encode("cp437")
        if encoding_of(stored, None) is UTF8:
            return UTF8.decode(stored)
    return member.filename
