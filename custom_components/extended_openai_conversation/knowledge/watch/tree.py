"""The files of one root as they were last seen, and the folders that are away."""

from collections.abc import Iterator, Mapping
from enum import StrEnum
from operator import itemgetter
import os

from ...files import FileError, Root
from ...files.errors import printable
from .scan import Folder, FolderChanges, lineage
from .state import Changes


class Absence(StrEnum):
    """Why the files of a folder are out of reach, as the end of a translation key."""

    AWAY = "away"
    NOT_ANSWERING = "not_answering"
    BEING_READ = "being_read"


class Tree:
    """Turns what scans have read into changes. It touches no disk."""

    def __init__(self, root: Root, expected: Mapping[str, int]) -> None:
        """Start from the ctime of each path with an id, which stays until missed."""
        self.root = root
        self.folders: dict[str, Folder] = {}
        self.away: dict[str, Absence] = {"": Absence.BEING_READ}
        self._expected = set(expected)
        self._newest_ns: dict[str, int] = {}
        """For each folder, when a file in it last changed before this start."""
        for path, ctime_ns in sorted(expected.items(), key=itemgetter(1), reverse=True):
            for folder in lineage(path.rpartition("/")[0]):
                if folder in self._newest_ns:
                    break
                self._newest_ns[folder] = ctime_ns
        self._changes: Changes = {}
        self._dropped: list[str] = []

    def shown(self, folder: str) -> str:
        """Return a folder's path as results give it."""
        return printable("/".join(filter(None, (self.root.name, folder))))

    def below(self, top: str) -> Iterator[str]:
        """Yield a folder and the known ones below it."""
        waiting = [top]
        while waiting:
            yield (folder := waiting.pop())
            if known := self.folders.get(folder):
                waiting += (os.path.join(folder, name) for name in known.subfolders)

    def start_over(self) -> None:
        """Expect the same files, but know nothing about them."""
        for folder in self.folders.values():
            self._expected.update(state.path for state in folder.files.values())
        self._dropped += self.folders
        self.folders = {}

    def add(self, folder: str, result: FolderChanges | OSError) -> None:
        """Take in what was read of a folder."""
        if isinstance(result, OSError):
            if folder and isinstance(result, FileNotFoundError | NotADirectoryError):
                self._drop(folder)
            elif FileError.from_os_error(result, "").key == "folder_not_answering":
                self.away[folder] = Absence.NOT_ANSWERING
            else:
                self.away[folder] = Absence.AWAY
            return
        old, new = self.folders.get(folder), result.folder
        if old is None and new.is_empty and self._is_unmounted(folder, new):
            self.away[folder] = Absence.AWAY
            return
        self.away.pop(folder, None)
        changed = new.files
        if old:
            for name in result.gone:
                if state := old.files.pop(name, None):
                    self._changes[state.path] = None
                else:
                    self._drop(os.path.join(folder, name))
            old.files.update(changed)
            old.subfolders.update(new.subfolders)
            new.files, new.subfolders = old.files, old.subfolders
        self.folders[folder] = new
        self._changes.update((state.path, state) for state in changed.values())

    def _is_unmounted(self, folder: str, empty: Folder) -> bool:
        """Return whether a folder that is empty at a start is where a share was.

        Emptying a folder makes it newer than all that it held. The stand-in for an
        added folder's share may be new as well, so there any empty one counts.
        """
        if not folder and self.root.name:
            return bool(self._expected)
        newest_ns = self._newest_ns.get(self.shown(folder), 0)
        return empty.changed_ns is not None and empty.changed_ns < newest_ns

    def _drop(self, top: str) -> None:
        for folder in list(self.below(top)):
            self.away.pop(folder, None)
            self._dropped.append(folder)
            if known := self.folders.pop(folder, None):
                self._changes.update((one.path, None) for one in known.files.values())
        above, _, name = top.rpartition("/")
        if above in self.folders:
            self.folders[above].subfolders.discard(name)

    def take_dropped(self) -> list[str]:
        """Return the folders that have gone since the last call."""
        dropped, self._dropped = self._dropped, []
        return [folder for folder in dropped if folder not in self.folders]

    def take_changes(self) -> Changes:
        """Return the files that came, changed or went since the last call."""
        changes, self._changes = self._changes, {}
        if self._expected and "" not in self.away:
            self._expected.difference_update(changes)
            away = tuple(f"{self.shown(folder)}/" for folder in self.away)
            missing = [path for path in self._expected if not path.startswith(away)]
            self._expected.difference_update(missing)
            changes.update(dict.fromkeys(missing))
        if not self._expected:
            self._newest_ns = {}
        return changes
