"""The settings of the library, which hold for the files of all connections."""

from collections.abc import Callable
from dataclasses import dataclass

from homeassistant.config_entries import (
    SIGNAL_CONFIG_ENTRY_CHANGED,
    ConfigEntry,
    ConfigSubentry,
)
from homeassistant.core import CALLBACK_TYPE, HomeAssistant, callback
from homeassistant.helpers.dispatcher import async_dispatcher_connect

from ..const import (
    CONF_EMBEDDING_MODEL,
    CONF_OCR_MODELS,
    CONF_READ_SCANS,
    DOMAIN,
    SUBENTRY_LIBRARY,
)


@dataclass(frozen=True, slots=True, kw_only=True)
class LibrarySettings:
    """What the one library subentry says, or with none the defaults."""

    read_scans: bool = True
    ocr_models: str | None = None
    """The absolute path of a folder with the recogniser's models. None to download."""
    embedding_model: str | None = None
    entry_id: str | None = None
    """The connection whose server has the embedding model."""


@callback
def async_find_library(
    hass: HomeAssistant,
) -> tuple[ConfigEntry, ConfigSubentry] | None:
    """Return the library subentry and its connection, loaded or not."""
    for entry in hass.config_entries.async_entries(DOMAIN):
        for subentry in entry.get_subentries_of_type(SUBENTRY_LIBRARY):
            return entry, subentry
    return None


@callback
def async_library_settings(hass: HomeAssistant) -> LibrarySettings:
    """Return the settings as they are now."""
    if (found := async_find_library(hass)) is None:
        return LibrarySettings()
    entry, subentry = found
    folder = subentry.data.get(CONF_OCR_MODELS)
    # Nothing is sent to the server of a connection that has been disabled.
    model = None if entry.disabled_by else subentry.data.get(CONF_EMBEDDING_MODEL)
    return LibrarySettings(
        read_scans=subentry.data.get(CONF_READ_SCANS, True),
        ocr_models=hass.config.path(folder) if folder else None,
        embedding_model=model or None,
        entry_id=entry.entry_id,
    )


@callback
def async_track_library_settings(
    hass: HomeAssistant, listener: Callable[[LibrarySettings], None]
) -> CALLBACK_TYPE:
    """Call a listener with the new settings each time that they change."""
    known = async_library_settings(hass)

    @callback
    def entry_changed(*_: object) -> None:
        nonlocal known
        if (settings := async_library_settings(hass)) != known:
            known = settings
            listener(settings)

    return async_dispatcher_connect(hass, SIGNAL_CONFIG_ENTRY_CHANGED, entry_changed)
