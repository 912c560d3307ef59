"""Register what the page talks to."""

from pathlib import Path

from homeassistant.components.http import StaticPathConfig
from homeassistant.core import HomeAssistant

from ..runtime import async_get_runtime
from .commands import async_register_commands
from .conversations import Conversations
from .sidebar import async_show, static_url
from .views import AskView, FileView


async def async_setup_endpoints(hass: HomeAssistant) -> None:
    """Register the page's modules and endpoints."""
    runtime = async_get_runtime(hass)
    runtime.on_start.append(async_show)
    conversations = Conversations(hass)
    async_register_commands(hass, conversations)
    hass.http.register_view(FileView)
    hass.http.register_view(AskView(conversations))
    modules = str(Path(__file__).with_name("frontend"))
    await hass.http.async_register_static_paths(
        [StaticPathConfig(static_url(hass), modules, cache_headers=False)]
    )
