"""Find and check the place of something that is to be made or changed."""

from collections.abc import Iterator
from contextlib import contextmanager
import os
import unicodedata

from ..errors import FileError
from ..guard.paths import Guard, open_folder

_MAX_NAME_BYTES = 255


def check_name(name: str, *, may_hide: bool = False) -> None:
    """Refuse a name that a new file could not have, or would not be listed under."""
    if (
        not name.strip()
        or (name.startswith(".") and not may_hide)
        or any(one == "/" or unicodedata.category(one) in ("Cc", "Cs") for one in name)
        or len(name.encode()) > _MAX_NAME_BYTES
    ):
        raise FileError("invalid_name", name, limit=_MAX_NAME_BYTES)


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
def open_place(guard: Guard, path: str) -> Iterator[tuple[int, str, str]]:
    """Yield an open parent, a name in it, and their path. A last link stays a link."""
    guard.resolve(path)
    folder, name = os.path.split(path)
    real = os.path.join(guard.resolve(folder), name)
    if (
        name in ("", ".", "..")
        or not guard.is_writable(os.path.dirname(real))
        or not guard.allows(real)
    ):
        raise FileError("access_denied", path)
    with os_errors(path), open_folder(os.path.dirname(real)) as parent:
        yield parent, name, real


@contextmanager
def open_new_place(guard: Guard, path: str) -> Iterator[tuple[int, str, str]]:
    """Yield the same for a name that a new file may have."""
    check_name(os.path.basename(path))
    with open_place(guard, path) as place:
        yield place
