"""An integration for the stress runs, which counts what Home Assistant still holds."""

import asyncio
import gc
import sys

from homeassistant.core import (
    HomeAssistant,
    ServiceCall,
    ServiceResponse,
    SupportsResponse,
)
from homeassistant.helpers import chat_session, config_validation as cv
from homeassistant.helpers.typing import ConfigType

DOMAIN = "stress_probe"
CONFIG_SCHEMA = cv.empty_config_schema(DOMAIN)
_OURS = "custom_components.extended_openai_conversation"


async def _census(call: ServiceCall) -> ServiceResponse:
    """End the conversations as core does after five minutes, and count the rest."""
    sessions = call.hass.data.get(chat_session.DATA_CHAT_SESSION, {})
    while sessions:
        sessions.popitem()[1].async_cleanup()
    await asyncio.sleep(0.1)
    gc.collect()
    modules = (str(type(one).__module__) for one in gc.get_objects())
    return {
        "our objects": sum(module.startswith(_OURS) for module in modules),
        "blocks": sys.getallocatedblocks(),
        "listeners": sum(call.hass.bus.async_listeners().values()),
        "tasks": len(asyncio.all_tasks()),
    }


async def async_setup(hass: HomeAssistant, _: ConfigType) -> bool:
    """Register the action."""
    hass.services.async_register(DOMAIN, "census", _census, None, SupportsResponse.ONLY)
    return True
