"""Answer a search from the index, and from the file itself where that is behind."""

from collections.abc import Set
from contextlib import suppress
import os
import sqlite3
from typing import Any

from ...documents.model import Extraction
from ...files import Access, Citation, FileError, Result, Source, async_on_disk
from ...files.audit import audited
from ...files.guard.paths import Guard
from ...files.read.listing import is_top, resolve_folder
from ..counting.selection import async_select
from ..index.indexer import is_damage
from ..index.records import Record
from ..library import Library
from ..meaning.embeddings import Similarity
from .lookup import Found, Lookup
from .scan import scan
from .selection import Hit

type _Json = dict[str, Any]


async def async_search(
    library: Library, access: Access, query: str, path: str = "", offset: int = 0
) -> Result:
    """Search all files, or one folder, file, attachment, URL or path with a `*`."""
    with audited(library.hass, access.caller, "search", path or ".") as use:
        data = await _async_search(library, access, query, path, max(offset, 0))
        use.found = [hit["path"] for hit in data["results"]]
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
    await library.async_catch_up()
    folder, allowed = "", None
    if not is_top(path.replace("*", "")):
        if (indexed := await _async_indexed(library, access, path)) is None:
            return await _async_scan(library, access, path, query, offset, asked=True)
        folder, allowed = indexed
    away = library.inventory.away
    meaning = await library.embeddings.async_meaning(query)
    data = await _async_from_index(library, access, query, meaning, offset, allowed)
    if library.inventory.away - away:  # A hit has shown that its folder hangs.
        data = await _async_from_index(library, access, query, meaning, offset, allowed)
    return data | {
        "words_only": library.embeddings.is_on and meaning is None,
        "away": await library.async_away(access, folder),
    }


async def _async_from_index(
    library: Library,
    access: Access,
    query: str,
    meaning: Similarity | None,
    offset: int,
    allowed: Set[int] | None,
) -> _Json:
    indexer, denied = library.indexer, library.hidden_ids(access.caller)

    def count(file_ids: Set[int]) -> int:
        return len((file_ids if allowed is None else file_ids & allowed) - denied)

    # Counted first: a file that is finished during the search may be missed by it.
    under_way = indexer.waiting.keys() | library.scans.under_way
    waiting = count(under_way)
    unread = {
        key
        for key, record in indexer.records.items()
        if record.problem or record.unrecognised
    }
    try:
        found = await _async_look_up(library, query, meaning, offset, allowed, denied)
    except sqlite3.Error:
        found, waiting = Found([]), count(indexer.waiting.keys())
    results = await _async_results(library, access, query, found.hits)
    files_shown = len({hit.file_id for hit in found.hits})
    return {
        "results": results,
        "unmatched": results and list(found.unmatched),
        "more": found.more,
        "next_offset": found.more and offset + files_shown,
        "unread": count(unread - under_way),
        "indexing": waiting,
    }


async def _async_indexed(
    library: Library, access: Access, path: str
) -> tuple[str, Set[int]] | None:
    """Return a path as results give it, and its files. None if it has to be scanned."""
    if (source := Source.of(path)) is Source.KB:
        path = await library.files.reader.sources.async_resolve_id(access, path)
    elif source is not None:
        return None
    elif "*" in path:
        return await _async_matching(library, access, path)
    name, is_folder = await async_on_disk(_locate, access.guard, path)
    if not is_folder and (status := library.status(name)) and status.state != "indexed":
        return None
    below = library.inventory.below(name, is_admin=access.caller.is_admin)
    ids = {file_id for file_id, _ in below}
    return (name, ids) if is_folder or ids else None


async def _async_matching(
    library: Library, access: Access, pattern: str
) -> tuple[str, Set[int]]:
    """Take a path such as logs/home.log*, as the overview gives it."""
    paths = (await async_select(library, access, pattern)).paths
    known = library.ids.by_path.keys() & {one.removeprefix("./") for one in paths}
    if paths and not known:
        raise FileError("folder_not_indexed", pattern)
    folder = os.path.dirname(pattern.partition("*")[0])
    return folder, {library.ids.by_path[path] for path in known}


def _locate(guard: Guard, path: str) -> tuple[str, bool]:
    real = resolve_folder(guard, path)
    name, is_folder = guard.shown(real), os.path.isdir(real)
    if is_folder and (name.startswith("/") or "/." in f"/{name}"):
        raise FileError("folder_not_indexed", name)
    return name, is_folder


async def _async_look_up(
    library: Library,
    query: str,
    meaning: Similarity | None,
    offset: int,
    allowed: Set[int] | None,
    denied: Set[int],
) -> Found:
    indexer, language = library.indexer, library.hass.config.language
    index = None

    def look_up() -> Found:
        assert index is not None
        with index.snapshot() as (db, catalogue):
            visible = catalogue.among(allowed, denied)
            similarity = meaning(catalogue.digests) if meaning else None
            lookup = Lookup(db, catalogue, visible, query, similarity, language)
            return lookup.search(offset)

    try:
        index = await indexer.async_index()
        return await library.hass.async_add_executor_job(look_up)
    except (sqlite3.Error, OSError) as err:
        if index is None or not is_damage(err):
            raise FileError(
                "file_system_error", "the search index", reason=err
            ) from err
        await indexer.async_discard(index)
        raise


async def _async_results(
    library: Library, access: Access, query: str, hits: list[Hit]
) -> list[_Json]:
    """Word the hits. Those in a file that has changed are looked up in the file."""
    records = library.indexer.records
    current = await library.async_current(access, {hit.file_id for hit in hits})
    results = []
    rescanned: dict[int, list[_Json]] = {}
    for hit in hits:
        path = library.ids.paths.get(hit.file_id)
        if path is None or hit.file_id not in current:
            continue
        if current[hit.file_id] and (record := records.get(hit.file_id)):
            results.append(_result(library, path, hit, record))
            continue
        if hit.file_id not in rescanned:
            rescanned[hit.file_id] = []
            with suppress(FileError):
                scanned = await _async_scan(library, access, f"./{path}", query)
                rescanned[hit.file_id] = scanned["results"]
        if fresh := rescanned[hit.file_id]:
            results.append(fresh.pop(0))
    return results


async def _async_scan(
    library: Library,
    access: Access,
    path: str,
    query: str,
    offset: int = 0,
    *,
    asked: bool = False,
) -> _Json:
    """Search a file itself. If it was `asked` for, it is recognised first."""
    reader = library.files.reader
    file, text = await reader.async_text(access, path)
    text, problem = await reader.scans.async_ask(
        file, text, text.pending if asked else ()
    )
    if text.is_scan:
        raise problem or FileError("no_text", file.name)
    found = await async_on_disk(scan, text, query, offset)
    # A URL's name lacks its query, so it would not do for reading on.
    name = path if Source.of(path) is Source.URL else file.name
    results = [_result(library, name, hit, text.extraction) for hit in found.hits]
    return {
        "results": results,
        "unmatched": results and list(found.unmatched),
        "note": problem and f"{problem}.",
    }


def _result(
    library: Library, path: str, hit: Hit, document: Record | Extraction
) -> _Json:
    file_id = library.ids.by_path.get(path)
    return {
        "id": None if file_id is None else f"kb:{file_id}",
        "path": path,
        **({"title": document.title} if document.title else {}),
        "date": document.date,
        "page": hit.page,
        "section": hit.section,
        "line": hit.line,
        "text": hit.text,
    }
