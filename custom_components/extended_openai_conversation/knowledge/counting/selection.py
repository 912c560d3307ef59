"""Find the files that a path means: one, a folder's, or those that a `*` matches."""

from collections.abc import Iterator
from dataclasses import dataclass
import os
import re

from ...files import Access, FileError, Source, async_on_disk
from ...files.access import as_local_path
from ...files.errors import os_errors
from ...files.guard.folders import Entry, entries, walk, walk_all
from ...files.guard.names import fold
from ...files.guard.paths import Guard
from ...files.read.listing import is_top, resolve_folder
from ..library import Library

_MAX_WILDCARDS = 4
_MAX_NAMED = 3
_ROTATED = re.compile(r"(.*?)(?:\.(\d{1,3}))?(?:\.gz)?", re.DOTALL)
_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*"}


@dataclass(slots=True)
class Selection:
    """Paths that the reader takes."""

    paths: list[str]
    skipped: list[FileError]
    """Why there may be more."""
    is_single: bool = False
    """The caller named this very file."""


async def async_select(library: Library, access: Access, path: str) -> Selection:
    """Return the files that a caller may read, with those inside mail and archives."""
    if Source.of(path.strip()):
        return Selection([path.strip()], [], is_single=True)
    if path.count("*") > _MAX_WILDCARDS:
        raise FileError("invalid_path", path)
    folder = os.path.dirname(path.partition("*")[0]) if "*" in path else path
    skipped: list[FileError] = []
    shown, on_disk = await async_on_disk(_below, access.guard, folder, skipped)
    await library.async_refresh()
    containers = {shown} if on_disk is None else set(on_disk)
    members = [
        state.path
        for state in library.files_below(access, shown)
        if state.inside and (on_disk is None or state.path_on_disk in containers)
    ]
    if on_disk is None and "*" not in path and members in ([], [shown]):
        return Selection([path], [], is_single=True)
    found = {*containers, *members}
    if "*" in path:
        pattern = path[len(folder) :].strip(" /")
        found = await library.hass.async_add_executor_job(
            _matching, found, shown, pattern
        )
        if not found and not skipped:
            raise FileError("file_not_found", path)
    paths = await library.hass.async_add_executor_job(_in_order, found)
    return Selection([*map(as_local_path, paths)], skipped)


def _below(
    guard: Guard, folder: str, skipped: list[FileError]
) -> tuple[str, list[str] | None]:
    """Return a folder's name and files. Anything but a folder has None."""
    skipped.clear()
    found: Iterator[Entry]
    if is_top(folder):
        shown, found = "", walk_all(guard, skipped)
    else:
        real = resolve_folder(guard, folder)
        shown = guard.shown(real)
        if not os.path.isdir(real):
            return shown, None
        with os_errors(shown):
            # This names a folder that cannot be read, which a walk passes over.
            next(entries(guard, real), None)
        found = walk(guard, real, skipped)
    # A file that links lead to counts once, under its own name if it is there.
    by_real: dict[str, str] = {}
    for entry in found:
        if not entry.is_folder and (
            entry.path == entry.real or entry.real not in by_real
        ):
            by_real[entry.real] = guard.shown(entry.path)
    return shown, list(by_real.values())


def _matching(paths: set[str], folder: str, pattern: str) -> set[str]:
    """Return the matches in a folder or, if it has none, in its subfolders."""
    parts = re.split(r"(\*\*/|\*\*|\*)", fold(pattern))
    regex = "".join(_WILDCARDS.get(part) or re.escape(part) for part in parts)
    for lead in ("", "(?:.*/)?"):
        matches = re.compile(lead + regex).fullmatch
        if found := {
            one for one in paths if matches(fold(one[len(folder) :].lstrip("/")))
        }:
            break
    return found


def _in_order(paths: set[str]) -> list[str]:
    """Sort by name, but a rotated log's older parts before its newer ones."""

    def key(path: str) -> tuple[str, int, str]:
        match = _ROTATED.fullmatch(path)
        assert match
        return fold(match[1]), -int(match[2] or 0), path

    return sorted(paths, key=key)


def unread_note(problems: list[FileError]) -> str | None:
    """Name the first few files or folders that a result leaves out."""
    if not problems:
        return None
    causes = ". ".join(str(one) for one in problems[:_MAX_NAMED])
    more = len(problems) - _MAX_NAMED
    return f"Not included: {causes}." + (f" And {more} more." if more > 0 else "")
