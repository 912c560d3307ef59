"""Open a local file through the guard."""

from dataclasses import replace

from .errors import FileError
from .guard.forbidden import holds_private_key
from .guard.names import respell, suggest
from .guard.paths import Guard
from .handle import OpenFile


def open_local(guard: Guard, path: str) -> OpenFile:
    """Open the file that a path means, or say why not and what is near."""
    try:
        descriptor, real = _open_respelled(guard, path)
    except FileError as err:
        if err.key in ("file_not_found", "access_denied"):
            err.suggestions = suggest(replace(guard, fixed_path=False), path)
        raise
    file = OpenFile(descriptor, guard.shown(real))
    if holds_private_key(file.head.decode("latin-1")):
        file.close()
        raise FileError("access_denied", path)
    return file


def _open_respelled(guard: Guard, path: str) -> tuple[int, str]:
    try:
        return guard.open(path)
    except FileError as err:
        if err.key == "file_not_found" and (other := respell(guard, path)):
            return guard.open(other)
        raise
