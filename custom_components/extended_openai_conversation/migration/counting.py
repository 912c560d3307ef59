"""Version 2.3 of an entry, whose agents can count."""

from homeassistant.config_entries import ConfigEntry
from homeassistant.core import HomeAssistant, callback

from ..const import CONF_FILE_TOOLS


@callback
def async_add_counting_tools(hass: HomeAssistant, entry: ConfigEntry) -> None:
    """Tick the tools that count wherever search is ticked. They reach nothing new."""
    entries = hass.config_entries
    for subentry in list(entry.subentries.values()):
        if "search_files" in (tools := subentry.data.get(CONF_FILE_TOOLS, ())):
            ticked = list(dict.fromkeys([*tools, "grep_files", "query_table"]))
            entries.async_update_subentry(
                entry, subentry, data=subentry.data | {CONF_FILE_TOOLS: ticked}
            )
    entries.async_update_entry(entry, minor_version=3)
