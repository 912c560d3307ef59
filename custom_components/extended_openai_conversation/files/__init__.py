"""The one reader, and the guard that it reads through."""

from .caller import Caller
from .errors import FileError
from .guard import Guard
from .reader import Reader, async_get_reader

__all__ = ["Caller", "FileError", "Guard", "Reader", "async_get_reader"]
