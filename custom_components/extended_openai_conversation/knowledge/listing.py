"""List files with what the index knows of them."""

from datetime import datetime
from pathlib import PurePosixPath
from typing import Any

from homeassistant.util import dt as dt_util

from ..files import Access, FileError
from ..files.read.listing import View, is_top
from .index.records import Record
from .library import Library

SORT_ORDERS = ("name", "newest")


async def async_list(
    library: Library,
    access: Access,
    path: str = "",
    pattern: str = "",
    offset: int = 0,
    sort: str = "name",
    since: str = "",
) -> dict[str, Any]:
    """List a folder, with each file's id, title and date, or why it has none."""

    def record_of(path: str) -> Record | None:
        return library.indexer.records.get(library.ids.by_path.get(path, -1))

    def own_day(path: str) -> str | None:
        return record.date if (record := record_of(path)) else None

    view = View(_moment(since), own_day if sort == "newest" else None)
    if view.own_day:
        await library.async_catch_up()
    reader = library.files.reader
    listing = await reader.async_list(access, path, pattern, offset, view)
    if not view.own_day:
        await library.async_refresh()
    for entry in listing["entries"]:
        if status := library.status(entry["path"]):
            entry["id"] = status.id
            if status.reason:
                entry["not_indexed"] = status.reason.in_english()
            if record := record_of(entry["path"]):
                entry.update(_facts(record, entry["path"]))
    # The mount point of a share that is away would pass for an empty folder.
    causes = await library.async_away(access, "" if is_top(path) else path.strip("/"))
    if causes and "note" not in listing:
        listing["note"] = f"The list may not be complete. {'. '.join(causes)}."
    if view.own_day and any(_is_waiting(library, one) for one in listing["entries"]):
        note = "Some files have not been read yet, so their dates are not known."
        listing["note"] = f"{listing.get('note', '')} {note}".lstrip()
    return listing


def _is_waiting(library: Library, entry: dict[str, Any]) -> bool:
    status = library.status(entry["path"])
    return status is not None and status.state == "waiting"


def _facts(record: Record, path: str) -> dict[str, Any]:
    facts = {
        "title": record.title != PurePosixPath(path).stem and record.title,
        "date": record.date,
        "files_inside": len(record.members),
    }
    return {key: value for key, value in facts.items() if value}


def _moment(since: str) -> float | None:
    """Return the time that an ISO day or time means, by default in the home's zone."""
    if not since.strip():
        return None
    try:
        moment = datetime.fromisoformat(since.strip())
        zone = moment.tzinfo or dt_util.get_default_time_zone()
        return moment.replace(tzinfo=zone).timestamp()
    except ValueError:
        raise FileError("invalid_since", since[:40]) from None
