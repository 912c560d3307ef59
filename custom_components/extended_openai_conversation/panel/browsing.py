"""What the page lists and finds. Nothing in it is worded: the page does that."""

from contextlib import suppress
from dataclasses import asdict
from pathlib import Path, PurePosixPath
from typing import Any

from ..files import Access, FileError, async_on_disk
from ..files.guard.names import fold
from ..files.guard.paths import PRIVATE_FOLDER, Guard
from ..files.read.listing import BY_NAME, async_entries
from ..files.write.changes import make_folder
from ..knowledge import Library, async_search
from ..knowledge.search.marks import Marker
from .highlights import snippet

type _Json = dict[str, Any]

_FILES_AT_ONCE = 20
_MAX_WARNINGS = 5


async def async_listing(
    library: Library, access: Access, path: str, pattern: str, offset: int
) -> _Json:
    """Return a page of a folder, or of the names that match, and the index's state."""
    guard, members = access.guard, library.files.reader.members
    await library.async_refresh()
    if not (path or pattern or library.is_away("")):
        with suppress(FileError, OSError):
            await async_on_disk(_make_private, guard, repeatable=False)
    listing, skipped = await async_entries(
        guard, members, path, pattern, offset, BY_NAME
    )
    for entry in listing["entries"]:
        entry.update(facts_of(library, entry["path"]))
    skipped = skipped or await library.async_absences(access, path.strip("/"))
    return listing | {
        "added": {
            root.name: {
                "admin_only": root.admin_only,
                "away": library.is_away(root.name),
            }
            for root in guard.named_roots
        },
        "warnings": [error.cause for error in skipped[:_MAX_WARNINGS]],
        "waiting": library.waiting,
        "scans": {"waiting": len(library.scans.queued), "note": library.scans.note},
    }


def _make_private(guard: Guard) -> None:
    """Have the folder for administrators ready, so that nobody has to know its name."""
    names = (fold(one.name) for one in Path(guard.resolve("")).iterdir())
    if PRIVATE_FOLDER not in names:
        make_folder(guard, PRIVATE_FOLDER)


def facts_of(library: Library, path: str) -> _Json:
    """Return a file's id and state, and its title and date if they are known."""
    if (status := library.status(path)) is None:
        return {}
    facts = asdict(status)
    if record := library.indexer.records.get(library.ids.by_path[path]):
        is_name = record.title == PurePosixPath(path).stem
        facts |= {"title": None if is_name else record.title, "date": record.date}
    return facts


async def async_hits(
    library: Library, access: Access, query: str, offset: int
) -> _Json:
    """Return some files that match, each with its places, and how many there are."""
    hits: dict[str, list[_Json]] = {}
    following: int | None = offset
    while following is not None and len(hits) < _FILES_AT_ONCE:
        found = (await async_search(library, access, query, offset=following)).data
        for hit in found["results"]:
            hits.setdefault(hit["path"], []).append(hit)
        following = found.get("next_offset") if found["results"] else None
    places = await library.hass.async_add_executor_job(_places, hits, query)
    return {
        "files": [
            {"path": path, **facts_of(library, path), "places": places[path]}
            for path in hits
        ],
        "total": offset + len(hits) + found.get("more", 0),
        "next_offset": following,
        "unread": found.get("unread", 0),
    }


def _places(hits: dict[str, list[_Json]], query: str) -> dict[str, list[_Json]]:
    """Return each file's hits, less those that are only context for another."""
    marker, places = Marker(query), {}
    for path, found in hits.items():
        every = [
            {key: hit[key] for key in ("page", "line", "section")}
            | {"snippet": snippet(hit["text"], marker)}
            for hit in found
        ]
        places[path] = [one for one in every if len(one["snippet"]) > 1] or every[:1]
    return places
