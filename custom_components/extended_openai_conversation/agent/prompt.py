"""Put the system prompt together."""

from collections.abc import Iterable

from homeassistant.components.conversation import ConversationInput
from homeassistant.core import HomeAssistant
from homeassistant.helpers import llm
from homeassistant.util import dt as dt_util

from ..const import DOMAIN
from ..files import Caller
from ..functions import Template


async def async_render_instructions(
    hass: HomeAssistant,
    template: Template,
    user_input: ConversationInput,
    caller: Caller,
) -> str:
    """Render the user's prompt, afresh each turn as it may show live states."""
    return await template.async_text(
        {
            "ha_name": hass.config.location_name,
            "user_name": caller.user_name,
            "llm_context": user_input.as_llm_context(DOMAIN),
        }
    )


def system_prompt(
    instructions: str,
    apis: Iterable[llm.APIInstance],
    tools: Iterable[llm.Tool],
    extra: str | None,
) -> str:
    """Join the parts, steadiest first so that providers can cache the start."""
    parts = [instructions, *(api.api_prompt for api in apis)]
    # Core would add the time of day here, which defeats every cache.
    if not any(tool.name.endswith("GetDateTime") for tool in tools):
        parts.append(f"Today is {dt_util.now().date().isoformat()}.")
    if extra and extra not in instructions:
        parts.append(extra)
    return "\n".join(filter(None, parts))
