"""Answer `query_table`: load the files that a path means, and run SQL in a worker."""

from contextlib import AsyncExitStack

from ...documents.tables.model import Export
from ...documents.worker.protocol import Job
from ...files import Access, Citation, FileError, Result
from ...files.audit import audited
from ...files.read.reader import naming
from ...files.web.authorship import async_get_authorship
from ..library import Library
from .selection import async_select, unread_note
from .tables import TABLE_SUFFIXES

# SQL stops itself much sooner. This also covers joining many exports.
_QUERY = Job("tables.querying.answer:query", seconds=60)
_MAX_FILES = 500


async def async_query(
    library: Library, access: Access, path: str = "", sql: str = ""
) -> Result:
    """Run a SELECT on one file's tables, on several exports as one, or on none."""
    if not path.strip():
        if not sql.strip():
            raise FileError("no_table_named", "")
        return await _async_run(library, [], sql, joined=False)
    with audited(library.hass, access.caller, "query", path) as use:
        selection = await async_select(library, access, path)
        paths, unread = selection.paths, selection.skipped
        if not selection.is_single:
            paths = [
                one for one in paths if one.lower().endswith(TABLE_SUFFIXES)
            ] or paths
        if len(paths) > _MAX_FILES:
            raise FileError("too_many_tables", path, limit=_MAX_FILES)
        async with AsyncExitStack() as loaded:
            exports = await _async_exports(library, access, paths, unread, loaded)
            if not exports:
                raise unread[0] if unread else FileError("file_not_found", path)
            if selection.is_single:
                use.path = exports[0]["path"]
            result = await _async_run(
                library, exports, sql, joined=not selection.is_single
            )
    result.note(unread_note(unread))
    return result


async def _async_exports(
    library: Library,
    access: Access,
    paths: list[str],
    unread: list[FileError],
    loaded: AsyncExitStack,
) -> list[Export]:
    """Load each file. One that leaves a spelling open takes it from the others."""

    async def load(path: str, spellings: dict[str, str] | None = None) -> Export:
        file = await library.files.reader.async_open(access, path)
        if authorship := async_get_authorship():
            authorship.read(file.name)
        keep = library.status(file.name) is not None
        return await loaded.enter_async_context(
            library.tables.async_loaded(file, keep=keep, spellings=spellings)
        )

    exports = {}
    for path in paths:
        try:
            exports[path] = await load(path)
        except FileError as err:
            unread.append(err)
    for path, export in exports.items():
        columns = export["tables"][0]["columns"]
        open_names = {one["name"] for one in columns if one["guessed"]}
        shown = {
            (spelling[0], spelling[1])
            for other in (exports.values() if open_names else ())
            for column in other["tables"][0]["columns"]
            if column["name"] in open_names and (spelling := column["spelling"])
        }
        if shown and len(dict(shown)) == len(shown):
            exports[path] = await load(path, dict(shown))
    return list(exports.values())


async def _async_run(
    library: Library, exports: list[Export], sql: str, *, joined: bool
) -> Result:
    with naming(exports[0]["path"] if exports else "The calculation"):
        data, _ = await library.files.reader.workers.run(
            _QUERY,
            arguments={"exports": exports, "joined": joined, "sql": sql},
            readable=[str(library.tables.folder)] if exports else [],
        )
    return Result(data, citations=[Citation(one["path"]) for one in exports])
