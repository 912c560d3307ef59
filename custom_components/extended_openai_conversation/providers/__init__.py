"""One adapter for each wire format, behind the Provider interface."""

from collections.abc import Mapping
from typing import Any

from homeassistant.core import HomeAssistant
from homeassistant.helpers.httpx_client import get_async_client
from homeassistant.helpers.importlib import async_import_module

from ..const import CONF_API_PROVIDER
from .base import Provider

# Each provider's module and class
PROVIDERS = {
    "compatible": ("chat", "ChatProvider"),
}


async def async_create_provider(
    hass: HomeAssistant, connection: Mapping[str, Any]
) -> Provider:
    """Import a connection's adapter and build its client, off the event loop."""
    module, name = PROVIDERS[connection[CONF_API_PROVIDER]]
    adapter: type[Provider] = getattr(
        await async_import_module(hass, f"{__name__}.{module}"), name
    )
    return await hass.async_add_executor_job(
        adapter, connection, get_async_client(hass)
    )
