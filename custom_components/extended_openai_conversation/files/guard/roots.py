"""The folders that hold the household's files."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Root:
    """A folder on disk, and who may do what in it."""

    name: str
    """The top folder under which its files appear. The workspace has no name."""
    path: str
    admin_only: bool = False
    writable: bool = False
    away: bool = False
    """It was not there at the last look, so what it holds is not known."""
    holds_config: bool = False
    """Home Assistant's own config folder is this folder, or lies in it."""
