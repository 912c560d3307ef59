"""Store a file that arrives in pieces."""

from contextlib import suppress
import os
import stat
import threading
from typing import override

from ..errors import FileError, os_errors
from ..guard.forbidden import is_key
from ..guard.paths import Guard
from .drafts import Draft, lock_of
from .places import (
    as_stored,
    check_new_names,
    free_path,
    open_new_place,
    open_parent,
    refuse_skills,
)
from .replacing import replace_file

MAX_UPLOAD_BYTES = 200_000_000
_HEAD_BYTES = 16


def check_size(size: int, path: str) -> None:
    """Refuse a file that is too large to be taken in."""
    if size > MAX_UPLOAD_BYTES:
        raise FileError("upload_too_large", path, limit=MAX_UPLOAD_BYTES // 10**6)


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
        self.path = path
        self._guard, self._replace = guard, replace
        self._draft: Draft | None = None
        # A cancelled request closes the upload while a job of its own may be running.
        self._lock = threading.Lock()
        self._closed = False
        self._head = b""

    def open(self) -> None:
        """Create the hidden file."""
        with self._lock:
            if self._closed:
                raise FileError("file_not_found", self.path)
            self._prepare()
            with open_new_place(self._guard, self.path) as (parent, _, real):
                self._draft = Draft(parent, real)

    def _prepare(self) -> None:
        check_upload(self._guard, self.path, self._replace)

    def write(self, data: bytes) -> None:
        """Add a piece."""
        with self._lock, os_errors(self.path):
            self._head += data[: _HEAD_BYTES - len(self._head)]
            if self._draft:
                self._draft.write(data)

    def place(self) -> None:
        """Give the file its name."""
        if is_key(self.path, self._head):
            raise FileError("access_denied", self.path)
        with self._lock, open_new_place(self._guard, self.path) as (parent, _, real):
            if self._draft and self._replace:
                replace_file(self._guard, self._draft, parent, real)
            elif self._draft:
                self._place_new(self._draft, real)

    def _place_new(self, draft: Draft, real: str) -> None:
        draft.place(replace=False)

    def close(self) -> None:
        """Remove what has not been placed."""
        with self._lock:
            draft, self._draft, self._closed = self._draft, None, True
            if draft:
                draft.close()


class Saving(Upload):
    """An upload by an automation, whose path may hold a stranger's words.

    Its folders are made, and a name that is taken gets a number.
    """

    @override
    def _prepare(self) -> None:
        guard, path = self._guard, self.path
        if ".." in path.replace("\\", "/").split("/"):
            raise FileError("access_denied", path)
        real = guard.resolve(as_stored(guard, path))
        refuse_skills(guard, real, path)
        if os.path.isdir(real):
            raise FileError("not_a_file", path)
        if not os.path.lexists(real):
            check_new_names(real)
        with os_errors(path), open_parent(guard, real):
            self.path = guard.shown(real)

    @override
    def _place_new(self, draft: Draft, real: str) -> None:
        with lock_of(real):
            draft.real = free_path(real)
            draft.place(replace=False)
        self.path = self._guard.shown(draft.real)
