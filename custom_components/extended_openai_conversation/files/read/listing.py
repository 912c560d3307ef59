"""List a folder, in pages."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
import os
from typing import Any

from homeassistant.util import dt as dt_util

from ..errors import FileError
from ..guard.folders import Entry, entries, walk
from ..guard.names import fold, respell
from ..guard.paths import Guard
from .paging import Paging

PAGE_ENTRIES = 100
_MAX_PATTERN_CHARS = 200

# Sorts folders first, then by name. The garbage collector ignores a plain tuple, while
# thousands of kept entries set off a full collection, which stalls the event loop.
type _Row = tuple[bool, str, str, int, float]


def resolve_folder(guard: Guard, path: str) -> str:
    """Return the real path of what a caller means by a folder's name."""
    # Models ask for the top of the workspace in these ways too.
    real = guard.resolve("" if path in ("/", "~") else path)
    return real if os.path.lexists(real) else respell(guard, real) or real


def list_folder(guard: Guard, path: str, pattern: str, offset: int) -> dict[str, Any]:
    """List a folder's entries or, given a pattern, the matches anywhere below it."""
    real = resolve_folder(guard, path)
    if os.path.isfile(real):
        raise FileError("not_a_folder", guard.shown(real))
    pattern = fold(pattern[:_MAX_PATTERN_CHARS]).removeprefix("**/")
    try:
        found = sorted(map(_row, _find(guard, real, pattern)))
    except OSError as err:
        raise FileError.from_os_error(err, guard.shown(path)) from err
    first = Paging(offset=offset).first(len(found))
    page = found[first - 1 : first - 1 + PAGE_ENTRIES]
    result = {"entries": [_describe(guard, row) for row in page], "total": len(found)}
    if first + PAGE_ENTRIES <= len(found):
        result["next_offset"] = first + PAGE_ENTRIES
    return result


def _find(guard: Guard, real: str, pattern: str) -> Iterator[Entry]:
    found = entries(guard, real)
    if not pattern:
        return (one for one in found if not one.name.startswith("."))
    next(found, None)  # Names a folder that cannot be read, which a walk passes over.
    return (
        one
        for one in walk(guard, real)
        if _matches(fold(one.path[len(real) :].lstrip("/")), pattern)
    )


def _matches(path: str, pattern: str) -> bool:
    subject = path if "/" in pattern else path.rpartition("/")[2]
    return pattern in subject or fnmatchcase(subject, pattern.replace("/**/", "/*"))


def _row(entry: Entry) -> _Row:
    path, stat = entry.path, entry.stat
    return not entry.is_folder, fold(path), path, stat.st_size, stat.st_mtime


def _describe(guard: Guard, row: _Row) -> dict[str, Any]:
    """Return an entry as results give it. A folder's path ends in a slash."""
    is_file, _, path, size, mtime = row
    if not is_file:
        return {"path": f"{guard.shown(path)}/"}
    modified = dt_util.as_local(dt_util.utc_from_timestamp(mtime))
    return {
        "path": guard.shown(path),
        "size": size,
        "modified": modified.isoformat(timespec="seconds"),
    }
