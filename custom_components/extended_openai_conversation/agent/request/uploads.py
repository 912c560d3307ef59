"""Show the model the user's attachments where asking for them would not do."""

from functools import partial
from typing import Any

from homeassistant.components.conversation import ChatLog, UserContent

from ...files import Mode, Paging
from ...functions import Call
from ...functions.types.files import async_read
from ..calls.toolbox import Toolbox
from .side_results import SideResult


async def async_show_uploads(
    toolbox: Toolbox, chat_log: ChatLog, *, every: bool
) -> None:
    """Read the last message's pictures or, with `every`, all its files' first pages."""
    message = chat_log.content[-1]
    if not isinstance(message, UserContent) or toolbox.attachments is None:
        return
    for attachment in message.attachments or ():
        is_picture = attachment.mime_type.startswith("image/")
        if every or is_picture:
            path = toolbox.attachments.add_upload(attachment)
            call = toolbox.new_call()
            # A model that sees the picture need not wait for its text.
            data = await _async_first_page(
                call, path, Mode.IMAGE if is_picture else Mode.TEXT
            )
            toolbox.citations += call.citations
            as_text = toolbox.new_call(vision=False)
            toolbox.side_results[attachment] = SideResult(
                data, call.pictures, partial(_async_first_page, as_text, path)
            )


async def _async_first_page(
    call: Call, path: str, mode: Mode = Mode.TEXT
) -> dict[str, Any]:
    return await async_read(call, call.access(), path, Paging(mode=mode))
