"""Store a file that arrives in pieces."""

from contextlib import suppress
import os
import stat
import threading

from ..errors import FileError, os_errors
from ..guard.forbidden import is_key
from ..guard.paths import Guard
from .drafts import Draft
from .places import open_new_place
from .replacing import replace_file

_HEAD_BYTES = 16


def check_upload(guard: Guard, path: str, replace: bool) -> None:
    """Refuse an upload before any of it is sent."""
    with open_new_place(guard, path) as (parent, name, _), suppress(FileNotFoundError):
        if stat.S_ISDIR(os.lstat(name, dir_fd=parent).st_mode):
            raise FileError("not_a_file", path)
        if not replace:
            raise FileError("already_exists", path)


class Upload:
    """A hidden file beside its destination, which takes its name once it is whole."""

    def __init__(self, guard: Guard, path: str, *, replace: bool) -> None:
        """Touch nothing yet."""
        self._guard, self._path, self._replace = guard, path, replace
        self._draft: Draft | None = None
        # A cancelled request closes the upload while a job of its own may be running.
        self._lock = threading.Lock()
        self._closed = False
        self._head = b""

    def open(self) -> None:
        """Create the hidden file."""
        with self._lock:
            if self._closed:
                raise FileError("file_not_found", self._path)
            check_upload(self._guard, self._path, self._replace)
            with open_new_place(self._guard, self._path) as (parent, _, real):
                self._draft = Draft(parent, real)

    def write(self, data: bytes) -> None:
        """Add a piece."""
        with self._lock, os_errors(self._path):
            self._head += data[: _HEAD_BYTES - len(self._head)]
            if self._draft:
                self._draft.write(data)

    def place(self) -> None:
        """Give the file its name."""
        if is_key(self._path, self._head):
            raise FileError("access_denied", self._path)
        with self._lock, open_new_place(self._guard, self._path) as (parent, _, real):
            if self._draft and self._replace:
                replace_file(self._guard, self._draft, parent, real)
            elif self._draft:
                self._draft.place(replace=False)

    def close(self) -> None:
        """Remove what has not been placed."""
        with self._lock:
            draft, self._draft, self._closed = self._draft, None, True
            if draft:
                draft.close()
