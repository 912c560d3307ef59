"""The household's files: one reader and one writer, behind one guard."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from contextlib import ExitStack, suppress
from datetime import timedelta
import os

from homeassistant.config_entries import SIGNAL_CONFIG_ENTRY_CHANGED
from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers.dispatcher import async_dispatcher_connect
from homeassistant.helpers.event import async_track_time_interval

from ..const import DOMAIN, LOGGER
from .access import Access, Caller, Source
from .added_folders import AddedFolders
from .attachments import Attachments, async_get_attachments
from .disk import async_on_disk, reaching
from .errors import FileError, os_errors
from .guard.paths import Guard
from .guard.roots import Root
from .read.paging import Mode, Paging
from .read.reader import Reader
from .result import Abilities, Citation, Result
from .write.drafts import sweep
from .write.trash import expire
from .write.versions import versions_dir
from .write.writer import Writer

__all__ = [
    "Abilities",
    "Access",
    "Attachments",
    "Caller",
    "Citation",
    "FileError",
    "Files",
    "Mode",
    "Paging",
    "Result",
    "Root",
    "Source",
    "async_get_attachments",
    "async_on_disk",
]

# Backups hold every secret.
_BACKUP_FOLDERS = ("backups", "tmp_backups")
_EXPIRY_INTERVAL = timedelta(hours=6)
_INSPECTION_INTERVAL = timedelta(seconds=5)
# Setting up waits this long for the folders, so that a hung one delays no agent.
_START_SECONDS = 1


class Files:
    """The roots, and what reads and writes in them."""

    def __init__(self, hass: HomeAssistant) -> None:
        """Touch nothing yet."""
        self._hass = hass
        self._running = ExitStack()
        self._config_dir = hass.config.config_dir
        self.workspace = Root("", hass.config.path(DOMAIN), writable=True)
        self.roots: tuple[Root, ...] = (self.workspace,)
        self.root_listeners: list[Callable[[], Awaitable[None]]] = []
        """Each is called when the roots have changed."""
        self.links: dict[str, str] = {}
        self.away: set[str] = set()
        """Kept up by whoever follows the files, for the guard."""
        self.added = AddedFolders(hass, self._own_guard)
        self._folders: list[Root] = []
        self.cache_dir = hass.config.cache_path(DOMAIN)
        self.versions_dir = versions_dir(self._config_dir)
        backups = map(hass.config.path, _BACKUP_FOLDERS)
        self._closed_dirs = (self.cache_dir, self.versions_dir, *backups)
        self.reader = Reader(hass, self.cache_dir)
        self.writer = Writer(hass, self.reader.sources)

    async def async_start(self) -> None:
        """Make the workspace if there is none, and follow the added folders."""
        hass, running = self._hass, self._running
        self._folders = self.added.async_in_use()
        self.roots = (self.workspace, *self.added.async_roots())
        for unsubscribe in (
            async_dispatcher_connect(hass, SIGNAL_CONFIG_ENTRY_CHANGED, self._changed),
            async_track_time_interval(hass, self._async_inspect, _INSPECTION_INTERVAL),
            async_track_time_interval(hass, self._async_expire, _EXPIRY_INTERVAL),
        ):
            running.callback(unsubscribe)
        looks = [
            hass.async_create_background_task(look, "look at folders")
            for look in (self._async_prepare_workspace(), self._async_inspect())
        ]
        await asyncio.wait(looks, timeout=_START_SECONDS)
        hass.async_create_background_task(self._async_sweep(), "remove drafts")

    async def async_stop(self) -> None:
        """Let go of every process and file."""
        self._running.close()
        await self.reader.async_close()

    @callback
    def _changed(self, *_: object) -> None:
        if (folders := self.added.async_in_use()) != self._folders:
            self._folders = folders
            self._update_roots()  # A folder that was removed or closed is gone at once.
            self._hass.async_create_task(self._async_inspect())

    async def _async_inspect(self, *_: object) -> None:
        await self.added.async_inspect_all(self._update_roots)

    @callback
    def _update_roots(self) -> None:
        if (roots := (self.workspace, *self.added.async_roots())) != self.roots:
            self.roots = roots
            self._hass.async_create_task(self._async_tell_listeners())

    async def _async_tell_listeners(self) -> None:
        for listener in self.root_listeners:
            await listener()

    async def _async_prepare_workspace(self) -> None:
        try:
            await async_on_disk(self._create_workspace, repeatable=False)
        except FileError as err:
            LOGGER.warning("Cannot use %s for now (%s)", self.workspace.path, err.key)

    async def _async_sweep(self) -> None:
        with suppress(FileError):
            await async_on_disk(sweep, self.versions_dir, self.workspace.path)
        await self._async_expire()

    async def _async_expire(self, *_: object) -> None:
        with suppress(FileError):
            await async_on_disk(expire, self._own_guard(), repeatable=False)

    def _own_guard(self) -> Guard:
        return Guard(self._config_dir, self.roots, is_admin=True, links=self.links)

    def _create_workspace(self) -> None:
        path = self.workspace.path
        with os_errors(path), suppress(FileExistsError):
            reaching(self.links.get(path, path))
            os.mkdir(path)
        self._own_guard().check_root(self.workspace)

    def access(
        self,
        caller: Caller,
        allow_dirs: Iterable[str] = (),
        sources: Iterable[Source] = Source,
        *,
        fixed_path: bool = False,
        attachments: Attachments | None = None,
        trusts_urls: bool = False,
    ) -> Access:
        """Return what one call may reach."""
        guard = Guard(
            self._config_dir,
            self.roots,
            caller.is_admin,
            tuple(allow_dirs),
            self._closed_dirs,
            fixed_path,
            self.links,
            self.away,
        )
        return Access(caller, guard, frozenset(sources), attachments, trusts_urls)
