"""List a folder, in pages."""

from collections.abc import Callable, Iterator
from datetime import datetime
from fnmatch import fnmatchcase
import os
import re
from typing import Any, NamedTuple
import unicodedata

from homeassistant.util import dt as dt_util

from ...documents.model import Enclosure
from ..disk import async_on_disk
from ..errors import FileError, os_errors
from ..guard.folders import Entry, entries, is_hidden, walk, walk_all
from ..guard.names import fold, respell
from ..guard.paths import Guard
from .members import Members, PathEnd
from .paging import Paging

PAGE_ENTRIES = 100
_MAX_PATTERN_CHARS = 200
_MAX_NOTED = 10
# Models ask for the top of the workspace in these ways.
_TOP = ("", ".", "./", "/", "~")
_NUMBER = re.compile("[0-9]+")
_NUMBER_DIGITS = 20

# Sorts folders first, then by name. The garbage collector ignores a plain tuple, while
# thousands of kept entries set off a full collection, which stalls the event loop.
type _Row = tuple[bool, str, str, int, float, float]


class View(NamedTuple):
    """Which files to list, and in which order. With either, subfolders count too."""

    since: float | None = None
    """Only files that have arrived or changed from this time on."""
    own_day: Callable[[str], str | None] | None = None
    """Newest first, by the ISO day that this gives for a path, or the last change."""


BY_NAME = View()


def is_top(path: str) -> bool:
    """Return whether a folder's name means all files, in whichever root."""
    return path.strip() in _TOP


def resolve_folder(guard: Guard, path: str) -> str:
    """Return the real path of what a caller means by a folder's name."""
    real = guard.resolve("" if is_top(path) else path)
    return real if os.path.lexists(real) else respell(guard, real) or real


async def async_list_folder(
    guard: Guard, members: Members, path: str, pattern: str, offset: int, view: View
) -> dict[str, Any]:
    """List a folder's entries or, given a pattern, the matches anywhere below it."""
    result, skipped = await async_entries(guard, members, path, pattern, offset, view)
    if skipped:
        causes = ". ".join(map(str, skipped[:_MAX_NOTED]))
        result["note"] = f"The list is not complete. {causes}."
    return result


async def async_entries(
    guard: Guard, members: Members, path: str, pattern: str, offset: int, view: View
) -> tuple[dict[str, Any], list[FileError]]:
    """Return a page of such a list, and why any folders are left out of it."""
    pattern = fold(pattern[:_MAX_PATTERN_CHARS]).removeprefix("**/")
    if view != BY_NAME:
        pattern = pattern or "*"
    try:
        return await async_on_disk(_list, guard, path, pattern, offset, view)
    except FileError as err:
        if err.key not in ("not_a_folder", "file_not_found") or not (
            inside := await members.async_list(guard, path)
        ):
            raise
        return await async_on_disk(
            lambda: (_page(_member_rows(*inside, pattern), offset, view), [])
        )


def _list(
    guard: Guard, path: str, pattern: str, offset: int, view: View
) -> tuple[dict[str, Any], list[FileError]]:
    skipped: list[FileError] = []
    if is_top(path) and guard.named_roots:
        return _page(_top_rows(guard, pattern, skipped), offset, view), skipped
    return _page(_rows(guard, path, pattern, skipped), offset, view), skipped


def _page(rows: Iterator[_Row], offset: int, view: View) -> dict[str, Any]:
    if view != BY_NAME:
        rows = (row for row in rows if row[0] and row[5] >= (view.since or 0))
    found = sorted(rows)
    if own_day := view.own_day:
        found.sort(
            key=lambda row: (own_day(row[2]) or str(_local(row[4]).date()), row[4]),
            reverse=True,
        )
    first = Paging(offset=offset).first(len(found))
    page = found[first - 1 : first - 1 + PAGE_ENTRIES]
    result: dict[str, Any] = {
        "entries": [_describe(row) for row in page],
        "total": len(found),
    }
    if first + PAGE_ENTRIES <= len(found):
        result["next_offset"] = first + PAGE_ENTRIES
    return result


def _top_rows(guard: Guard, pattern: str, skipped: list[FileError]) -> Iterator[_Row]:
    """List the named roots beside the workspace's own entries."""
    for root in guard.named_roots:
        if not pattern or _matches(fold(root.name), pattern):
            yield False, _order(root.name), root.name, 0, 0, 0
        if root.away and not pattern:
            skipped.append(FileError("folder_away", root.name))
    if pattern:
        for one in walk_all(guard, skipped):
            if _matches(fold(guard.shown(one.path)), pattern):
                yield _row(guard, one)
        return
    try:
        yield from _rows(guard, "", "", skipped)
    except FileError as err:
        skipped.append(err)


def _rows(
    guard: Guard, path: str, pattern: str, skipped: list[FileError]
) -> Iterator[_Row]:
    real = resolve_folder(guard, path)
    if os.path.isfile(real):
        raise FileError("not_a_folder", guard.shown(real))
    with os_errors(guard.shown(path)):
        if not pattern:
            found = entries(guard, real, skipped)
            yield from (_row(guard, one) for one in found if not is_hidden(one.name))
            return
        # This names a folder that cannot be read, which a walk passes over.
        next(entries(guard, real), None)
    for one in walk(guard, real, skipped):
        if _matches(fold(one.path[len(real) :].lstrip("/")), pattern):
            yield _row(guard, one)


def _member_rows(
    place: PathEnd, members: list[Enclosure], pattern: str
) -> Iterator[_Row]:
    for member in members:
        if not pattern or _matches(fold(member.name), pattern):
            path = f"{place.file.name}/{member.name}"
            yield (
                True,
                _order(path),
                path,
                member.size,
                place.modified,
                place.file.stat.st_ctime,
            )


def _matches(path: str, pattern: str) -> bool:
    subject = path if "/" in pattern else path.rpartition("/")[2]
    return pattern in subject or fnmatchcase(subject, pattern.replace("/**/", "/*"))


def _row(guard: Guard, entry: Entry) -> _Row:
    path, stat = guard.shown(entry.path), entry.stat
    times = stat.st_mtime, stat.st_ctime  # A copy may keep the first, never the second.
    return not entry.is_folder, _order(path), path, stat.st_size, *times


def _order(path: str) -> str:
    """Return what sorts `scan 2` before `scan 10`, and an accent with its letter."""
    name = unicodedata.normalize("NFD", fold(path))
    return _NUMBER.sub(lambda number: number[0].zfill(_NUMBER_DIGITS), name)


def _local(timestamp: float) -> datetime:
    return dt_util.as_local(dt_util.utc_from_timestamp(timestamp))


def _describe(row: _Row) -> dict[str, Any]:
    """Return an entry as results give it. A folder's path ends in a slash."""
    is_file, _, path, size, mtime, _ = row
    if not is_file:
        return {"path": f"{path}/"}
    return {
        "path": path,
        "size": size,
        "modified": _local(mtime).isoformat(timespec="seconds"),
    }
