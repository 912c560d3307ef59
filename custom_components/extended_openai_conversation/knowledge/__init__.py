"""The index of the workspace, and search."""

from .library import Library, Status, async_get_library

__all__ = ["Library", "Status", "async_get_library"]
