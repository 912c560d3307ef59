"""What is known of each file that has an id, and who may know of it."""

from collections import Counter
from collections.abc import Iterator

from .ids import Ids
from .watch.scan import lineage
from .watch.state import FileState


class Inventory:
    """Touches no disk."""

    def __init__(self, ids: Ids) -> None:
        """Start with no file seen."""
        self.ids = ids
        self.states: dict[int, FileState] = {}
        self.private: set[int] = set()
        self.away: set[int] = set()
        """Files in folders that are out of reach. They keep their ids and index."""
        self.unseen: set[int] = set()
        """Files with an id that have not been found since the start."""
        self.files_inside = Counter[str]()
        """For each file on disk, how many members of members it has."""
        self.bytes_inside = Counter[str]()
        self._public_paths = Counter[str]()
        self._private_names = Counter[str]()

    def put(self, file_id: int, state: FileState | None) -> None:
        """Note how a file is now, or with None that it has gone."""
        self.unseen.discard(file_id)
        if old := self.states.pop(file_id, None):
            self.private.discard(file_id)
            self._count(old, -1)
        if state:
            self.states[file_id] = state
            if state.is_private:
                self.private.add(file_id)
            self._count(state, 1)

    def clear(self) -> None:
        """Forget every file."""
        for kept in (self.states, self.private, self.away, self.unseen):
            kept.clear()
        for counter in (
            self.files_inside,
            self.bytes_inside,
            self._public_paths,
            self._private_names,
        ):
            counter.clear()

    def _count(self, state: FileState, step: int) -> None:
        if state.is_private:
            _add(self._private_names, state.path.rpartition("/")[2], step)
        else:
            for path in lineage(state.path):
                _add(self._public_paths, path, step)
        if state.depth > 1:
            _add(self.files_inside, state.path_on_disk, step)
            _add(self.bytes_inside, state.path_on_disk, step * state.size)

    def is_public(self, path: str) -> bool:
        """Return whether a guest may read a file, or some file in a folder."""
        return path in self._public_paths

    def has_private_name(self, name: str) -> bool:
        """Return whether a file of this name is for administrators only."""
        return name in self._private_names

    def below(self, folder: str, *, is_admin: bool) -> Iterator[tuple[int, FileState]]:
        """Yield the files that can be read at or below a path, members included."""
        start = f"{folder}/" if folder else ""
        for file_id, state in self.states.items():
            if (
                (state.path.startswith(start) or state.path == folder)
                and (is_admin or not state.is_private)
                and file_id not in self.away
                and file_id not in self.unseen
            ):
                yield file_id, state


def _add(counter: Counter[str], key: str, amount: int) -> None:
    counter[key] += amount
    if not counter[key]:
        del counter[key]
