"""An agent: its compiled settings, and the tools that they give it."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

from homeassistant.const import CONF_PROMPT
from homeassistant.helpers import llm
from homeassistant.helpers.json import json_bytes

from ..const import (
    CONF_CONTEXT_THRESHOLD,
    CONF_FILE_TOOLS,
    CONF_MAX_ROUNDS,
    CONF_OVERVIEW,
    CONF_PAGE_SIZE,
    DEFAULT_CONTEXT_THRESHOLD,
    DEFAULT_MAX_ROUNDS,
    DEFAULT_PAGE_SIZE,
    DEFAULT_PROMPT,
)
from ..files import Abilities, Caller
from ..functions import FunctionTool, Specs, Template, Toolkit
from ..knowledge.overview import MAX_CHARS
from ..providers.tokens import estimate_tokens
from ..tools import READING_TOOLS, builtin_tools
from ..tools.builtin import Builtin
from ..tools.skills import Skill, SkillFinder
from ..tools.writing import RememberTool
from .calls.toolbox import SchemaCache, Toolbox
from .model import Model

# A table has two characters a token. Prose has four, and so fills half of the room.
_PAGE_CHARS_PER_TOKEN = 2
_SMALLEST_PAGE = 1000
# The overview then takes about a tenth of a small context.
_CONTEXT_TOKENS_PER_OVERVIEW_CHAR = 4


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
        chosen = int(
            self.settings.get(CONF_CONTEXT_THRESHOLD, DEFAULT_CONTEXT_THRESHOLD)
        )
        return min(chosen, self.model.request_tokens or chosen)

    @property
    def abilities(self) -> Abilities:
        """Return what this agent's model can take in."""
        page_size = self.settings.get(CONF_PAGE_SIZE, DEFAULT_PAGE_SIZE)
        if page_size == DEFAULT_PAGE_SIZE:  # A size that the user chose is kept.
            fitting = max(self.threshold * _PAGE_CHARS_PER_TOKEN, _SMALLEST_PAGE)
            page_size = min(page_size, fitting)
        return Abilities(page_size, self.model.vision)

    def fitted(self, toolbox: Toolbox, prompt: str) -> Abilities:
        """Return a turn's abilities, with a page that fits beside prompt and tools."""
        abilities = toolbox.abilities
        if (tokens := self.model.request_tokens) is None:
            return abilities
        tokens -= estimate_tokens(prompt) + estimate_tokens(json_bytes(toolbox.specs))
        room = max(tokens * _PAGE_CHARS_PER_TOKEN, _SMALLEST_PAGE)
        return replace(abilities, page_size=min(abilities.page_size, room))

    async def async_overview(self, toolbox: Toolbox) -> str:
        """Return the overview of the files, if the model is to get it this turn."""
        builtins = [
            tool.function
            for tool in toolbox.tools
            if isinstance(tool, FunctionTool) and isinstance(tool.function, Builtin)
        ]
        reads = any(one.read_only for one in builtins)
        remembers = any(isinstance(one, RememberTool) for one in builtins)
        if not (self.settings.get(CONF_OVERVIEW, True) and (reads or remembers)):
            return ""
        context = self.model.context
        return await self.toolkit.overview.async_text(
            context // _CONTEXT_TOKENS_PER_OVERVIEW_CHAR if context else MAX_CHARS,
            memories_only=not reads,
        )

    async def async_skills(self, caller: Caller) -> list[Skill]:
        """Return the skills that a caller may read."""
        guard = self.toolkit.files.access(caller).guard
        return await self._skills[caller.is_admin].async_find(guard)

    async def async_toolbox(
        self, llm_context: llm.LLMContext, apis: Iterable[llm.APIInstance]
    ) -> Toolbox:
        """Return the tools for one turn."""
        await self.model.async_prepare()
        caller = await Caller.async_create(
            self.hass, llm_context.context, self.agent_id
        )
        toolbox = Toolbox(
            self.toolkit, llm_context, caller, self.abilities, self._schemas
        )
        toolbox.add_functions(self.tools.values())
        for api in apis:
            toolbox.add_api(api)
        toolbox.abilities = self.fitted(toolbox, "")
        return toolbox
