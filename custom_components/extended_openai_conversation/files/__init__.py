"""The household's files: one reader and one writer, behind one guard."""

from collections.abc import Awaitable, Callable, Iterable
from contextlib import ExitStack, suppress
from datetime import timedelta
import os

from homeassistant.core import HomeAssistant
from homeassistant.helpers.event import async_track_time_interval

from ..const import DOMAIN, LOGGER
from .access import Access, Caller, Source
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
        self.cache_dir = hass.config.cache_path(DOMAIN)
        self.versions_dir = versions_dir(self._config_dir)
        backups = map(hass.config.path, _BACKUP_FOLDERS)
        self._closed_dirs = (self.cache_dir, self.versions_dir, *backups)
        self.reader = Reader(hass, self.cache_dir)
        self.writer = Writer(hass, self.reader.sources)

    async def async_start(self) -> None:
        """Make the workspace if there is none. All else works while it is away."""
        try:
            await async_on_disk(self._create_workspace, repeatable=False)
        except FileError as err:
            LOGGER.warning("Cannot use %s for now (%s)", self.workspace.path, err.key)
        self._hass.async_create_background_task(self._async_sweep(), "remove drafts")
        self._running.callback(
            async_track_time_interval(self._hass, self._async_expire, _EXPIRY_INTERVAL)
        )

    async def async_stop(self) -> None:
        """Let go of every process and file."""
        self._running.close()
        await self.reader.async_close()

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
        )
        return Access(caller, guard, frozenset(sources), attachments, trusts_urls)
