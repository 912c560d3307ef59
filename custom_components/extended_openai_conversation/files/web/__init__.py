"""The URL guard: which URLs may be fetched, and fetching them."""

from .download import Download, async_download
from .guard import async_authorize
from .request import guarded_request
from .urls import parse_url, shown_url

__all__ = [
    "Download",
    "async_authorize",
    "async_download",
    "guarded_request",
    "parse_url",
    "shown_url",
]
