"""List a folder, in pages."""

from fnmatch import fnmatchcase
import os
from typing import Any

from homeassistant.util import dt as dt_util

from .errors import FileError
from .folders import Entry, entries, walk
from .guard import Guard
from .names import fold, respell
from .paging import Paging

PAGE_ENTRIES = 100
_MAX_PATTERN_CHARS = 200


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
    try:
        found = [one for one in entries(guard, real) if not one.name.startswith(".")]
    except OSError as err:
        raise FileError.from_os_error(err, guard.shown(path)) from err
    if pattern := fold(pattern[:_MAX_PATTERN_CHARS]).removeprefix("**/"):
        found = [
            one
            for one in walk(guard, real)
            if _matches(fold(one.path[len(real) :].lstrip("/")), pattern)
        ]
    found.sort(key=lambda one: (not one.is_folder, fold(one.path), one.path))
    first = Paging(offset=offset).first(len(found))
    page = found[first - 1 : first - 1 + PAGE_ENTRIES]
    result = {"entries": [describe(guard, one) for one in page], "total": len(found)}
    if first + PAGE_ENTRIES <= len(found):
        result["next_offset"] = first + PAGE_ENTRIES
    return result


def _matches(path: str, pattern: str) -> bool:
    subject = path if "/" in pattern else path.rpartition("/")[2]
    return pattern in subject or fnmatchcase(subject, pattern.replace("/**/", "/*"))


def describe(guard: Guard, entry: Entry) -> dict[str, Any]:
    """Return an entry as results give it. A folder's path ends in a slash."""
    path = guard.shown(entry.path)
    if entry.is_folder:
        return {"path": f"{path}/"}
    modified = dt_util.as_local(dt_util.utc_from_timestamp(entry.stat.st_mtime))
    return {
        "path": path,
        "size": entry.stat.st_size,
        "modified": modified.isoformat(timespec="seconds"),
    }
