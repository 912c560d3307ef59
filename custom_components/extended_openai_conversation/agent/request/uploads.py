"""Show the model the user's attachments where asking for them would not do."""

from dataclasses import replace
from functools import partial
from typing import Any

from homeassistant.components.conversation import ChatLog, UserContent
from homeassistant.core import HomeAssistant

from ...files import Caller, Paging, async_get_reader
from ...functions import Call, async_read
from .extras import Extra, Extras


async def async_show_uploads(
    hass: HomeAssistant,
    caller: Caller,
    chat_log: ChatLog,
    extras: Extras,
    *,
    every: bool,
) -> None:
    """Read the last message's pictures or, with `every`, all its files' first pages."""
    message = chat_log.content[-1]
    if not isinstance(message, UserContent) or caller.attachments is None:
        return
    for attachment in message.attachments or ():
        if every or attachment.mime_type.startswith("image/"):
            path = caller.attachments.add_upload(attachment)
            call = Call(hass, caller)
            data = await _async_first_page(call, path)
            blind = Call(hass, replace(caller, vision=False))
            extras[attachment] = Extra(
                data, call.pictures, partial(_async_first_page, blind, path)
            )


async def _async_first_page(call: Call, path: str) -> dict[str, Any]:
    access = async_get_reader(call.hass).access(call.caller)
    return await async_read(call, access, path, Paging())
