"""The conversation entity."""

from typing import Literal, override

from homeassistant.components import conversation
from homeassistant.const import CONF_LLM_HASS_API, MATCH_ALL
from homeassistant.core import CALLBACK_TYPE, HomeAssistant, callback
from homeassistant.helpers import intent, llm
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .agent import Agent, async_answer
from .connection import ExtendedConfigEntry
from .const import CONF_SHARE_FUNCTIONS, DOMAIN, LOGGER, SUBENTRY_CONVERSATION
from .entity import ModelEntity
from .issues import async_report_problems
from .llm_api import ToolsAPI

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


class AgentEntity(ModelEntity, conversation.ConversationEntity):
    """An agent as Assist sees it."""

    _attr_supports_streaming = True
    _unshare: CALLBACK_TYPE | None = None

    @property
    @override
    def supported_languages(self) -> Literal["*"]:
        return MATCH_ALL

    @override
    async def async_will_remove_from_hass(self) -> None:
        async_report_problems(self.hass, self.subentry, [])
        self._share(None)

    @callback
    @override
    def _async_compiled(self, agent: Agent) -> None:
        async_report_problems(self.hass, self.subentry, agent.specs.problems)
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
        turn = await async_answer(await self.async_get_agent(), user_input, chat_log)
        result = conversation.async_get_result_from_chat_log(user_input, chat_log)
        if error := turn.error:
            LOGGER.warning("%s could not answer: %s", self.entity_id, error)
            self._async_failed(error)
            result.response.async_set_error(
                intent.IntentResponseErrorCode.UNKNOWN,
                result.response.speech["plain"]["speech"],
            )
        return result
