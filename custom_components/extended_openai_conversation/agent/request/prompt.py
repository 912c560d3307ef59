"""Put the system prompt together."""

from collections.abc import Iterable
from typing import Any

import probatio

from homeassistant.components.conversation import ConversationInput
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import llm
from homeassistant.util import dt as dt_util

from ...const import DOMAIN
from ...functions import FunctionError, FunctionTool
from ...functions.base import Function
from ...functions.exposure import async_exposed_entities
from ..agent import Agent
from ..calls.toolbox import Toolbox


async def async_system_prompt(
    agent: Agent,
    user_input: ConversationInput,
    toolbox: Toolbox,
    apis: Iterable[llm.APIInstance],
) -> str:
    """Join the parts, steadiest first so that providers can cache the start."""
    try:
        wanted = agent.prompt.variables
        skills = await agent.async_skills(toolbox.caller)
        instructions = await agent.prompt.async_text(
            _variables(agent, user_input, toolbox) | {"skills": skills}
        )
    except (probatio.Invalid, FunctionError) as err:
        raise HomeAssistantError(
            translation_domain=DOMAIN,
            translation_key="prompt_failed",
            translation_placeholders={"reason": str(err)},
        ) from err
    parts = [instructions]
    if skills and "skills" not in wanted and any(map(_can_read, toolbox.tools)):
        parts.append("Before you do what one of these skills covers, read its file:")
        parts += (f"- {one.name} ({one.path}): {one.description}" for one in skills)
    # The "Files" API would repeat a line of the default prompt.
    parts += (api.api_prompt for api in apis if api.api_prompt not in instructions)
    return "\n".join(filter(None, parts))


def _can_read(tool: llm.Tool) -> bool:
    """Return whether a tool can open a file that the model names."""
    return isinstance(tool, FunctionTool) and (
        tool.name == "read_file" or _reads_named_file(tool.function)
    )


def _reads_named_file(function: Function) -> bool:
    config = function.config
    if config.get("type") == "composite":
        return any(map(_reads_named_file, config["sequence"]))
    key = {"read_file": "path", "bash": "command"}.get(config.get("type", ""))
    return bool(key and config[key].variables)


async def async_prompt_end(agent: Agent, toolbox: Toolbox) -> str:
    """Return what changes from day to day: the overview, or at least the date."""
    if overview := await agent.async_overview(toolbox):
        return overview
    # Core would add the time of day here, which defeats every cache.
    if any(tool.name.endswith("GetDateTime") for tool in toolbox.tools):
        return ""
    return f"Today is {dt_util.now().date().isoformat()}."


def _variables(
    agent: Agent, user_input: ConversationInput, toolbox: Toolbox
) -> dict[str, Any]:
    """Return what the user's prompt sees. It is rendered afresh each turn."""
    variables: dict[str, Any] = {
        "ha_name": agent.hass.config.location_name,
        "user_name": toolbox.caller.user_name,
        "llm_context": toolbox.llm_context,
        "current_device_id": user_input.device_id,
        "user_input": user_input,
    }
    if "exposed_entities" in agent.prompt.variables:
        variables["exposed_entities"] = async_exposed_entities(agent.hass)
    return variables
