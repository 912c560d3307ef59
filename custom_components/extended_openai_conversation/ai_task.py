"""The AI Task entity."""

from contextvars import ContextVar
from typing import override

from homeassistant.components import ai_task, conversation
from homeassistant.core import Context, HomeAssistant, callback
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .agent import async_run_task
from .agent.connection import ExtendedConfigEntry, async_failed
from .agent.entity import ModelEntity
from .const import SUBENTRY_AI_TASK
from .providers.errors import ProviderError

PARALLEL_UPDATES = 0

# Core tells who asks only by setting the entity's context, which tasks that overlap
# would share.
_asker: ContextVar[Context | None] = ContextVar("asker", default=None)


async def async_setup_entry(
    hass: HomeAssistant,
    entry: ExtendedConfigEntry,
    async_add_entities: AddConfigEntryEntitiesCallback,
) -> None:
    """Add an entity for each AI task subentry."""
    for subentry in entry.get_subentries_of_type(SUBENTRY_AI_TASK):
        async_add_entities(
            [TaskEntity(entry, subentry)], config_subentry_id=subentry.subentry_id
        )


class TaskEntity(ModelEntity, ai_task.AITaskEntity):
    """Generates text or data, from attachments and the workspace."""

    _attr_supported_features = (
        ai_task.AITaskEntityFeature.GENERATE_DATA
        | ai_task.AITaskEntityFeature.SUPPORT_ATTACHMENTS
    )

    @callback
    @override
    def async_set_context(self, context: Context) -> None:
        super().async_set_context(context)
        _asker.set(context)

    @override
    async def _async_generate_data(
        self, task: ai_task.GenDataTask, chat_log: conversation.ChatLog
    ) -> ai_task.GenDataTaskResult:
        context = _asker.get()
        _asker.set(None)
        agent = await self.async_get_agent()
        try:
            data = await async_run_task(agent, chat_log, context, task.structure)
        except ProviderError as err:
            async_failed(self.hass, self.entry, err)
            raise
        return ai_task.GenDataTaskResult(chat_log.conversation_id, data)
