"""Make, move and delete things in the workspace. Only `async_change` is async."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
import os
import shutil
import stat
import threading
import unicodedata

from homeassistant.core import HomeAssistant

from ..access import Access
from ..audit import audited
from ..errors import FileError
from ..guard.paths import FILE_FLAGS, Guard, is_within, open_folder
from .drafts import Draft, lock_of, move
from .versions import Versions

_MAX_NAME_BYTES = 255


async def async_change(
    hass: HomeAssistant,
    access: Access,
    action: str,
    change: Callable[..., None],
    *paths: str,
) -> None:
    """Make one of the changes below, and tell the household."""
    with audited(hass, access.caller, action, " to ".join(paths)):
        await hass.async_add_executor_job(change, access.guard, *paths)


def make_folder(guard: Guard, path: str) -> None:
    """Create a folder in one that exists."""
    with _new_place(guard, path) as (parent, name, _):
        os.mkdir(name, dir_fd=parent)


def rename(guard: Guard, path: str, new_path: str) -> None:
    """Rename or move a file, link or folder to a name that is free."""
    with _place(guard, path) as (parent, name, real):
        is_folder = _check_contents(guard, parent, name, real)
        with _new_place(guard, new_path) as (new_parent, new_name, new_real):
            if is_within(os.path.dirname(new_real), real):
                raise FileError("move_into_itself", path)
            with lock_of(real):
                move(parent, name, new_parent, new_name, is_folder=is_folder)
                Versions(guard).follow(real, new_real)


def delete(guard: Guard, path: str) -> None:
    """Delete a file, a link (not its target), or a folder with all that it holds."""
    with _place(guard, path) as (parent, name, real), lock_of(real):
        if _check_contents(guard, parent, name, real):
            shutil.rmtree(name, dir_fd=parent)
        else:
            os.unlink(name, dir_fd=parent)
        Versions(guard).forget(real)


def check_name(name: str, *, may_hide: bool = False) -> None:
    """Refuse a name that a new file could not have, or would not be listed under."""
    if (
        not name.strip()
        or (name.startswith(".") and not may_hide)
        or any(one == "/" or unicodedata.category(one) in ("Cc", "Cs") for one in name)
        or len(name.encode()) > _MAX_NAME_BYTES
    ):
        raise FileError("invalid_name", name, limit=_MAX_NAME_BYTES)


def check_upload(guard: Guard, path: str, replace: bool) -> None:
    """Refuse an upload before any of it is sent."""
    with _new_place(guard, path) as (parent, name, _), suppress(FileNotFoundError):
        if stat.S_ISDIR(os.lstat(name, dir_fd=parent).st_mode):
            raise FileError("not_a_file", path)
        if not replace:
            raise FileExistsError


class Upload:
    """A hidden file beside its destination, which takes its name once it is whole."""

    def __init__(self, guard: Guard, path: str, *, replace: bool) -> None:
        """Touch nothing yet."""
        self._guard, self._path, self._replace = guard, path, replace
        self._draft: Draft | None = None
        # A cancelled request closes the upload while a job of its own may be running.
        self._lock = threading.Lock()
        self._closed = False

    def opener(self, _path: str, _flags: int) -> int:
        """Create the hidden file, for `open`."""
        with self._lock:
            if self._closed:
                raise FileError("file_not_found", self._path)
            check_upload(self._guard, self._path, self._replace)
            with _new_place(self._guard, self._path) as (parent, *_):
                self._draft = Draft(parent)
            return os.dup(self._draft.descriptor)

    def place(self) -> None:
        """Give the file its name."""
        with self._lock, _new_place(self._guard, self._path) as (parent, name, real):
            if self._draft and self._replace:
                supersede(self._guard, self._draft, parent, real)
            elif self._draft:
                self._draft.place(name, replace=False)

    def close(self) -> None:
        """Remove what has not been placed."""
        with self._lock:
            draft, self._draft, self._closed = self._draft, None, True
            if draft:
                draft.close()


def supersede(guard: Guard, draft: Draft, parent: int, real: str) -> None:
    """Put a draft in a file's place, keeping the file as a version."""
    name = os.path.basename(real)
    with lock_of(real):
        if os.path.isfile(real) and not os.path.islink(real):
            with open(os.open(name, FILE_FLAGS, dir_fd=parent), "rb") as old:
                draft.resemble(os.fstat(old.fileno()))
                Versions(guard).keep(real, old.fileno())
        draft.place(name, replace=True)


@contextmanager
def os_errors(path: str) -> Iterator[None]:
    """Word what the operating system refuses."""
    try:
        yield
    except FileExistsError as err:
        raise FileError("already_exists", path) from err
    except OSError as err:
        raise FileError.from_os_error(err, path) from err


@contextmanager
def _place(guard: Guard, path: str) -> Iterator[tuple[int, str, str]]:
    """Yield an open parent, a name in it, and their path. A last link stays a link."""
    guard.resolve(path)
    folder, name = os.path.split(path)
    real = os.path.join(guard.resolve(folder), name)
    if (
        name in ("", ".", "..")
        or not is_within(os.path.dirname(real), guard.real_workspace)
        or not guard.allows(real)
    ):
        raise FileError("access_denied", path)
    with os_errors(path), open_folder(os.path.dirname(real)) as parent:
        yield parent, name, real


@contextmanager
def _new_place(guard: Guard, path: str) -> Iterator[tuple[int, str, str]]:
    check_name(os.path.basename(path))
    with _place(guard, path) as place:
        yield place


def _check_contents(guard: Guard, parent: int, name: str, real: str) -> bool:
    """Return whether this is a folder. Refuse one that holds what the guard refuses."""
    if not stat.S_ISDIR(os.lstat(name, dir_fd=parent).st_mode):
        return False
    for folder, folders, files, _ in os.fwalk(name, dir_fd=parent):
        for one in (*folders, *files):
            if not guard.allows(os.path.join(os.path.dirname(real), folder, one)):
                raise FileError("holds_protected", guard.shown(real))
    return True
