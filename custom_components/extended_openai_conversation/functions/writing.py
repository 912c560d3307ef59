"""What the writing types and the built-in tools of their names share."""

from typing import Any

from ..files import Access, FileError
from ..files.write.edits import Original
from ..files.write.text import Change, Written, async_write
from ..knowledge import async_get_library
from .base import Call


async def async_write_text(
    call: Call, access: Access, path: str, content: str, append: bool = False
) -> dict[str, Any]:
    """Write or add to a file. An error is a result."""
    change = Original.appended if append else Original.replaced
    try:
        written = await _async_change(
            call, access, path, lambda file: change(file, content), create=True
        )
    except FileError as err:
        return err.as_result()
    return {"success": True, "path": written.path, "bytes_written": written.size}


async def async_edit_text(
    call: Call, access: Access, path: str, old_text: str, new_text: str
) -> dict[str, Any]:
    """Replace one passage of a file. An error is a result."""
    try:
        written = await _async_change(
            call, access, path, lambda old: old.edited(old_text, new_text), create=False
        )
    except FileError as err:
        return err.as_result()
    return {"success": True, "path": written.path, "replacements": 1}


async def _async_change(
    call: Call, access: Access, path: str, change: Change, *, create: bool
) -> Written:
    written = await async_write(call.hass, access, path, change, create=create)
    await async_get_library(call.hass).async_refresh(thorough=True)
    return written
