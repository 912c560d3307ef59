"""Install libraries that only some users need."""

from homeassistant import loader, requirements
from homeassistant.core import HomeAssistant

from ..const import DOMAIN


async def async_install_pins(hass: HomeAssistant, domain: str) -> None:
    """Install a core integration's own pins, as any others would clash with them.

    Raises RequirementsNotFound.
    """
    if not hass.config.skip_pip:
        integration = await loader.async_get_integration(hass, domain)
        await async_install(hass, integration.requirements)


async def async_install(hass: HomeAssistant, pins: list[str]) -> None:
    """Install what is missing of these. Raises RequirementsNotFound."""
    if hass.config.skip_pip:
        return
    try:
        await requirements.async_process_requirements(
            hass, DOMAIN, pins, is_built_in=False
        )
    except requirements.RequirementsNotFound:
        requirements.async_clear_install_history(hass)  # Lets the next try install.
        raise
