"""The conversation entity."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal, override

from homeassistant.components import conversation
from homeassistant.const import CONF_LLM_HASS_API, MATCH_ALL
from homeassistant.core import CALLBACK_TYPE, HomeAssistant, callback
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import intent, llm
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .agent import Agent, async_answer, finished_data
from .agent.connection import ExtendedConfigEntry, async_failed
from .agent.entity import ModelEntity
from .agent.issues import async_report, async_report_model, async_withdraw
from .agent.reply.failure import async_explain
from .const import (
    CONF_ENTRY_AGENT,
    CONF_SHARE_FUNCTIONS,
    DOMAIN,
    EVENT_FINISHED,
    LOGGER,
    SUBENTRY_CONVERSATION,
)
from .files import Caller, Citation
from .files.ownership import async_require_owner, withholding
from .providers.errors import Failure
from .tools.api import ToolsAPI

PARALLEL_UPDATES = 0


async def async_setup_entry(
    hass: HomeAssistant,
    entry: ExtendedConfigEntry,
    async_add_entities: AddConfigEntryEntitiesCallback,
) -> None:
    """Add an entity for each agent."""
    for subentry in entry.get_subentries_of_type(SUBENTRY_CONVERSATION):
        async_add_entities(
            [AgentEntity(entry, subentry)], config_subentry_id=subentry.subentry_id
        )


@dataclass(slots=True)
class Answer(conversation.ConversationResult):
    """An agent's result, with the places that it read or found."""

    citations: Sequence[Citation] = ()


class AgentEntity(ModelEntity, conversation.ConversationEntity):
    """An agent as Assist sees it."""

    _attr_supports_streaming = True
    _unshare: CALLBACK_TYPE | None = None

    @property
    @override
    def supported_languages(self) -> Literal["*"]:
        return MATCH_ALL

    @override
    async def async_added_to_hass(self) -> None:
        await super().async_added_to_hass()
        # Pipelines and automations from the earlier project name the entry.
        if self.entry.options.get(CONF_ENTRY_AGENT) == self.subentry.subentry_id:
            conversation.async_set_agent(self.hass, self.entry, self)  # type: ignore[arg-type]
            self.async_on_remove(
                partial(conversation.async_unset_agent, self.hass, self.entry)
            )

    @override
    async def async_will_remove_from_hass(self) -> None:
        await super().async_will_remove_from_hass()
        # A reload keeps the issues, or one that the user ignores would come back.
        if (
            self.subentry.subentry_id not in self.entry.subentries
            or self.entry.disabled_by
            or not self.enabled
        ):
            async_withdraw(self.hass, self.subentry)
        self.toolkit.delayed.async_set_runners(self.subentry.subentry_id, None)
        self._share(None)

    @callback
    @override
    def _async_compiled(self, agent: Agent) -> None:
        async_report(self.hass, self.subentry, agent.specs)
        self.toolkit.delayed.async_set_runners(
            self.subentry.subentry_id,
            {name: tool.async_run_delayed for name, tool in agent.specs.tools.items()},
        )
        self._share(agent)
        controls = agent.settings.get(CONF_LLM_HASS_API) or any(
            not tool.function.read_only for tool in agent.specs.tools.values()
        )
        self._attr_supported_features = conversation.ConversationEntityFeature(
            conversation.ConversationEntityFeature.CONTROL if controls else 0
        )

    def _share(self, agent: Agent | None) -> None:
        """Offer the agent's functions as an LLM API, if its settings say so."""
        if self._unshare:
            self._unshare()
            self._unshare = None
        if agent and agent.settings.get(CONF_SHARE_FUNCTIONS):
            api = ToolsAPI(
                self.hass,
                f"{DOMAIN}_{self.subentry.subentry_id.lower()}",
                self.subentry.title,
                agent.specs.tools.values(),
            )
            self._unshare = llm.async_register_api(self.hass, api)

    @override
    async def _async_handle_message(
        self,
        user_input: conversation.ConversationInput,
        chat_log: conversation.ChatLog,
    ) -> conversation.ConversationResult:
        async_require_owner(user_input.context)
        caller = await Caller.async_create(self.hass, user_input.context)
        inventory = self.toolkit.library.inventory
        # It is not yet known who may read a file that has not been seen.
        has_private = bool(inventory.private or inventory.unseen)
        with withholding(chat_log, sees_private_files=caller.is_admin and has_private):
            return await self._async_turn(user_input, chat_log)

    async def _async_turn(
        self,
        user_input: conversation.ConversationInput,
        chat_log: conversation.ChatLog,
    ) -> Answer:
        agent = await self.async_get_agent()
        try:
            turn = await async_answer(agent, user_input, chat_log)
        except HomeAssistantError as err:
            if err.translation_domain != DOMAIN:
                raise
            return await self._async_failure(err, user_input, chat_log)
        async_report_model(self.hass, self.subentry, agent)
        # What the user asked for has happened, even if the model says nothing of it.
        if (error := turn.error) and error.failure is not Failure.NO_ANSWER_AFTER_TOOLS:
            async_failed(self.hass, self.entry, error)
            return await self._async_failure(
                error, user_input, chat_log, turn.citations
            )
        result = conversation.async_get_result_from_chat_log(user_input, chat_log)
        if error:
            speech = await async_explain(error, user_input, chat_log)
            result.response.async_set_speech(speech)
        data = finished_data(user_input, turn)
        data["agent_id"] = self.subentry.subentry_id
        self.hass.bus.async_fire(EVENT_FINISHED, data, context=user_input.context)
        return Answer(
            result.response,
            result.conversation_id,
            result.continue_conversation,
            turn.citations,
        )

    async def _async_failure(
        self,
        error: HomeAssistantError,
        user_input: conversation.ConversationInput,
        chat_log: conversation.ChatLog,
        citations: Sequence[Citation] = (),
    ) -> Answer:
        LOGGER.warning("%s could not answer: %s", self.entity_id, error)
        response = intent.IntentResponse(user_input.language)
        response.async_set_error(
            intent.IntentResponseErrorCode.UNKNOWN,
            await async_explain(error, user_input, chat_log),
        )
        return Answer(response, chat_log.conversation_id, citations=citations)
