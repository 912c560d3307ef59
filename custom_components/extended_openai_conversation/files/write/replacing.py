"""Replace a file or add to it, and keep what it held as a version."""

from contextlib import suppress
import os

from ..disk import reaching
from ..errors import FileError
from ..guard.paths import FILE_FLAGS, Guard
from ..handle import OpenFile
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


def append_in_place(
    guard: Guard, file: OpenFile, parent: int, real: str, data: bytes
) -> None:
    """Add to the end of a file, so that a program that has it open can go on."""
    Versions(guard).keep(real, file.descriptor)
    reaching(real, slow=True)
    flags = os.O_WRONLY | os.O_APPEND | os.O_NOFOLLOW | os.O_NONBLOCK
    descriptor = os.open(os.path.basename(real), flags, dir_fd=parent)
    with open(descriptor, "wb", buffering=0) as target:
        before, written = os.fstat(descriptor), 0
        if not os.path.samestat(before, file.stat):
            raise FileError("changed_meanwhile", file.name)
        try:
            while written < len(data):
                written += target.write(data[written:])
            os.fsync(descriptor)
        except OSError:
            # Half a line is taken back, unless another program has written since.
            with suppress(OSError):
                if os.fstat(descriptor).st_size == before.st_size + written:
                    target.truncate(before.st_size)
            raise


def _stamp(stat: os.stat_result) -> tuple[int, ...]:
    return stat.st_ino, stat.st_size, stat.st_mtime_ns
