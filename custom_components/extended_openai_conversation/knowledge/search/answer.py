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
from ..index.records import Hit, Record
from ..library import Library
from ..watch.state import version_of
from .scan import scan

# A note that was written a moment ago is worth this wait, a shelf of manuals is not.
_FEW_FILES = 20
_WAIT_SECONDS = 0.5

type _Json = dict[str, Any]


async def async_search(
    library: Library, access: Access, query: str, path: str = ""
) -> Result:
    """Search all files, or one folder, file, attachment or URL."""
    data = await _async_search(library, access, query, path)
    found = [
        Citation(hit["path"], hit["page"], hit["line"], found=True)
        for hit in data["results"]
    ]
    return Result(data, citations=found)


async def _async_search(
    library: Library, access: Access, query: str, path: str
) -> _Json:
    indexer, allowed = library.indexer, None
    with audited(library.hass, access.caller, "search", path or "."):
        await library.async_refresh()
        if (
            path
            and (allowed := await _async_indexed_ids(library, access, path)) is None
        ):
            return {"results": await _async_scan(library, access, path, query)}
        if 0 < library.waiting <= _FEW_FILES and (task := indexer.work()):
            await asyncio.wait([task], timeout=_WAIT_SECONDS)
        denied = frozenset() if access.caller.is_admin else library.private_ids
        # Counted first: a file that is finished during the search may be missed by it.
        waiting = indexer.waiting.keys() - denied
        try:
            results = await _async_look_up(library, access, query, allowed, denied)
        except sqlite3.Error:
            results, waiting = [], indexer.waiting.keys() - denied
    if count := len(waiting if allowed is None else waiting & allowed):
        return {"results": results, "indexing": count}
    return {"results": results}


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
    access: Access,
    query: str,
    allowed: Set[int] | None,
    denied: Set[int],
) -> list[_Json]:
    indexer = library.indexer
    denied = denied | indexer.gone
    index = None

    def look_up() -> tuple[list[Hit], set[int]]:
        assert index is not None
        hits = index.search(query, allowed, denied)
        return hits, _current(access.guard, indexer.records, hits)

    try:
        index = await indexer.async_index()
        hits, current = await library.hass.async_add_executor_job(look_up)
    except (sqlite3.Error, OSError) as err:
        if index is None or not is_damage(err):
            raise FileError(
                "file_system_error", "the search index", reason=err
            ) from err
        await indexer.async_discard(index)
        indexer.work()
        raise
    results = []
    rescanned: dict[int, list[_Json]] = {}
    for hit in hits:
        if (path := library.ids.paths.get(hit.file_id)) is None:
            continue
        if hit.file_id in current:
            results.append(_result(library, path, hit))
            continue
        if hit.file_id not in rescanned:
            rescanned[hit.file_id] = []
            with suppress(FileError):
                rescanned[hit.file_id] = await _async_scan(
                    library, access, f"./{path}", query
                )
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
    library: Library, access: Access, path: str, query: str
) -> list[_Json]:
    file, text = await library.files.reader.async_text(access, path)
    if text is None or text.is_scan:
        raise FileError("no_text", file.name)
    hits = await library.hass.async_add_executor_job(scan, text, query)
    # A URL's name lacks its query, so it would not do for reading on.
    name = path if Source.of(path) is Source.URL else file.name
    return [_result(library, name, hit) for hit in hits]


def _result(library: Library, path: str, hit: Hit) -> _Json:
    file_id = library.ids.by_path.get(path)
    return {
        "id": None if file_id is None else f"kb:{file_id}",
        "path": path,
        "page": hit.page,
        "line": hit.line,
        "text": hit.text,
    }
