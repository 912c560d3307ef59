"""Put the system prompt together."""

from collections.abc import Iterable

import probatio

from homeassistant.components.conversation import ConversationInput
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import llm
from homeassistant.util import dt as dt_util

from ..const import DOMAIN
from ..functions import FunctionError
from .agent import Agent
from .toolbox import Toolbox


async def async_system_prompt(
    agent: Agent,
    user_input: ConversationInput,
    toolbox: Toolbox,
    apis: Iterable[llm.APIInstance],
    extra: str | None,
) -> str:
    """Join the parts, steadiest first so that providers can cache the start."""
    instructions = await _async_instructions(agent, user_input, toolbox)
    parts = [instructions, *(api.api_prompt for api in apis)]
    # Core would add the time of day here, which defeats every cache.
    if not any(tool.name.endswith("GetDateTime") for tool in toolbox.tools):
        parts.append(f"Today is {dt_util.now().date().isoformat()}.")
    if extra and extra not in instructions:
        parts.append(extra)
    return "\n".join(filter(None, parts))


async def _async_instructions(
    agent: Agent, user_input: ConversationInput, toolbox: Toolbox
) -> str:
    """Render the user's prompt, afresh each turn as it may show live states."""
    variables = {
        "ha_name": agent.hass.config.location_name,
        "user_name": toolbox.caller.user_name,
        "llm_context": toolbox.llm_context,
    }
    try:
        return await agent.prompt.async_text(variables)
    except (probatio.Invalid, FunctionError) as err:
        raise HomeAssistantError(
            translation_domain=DOMAIN,
            translation_key="prompt_failed",
            translation_placeholders={"reason": str(err)},
        ) from err
