"""The conversation entity."""

from typing import Literal, override

from homeassistant.components import conversation
from homeassistant.const import CONF_LLM_HASS_API, MATCH_ALL
from homeassistant.core import CALLBACK_TYPE, HomeAssistant
from homeassistant.helpers import intent, llm
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .agent import Agent
from .connection import ExtendedConfigEntry
from .const import CONF_SHARE_FUNCTIONS, DOMAIN, LOGGER, SUBENTRY_CONVERSATION
from .entity import SubentryEntity
from .issues import async_report_problems
from .llm_api import ToolsAPI
from .providers.errors import Failure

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


class AgentEntity(SubentryEntity, conversation.ConversationEntity):
    """An agent as Assist sees it."""

    _attr_name = None
    _attr_supports_streaming = True
    _agent: Agent | None = None
    _unshare: CALLBACK_TYPE | None = None

    @property
    @override
    def supported_languages(self) -> Literal["*"]:
        return MATCH_ALL

    @override
    async def async_added_to_hass(self) -> None:
        await self.async_get_agent()
        self.async_on_remove(self.entry.add_update_listener(self._async_updated))

    @override
    async def async_will_remove_from_hass(self) -> None:
        async_report_problems(self.hass, self.subentry, [])
        self._share(None)

    async def _async_updated(self, *_: object) -> None:
        await self.async_get_agent()
        self.async_write_ha_state()

    async def async_get_agent(self) -> Agent:
        """Return the agent, compiled anew if its settings were saved since."""
        while self._agent is None or self._agent.settings is not self.subentry.data:
            self._agent = await Agent.async_create(self.hass, self.subentry.data)
            async_report_problems(self.hass, self.subentry, self._agent.specs.problems)
            self._share(self._agent)
            controls = self.subentry.data.get(CONF_LLM_HASS_API) or any(
                not tool.function.read_only for tool in self._agent.specs.tools.values()
            )
            self._attr_supported_features = conversation.ConversationEntityFeature(
                conversation.ConversationEntityFeature.CONTROL if controls else 0
            )
        return self._agent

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
        provider = self.provider
        agent = await self.async_get_agent()
        turn = await agent.async_answer(provider, user_input, chat_log, self.entity_id)
        result = conversation.async_get_result_from_chat_log(user_input, chat_log)
        if error := turn.error:
            LOGGER.warning("%s could not answer: %s", self.entity_id, error)
            if error.failure is Failure.INVALID_AUTH:
                self.entry.async_start_reauth(self.hass)
            result.response.async_set_error(
                intent.IntentResponseErrorCode.UNKNOWN,
                result.response.speech["plain"]["speech"],
            )
        return result
