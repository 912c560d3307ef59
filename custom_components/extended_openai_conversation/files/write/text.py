"""Write a text file for a model."""

from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
import os

from ...documents.kinds import HEAD_BYTES, Kind, detect_kind
from ...documents.private_keys import holds_private_key
from ...documents.text import encoding_of
from ..errors import FileError, os_errors
from ..guard.forbidden import is_key
from ..guard.names import respell
from ..guard.paths import Guard
from ..handle import OpenFile
from ..web.authorship import fold_text
from .drafts import DRAFT_NAME, Draft, lock_of
from .edits import Original
from .places import check_new_names, open_parent, refuse_skills, writable_top
from .replacing import append_in_place, replace_file

MAX_WRITE_BYTES = 5_000_000

type Change = Callable[[Original], bytes]


@dataclass(frozen=True, slots=True)
class Written:
    """A file after a write."""

    path: str
    size: int
    folded_text: str
    """Its text, as the URL guard compares it."""


def write_text(
    guard: Guard, path: str, change: Change, country: str | None, *, create: bool
) -> Written:
    """Change a text file, keeping its previous version."""
    # A fixed path opens the config folder for reading only.
    guard = replace(guard, fixed_path=False)
    real = _resolve(guard, path)
    name = guard.shown(real)
    with os_errors(name), lock_of(real):
        data = _write(guard, real, change, country, create=create)
    return Written(name, len(data), fold_text(encoding_of(data, country).decode(data)))


def _resolve(guard: Guard, path: str) -> str:
    """Return the file that reading this path would give, or where a new one goes."""
    real = guard.resolve(path)
    if not os.path.lexists(real):
        real = respell(guard, path) or real
    refuse_skills(guard, real, path)
    writable_top(guard, real, guard.shown(path))
    if DRAFT_NAME.fullmatch(os.path.basename(real)) or is_key(real, b""):
        raise FileError("access_denied", path)
    if path.endswith("/") or os.path.isdir(real):
        raise FileError("not_a_file", path)
    return real


def _write(
    guard: Guard, real: str, change: Change, country: str | None, *, create: bool
) -> bytes:
    shown = guard.shown(real)
    with ExitStack() as stack:
        file, before, original = None, b"", Original(shown)
        if create and not os.path.lexists(real):
            _check_text(b"", 0, os.path.basename(real))
            check_new_names(real, may_hide=True)
        else:
            file = stack.enter_context(
                closing(OpenFile(guard.open(real)[0], shown, real))
            )
            before = _read(file, real)
            original = Original.of(file, before, country)
        data = change(original)
        if file and data == before:
            return data
        _check_text(data, len(data), shown)
        parent = stack.enter_context(open_parent(guard, real))
        # With a second name, the file may be a backup's too, or a protected one.
        if file and file.stat.st_nlink == 1 and data.startswith(before):
            append_in_place(guard, file, parent, real, data[len(before) :])
            return data
        draft = stack.enter_context(closing(Draft(parent, real)))
        if file:  # Before the text is in it, as the file may be its owner's alone.
            draft.resemble(file.stat)
        draft.write(data)
        if file:
            replace_file(guard, draft, parent, real, based_on=file.stat)
        else:
            draft.place(replace=False)
    return data


def _read(file: OpenFile, real: str) -> bytes:
    _check_text(file.head, file.size, file.name)
    data = file.read(0, file.size)
    if holds_private_key(data.decode("latin-1")):
        raise FileError("access_denied", file.name)
    # Renaming would replace a read-only file too.
    if not os.access(real, os.W_OK):
        raise FileError("permission_error", file.name)
    return data


def _check_text(data: bytes, size: int, name: str) -> None:
    if detect_kind(data[:HEAD_BYTES], name) is not Kind.TEXT:
        raise FileError("not_text", name)
    if size > MAX_WRITE_BYTES:
        raise FileError("write_too_large", name, size=size, limit=MAX_WRITE_BYTES)
