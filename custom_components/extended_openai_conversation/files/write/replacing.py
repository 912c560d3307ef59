"""Put a draft in the place of a file, and keep that file as a version."""

import os

from ..errors import FileError
from ..guard.paths import FILE_FLAGS, Guard
from .drafts import Draft, lock_of
from .versions import Versions


def replace_file(
    guard: Guard,
    draft: Draft,
    parent: int,
    real: str,
    based_on: os.stat_result | None = None,
) -> None:
    """Replace a file. Refuse if it is no longer the one that the draft is based on."""
    name = os.path.basename(real)
    with lock_of(real):
        if os.path.isfile(real) and not os.path.islink(real):
            with open(os.open(name, FILE_FLAGS, dir_fd=parent), "rb") as old:
                draft.resemble(os.fstat(old.fileno()))
                Versions(guard).keep(real, old.fileno())
        # Other programs know nothing of our lock.
        if based_on and _stamp(os.lstat(name, dir_fd=parent)) != _stamp(based_on):
            raise FileError("changed_meanwhile", guard.shown(real))
        draft.place(replace=True)


def _stamp(stat: os.stat_result) -> tuple[int, ...]:
    return stat.st_ino, stat.st_size, stat.st_mtime_ns
