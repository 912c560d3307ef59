"""Deleted files and folders, which can be restored for a while.

They are in .storage, which backups include and the guard never opens. Each has a
folder there, named by the time of deletion, with its path and the thing itself.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
import errno
import os
from pathlib import Path
import shutil
import stat
import time
from typing import Any

from homeassistant.helpers.storage import STORAGE_DIR
from homeassistant.util import dt as dt_util

from ...const import DOMAIN
from ..disk import reaching
from ..errors import FileError, os_errors, printable
from ..guard.paths import PRIVATE_FOLDER, Guard
from .drafts import lock_of, move
from .places import free_path, open_parent
from .versions import Versions

KEPT_DAYS = 30
# From a share, what is deleted has to be copied to Home Assistant's own disk.
MAX_COPIED_BYTES = 500_000_000
_NS_PER_DAY = 86_400 * 10**9
_PATH_FILE = "path"
_CONTENT = "content"


@dataclass(frozen=True, slots=True)
class _Deleted:
    folder: Path
    path: str
    """Where in the workspace it was."""

    @property
    def content(self) -> Path:
        return self.folder / _CONTENT

    @property
    def deleted_ns(self) -> int:
        return int(self.folder.name)


def keep(guard: Guard, parent: int, real: str) -> None:
    """Take a file, link or folder out of the workspace, with its versions."""
    path = os.path.relpath(real, guard.real_workspace)
    one = _Deleted(_trash(guard) / str(time.time_ns()), path)
    one.folder.parent.mkdir(0o700, parents=True, exist_ok=True)
    one.folder.mkdir()
    try:
        with (one.folder / _PATH_FILE).open("wb") as file:
            file.write(os.fsencode(path))
            file.flush()
            os.fsync(file.fileno())
        try:
            os.rename(os.path.basename(real), one.content, src_dir_fd=parent)
        except OSError as err:
            if err.errno != errno.EXDEV:
                raise
            if _size(real) > MAX_COPIED_BYTES:
                limit = MAX_COPIED_BYTES // 10**6
                raise FileError("too_large_to_keep", path, limit=limit) from None
            _move_across(real, str(one.content))
    finally:
        if not os.path.lexists(one.content):
            shutil.rmtree(one.folder)
    Versions(guard).follow(real, _versions_path(guard, one))


def list_deleted(guard: Guard) -> list[dict[str, Any]]:
    """Describe what can be restored, newest first. A folder's path ends in a slash."""
    expire(guard)
    return [
        {
            "id": one.folder.name,
            "path": printable(one.path) + ("/" if _is_folder(one.content) else ""),
            "size": _size(str(one.content)),
            "deleted": dt_util.utc_from_timestamp(one.deleted_ns / 1e9).isoformat(),
        }
        for one in sorted(_all(guard), key=lambda one: -one.deleted_ns)
        if os.path.lexists(one.content)
    ]


def undelete(guard: Guard, path: str, *, deleted_id: str) -> None:
    """Put something back. If its name has been taken since, it gets a number."""
    with os_errors(path):
        one = _find(guard, path, deleted_id)
        folder, name = os.path.split(one.path)
        real = os.path.join(guard.resolve(f"./{folder}"), name)
        if one.path.casefold() == PRIVATE_FOLDER and os.path.lexists(real):
            # Restore it inside private/. A numbered name could be open to everyone.
            real = os.path.join(guard.resolve(name), name)
        if guard.is_closed(real):
            raise FileError("access_denied", path)
        with open_parent(guard, real) as parent, lock_of(real):
            real = free_path(real)
            try:
                is_folder = _is_folder(one.content)
                name = os.path.basename(real)
                move(parent, str(one.content), parent, name, is_folder=is_folder)
            except OSError as err:
                if err.errno != errno.EXDEV:
                    raise
                _move_across(str(one.content), real)
        Versions(guard).follow(_versions_path(guard, one), real)
        shutil.rmtree(one.folder)


def purge(guard: Guard, path: str, *, deleted_id: str) -> None:
    """Remove something for good, with its versions."""
    with os_errors(path):
        _purge(guard, _find(guard, path, deleted_id))


def expire(guard: Guard) -> None:
    """Remove what was deleted long ago."""
    for one in _all(guard):
        if time.time_ns() - one.deleted_ns > KEPT_DAYS * _NS_PER_DAY:
            with suppress(OSError):
                _purge(guard, one)


def _purge(guard: Guard, one: _Deleted) -> None:
    reaching(None, slow=True)
    Versions(guard).forget(_versions_path(guard, one))
    shutil.rmtree(one.folder)


def _trash(guard: Guard) -> Path:
    return Path(guard.config_dir, STORAGE_DIR, f"{DOMAIN}.deleted")


def _versions_path(guard: Guard, one: _Deleted) -> str:
    """Return a path for its versions to wait under, which no open file can have."""
    return os.path.join(guard.real_workspace, STORAGE_DIR, one.folder.name)


def _all(guard: Guard) -> Iterator[_Deleted]:
    for folder in list(_trash(guard).glob("*")):
        with suppress(OSError):
            if folder.name.isdecimal():
                yield _Deleted(folder, os.fsdecode((folder / _PATH_FILE).read_bytes()))


def _find(guard: Guard, path: str, deleted_id: str) -> _Deleted:
    for one in _all(guard):
        if (one.folder.name, printable(one.path)) == (deleted_id, path):
            return one
    raise FileError("version_not_found", path)


def _is_folder(path: str | Path) -> bool:
    return stat.S_ISDIR(os.lstat(path).st_mode)


def _size(path: str) -> int:
    reaching(path)
    if not _is_folder(path):
        return os.lstat(path).st_size
    return sum(_size(os.path.join(path, name)) for name in os.listdir(path))


def _move_across(source: str, target: str) -> None:
    """Move to another disk. The source goes only once its copy is whole."""
    try:
        if _is_folder(source):
            shutil.copytree(source, target, symlinks=True, copy_function=_copy)
        else:
            _copy(source, target)
    except OSError:
        with suppress(OSError):
            _remove(target)
        raise
    reaching(source, slow=True)
    _remove(source)


def _copy(source: str, target: str) -> None:
    reaching(source, slow=True)
    shutil.copyfile(source, target, follow_symlinks=False)
    if not os.path.islink(target):
        with open(target, "rb") as copy:
            os.fsync(copy.fileno())
        with suppress(OSError):  # Some shares keep no modes or times.
            shutil.copystat(source, target)


def _remove(path: str) -> None:
    if _is_folder(path):
        shutil.rmtree(path)
    else:
        os.unlink(path)
