"""Make, move and delete things in a writable root."""

import os
import shutil
import stat

from ..disk import reaching
from ..errors import FileError
from ..guard.forbidden import is_key
from ..guard.paths import Guard, is_within
from . import trash
from .drafts import lock_of, move
from .places import open_new_place, open_place
from .versions import Versions


def make_folder(guard: Guard, path: str) -> None:
    """Create a folder in one that exists."""
    with open_new_place(guard, path) as (parent, name, _):
        os.mkdir(name, dir_fd=parent)


def rename(guard: Guard, path: str, new_path: str) -> None:
    """Rename or move a file, link or folder to a name that is free."""
    with open_place(guard, path) as (parent, name, real):
        is_folder = _check_contents(guard, parent, name, real)
        with open_new_place(guard, new_path) as (new_parent, new_name, new_real):
            if not is_folder and is_key(new_name, b"") and not is_key(name, b""):
                raise FileError("access_denied", new_path)
            if is_within(os.path.dirname(new_real), real):
                raise FileError("move_into_itself", path)
            with lock_of(real):
                move(parent, name, new_parent, new_name, is_folder=is_folder)
                Versions(guard).follow(real, new_real)


def delete(guard: Guard, path: str, *, for_good: bool) -> None:
    """Delete a file, a link (not its target), or a folder with all that it holds."""
    with open_place(guard, path) as (parent, name, real), lock_of(real):
        is_folder = _check_contents(guard, parent, name, real)
        reaching(real, slow=True)
        if not for_good:
            trash.keep(guard, parent, real)
            return
        if is_folder:
            shutil.rmtree(name, dir_fd=parent)
        else:
            os.unlink(name, dir_fd=parent)
        Versions(guard).forget(real)


def _check_contents(guard: Guard, parent: int, name: str, real: str) -> bool:
    """Return whether this is a folder. Refuse one that holds what the guard refuses."""
    if not stat.S_ISDIR(os.lstat(name, dir_fd=parent).st_mode):
        return False
    for folder, folders, files, _ in os.fwalk(name, dir_fd=parent):
        for one in (*folders, *files):
            path = os.path.join(os.path.dirname(real), folder, one)
            reaching(path)
            if not (guard.allows(path) and guard.writable_top(path)):
                raise FileError("holds_protected", guard.shown(real))
    return True
