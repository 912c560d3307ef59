"""Refuse the files that are of no use, or too large to be parsed."""

from ...documents.kinds import Kind, detect_kind, refusal_of_binary
from ..errors import FileError
from ..handle import OpenFile

MAX_DOCUMENT_BYTES = 200_000_000
MAX_PICTURE_BYTES = 50_000_000


def checked_kind(file: OpenFile) -> Kind:
    """Recognise a file, and refuse one that is of no use or past its limit."""
    kind = Kind.DOCUMENT if file.url else detect_kind(file.head, file.name)
    if kind is Kind.BINARY:
        raise FileError(refusal_of_binary(file.head, file.name), file.name)
    if kind is Kind.PICTURE and file.size > MAX_PICTURE_BYTES:
        limit = MAX_PICTURE_BYTES // 10**6
        raise FileError("picture_too_large", file.name, limit=limit)
    if kind is not Kind.TEXT:
        check_document_size(file)
    return kind


def check_document_size(file: OpenFile) -> None:
    """Refuse a file that is too large to be parsed."""
    if file.size > MAX_DOCUMENT_BYTES:
        limit = MAX_DOCUMENT_BYTES // 10**6
        raise FileError("document_too_large", file.name, size=file.size, limit=limit)
