"""Offer our tools to other agents and to MCP."""

from collections.abc import Iterable
from typing import override

from homeassistant.core import HomeAssistant
from homeassistant.helpers import llm

from ..const import DATA_NOT_INSTRUCTIONS, DOMAIN
from ..files import Caller
from ..files.ownership import async_require_owner
from ..functions import FunctionTool, Toolkit
from . import READING_TOOLS, builtin_tools


class ToolsAPI(llm.API):
    """An LLM API made of function tools."""

    def __init__(
        self, hass: HomeAssistant, api_id: str, name: str, tools: Iterable[FunctionTool]
    ) -> None:
        """Keep the tools."""
        super().__init__(hass=hass, id=api_id, name=name)
        self._tools = list(tools)

    @override
    async def async_get_api_instance(
        self, llm_context: llm.LLMContext
    ) -> llm.APIInstance:
        # Another integration's agent does not check whose conversation this is.
        async_require_owner(llm_context.context)
        caller = await Caller.async_create(self.hass, llm_context.context)
        tools: list[llm.Tool] = [
            tool for tool in self._tools if tool.is_offered_to(caller)
        ]
        return llm.APIInstance(self, DATA_NOT_INSTRUCTIONS, llm_context, tools)


class FilesAPI(ToolsAPI):
    """The reading tools, with the overview of what they can read."""

    def __init__(self, toolkit: Toolkit) -> None:
        """Offer every reading tool."""
        tools = builtin_tools(toolkit, READING_TOOLS)
        super().__init__(toolkit.hass, DOMAIN, "Files", tools)
        self._overview = toolkit.overview

    @override
    async def async_get_api_instance(
        self, llm_context: llm.LLMContext
    ) -> llm.APIInstance:
        instance = await super().async_get_api_instance(llm_context)
        # One of our own agents has a setting for the overview, and puts it last.
        if llm_context.platform != DOMAIN:
            instance.api_prompt += f"\n{await self._overview.async_text()}"
        return instance
