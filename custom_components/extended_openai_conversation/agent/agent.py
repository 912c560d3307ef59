"""An agent: its compiled settings, and the tools that they give it."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

from homeassistant.const import CONF_PROMPT
from homeassistant.core import Context, HomeAssistant
from homeassistant.helpers import llm

from ..const import (
    CONF_FILE_TOOLS,
    CONF_MAX_ROUNDS,
    CONF_PAGE_SIZE,
    DEFAULT_MAX_ROUNDS,
    DEFAULT_PAGE_SIZE,
    DEFAULT_PROMPT,
)
from ..files import Caller, async_get_attachments
from ..functions import Specs, Template, async_get_templates
from ..tools.files import READING_TOOLS, builtin_tools
from .model import Model
from .toolbox import SchemaCache, Toolbox


class Agent:
    """The settings of one conversation agent or AI task entity, compiled once."""

    def __init__(
        self,
        hass: HomeAssistant,
        agent_id: str,
        settings: Mapping[str, Any],
        specs: Specs,
        model: Model,
    ) -> None:
        """Put the tools together."""
        self.hass = hass
        self.agent_id = agent_id
        self.settings = settings
        self.specs = specs
        self.model = model
        self.max_rounds: int = settings.get(CONF_MAX_ROUNDS, DEFAULT_MAX_ROUNDS)
        self.file_tools: list[str] = settings.get(CONF_FILE_TOOLS, READING_TOOLS)
        self.tools = specs.tools | {
            tool.name: tool for tool in builtin_tools(self.file_tools, specs.tools)
        }
        self._schemas = SchemaCache()

    @cached_property
    def prompt(self) -> Template:
        """Return the user's instructions."""
        source = self.settings.get(CONF_PROMPT) or DEFAULT_PROMPT
        return async_get_templates(self.hass).compile(source)

    async def async_caller(self, context: Context | None, **details: Any) -> Caller:
        """Return on whose behalf, and with which settings, this agent uses tools."""
        return await Caller.async_create(
            self.hass,
            context,
            agent_id=self.agent_id,
            page_size=self.settings.get(CONF_PAGE_SIZE, DEFAULT_PAGE_SIZE),
            vision=self.model.vision,
            **details,
        )

    async def async_toolbox(
        self, llm_context: llm.LLMContext, apis: Iterable[llm.APIInstance]
    ) -> Toolbox:
        """Return the tools for one turn."""
        caller = await self.async_caller(
            llm_context.context, attachments=async_get_attachments()
        )
        toolbox = Toolbox(self.hass, llm_context, caller)
        toolbox.add_functions(self.tools.values())
        for api in apis:
            toolbox.add_api(api, self._schemas)
        return toolbox
