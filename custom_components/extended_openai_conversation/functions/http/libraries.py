"""Parsers that are installed only when a spec needs them."""

from homeassistant import loader, requirements
from homeassistant.core import HomeAssistant

from ...const import DOMAIN
from ..base import FunctionError


async def async_install(hass: HomeAssistant, domain: str) -> None:
    """Install the pins of a core integration, as any others would clash with them."""
    if hass.config.skip_pip:
        return
    pins = (await loader.async_get_integration(hass, domain)).requirements
    try:
        await requirements.async_process_requirements(
            hass, DOMAIN, pins, is_built_in=False
        )
    except requirements.RequirementsNotFound as err:
        requirements.async_clear_install_history(hass)  # Lets the next try install.
        raise FunctionError(f"Could not install {', '.join(pins)}") from err
