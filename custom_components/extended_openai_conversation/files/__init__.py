"""The household's files: one reader and one writer, behind one guard."""

from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
import os

from homeassistant.core import HomeAssistant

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


class Files:
    """The roots, and what reads and writes in them."""

    def __init__(self, hass: HomeAssistant) -> None:
        """Touch nothing yet."""
        self._hass = hass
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

    async def async_stop(self) -> None:
        """Let go of every process and file."""
        await self.reader.async_close()

    async def _async_sweep(self) -> None:
        with suppress(FileError):
            await async_on_disk(sweep, self.versions_dir, self.workspace.path)

    def _create_workspace(self) -> None:
        path = self.workspace.path
        with os_errors(path), suppress(FileExistsError):
            reaching(self.links.get(path, path))
            os.mkdir(path)
        guard = Guard(self._config_dir, self.roots, is_admin=True, links=self.links)
        guard.check_root(self.workspace)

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
