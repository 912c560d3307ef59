"""Ask a connection's model about pictures, with no tools and no prompt."""

from pathlib import Path
from typing import Any

from homeassistant.components import conversation
from homeassistant.config_entries import ConfigEntry, ConfigEntryState
from homeassistant.core import HomeAssistant
from homeassistant.exceptions import ServiceValidationError

from ..agent import Agent, async_look
from ..agent.connection import async_failed, model_subentries
from ..agent.entity import create_model
from ..const import CONF_CHAT_MODEL, CONF_FILE_TOOLS, CONF_VISION, DOMAIN
from ..documents.kinds import Kind, detect_kind
from ..files import Access, FileError, async_get_attachments, async_on_disk
from ..files.audit import audited
from ..functions import Specs
from ..providers.errors import ProviderError
from .ask import open_session


async def async_query_image(
    hass: HomeAssistant,
    access: Access,
    entry_id: str,
    prompt: str,
    addresses: list[str],
    options: dict[str, Any],
) -> dict[str, Any]:
    """Return the answer as a chat completion."""
    entry = _loaded_entry(hass, entry_id)
    agent = _agent(hass, entry, options)
    with (
        open_session(hass, None, access.caller.context) as session,
        conversation.async_get_chat_log(hass, session) as chat_log,
    ):
        known, attachments = async_get_attachments(), []
        assert known is not None
        for address in addresses:
            with audited(hass, access.caller, "read", address):
                opener = await agent.toolkit.files.reader.sources.async_opener(
                    access, address, reading_on=False
                )
                file = await async_on_disk(opener)
                if detect_kind(file.head, file.name) is not Kind.PICTURE:
                    raise FileError("not_a_picture", file.name)
            attachments.append(
                conversation.Attachment(file.name, "image/*", Path(file.name))
            )
            known.add_open(attachments[-1], file)
        chat_log.async_add_user_content(conversation.UserContent(prompt, attachments))
        try:
            return await async_look(agent, chat_log, access.caller.context)
        except ProviderError as err:
            async_failed(hass, entry, err)
            raise


def _loaded_entry(hass: HomeAssistant, entry_id: str) -> ConfigEntry:
    entry = hass.config_entries.async_get_entry(entry_id)
    if not (
        entry
        and entry.domain == DOMAIN
        and entry.state is ConfigEntryState.LOADED
        and model_subentries(entry)
    ):
        raise ServiceValidationError(
            translation_domain=DOMAIN,
            translation_key="unknown_connection",
            translation_placeholders={"entry_id": entry_id},
        )
    return entry


def _agent(hass: HomeAssistant, entry: ConfigEntry, options: dict[str, Any]) -> Agent:
    """Return an agent with the model of the connection's first, unless one is given."""
    subentry = model_subentries(entry)[0]
    settings = {
        CONF_CHAT_MODEL: subentry.data[CONF_CHAT_MODEL],
        CONF_FILE_TOOLS: [],
        CONF_VISION: "on",
        **options,
    }
    model = create_model(hass, entry, subentry, settings)
    return Agent(entry.runtime_data.toolkit, "query_image", settings, Specs(), model)
