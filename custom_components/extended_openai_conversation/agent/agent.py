"""An agent: its compiled settings, and how it answers a message."""

from collections.abc import Mapping
from typing import Any, Self

import probatio

from homeassistant.components import conversation
from homeassistant.const import CONF_LLM_HASS_API, CONF_PROMPT
from homeassistant.core import Context, HomeAssistant
from homeassistant.exceptions import HomeAssistantError, Unauthorized
from homeassistant.helpers import config_validation as cv, llm

from ..const import (
    CONF_CHAT_MODEL,
    CONF_CONTEXT_THRESHOLD,
    CONF_EXTRA_BODY,
    CONF_FILE_TOOLS,
    CONF_FUNCTIONS,
    CONF_MAX_ROUNDS,
    CONF_MAX_TOKENS,
    CONF_PAGE_SIZE,
    CONF_REASONING_EFFORT,
    CONF_TEMPERATURE,
    CONF_TOP_P,
    DEFAULT_CONTEXT_THRESHOLD,
    DEFAULT_MAX_ROUNDS,
    DEFAULT_PAGE_SIZE,
    DEFAULT_PROMPT,
    DOMAIN,
    LOGGER,
)
from ..files import Caller, async_get_attachments
from ..functions import (
    READING_TOOLS,
    FunctionError,
    Specs,
    Template,
    async_get_templates,
    async_parse_specs,
    builtin_tools,
)
from ..providers.base import ModelOptions, Provider
from . import history
from .prompt import async_render_instructions, system_prompt
from .toolbox import SchemaCache, Toolbox
from .turn import Turn


class Agent:
    """The settings of one agent, compiled once."""

    def __init__(
        self, hass: HomeAssistant, settings: Mapping[str, Any], specs: Specs
    ) -> None:
        """Keep the settings."""
        self.hass = hass
        self.settings = settings
        self.specs = specs
        ticked = settings.get(CONF_FILE_TOOLS, READING_TOOLS)
        self.tools = specs.tools | {
            tool.name: tool for tool in builtin_tools(ticked, specs.tools)
        }
        self.options = ModelOptions(
            model=settings[CONF_CHAT_MODEL],
            max_tokens=settings.get(CONF_MAX_TOKENS),
            temperature=settings.get(CONF_TEMPERATURE),
            top_p=settings.get(CONF_TOP_P),
            reasoning_effort=settings.get(CONF_REASONING_EFFORT),
            extra_body=settings.get(CONF_EXTRA_BODY) or {},
        )
        self._prompt: Template | None = None
        self._schemas = SchemaCache()

    @classmethod
    async def async_create(
        cls, hass: HomeAssistant, settings: Mapping[str, Any]
    ) -> Self:
        """Compile an agent. Functions with a mistake are left out."""
        specs = await async_parse_specs(hass, settings.get(CONF_FUNCTIONS) or "")
        return cls(hass, settings, specs)

    async def async_caller(
        self, context: Context, agent_id: str, **details: Any
    ) -> Caller:
        """Return on whose behalf, and with which settings, this agent uses tools."""
        return await Caller.async_create(
            self.hass,
            context,
            agent_id=agent_id,
            page_size=self.settings.get(CONF_PAGE_SIZE, DEFAULT_PAGE_SIZE),
            **details,
        )

    async def async_answer(
        self,
        provider: Provider,
        user_input: conversation.ConversationInput,
        chat_log: conversation.ChatLog,
        agent_id: str,
    ) -> Turn:
        """Run one turn, which leaves the answer at the end of the chat log."""
        llm_context = user_input.as_llm_context(DOMAIN)
        caller = await self.async_caller(
            user_input.context, agent_id, attachments=async_get_attachments()
        )
        instructions = await self._async_instructions(user_input, caller)
        apis = await self._async_other_apis(llm_context)
        toolbox = Toolbox(self.hass, llm_context, caller)
        toolbox.add_functions(self.tools.values())
        for api in apis:
            toolbox.add_api(api, self._schemas)

        extra = user_input.extra_system_prompt or chat_log.extra_system_prompt
        prompt = system_prompt(instructions, apis, toolbox.tools, extra)
        # Core would keep the first turn's prompt and tools for the whole
        # conversation, and would render our finished prompt a second time.
        chat_log.llm_api, toolbox.api_prompt = None, prompt
        await chat_log.async_provide_llm_data(llm_context, toolbox.api, " ")
        chat_log.content[0] = conversation.SystemContent(prompt)
        chat_log.extra_system_prompt = extra

        history.trim(
            chat_log,
            self.settings.get(CONF_CONTEXT_THRESHOLD, DEFAULT_CONTEXT_THRESHOLD),
        )
        chat_log.llm_input_provided_index = len(chat_log.content)
        turn = Turn(provider, self.options, chat_log, toolbox)
        await turn.async_run(
            agent_id, self.settings.get(CONF_MAX_ROUNDS, DEFAULT_MAX_ROUNDS)
        )
        return turn

    async def _async_instructions(
        self, user_input: conversation.ConversationInput, caller: Caller
    ) -> str:
        try:
            self._prompt = self._prompt or async_get_templates(self.hass).compile(
                self.settings.get(CONF_PROMPT) or DEFAULT_PROMPT
            )
            return await async_render_instructions(
                self.hass, self._prompt, user_input, caller
            )
        except (probatio.Invalid, FunctionError) as err:
            raise HomeAssistantError(
                translation_domain=DOMAIN,
                translation_key="prompt_failed",
                translation_placeholders={"reason": str(err)},
            ) from err

    async def _async_other_apis(
        self, llm_context: llm.LLMContext
    ) -> list[llm.APIInstance]:
        """Return the ticked APIs. One that cannot be had leaves the rest working."""
        apis = []
        for api_id in cv.ensure_list(self.settings.get(CONF_LLM_HASS_API)):
            try:
                apis.append(await llm.async_get_api(self.hass, api_id, llm_context))
            except Unauthorized:
                LOGGER.debug("The LLM API %s is only for administrators", api_id)
            except HomeAssistantError as err:
                LOGGER.warning("Answering without the LLM API %s: %s", api_id, err)
        return apis
