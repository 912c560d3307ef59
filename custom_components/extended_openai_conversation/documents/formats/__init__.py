"""Tell the formats of documents apart, and hand each to its module."""

from importlib import import_module
import struct
from types import ModuleType
from typing import Any, BinaryIO

from ..kinds import (
    FORMATS,
    HEAD_BYTES,
    FileFormat,
    Unsupported,
    by_signature,
    by_suffix,
)
from ..model import DocumentError, Home, Picture
from ..output import Output
from ..signatures import OLE, ZIP, is_picture, suffix_of

MAX_UNZIPPED_BYTES = 1_000_000_000
MAX_ZIP_MEMBERS = 50_000
CUT_SHORT = "it is cut short or corrupt"


def load(module: str) -> ModuleType:
    """Import a format's module, whose library only its own files should pay for."""
    return import_module(f".{module}", __package__)


def extract(
    file: BinaryIO,
    out: Output,
    *,
    name: str,
    url: str | None = None,
    charset: str | None = None,
    **home: Any,
) -> None:
    """Write out the text of any document."""
    out.home = Home(**home)
    if url is not None:
        load("html").extract(file, out, url=url, charset=charset)
        return
    module = format_of(file, name).module
    if isinstance(module, Unsupported):
        raise DocumentError(module.key)
    file.seek(0)
    load(module).extract(file, out)


def render(file: BinaryIO, first: int, count: int) -> tuple[int, list[Picture]]:
    """Return how many pages a PDF or picture has, and pictures of some of them."""
    module = "picture" if is_picture(file.read(HEAD_BYTES), "") else "pdf"
    file.seek(0)
    pages: tuple[int, list[Picture]] = load(module).render(file, first, count)
    return pages


def format_of(file: BinaryIO, name: str) -> FileFormat:
    """Return the format of a document, or say why it has none."""
    head = file.read(HEAD_BYTES)
    if head.startswith(ZIP):
        found, named = _format_of_zip(file), by_suffix(name)
        # Apple's three formats look alike, and their older versions like any archive.
        is_vague = not found.suffixes or not found.zip_parts
        if is_vague and named and isinstance(named.module, Unsupported):
            return named
        return found
    if head.startswith(OLE):
        return _format_of_ole(file)
    if signed := by_signature(head, name):
        return signed
    expected = suffix_of(name).upper() or "a document"
    raise DocumentError("damaged_file", f"its content is not {expected}")


def _format_of_zip(file: BinaryIO) -> FileFormat:
    from zipfile import BadZipFile, ZipFile  # noqa: PLC0415

    try:
        archive = ZipFile(file)
    except BadZipFile as err:
        raise DocumentError("damaged_file", CUT_SHORT) from err
    with archive:
        members = archive.infolist()
        if any(member.flag_bits & 1 for member in members):
            raise DocumentError("password_protected")
        parts = {member.filename.lower().replace("\\", "/") for member in members}
        if "mimetype" in archive.namelist():
            with archive.open("mimetype") as mimetype:
                parts.add(mimetype.read(100).decode("ascii", "replace"))
    if len(members) > MAX_ZIP_MEMBERS:
        raise DocumentError("too_complex", f"it has over {MAX_ZIP_MEMBERS} parts")
    if sum(member.file_size for member in members) > MAX_UNZIPPED_BYTES:
        raise DocumentError(
            "too_complex", f"it unpacks to over {MAX_UNZIPPED_BYTES // 10**9} GB"
        )
    return next(
        entry
        for entry in FORMATS
        if entry.zip_parts is not None
        and all(
            any(part.startswith(wanted) for part in parts) for wanted in entry.zip_parts
        )
    )


def _format_of_ole(file: BinaryIO) -> FileFormat:
    import olefile  # type: ignore[import-untyped]  # noqa: PLC0415

    try:
        with olefile.OleFileIO(file) as ole:
            streams = {entry.name.lower() for entry in ole.root.kids}
            # The library reads a file that is cut short, and leaves out what is gone.
            if any(
                ole.nb_sect <= sector < olefile.MAXREGSECT for sector in ole.fat
            ) or any("DirEntry index" in issue for _, issue in ole.parsing_issues):
                raise DocumentError("damaged_file", CUT_SHORT)
    except (OSError, ValueError, struct.error) as err:
        raise DocumentError("damaged_file", CUT_SHORT) from err
    if streams & {"encryptedpackage", "encryptedsummary"}:
        raise DocumentError("password_protected")
    for entry in FORMATS:
        if any(stream.startswith(entry.ole_streams) for stream in streams):
            return entry
    raise DocumentError(
        "unsupported_format", "a Windows compound file that holds no document"
    )
