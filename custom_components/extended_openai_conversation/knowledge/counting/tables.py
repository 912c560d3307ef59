"""Keep the household's tables loaded, each in a database beside the index."""

import asyncio
from collections.abc import AsyncIterator, Callable, Collection, Set
from contextlib import asynccontextmanager, suppress
from hashlib import blake2b
import json
import os
from pathlib import Path
from typing import TypedDict

from homeassistant.core import HomeAssistant, callback
from homeassistant.util.ulid import ulid_now

from ...const import LOGGER
from ...documents.kinds import Kind
from ...documents.model import EXTRACTION_VERSION
from ...documents.tables.model import Conventions, Export, Table
from ...documents.worker.pool import WorkerPool
from ...documents.worker.protocol import Job
from ...files import Access, FileError, Files, async_on_disk
from ...files.handle import OpenFile
from ...files.read.limits import check_document_size, checked_kind
from ...files.read.reader import naming

TABLE_SUFFIXES = (".csv", ".tsv", ".csv.gz", ".xlsx", ".xlsm", ".xls", ".ods")

_LOAD = Job("tables.load:load", seconds=600)
# Raise this when a file would be loaded differently.
_FORMAT = 3
_HASHED_BYTES = 1 << 20
_PRIVATE_FOLDER = 0o700


class _Kept(TypedDict):
    """What is stored beside a database."""

    path: str
    version: str
    database: str
    tables: list[Table]


