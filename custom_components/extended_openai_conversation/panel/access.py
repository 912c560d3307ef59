"""What the page may reach, and when."""

from homeassistant.core import Context, HomeAssistant
from homeassistant.exceptions import ServiceValidationError
from homeassistant.util.hass_dict import HassKey

from ..const import DOMAIN
from ..files import Access, Attachments, Caller, async_get_reader

SHOWN: HassKey[bool] = HassKey(f"{DOMAIN}.panel")


async def async_access(hass: HomeAssistant, context: Context) -> Access:
    """Return the workspace, as an agent that can see reads it for this user."""
    if not hass.data.get(SHOWN):
        raise ServiceValidationError(
            translation_domain=DOMAIN, translation_key="not_loaded"
        )
    caller = await Caller.async_create(
        hass, context, vision=True, attachments=Attachments()
    )
    return async_get_reader(hass).access(caller, sources=())
