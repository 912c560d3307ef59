"""What is known of a file without opening it."""

from dataclasses import dataclass, replace
from typing import Self


@dataclass(frozen=True, slots=True)
class FileState:
    """A file in one of the roots, or inside a mail or an archive there."""

    path: str
    """As results give it."""
    inode: int
    size: int
    mtime_ns: int
    ctime_ns: int
    is_private: bool
    inside: str = ""
    """The end of the path that leads from the file on disk to this one."""
    depth: int = 0
    """The number of files around it."""
    checksum: int = 0
    """Of a member's content."""

    @property
    def version(self) -> str:
        """Return what changes when the content does."""
        if self.depth:  # A new mail in a mailbox changes none of the others.
            return f"{self.size}:{self.checksum}:0"
        return f"{self.size}:{self.mtime_ns}:{self.ctime_ns}"

    @property
    def identity(self) -> str:
        """Return what tells this from other files. A rename changes its last part."""
        return f"{self.inode}{self.inside}:{self.version}"

    @property
    def changed(self) -> float:
        """Return when the file arrived or last changed."""
        return self.ctime_ns / 1e9

    @property
    def path_on_disk(self) -> str:
        """Return the path of the outermost file that holds this one, or its own."""
        return self.path.removesuffix(self.inside)

    def member(self, name: str, size: int, checksum: int) -> Self:
        """Return a file that lies inside this one."""
        return replace(
            self,
            path=f"{self.path}/{name}",
            size=size,
            inside=f"{self.inside}/{name}",
            depth=self.depth + 1,
            checksum=checksum,
        )


type Changes = dict[str, FileState | None]
"""The new state at each path. None is a file that has gone."""
