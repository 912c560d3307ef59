"""The one reader, and the guard that it reads through."""

from .access import Access, Source
from .attachments import Attachments, async_get_attachments
from .caller import Caller
from .errors import FileError
from .read.paging import Mode, Paging
from .read.reader import Reader, async_get_reader

__all__ = [
    "Access",
    "Attachments",
    "Caller",
    "FileError",
    "Mode",
    "Paging",
    "Reader",
    "Source",
    "async_get_attachments",
    "async_get_reader",
]
