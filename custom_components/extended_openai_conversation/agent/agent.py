"""An agent: its compiled settings, and the tools that they give it."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

from homeassistant.const import CONF_PROMPT
from homeassistant.helpers import llm

from ..const import (
    CONF_CONTEXT_THRESHOLD,
    CONF_FILE_TOOLS,
    CONF_MAX_ROUNDS,
    CONF_PAGE_SIZE,
    DEFAULT_CONTEXT_THRESHOLD,
    DEFAULT_MAX_ROUNDS,
    DEFAULT_PAGE_SIZE,
    DEFAULT_PROMPT,
)
from ..files import Abilities, Caller
from ..functions import Specs, Template, Toolkit
from ..tools import READING_TOOLS, builtin_tools
from ..tools.skills import Skill, SkillFinder
from .model import Model
from .toolbox import SchemaCache, Toolbox


class Agent:
    """The settings of one conversation agent or AI task entity, compiled once."""

    def __init__(
        self,
        toolkit: Toolkit,
        agent_id: str,
        settings: Mapping[str, Any],
        specs: Specs,
        model: Model,
    ) -> None:
        """Put the tools together."""
        self.hass = toolkit.hass
        self.toolkit = toolkit
        self.agent_id = agent_id
        self.settings = settings
        self.specs = specs
        self.model = model
        self.max_rounds: int = settings.get(CONF_MAX_ROUNDS, DEFAULT_MAX_ROUNDS)
        self.file_tools: list[str] = settings.get(CONF_FILE_TOOLS, READING_TOOLS)
        self.tools = specs.tools | {
            tool.name: tool
            for tool in builtin_tools(toolkit, self.file_tools, specs.tools)
        }
        self._schemas = SchemaCache()
        # A skill can be a link into a folder for administrators.
        self._skills = {is_admin: SkillFinder(self.hass) for is_admin in (False, True)}

    @cached_property
    def prompt(self) -> Template:
        """Return the user's instructions."""
        source = self.settings.get(CONF_PROMPT) or DEFAULT_PROMPT
        return self.toolkit.templates.compile(source)

    @property
    def threshold(self) -> int:
        """Return how many tokens a request may have."""
        return int(self.settings.get(CONF_CONTEXT_THRESHOLD, DEFAULT_CONTEXT_THRESHOLD))

    @property
    def abilities(self) -> Abilities:
        """Return what this agent's model can take in."""
        page_size = self.settings.get(CONF_PAGE_SIZE, DEFAULT_PAGE_SIZE)
        return Abilities(page_size, self.model.vision)

    async def async_skills(self, caller: Caller) -> list[Skill]:
        """Return the skills that a caller may read."""
        guard = self.toolkit.files.access(caller).guard
        return await self._skills[caller.is_admin].async_find(guard)

    async def async_toolbox(
        self, llm_context: llm.LLMContext, apis: Iterable[llm.APIInstance]
    ) -> Toolbox:
        """Return the tools for one turn."""
        caller = await Caller.async_create(
            self.hass, llm_context.context, self.agent_id
        )
        toolbox = Toolbox(self.toolkit, llm_context, caller, self.abilities)
        toolbox.add_functions(self.tools.values())
        for api in apis:
            toolbox.add_api(api, self._schemas)
        return toolbox
