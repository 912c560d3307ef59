"""The folders that the owner has added beside the workspace, as roots."""

import asyncio
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
import os

from homeassistant.const import CONF_NAME, CONF_PATH
from homeassistant.core import HomeAssistant, callback

from ..const import CONF_ADMIN_ONLY, DOMAIN, SUBENTRY_FOLDER
from .disk import async_on_disk, is_within
from .errors import FileError
from .guard.paths import PRIVATE_FOLDER, Guard
from .guard.roots import CONFIGURATION_FILE, Root


@dataclass(frozen=True, slots=True)
class Inspection:
    """What a look at a folder showed."""

    real: str
    holds_config: bool
    is_sensitive: bool
    """It is for administrators, whatever its setting."""


def absolute_path(hass: HomeAssistant, path: str) -> str:
    """Return a path as it is stored. A relative one starts in the config folder."""
    return os.path.normpath(hass.config.path(path))


def _inspect(guard: Guard, path: str) -> Inspection:
    root = Root("inspected", path)
    guard = replace(guard, roots=(guard.roots[0], root))
    guard.check_root(root)
    real = guard.real_roots[root]
    private = os.path.join(guard.workspace, PRIVATE_FOLDER)
    in_workspace = os.path.join(guard.real_workspace, PRIVATE_FOLDER)
    return Inspection(
        real,
        is_within(os.path.realpath(guard.config_dir), real),
        os.path.lexists(os.path.join(real, CONFIGURATION_FILE))
        or is_within(real.casefold(), in_workspace.casefold())
        or is_within(real, guard.links.get(private, private)),
    )


def as_roots(folders: Iterable[Root], seen: Mapping[str, Inspection]) -> list[Root]:
    """Return folders with who may read each, going by where they were last seen."""
    inspected = [(one, seen.get(one.path)) for one in folders]
    # A folder inside one for administrators is for them too, unless the outer one is
    # the config folder: /config/media may be for everyone.
    closed = [
        (found.real if found else one.path).casefold()
        for one, found in inspected
        if (one.admin_only or (found and found.is_sensitive))
        and not (found and found.holds_config)
    ]
    return [
        replace(
            one,
            holds_config=found.holds_config,
            admin_only=found.holds_config
            or any(is_within(found.real.casefold(), outer) for outer in closed),
        )
        if found
        else replace(one, away=True)
        for one, found in inspected
    ]


class AddedFolders:
    """Knows the folder subentries, and what their folders last looked like."""

    def __init__(self, hass: HomeAssistant, guard: Callable[[], Guard]) -> None:
        """Start with none seen."""
        self._hass = hass
        self._guard = guard
        self.seen: dict[str, Inspection] = {}

    @callback
    def async_in_use(self) -> list[Root]:
        """Return the folders of the enabled connections.

        One for administrators stays in use while it lies in another, since disabling
        its connection would otherwise open it to that one's readers.
        """
        enabled = self.async_configured()
        outer = (self._guard().workspace, *(one.path for one in enabled.values()))
        return [
            one
            for key, one in self.async_configured(disabled_too=True).items()
            if key in enabled
            or (one.admin_only and any(is_within(one.path, path) for path in outer))
        ]

    @callback
    def async_configured(self, *, disabled_too: bool = False) -> dict[str, Root]:
        """Return the folders as they are set, by subentry, on any connection."""
        entries = self._hass.config_entries.async_entries(
            DOMAIN, include_disabled=disabled_too
        )
        return {
            one.subentry_id: Root(
                one.data[CONF_NAME],
                absolute_path(self._hass, one.data[CONF_PATH]),
                one.data.get(CONF_ADMIN_ONLY, False),
            )
            for entry in entries
            for one in entry.get_subentries_of_type(SUBENTRY_FOLDER)
        }

    @callback
    def async_roots(self) -> list[Root]:
        """Return the roots, by name."""
        roots = as_roots(self.async_in_use(), self.seen)
        return sorted(roots, key=lambda root: root.name)

    async def async_inspect(self, path: str) -> Inspection:
        """Look at one folder and remember it, or raise FileError."""
        found = await async_on_disk(_inspect, self._guard(), path, repeatable=False)
        self.seen[path] = found
        return found

    async def async_inspect_all(self, on_seen: Callable[[], None]) -> None:
        """Look at every folder. None waits for another."""

        async def look(folder: Root) -> None:
            with suppress(FileError):  # While it is away, who may read it stays.
                await self.async_inspect(folder.path)
                on_seen()

        await asyncio.gather(*map(look, self.async_in_use()))
