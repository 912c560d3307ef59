"""The page's entry in the sidebar."""

from functools import partial

from homeassistant.components import frontend, panel_custom
from homeassistant.core import CALLBACK_TYPE, HomeAssistant
from homeassistant.loader import async_get_loaded_integration

from ..const import DOMAIN
from ..files.write.trash import KEPT_DAYS
from ..files.write.uploads import MAX_UPLOAD_BYTES
from ..helpers.wording import async_name
from .conversations import KEPT_FOR


def static_url(hass: HomeAssistant) -> str:
    """Name the version, so that a browser never mixes the modules of two."""
    return f"/{DOMAIN}_static/{async_get_loaded_integration(hass, DOMAIN).version}"


async def async_show(hass: HomeAssistant) -> CALLBACK_TYPE:
    """Put the page in the sidebar, until the callback is called."""
    await panel_custom.async_register_panel(
        hass,
        frontend_url_path=DOMAIN,
        webcomponent_name="assistant-files-panel",
        sidebar_title=await async_name(hass, "common.title"),
        sidebar_icon="mdi:folder-search",
        module_url=f"{static_url(hass)}/panel.js",
        config={
            "max_upload_bytes": MAX_UPLOAD_BYTES,
            "kept_days": KEPT_DAYS,
            "conversation_seconds": KEPT_FOR.total_seconds(),
        },
        require_admin=True,
        handle_safe_area=True,
    )
    return partial(frontend.async_remove_panel, hass, DOMAIN)
