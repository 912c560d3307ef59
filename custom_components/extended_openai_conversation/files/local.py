"""Open a local file through the guard."""

from dataclasses import dataclass, replace
import os
from typing import Self

from ..documents.kinds import HEAD_BYTES
from .errors import FileError
from .forbidden import holds_private_key
from .guard import Guard
from .names import respell, suggest


@dataclass(slots=True)
class OpenFile:
    """A file that passed the guard. Only its descriptor is read from here on."""

    descriptor: int
    name: str
    """What results and errors call the file."""
    stat: os.stat_result
    head: bytes

    @classmethod
    def adopt(cls, descriptor: int, name: str) -> Self:
        """Take over an open descriptor."""
        try:
            head = os.pread(descriptor, HEAD_BYTES, 0)
            return cls(descriptor, name, os.fstat(descriptor), head)
        except OSError as err:
            os.close(descriptor)
            raise FileError.from_os_error(err, name) from err

    def read(self, start: int, count: int) -> bytes:
        """Return at most count bytes."""
        try:
            return os.pread(self.descriptor, count, start)
        except OSError as err:
            raise FileError.from_os_error(err, self.name) from err

    def __enter__(self) -> Self:
        """Return the file."""
        return self

    def __exit__(self, *_: object) -> None:
        """Close the file."""
        os.close(self.descriptor)


def open_local(guard: Guard, path: str) -> OpenFile:
    """Open the file that a path means, or say why not and what is near."""
    try:
        descriptor, real = _open_respelled(guard, path)
    except FileError as err:
        if err.key in ("file_not_found", "access_denied"):
            err.suggestions = suggest(replace(guard, fixed_path=False), path)
        raise
    file = OpenFile.adopt(descriptor, guard.shown(real))
    if holds_private_key(file.head.decode("latin-1")):
        os.close(descriptor)
        raise FileError("access_denied", path)
    return file


def _open_respelled(guard: Guard, path: str) -> tuple[int, str]:
    try:
        return guard.open(path)
    except FileError as err:
        if err.key == "file_not_found" and (other := respell(guard, path)):
            return guard.open(other)
        raise
