"""The integration's actions."""

import probatio

from homeassistant.components import conversation
from homeassistant.const import ATTR_NAME
from homeassistant.core import (
    HomeAssistant,
    ServiceCall,
    ServiceResponse,
    SupportsResponse,
    callback,
)
from homeassistant.exceptions import ServiceValidationError
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers.service import async_register_admin_service

from .const import DOMAIN
from .conversation import AgentEntity
from .files import Caller
from .functions import Call, unknown_tool

ATTR_AGENT_ID = "agent_id"
ATTR_ARGUMENTS = "arguments"

RUN_FUNCTION_SCHEMA = probatio.Schema(
    {
        probatio.Required(ATTR_AGENT_ID): cv.string,
        probatio.Required(ATTR_NAME): cv.string,
        probatio.Optional(ATTR_ARGUMENTS, default=dict): probatio.All(
            probatio.DefaultTo(dict), dict
        ),
    }
)


@callback
def async_setup_services(hass: HomeAssistant) -> None:
    """Register the actions."""
    async_register_admin_service(
        hass,
        DOMAIN,
        "run_function",
        _async_run_function,
        RUN_FUNCTION_SCHEMA,
        SupportsResponse.OPTIONAL,
    )


def _entity(call: ServiceCall) -> AgentEntity:
    agent_id = call.data[ATTR_AGENT_ID]
    entity = conversation.async_get_agent(call.hass, agent_id)
    if not isinstance(entity, AgentEntity):
        raise ServiceValidationError(
            translation_domain=DOMAIN,
            translation_key="unknown_agent",
            translation_placeholders={"agent_id": agent_id},
        )
    return entity


async def _async_run_function(call: ServiceCall) -> ServiceResponse:
    entity = _entity(call)
    tools = (await entity.async_get_agent()).specs.tools
    if (tool := tools.get(call.data[ATTR_NAME])) is None:
        return unknown_tool(call.data[ATTR_NAME], tools).data
    caller = await Caller.async_create(call.hass, call.context, entity.entity_id)
    result = await tool.async_run(Call(call.hass, caller), call.data[ATTR_ARGUMENTS])
    return result.data
