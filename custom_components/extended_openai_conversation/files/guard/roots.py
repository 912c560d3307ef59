"""The folders that hold the household's files."""

from dataclasses import dataclass

CONFIGURATION_FILE = "configuration.yaml"
"""A folder that holds this is for administrators, whatever its setting."""


@dataclass(frozen=True, slots=True)
class Root:
    """A folder on disk, and who may do what in it."""

    name: str
    """The top folder under which its files appear. The workspace has no name."""
    path: str
    admin_only: bool = False
    writable: bool = False
    away: bool = False
    """It has not been there since the start, so who may read it is not known."""
    holds_config: bool = False
    """Home Assistant's own config folder is this folder, or lies in it."""
