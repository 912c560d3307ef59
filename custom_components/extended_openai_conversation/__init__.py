"""The Extended OpenAI Conversation integration."""

from homeassistant.const import Platform
from homeassistant.core import HomeAssistant
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers.typing import ConfigType

from .agent.connection import Connection, ExtendedConfigEntry
from .agent.issues import async_withdraw
from .const import DOMAIN
from .migration import async_migrate
from .migration.counting import async_add_counting_tools
from .panel.endpoints import async_setup_endpoints
from .runtime import async_get_runtime
from .services import async_setup_services

CONFIG_SCHEMA = cv.config_entry_only_config_schema(DOMAIN)
PLATFORMS = (Platform.AI_TASK, Platform.CONVERSATION, Platform.SENSOR)


async def async_setup(hass: HomeAssistant, config: ConfigType) -> bool:
    """Register the actions and the sidebar page's endpoints."""
    async_setup_services(hass)
    await async_setup_endpoints(hass)
    return True


async def async_setup_entry(hass: HomeAssistant, entry: ExtendedConfigEntry) -> bool:
    """Set up a connection and its agents."""
    runtime = async_get_runtime(hass)
    await runtime.async_join(entry)
    entry.runtime_data = await Connection.async_open(runtime, entry)
    await hass.config_entries.async_forward_entry_setups(entry, PLATFORMS)
    entry.async_on_unload(entry.add_update_listener(_async_entry_updated))
    return True


async def async_migrate_entry(hass: HomeAssistant, entry: ExtendedConfigEntry) -> bool:
    """Take over an entry of an earlier release, or of the earlier project."""
    if (entry.version, entry.minor_version) < (2, 2):
        async_migrate(hass, entry)
    if (entry.version, entry.minor_version) < (2, 3):
        async_add_counting_tools(hass, entry)
    return True


async def async_unload_entry(hass: HomeAssistant, entry: ExtendedConfigEntry) -> bool:
    """Unload a connection."""
    return await hass.config_entries.async_unload_platforms(entry, PLATFORMS)


async def async_remove_entry(hass: HomeAssistant, entry: ExtendedConfigEntry) -> None:
    """Withdraw the issues of a connection's agents."""
    for subentry in entry.subentries.values():
        async_withdraw(hass, subentry)


async def _async_entry_updated(hass: HomeAssistant, entry: ExtendedConfigEntry) -> None:
    """Reload, unless only settings changed: agents take those up as they run."""
    if not entry.runtime_data.matches(entry):
        await hass.config_entries.async_reload(entry.entry_id)
