"""The built-in tools that write."""

from typing import Any, override

from ..functions import Call
from ..functions.types.files import async_edit_text, async_write_text
from ..functions.values import Variables, given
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
