"""Answer a search from the index, and from the file itself where that is behind."""

import asyncio
from collections.abc import Mapping, Set
from contextlib import suppress
import os
import sqlite3
from typing import Any

from ...files import Access, Citation, FileError, Result, Source
from ...files.audit import audited
from ...files.guard.paths import Guard, is_within
from ...files.read.listing import resolve_folder
from ..index.indexer import is_damage, stamp
from ..index.records import Record
from ..library import Library
from ..watch.state import version_of
from .lookup import Found, Lookup
from .scan import scan
from .selection import Hit

# A note that was written a moment ago is worth this wait, a shelf of manuals is not.
_FEW_FILES = 20
_WAIT_SECONDS = 0.5

type _Json = dict[str, Any]


async def async_search(
    library: Library, access: Access, query: str, path: str = "", offset: int = 0
) -> Result:
    """Search all files, or one folder, file, attachment or URL."""
    with audited(library.hass, access.caller, "search", path or "."):
        data = await _async_search(library, access, query, path, max(offset, 0))
    found = [
        Citation(hit["path"], hit["page"], hit["line"], found=True)
        for hit in data["results"]
    ]
    # Whatever is beside the results is there only when it has something to say.
    return Result(
        {key: value for key, value in data.items() if value or key == "results"},
        citations=found,
    )


async def _async_search(
    library: Library, access: Access, query: str, path: str, offset: int
) -> _Json:
    indexer, allowed = library.indexer, None
    await library.async_refresh()
    if path and (allowed := await _async_indexed_ids(library, access, path)) is None:
        return await _async_scan(library, access, path, query, offset)
    if 0 < library.waiting <= _FEW_FILES and (task := indexer.work()):
        await asyncio.wait([task], timeout=_WAIT_SECONDS)
    denied = frozenset() if access.caller.is_admin else library.private_ids
    denied = denied | indexer.gone

    def count(file_ids: Set[int]) -> int:
        return len((file_ids if allowed is None else file_ids & allowed) - denied)

    # Counted first: a file that is finished during the search may be missed by it.
    waiting = count(indexer.waiting.keys())
    unread = {key for key, record in indexer.records.items() if record.problem}
    try:
        found = await _async_look_up(library, query, offset, allowed, denied)
    except sqlite3.Error:
        found, waiting = Found([]), count(indexer.waiting.keys())
    results = await _async_results(library, access, query, found.hits)
    files_shown = len({hit.file_id for hit in found.hits})
    return {
        "results": results,
        "unmatched": results and list(found.unmatched),
        "more": found.more,
        "next_offset": found.more and offset + files_shown,
        "unread": count(unread - indexer.waiting.keys()),
        "indexing": waiting,
    }


async def _async_indexed_ids(
    library: Library, access: Access, path: str
) -> Set[int] | None:
    """Return the files that a path covers, or None for one that has to be scanned."""
    if (source := Source.of(path)) is Source.KB:
        path = await library.files.reader.sources.async_resolve_id(access, path)
    elif source is not None:
        return None
    name, is_folder = await library.hass.async_add_executor_job(
        _locate, access.guard, path
    )
    if is_folder:
        ids = library.ids.by_path.items()
        return {key for other, key in ids if not name or is_within(other, name)}
    status = library.status(name)
    return {library.ids.by_path[name]} if status and status.state == "indexed" else None


def _locate(guard: Guard, path: str) -> tuple[str, bool]:
    real = resolve_folder(guard, path)
    name, is_folder = guard.shown(real), os.path.isdir(real)
    if is_folder and (name.startswith("/") or "/." in f"/{name}"):
        raise FileError("folder_not_indexed", name)
    return name, is_folder


async def _async_look_up(
    library: Library,
    query: str,
    offset: int,
    allowed: Set[int] | None,
    denied: Set[int],
) -> Found:
    indexer = library.indexer
    index = None

    def look_up() -> Found:
        assert index is not None
        with index.snapshot() as (db, catalogue):
            visible = catalogue.among(allowed, denied)
            return Lookup(db, catalogue, visible, query).search(offset)

    try:
        index = await indexer.async_index()
        return await library.hass.async_add_executor_job(look_up)
    except (sqlite3.Error, OSError) as err:
        if index is None or not is_damage(err):
            raise FileError(
                "file_system_error", "the search index", reason=err
            ) from err
        await indexer.async_discard(index)
        indexer.work()
        raise


async def _async_results(
    library: Library, access: Access, query: str, hits: list[Hit]
) -> list[_Json]:
    """Word the hits. Those in a file that has changed are looked up in the file."""
    records = library.indexer.records
    current = await library.hass.async_add_executor_job(
        _current, access.guard, records, hits
    )
    results = []
    rescanned: dict[int, list[_Json]] = {}
    for hit in hits:
        if (path := library.ids.paths.get(hit.file_id)) is None:
            continue
        if hit.file_id in current and (record := records.get(hit.file_id)):
            results.append(_result(library, path, hit, record.date))
            continue
        if hit.file_id not in rescanned:
            rescanned[hit.file_id] = []
            with suppress(FileError):
                scanned = await _async_scan(library, access, f"./{path}", query)
                rescanned[hit.file_id] = scanned["results"]
        if fresh := rescanned[hit.file_id]:
            results.append(fresh.pop(0))
    return results


def _current(guard: Guard, records: Mapping[int, Record], hits: list[Hit]) -> set[int]:
    """Return the files among the hits that the caller may read, and are as indexed."""
    current = set()
    for file_id in {hit.file_id for hit in hits}:
        with suppress(FileError, OSError, KeyError):
            record = records[file_id]
            stat = os.stat(guard.resolve(record.path))
            if stamp(version_of(stat)) == record.version:
                current.add(file_id)
    return current


async def _async_scan(
    library: Library, access: Access, path: str, query: str, offset: int = 0
) -> _Json:
    file, text = await library.files.reader.async_text(access, path)
    if text is None or text.is_scan:
        raise FileError("no_text", file.name)
    found = await library.hass.async_add_executor_job(scan, text, query, offset)
    # A URL's name lacks its query, so it would not do for reading on.
    name = path if Source.of(path) is Source.URL else file.name
    results = [_result(library, name, hit, text.extraction.date) for hit in found.hits]
    return {"results": results, "unmatched": results and list(found.unmatched)}


def _result(library: Library, path: str, hit: Hit, date: str | None) -> _Json:
    file_id = library.ids.by_path.get(path)
    return {
        "id": None if file_id is None else f"kb:{file_id}",
        "path": path,
        "date": date,
        "page": hit.page,
        "section": hit.section,
        "line": hit.line,
        "text": hit.text,
    }
