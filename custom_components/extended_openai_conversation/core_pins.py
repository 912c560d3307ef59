"""Install libraries that only some users need."""

from homeassistant import loader, requirements
from homeassistant.core import HomeAssistant

from .const import DOMAIN


async def async_install_pins(hass: HomeAssistant, domain: str) -> None:
    """Install a core integration's own pins, as any others would clash with them.

    Raises RequirementsNotFound.
    """
    if hass.config.skip_pip:
        return
    pins = (await loader.async_get_integration(hass, domain)).requirements
    try:
        await requirements.async_process_requirements(
            hass, DOMAIN, pins, is_built_in=False
        )
    except requirements.RequirementsNotFound:
        requirements.async_clear_install_history(hass)  # Lets the next try install.
        raise
