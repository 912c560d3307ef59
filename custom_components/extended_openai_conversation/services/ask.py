"""Send an agent a message with attachments, which Assist itself cannot."""

from collections.abc import Iterable
from contextlib import AbstractContextManager, ExitStack
import mimetypes
from pathlib import Path
import tempfile
from typing import Any

from homeassistant.auth.permissions.const import POLICY_CONTROL, POLICY_READ
from homeassistant.components import conversation, media_source
from homeassistant.core import Context, HomeAssistant, callback
from homeassistant.exceptions import ServiceValidationError, Unauthorized, UnknownUser
from homeassistant.helpers.chat_session import ChatSession, async_get_chat_session
from homeassistant.helpers.importlib import async_import_module

from ..const import DOMAIN
from ..conversation import AgentEntity
from ..files.attachments import STILL_SOURCES
from ..files.ownership import SESSIONS_HAVE_OWNERS, async_require_owner


@callback
def async_get_agent_entity(hass: HomeAssistant, agent_id: str) -> AgentEntity:
    """Return one of this integration's loaded agents."""
    entity = conversation.async_get_agent(hass, agent_id)
    if not isinstance(entity, AgentEntity):
        raise ServiceValidationError(
            translation_domain=DOMAIN,
            translation_key="unknown_agent",
            translation_placeholders={"agent_id": agent_id},
        )
    return entity


def open_session(
    hass: HomeAssistant, conversation_id: str | None, context: Context
) -> AbstractContextManager[ChatSession]:
    """Return the session of a conversation, or of a new one."""
    owner: dict[str, Any] = {"context": context} if SESSIONS_HAVE_OWNERS else {}
    return async_get_chat_session(hass, conversation_id, **owner)


async def async_ask(
    hass: HomeAssistant,
    context: Context,
    agent_id: str,
    text: str,
    conversation_id: str | None,
    media: Iterable[str | Path],
    copies: ExitStack | None = None,
    language: str | None = None,
) -> conversation.ConversationResult:
    """Take one turn, with media ids or files attached.

    `copies` removes temporary files, and is taken over until the conversation ends.
    """
    await _async_require(hass, context, agent_id, POLICY_CONTROL)
    with (
        open_session(hass, conversation_id, context) as session,
        copies or ExitStack() as stills,
    ):
        attachments = [
            await hass.async_add_executor_job(_from_file, one)
            if isinstance(one, Path)
            else await async_resolve_media(hass, context, stills, one)
            for one in media
        ]
        with conversation.async_get_chat_log(hass, session) as chat_log:
            # A message added here would stay, even if the agent then refused it.
            async_require_owner(context)
            chat_log.async_add_user_content(
                conversation.UserContent(text, attachments or None)
            )
            result = await conversation.async_converse(
                hass, text, session.conversation_id, context, language, agent_id
            )
        session.async_on_cleanup(stills.pop_all().close)
    return result


async def _async_require(
    hass: HomeAssistant, context: Context, entity_id: str, permission: str
) -> None:
    if context.user_id is None:
        return
    if (user := await hass.auth.async_get_user(context.user_id)) is None:
        raise UnknownUser(context=context)
    if not user.permissions.check_entity(entity_id, permission):
        raise Unauthorized(context=context, entity_id=entity_id, permission=permission)


async def async_resolve_media(
    hass: HomeAssistant, context: Context, stills: ExitStack, media_id: str
) -> conversation.Attachment:
    """Return the local file for a media id. `stills` removes a camera's."""
    domain, _, entity_id = media_id.removeprefix("media-source://").partition("/")
    if is_still := media_id.startswith(STILL_SOURCES):
        await _async_require(hass, context, entity_id, POLICY_READ)
    if not (is_still and domain in hass.config.components):
        media = await media_source.async_resolve_media(hass, media_id, None)
        if media.path is None:
            raise ServiceValidationError(
                translation_domain=DOMAIN,
                translation_key="media_not_local",
                translation_placeholders={"media_id": media_id},
            )
        return conversation.Attachment(media_id, media.mime_type, media.path)
    component = await async_import_module(hass, f"homeassistant.components.{domain}")
    still = await component.async_get_image(hass, entity_id)
    path = await hass.async_add_executor_job(_save, still.content, still.content_type)

    def remove() -> None:
        hass.async_add_executor_job(path.unlink, True)

    stills.callback(remove)
    return conversation.Attachment(media_id, still.content_type, path)


def _from_file(path: Path) -> conversation.Attachment:
    mime_type = mimetypes.guess_file_type(path)[0] or "application/octet-stream"
    return conversation.Attachment(path.as_uri(), mime_type, path)


def _save(data: bytes, mime_type: str) -> Path:
    suffix = mimetypes.guess_extension(mime_type, strict=False)
    with tempfile.NamedTemporaryFile(suffix=suffix, delete=False) as file:
        file.write(data)
    return Path(file.name)
