"""Diagnostics, without anything that may hold a secret or tell of the household."""

from typing import Any

from homeassistant.components.diagnostics import async_redact_data
from homeassistant.const import CONF_API_KEY, CONF_NAME, CONF_PATH, CONF_PROMPT
from homeassistant.core import HomeAssistant

from .agent.connection import ExtendedConfigEntry
from .const import (
    CONF_BASE_URL,
    CONF_EXTRA_BODY,
    CONF_FUNCTIONS,
    CONF_OCR_MODELS,
    CONF_ORGANIZATION,
)

TO_REDACT = {
    CONF_API_KEY,
    CONF_BASE_URL,
    CONF_EXTRA_BODY,
    CONF_FUNCTIONS,
    CONF_OCR_MODELS,
    CONF_ORGANIZATION,
    CONF_NAME,
    CONF_PATH,
    CONF_PROMPT,
}


async def async_get_config_entry_diagnostics(
    hass: HomeAssistant, entry: ExtendedConfigEntry
) -> dict[str, Any]:
    """Return the settings of a connection and its subentries."""
    return {
        "version": f"{entry.version}.{entry.minor_version}",
        "data": async_redact_data(entry.data, TO_REDACT),
        "subentries": [
            {
                "type": subentry.subentry_type,
                "data": async_redact_data(subentry.data, TO_REDACT),
            }
            for subentry in entry.subentries.values()
        ],
    }
