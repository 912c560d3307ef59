"""The household's files: one reader and one writer, behind one guard."""

from collections.abc import Iterable

from homeassistant.core import HomeAssistant

from ..const import DOMAIN
from .access import Access, Caller, Source
from .attachments import Attachments, async_get_attachments
from .errors import FileError
from .guard.paths import Guard
from .guard.roots import Root
from .read.paging import Mode, Paging
from .read.reader import Reader
from .result import Abilities, Citation, Result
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
]


class Files:
    """The roots, and what reads and writes in them."""

    def __init__(self, hass: HomeAssistant) -> None:
        """Touch nothing yet."""
        self._config_dir = hass.config.config_dir
        self.workspace = Root("", hass.config.path(DOMAIN), writable=True)
        self.roots: tuple[Root, ...] = (self.workspace,)
        self.cache_dir = hass.config.cache_path(DOMAIN)
        self.versions_dir = versions_dir(self._config_dir)
        self.reader = Reader(hass, self.cache_dir)
        self.writer = Writer(hass, self.reader.sources)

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
            (self.cache_dir, self.versions_dir),
            fixed_path,
        )
        return Access(caller, guard, frozenset(sources), attachments, trusts_urls)
