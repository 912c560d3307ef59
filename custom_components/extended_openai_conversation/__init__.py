"""The Extended OpenAI Conversation integration."""

from functools import partial
from pathlib import Path

from homeassistant.const import Platform
from homeassistant.core import HomeAssistant
from homeassistant.exceptions import ConfigEntryNotReady
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers.typing import ConfigType

from .connection import Connection, ExtendedConfigEntry
from .const import DOMAIN
from .files import async_get_reader
from .services import async_setup_services

CONFIG_SCHEMA = cv.config_entry_only_config_schema(DOMAIN)
PLATFORMS = (Platform.CONVERSATION,)


async def async_setup(hass: HomeAssistant, config: ConfigType) -> bool:
    """Register the actions."""
    async_setup_services(hass)
    return True


async def async_setup_entry(hass: HomeAssistant, entry: ExtendedConfigEntry) -> bool:
    """Set up a connection and its agents."""
    workspace = Path(async_get_reader(hass).workspace)
    try:
        await hass.async_add_executor_job(partial(workspace.mkdir, exist_ok=True))
    except OSError as err:
        raise ConfigEntryNotReady(
            translation_domain=DOMAIN,
            translation_key="no_workspace",
            translation_placeholders={"path": str(workspace), "reason": str(err)},
        ) from err
    entry.runtime_data = await Connection.async_open(hass, entry)
    await hass.config_entries.async_forward_entry_setups(entry, PLATFORMS)
    entry.async_on_unload(entry.add_update_listener(_async_entry_updated))
    return True


async def async_unload_entry(hass: HomeAssistant, entry: ExtendedConfigEntry) -> bool:
    """Unload a connection."""
    return await hass.config_entries.async_unload_platforms(entry, PLATFORMS)


async def _async_entry_updated(hass: HomeAssistant, entry: ExtendedConfigEntry) -> None:
    """Reload, unless only settings changed: agents take those up as they run."""
    if not entry.runtime_data.matches(entry):
        await hass.config_entries.async_reload(entry.entry_id)