class TableCache:
    """Loads a table when it is indexed or asked about, unless it is unchanged."""

    def __init__(
        self, hass: HomeAssistant, files: Files, on_loaded: Callable[[Set[str]], None]
    ) -> None:
        """Touch nothing yet. `on_loaded` gets the paths whose tables are new."""
        self._on_loaded = on_loaded
        self.folder = Path(files.cache_dir, "tables")
        self._hass = hass
        self._reader = files.reader
        self._kept: dict[str, _Kept] = {}
        self._in_use: list[str] = []
        self._loading: dict[str, asyncio.Lock] = {}
        self._waiting: dict[str, Access] = {}
        self._task: asyncio.Task[None] | None = None

    async def async_open(self) -> None:
        """Take up what was loaded before."""
        self._kept = (
            await self._hass.async_add_executor_job(self._read_kept) | self._kept
        )

    async def async_close(self) -> None:
        """Stop loading."""
        self._waiting.clear()
        if self._task:
            self._task.cancel()
            await asyncio.wait([self._task])

    def described(self, path: str) -> list[Table]:
        """Return a file's tables as they were last loaded."""
        return self._kept[path]["tables"] if path in self._kept else []

    @callback
    def async_load_later(self, access: Access, path: str) -> None:
        """Have a file loaded in the background, if it is a table."""
        if path.lower().endswith(TABLE_SUFFIXES):
            self._waiting[path] = access
            if self._task is None or self._task.done():
                self._task = self._hass.async_create_background_task(
                    self._async_work(), "load tables", eager_start=False
                )

    async def _async_work(self) -> None:
        while self._waiting:
            path, access = self._waiting.popitem()
            try:
                file = await self._reader.async_open(access, f"./{path}")
                await self._async_kept(file, self._reader.background_workers)
            except FileError as err:
                LOGGER.debug("A table cannot be loaded: %s", err.key)

    @asynccontextmanager
    async def async_loaded(
        self, file: OpenFile, *, keep: bool, spellings: dict[str, str] | None = None
    ) -> AsyncIterator[Export]:
        """Yield a file's database, which stays until this ends."""
        workers = self._reader.workers
        if keep and not spellings:
            kept = await self._async_kept(file, workers)
        else:
            kept = await self._async_load(file, workers, self._conventions(spellings))
        self._in_use.append(name := kept["database"])
        try:
            yield Export(
                path=file.name, database=str(self.folder / name), tables=kept["tables"]
            )
        finally:
            self._in_use.remove(name)
            await self._async_drop(kept)

    async def _async_kept(self, file: OpenFile, workers: WorkerPool) -> _Kept:
        conventions = self._conventions(None)
        version = await async_on_disk(_version, file, conventions)
        async with self._loading.setdefault(file.name, asyncio.Lock()):
            old = self._kept.get(file.name)
            if (
                old
                and old["version"] == version
                and await self._hass.async_add_executor_job(
                    (self.folder / old["database"]).exists
                )
            ):
                return old
            self._kept.pop(file.name, None)
            if old:
                await self._async_drop(old)
            new = self._kept[file.name] = await self._async_load(
                file, workers, conventions, version
            )
            await self._hass.async_add_executor_job(self._write_kept, new)
            self._on_loaded({file.name})
            return new

    def _conventions(self, spellings: dict[str, str] | None) -> Conventions:
        config = self._hass.config
        return Conventions(
            country=config.country,
            language=config.language,
            time_zone=config.time_zone,
            spellings=spellings or {},
        )

    async def _async_load(
        self,
        file: OpenFile,
        workers: WorkerPool,
        conventions: Conventions,
        version: str = "",
    ) -> _Kept:
        if checked_kind(file) in (Kind.PDF, Kind.PICTURE) or file.url:
            raise FileError("not_a_table", file.name)
        check_document_size(file)
        new = _Kept(
            path=file.name,
            version=version,
            database=f"{ulid_now()}.sqlite",
            tables=[],
        )
        arguments = {
            "name": file.name,
            "target": str(self.folder / new["database"]),
            "home": conventions,
        }
        self._in_use.append(new["database"])
        try:
            with naming(file.name):
                await async_on_disk(self._prepare, file)
                reply, _ = await workers.run(
                    _LOAD, [file.descriptor], arguments, writable=[str(self.folder)]
                )
            new["tables"] = reply["tables"]
        finally:
            self._in_use.remove(new["database"])
            if not new["tables"]:
                await self._async_drop(new)
        return new

    def _prepare(self, file: OpenFile) -> None:
        file.settle()
        self.folder.mkdir(_PRIVATE_FOLDER, parents=True, exist_ok=True)

    async def _async_drop(self, kept: _Kept) -> None:
        """Remove a database, unless it is still wanted."""
        if (
            self._kept.get(kept["path"]) is not kept
            and kept["database"] not in self._in_use
        ):
            await self._hass.async_add_executor_job(self._remove, kept["database"])

    async def async_keep_only(self, paths: Collection[str]) -> None:
        """Remove the tables of all but these files."""
        self._kept = {path: one for path, one in self._kept.items() if path in paths}
        self._loading = {
            path: lock for path, lock in self._loading.items() if lock.locked()
        }
        names = await self._hass.async_add_executor_job(self._names)
        wanted = {*self._in_use, *(one["database"] for one in self._kept.values())}
        if unwanted := {name.removesuffix(".json") for name in names} - wanted:
            await self._hass.async_add_executor_job(self._remove, *unwanted)

    def _names(self) -> list[str]:
        with suppress(OSError):
            return os.listdir(self.folder)
        return []

    def _remove(self, *databases: str) -> None:
        for name in databases:
            with suppress(OSError):
                (self.folder / f"{name}.json").unlink(missing_ok=True)
                (self.folder / name).unlink()

    def _write_kept(self, kept: _Kept) -> None:
        with suppress(OSError):  # It is loaded again after a restart.
            (self.folder / f"{kept['database']}.json").write_text(json.dumps(kept))

    def _read_kept(self) -> dict[str, _Kept]:
        found = {}
        for name in sorted(self._names()):
            if name.endswith(".json"):
                with suppress(OSError, ValueError, LookupError, TypeError):
                    kept: _Kept = json.loads((self.folder / name).read_bytes())
                    if kept["version"].startswith(f"{_FORMAT}:"):
                        found[kept["path"]] = kept
        return found


def _version(file: OpenFile, conventions: Conventions) -> str:
    """Return what changes when a file, or the way that it is read, does."""
    digest = blake2b(repr((EXTRACTION_VERSION, conventions)).encode(), digest_size=16)
    if file.real:
        stat = file.stat
        facts = stat.st_ino, file.size, stat.st_mtime_ns, stat.st_ctime_ns, file.head
        digest.update(repr(facts).encode())
    else:  # A file inside a mail or an archive is a new copy each time.
        for start in range(0, file.size, _HASHED_BYTES):
            digest.update(file.read(start, _HASHED_BYTES))
    return f"{_FORMAT}:{digest.hexdigest()}"
