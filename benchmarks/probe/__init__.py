"""An integration for the benchmarks, which watches the loop and gives peers tools."""

import asyncio
from pathlib import Path
import time

import probatio

from homeassistant.core import (
    HomeAssistant,
    ServiceCall,
    ServiceResponse,
    SupportsResponse,
)
from homeassistant.helpers import config_validation as cv, llm
from homeassistant.helpers.typing import ConfigType

DOMAIN = "probe"
CONFIG_SCHEMA = cv.empty_config_schema(DOMAIN)
TOOL_COUNT = 40
TICK_SECONDS = 0.002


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


class Watch:
    """Finds the longest time that the event loop took to come round."""

    task: asyncio.Task[None]
    longest = 0.0

    async def start(self, _: ServiceCall) -> ServiceResponse:
        """Start watching."""
        self.longest = 0
        self.task = asyncio.create_task(self._watch())
        return {}

    async def stop(self, _: ServiceCall) -> ServiceResponse:
        """Stop, and give the longest stall."""
        self.task.cancel()
        return {"ms": self.longest * 1000}

    async def _watch(self) -> None:
        while True:
            start = time.perf_counter()
            await asyncio.sleep(TICK_SECONDS)
            self.longest = max(self.longest, time.perf_counter() - start - TICK_SECONDS)


async def loop_time(_: ServiceCall) -> ServiceResponse:
    """Give the processor time that the event loop's thread has used."""
    return {"ms": time.thread_time() * 1000}


async def async_setup(hass: HomeAssistant, _: ConfigType) -> bool:
    """Register the API and the actions."""
    watch = Watch()
    actions = {"watch": watch.start, "stall": watch.stop, "loop_time": loop_time}
    for name, handler in actions.items():
        hass.services.async_register(DOMAIN, name, handler, None, SupportsResponse.ONLY)
    llm.async_register_api(hass, ProbeAPI(hass=hass, id=DOMAIN, name="Probe"))
    return True
