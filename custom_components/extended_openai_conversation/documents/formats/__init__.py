"""Tell the formats of documents apart, and hand each to its module."""

from importlib import import_module
import struct
from types import ModuleType
from typing import BinaryIO

from ..kinds import HEAD_BYTES, OLE, RTF, ZIP, is_mail, is_pdf, suffix_of
from ..model import DocumentError
from ..output import Output

MAX_UNZIPPED_BYTES = 1_000_000_000
MAX_ZIP_MEMBERS = 50_000
CUT_SHORT = "it is cut short or corrupt"

# The module for a container, by a part that only this format has.
_ZIP_PARTS = {
    "word/": "office.docx",
    "ppt/": "office.pptx",
    "xl/": "sheets",
    "application/vnd.oasis.opendocument.spreadsheet": "sheets",
}
_OLE_STREAMS = {
    "__properties_version1.0": "mail.msg",
    "__substg1.0_": "mail.msg",
    "workbook": "sheets",
    "book": "sheets",
    "worddocument": "office.legacy",
    "powerpoint document": "office.legacy",
}
_UNREAD_ZIP_PARTS = {
    "application/vnd.oasis.opendocument.text": "OpenDocument text. Save it as DOCX",
    "application/vnd.oasis.opendocument.": "OpenDocument slides. Save them as PDF",
    "application/epub+zip": "an EPUB book. Save it as PDF",
    "index/document.iwa": "a Pages, Numbers or Keynote file. Export it as PDF",
}


def load(module: str) -> ModuleType:
    """Import a format's module, whose library only its own files should pay for."""
    return import_module(f".{module}", __package__)


def extract(
    file: BinaryIO, out: Output, *, name: str, url: str | None, charset: str | None
) -> None:
    """Write out the text of any document."""
    if url is not None:
        load("html").extract(file, out, url=url, charset=charset)
        return
    module = _module_for(file, name)
    file.seek(0)
    load(module).extract(file, out)


def _module_for(file: BinaryIO, name: str) -> str:
    head = file.read(HEAD_BYTES)
    if head.startswith(ZIP):
        return _module_for_zip(file)
    if head.startswith(OLE):
        return _module_for_ole(file)
    if head.startswith(RTF):
        return "rtf"
    if is_mail(head, name):
        return "mail.eml"
    if is_pdf(head, name):
        return "pdf"
    expected = suffix_of(name).upper() or "a document"
    raise DocumentError("damaged_file", f"its content is not {expected}")


def _module_for_zip(file: BinaryIO) -> str:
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
        module = _marked(_ZIP_PARTS, parts) if "[content_types].xml" in parts else None
        if "mimetype" in archive.namelist():
            with archive.open("mimetype") as mimetype:
                parts = {mimetype.read(100).decode("ascii", "replace")}
            module = module or _marked(_ZIP_PARTS, parts)
    if not module:
        what = _marked(_UNREAD_ZIP_PARTS, parts) or "a ZIP archive. Unpack it"
        raise DocumentError("unsupported_format", what)
    if len(members) > MAX_ZIP_MEMBERS:
        raise DocumentError("too_complex", f"it has over {MAX_ZIP_MEMBERS} parts")
    if sum(member.file_size for member in members) > MAX_UNZIPPED_BYTES:
        raise DocumentError(
            "too_complex", f"it unpacks to over {MAX_UNZIPPED_BYTES // 10**9} GB"
        )
    return module


def _module_for_ole(file: BinaryIO) -> str:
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
    if not (module := _marked(_OLE_STREAMS, streams)):
        raise DocumentError(
            "unsupported_format", "a Windows compound file that holds no document"
        )
    return module


def _marked(table: dict[str, str], parts: set[str]) -> str | None:
    """Return the first entry of a table whose key begins the name of a part."""
    for mark, entry in table.items():
        if any(part.startswith(mark) for part in parts):
            return entry
    return None
