"""The index of the household's files, search, grep and tables."""

from .counting.grep import async_grep
from .counting.query import async_query
from .library import Library
from .listing import async_list
from .meaning.embedder import Embedder, EmbeddingError
from .search.answer import async_search

__all__ = [
    "Embedder",
    "EmbeddingError",
    "Library",
    "async_grep",
    "async_list",
    "async_query",
    "async_search",
]
