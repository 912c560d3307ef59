"""The built-in tools that write."""

from typing import Any, override

from homeassistant.util import dt as dt_util

from ..functions import Call
from ..functions.types.files import async_edit_text, async_write_text
from ..functions.values import Variables, given
from ..knowledge.memory import MEMORY_FILE, Remembering
from .builtin import Builtin, text


class WriteFileTool(Builtin):
    """`write_file`."""

    description = "Save text in a file. To remember something, append it to a note."
    properties = {
        "path": text("File name, like notes.md"),
        "content": {"type": "string"},
        "append": {
            "type": "boolean",
            "description": "True adds lines. Otherwise the file is replaced",
        },
    }
    required = ("path", "content")

    @override
    async def async_run(self, call: Call, variables: Variables) -> Any:
        arguments = given(variables)
        path = arguments.pop("path")
        return await async_write_text(call, call.access(), path, **arguments)


class EditFileTool(Builtin):
    """`edit_file`."""

    description = "Replace one passage of a text file."
    properties = {
        "path": text("File name or kb:<id>"),
        "old_text": text("Exact text that occurs once"),
        "new_text": {"type": "string"},
    }
    required = ("path", "old_text", "new_text")

    @override
    async def async_run(self, call: Call, variables: Variables) -> Any:
        arguments = given(variables)
        path = arguments.pop("path")
        return await async_edit_text(call, call.access(), path, **arguments)


class RememberTool(Builtin):
    """`remember`."""

    description = "Keep a fact for later conversations. The whole household shares it."
    properties = {
        "fact": text("One sentence that stands alone"),
        "replaces": text("Words from the one earlier fact that no longer holds"),
    }
    required = ("fact",)

    @override
    async def async_run(self, call: Call, variables: Variables) -> Any:
        replaces = given(variables).get("replaces", "")
        change = Remembering(variables["fact"], replaces, dt_util.now().date())
        written = await call.toolkit.files.writer.async_write(
            call.access(), MEMORY_FILE, change, create=True
        )
        result = {"success": True, "path": written.path}
        if change.dropped:
            return result | {"replaced": change.dropped}
        if replaces.strip():
            return result | {
                "note": "No earlier fact has those words: none was dropped."
            }
        return result
