"""The sidebar page, where administrators look after the workspace."""

from pathlib import Path

from homeassistant.components import frontend
from homeassistant.components.http import StaticPathConfig
from homeassistant.core import CALLBACK_TYPE, HomeAssistant, callback
from homeassistant.loader import async_get_loaded_integration

from ..const import DOMAIN
from ..files import async_get_reader
from ..files.write.drafts import sweep
from .access import SHOWN
from .commands import async_register_commands
from .views import MAX_UPLOAD_BYTES, AskView, FileView


def _static_url(hass: HomeAssistant) -> str:
    """Name the version, so that a browser never mixes the modules of two."""
    return f"/{DOMAIN}_static/{async_get_loaded_integration(hass, DOMAIN).version}"


async def async_setup(hass: HomeAssistant) -> None:
    """Register the page's modules and endpoints, and clear up after a crash."""
    reader = async_get_reader(hass)
    hass.async_add_executor_job(sweep, reader.workspace, reader.versions_dir)
    async_register_commands(hass)
    hass.http.register_view(FileView)
    hass.http.register_view(AskView)
    modules = str(Path(__file__).with_name("frontend"))
    await hass.http.async_register_static_paths(
        [StaticPathConfig(_static_url(hass), modules, cache_headers=False)]
    )


@callback
def async_show(hass: HomeAssistant) -> CALLBACK_TYPE:
    """Put the page in the sidebar, until the callback is called."""
    frontend.async_register_built_in_panel(
        hass,
        "custom",
        sidebar_title="Assistant files",
        sidebar_icon="mdi:folder-search",
        frontend_url_path=DOMAIN,
        config={
            "_panel_custom": {
                "name": "assistant-files-panel",
                "module_url": f"{_static_url(hass)}/panel.js",
            },
            "max_upload_bytes": MAX_UPLOAD_BYTES,
        },
        require_admin=True,
    )
    hass.data[SHOWN] = True

    @callback
    def hide() -> None:
        hass.data[SHOWN] = False
        frontend.async_remove_panel(hass, DOMAIN)

    return hide
