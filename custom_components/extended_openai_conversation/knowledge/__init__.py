"""The index of the household's files, and search."""

from .library import Library
from .search.answer import async_search

__all__ = ["Library", "async_search"]
