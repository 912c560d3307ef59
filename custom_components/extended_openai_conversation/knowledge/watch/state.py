"""What is known of a file without opening it."""

from dataclasses import dataclass
import os


def version_of(stat: os.stat_result) -> str:
    """Return what changes when a file or a folder's list of names does."""
    return f"{stat.st_size}:{stat.st_mtime_ns}:{stat.st_ctime_ns}"


@dataclass(frozen=True, slots=True)
class FileState:
    """A file of the workspace."""

    version: str
    identity: str
    """What stays the same when the file is renamed."""
    size: int
    changed: float
    is_private: bool
