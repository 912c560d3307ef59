"""An integration for the benchmarks, which gives peers the tools that we have."""

from pathlib import Path

import probatio

from homeassistant.core import HomeAssistant
from homeassistant.helpers import config_validation as cv, llm
from homeassistant.helpers.typing import ConfigType

DOMAIN = "probe"
CONFIG_SCHEMA = cv.empty_config_schema(DOMAIN)
TOOL_COUNT = 40


class ReadTool(llm.Tool):
    """Reads a file of the workspace, with no guard and no template."""

    integration = DOMAIN
    parameters = probatio.Schema(
        {
            probatio.Required("filename", description="The name of the file"): str,
            probatio.Optional("lines", description="How many lines"): int,
        }
    )

    def __init__(self, number: int) -> None:
        """Name the tool."""
        self.name = f"read_{number}"
        self.description = f"Read a file from shelf {number}."

    async def async_call(
        self, hass: HomeAssistant, tool_input: llm.ToolInput, _: llm.LLMContext
    ) -> llm.ToolResult:
        """Read the file."""
        name = tool_input.tool_args["filename"]
        path = Path(hass.config.path("extended_openai_conversation", name))
        text = await hass.async_add_executor_job(path.read_text)
        return llm.ToolResult({"content": text, "size": len(text)})


class ProbeAPI(llm.API):
    """Offers the tools."""

    tools = [ReadTool(number) for number in range(TOOL_COUNT)]

    async def async_get_api_instance(self, context: llm.LLMContext) -> llm.APIInstance:
        """Return the tools."""
        return llm.APIInstance(self, "", context, list(self.tools))


async def async_setup(hass: HomeAssistant, _: ConfigType) -> bool:
    """Register the API."""
    llm.async_register_api(hass, ProbeAPI(hass=hass, id=DOMAIN, name="Probe"))
    return True
