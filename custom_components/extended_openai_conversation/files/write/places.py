"""Find and check the place of something that is to be made or changed."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from itertools import chain, count
import os
import unicodedata

from ...const import SKILLS_FOLDER
from ..errors import FileError, os_errors
from ..guard.clutter import is_hidden
from ..guard.names import fold
from ..guard.paths import Guard, is_within, open_folder

_MAX_NAME_BYTES = 255
_MAX_DEPTH = 50


def check_name(name: str, *, may_hide: bool = False) -> None:
    """Refuse a name that a new file could not have, or would not be listed under."""
    if (
        not name.strip()
        or (name.startswith(".") and not may_hide)
        or any(one == "/" or unicodedata.category(one) in ("Cc", "Cs") for one in name)
        or len(name.encode()) > _MAX_NAME_BYTES
    ):
        raise FileError("invalid_name", name, limit=_MAX_NAME_BYTES)
    if is_hidden(name) and not may_hide:
        raise FileError("hidden_name", name)


def check_new_names(real: str, *, may_hide: bool = False) -> None:
    """Refuse a path whose new names are unfit, before any folder is made."""
    if real.count("/") > _MAX_DEPTH:
        raise FileError("too_deep", "", limit=_MAX_DEPTH)
    while not os.path.lexists(real):
        real, name = os.path.split(real)
        check_name(name, may_hide=may_hide)
    if not os.path.isdir(real):
        raise FileError("not_a_folder", os.path.basename(real))


def refuse_skills(guard: Guard, real: str, path: str) -> None:
    """Refuse a place among the skills, which an agent takes as instructions."""
    top = guard.shown(real).partition("/")[0]
    # A Windows share drops a last dot or space.
    if fold(top).rstrip(". ") == SKILLS_FOLDER or any(
        is_within(fold(real), fold(place)) for place in skill_places(guard)
    ):
        raise FileError("skills_read_only", path)


def skill_places(guard: Guard) -> Iterator[str]:
    """Yield the skills folder, and wherever the links in it lead."""
    waiting, seen = [os.path.join(guard.real_workspace, SKILLS_FOLDER)], set()
    while waiting:
        if (place := os.path.realpath(waiting.pop())) not in seen:
            seen.add(place)
            yield place
            for folder, folders, files in os.walk(place):
                paths = (os.path.join(folder, name) for name in folders + files)
                waiting += filter(os.path.islink, paths)


def writable_top(guard: Guard, real: str, path: str) -> str:
    """Return the folder that lets a real path be changed, or refuse."""
    if (top := guard.writable_top(real)) is None:
        raise FileError("read_only_folder", path)
    return top


@contextmanager
def open_place(guard: Guard, path: str) -> Iterator[tuple[int, str, str]]:
    """Yield an open parent, a name in it, and their path. A last link stays a link."""
    target = guard.resolve(path)
    folder, name = os.path.split(guard.as_meant(path))
    real = os.path.join(guard.resolve(folder), name)
    if any(target == guard.real_roots[root] for root in guard.named_roots):
        raise FileError("read_only_folder", path)
    if name in ("", ".", "..") or not guard.allows(real):
        raise FileError("access_denied", path)
    writable_top(guard, real, path)
    with os_errors(path), open_folder(os.path.dirname(real)) as parent:
        yield parent, name, real


@contextmanager
def open_new_place(guard: Guard, path: str) -> Iterator[tuple[int, str, str]]:
    """Yield the same for a name that a new file may have."""
    check_name(os.path.basename(path))
    with open_place(guard, as_stored(guard, path)) as place:
        yield place


def as_stored(guard: Guard, path: str) -> str:
    """Return a path with each name that exists in the Unicode form that it has there.

    A Mac sends an accent apart from its letter, and the two names look the same.
    """
    stored = ""
    for name in path.split("/"):
        twins = []
        if not name.isascii():
            wanted = unicodedata.normalize("NFC", name)
            with suppress(OSError, FileError):
                names = os.listdir(guard.resolve(stored))
                twins = [n for n in names if unicodedata.normalize("NFC", n) == wanted]
        stored += f"{twins[0] if twins and name not in twins else name}/"
    return stored[:-1]


def open_parent(guard: Guard, real: str) -> AbstractContextManager[int]:
    """Open a file's folder, and make it if need be. A root is never made."""
    top = writable_top(guard, real, guard.shown(real))
    is_root = top in guard.real_roots.values()
    return open_folder(os.path.dirname(real), create_below=top if is_root else "/")


def free_path(real: str) -> str:
    """Return a path, with a number in its name if that is taken."""
    stem, suffix = (real, "") if os.path.isdir(real) else os.path.splitext(real)
    numbered = (f"{stem} ({number}){suffix}" for number in count(2))
    return next(one for one in chain([real], numbered) if not os.path.lexists(one))
