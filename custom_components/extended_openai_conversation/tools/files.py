"""The built-in tools. They go with every request, so their words are few."""

from collections.abc import Awaitable, Callable, Collection, Iterable
from copy import copy
from typing import Any, override

from ..files import FileError, async_get_reader
from ..functions.base import Call, Function, Variables, given
from ..functions.reading import PAGING_PROPERTIES, async_read, to_paging
from ..functions.spec.parameters import JsonSchema
from ..functions.tool import FunctionTool
from ..functions.writing import async_edit_text, async_write_text
from ..knowledge import async_get_library

type _Handler = Callable[[Call, dict[str, Any]], Awaitable[dict[str, Any]]]


class _Builtin(Function):
    """A function that is written in Python."""

    def __init__(self, handler: _Handler, *, read_only: bool = True) -> None:
        super().__init__({})
        self._handler = handler
        self._read_only = read_only

    @property
    @override
    def read_only(self) -> bool:
        return self._read_only

    @override
    async def async_run(self, call: Call, variables: Variables) -> Any:
        try:
            return await self._handler(call, given(variables))
        except FileError as err:
            return err.as_result()


async def _async_read_file(call: Call, arguments: dict[str, Any]) -> dict[str, Any]:
    access = async_get_reader(call.hass).access(call.caller)
    return await async_read(
        call, access, arguments["path"].strip(), to_paging(arguments)
    )


async def _async_list_files(call: Call, arguments: dict[str, Any]) -> dict[str, Any]:
    access = async_get_reader(call.hass).access(call.caller)
    return await async_get_library(call.hass).async_list(access, **arguments)


async def _async_search_files(call: Call, arguments: dict[str, Any]) -> dict[str, Any]:
    access = async_get_reader(call.hass).access(call.caller)
    return await async_get_library(call.hass).async_search(access, **arguments)


async def _async_write_file(call: Call, arguments: dict[str, Any]) -> dict[str, Any]:
    access = async_get_reader(call.hass).access(call.caller)
    path = arguments.pop("path").strip()
    return await async_write_text(call, access, path, **arguments)


async def _async_edit_file(call: Call, arguments: dict[str, Any]) -> dict[str, Any]:
    access = async_get_reader(call.hass).access(call.caller)
    path = arguments.pop("path").strip()
    return await async_edit_text(call, access, path, **arguments)


def _text(description: str) -> JsonSchema:
    return {"type": "string", "description": description}


def _tool(
    name: str,
    description: str,
    function: Function,
    properties: dict[str, JsonSchema],
    *required: str,
) -> tuple[str, FunctionTool]:
    parameters: JsonSchema = {"properties": properties}
    if required:
        parameters["required"] = list(required)
    return name, FunctionTool(name, description, parameters, function)


BUILTIN_TOOLS = dict(
    (
        _tool(
            "read_file",
            "Read a file: text, PDF, Office, mail or picture. "
            "If the result has next_offset, pass it as offset to read on.",
            _Builtin(_async_read_file),
            {
                "path": _text("File name, kb:<id>, attachment:<name> or https URL"),
                **PAGING_PROPERTIES,
            },
            "path",
        ),
        _tool(
            "list_files",
            "List the household's files.",
            _Builtin(_async_list_files),
            {
                "path": _text("Folder. Leave out for the top"),
                "pattern": _text("Find names in subfolders too, like *.pdf"),
                "offset": {"type": "integer", "description": "A result's next_offset"},
            },
        ),
        _tool(
            "search_files",
            "Search the household's manuals, notes and bills. "
            "A result's line is the offset to read on from.",
            _Builtin(_async_search_files),
            {
                "query": _text("A question or keywords, in the files' language"),
                "path": _text("Only this folder, file, attachment or URL"),
            },
            "query",
        ),
        _tool(
            "write_file",
            "Save text in a file. To remember something, append it to a note.",
            _Builtin(_async_write_file, read_only=False),
            {
                "path": _text("File name, like notes.md"),
                "content": {"type": "string"},
                "append": {
                    "type": "boolean",
                    "description": "True adds lines. Otherwise the file is replaced",
                },
            },
            "path",
            "content",
        ),
        _tool(
            "edit_file",
            "Replace one passage of a text file.",
            _Builtin(_async_edit_file, read_only=False),
            {
                "path": _text("File name or kb:<id>"),
                "old_text": _text("Exact text that occurs once"),
                "new_text": {"type": "string"},
            },
            "path",
            "old_text",
            "new_text",
        ),
    )
)
READING_TOOLS = [
    name for name, tool in BUILTIN_TOOLS.items() if tool.function.read_only
]


def builtin_tools(
    names: Collection[str], taken: Collection[str] = ()
) -> Iterable[FunctionTool]:
    """Yield the ticked tools. One whose name a spec has taken gives way."""
    for name, tool in BUILTIN_TOOLS.items():
        if name in names:
            named = copy(tool)
            while named.name in taken:
                named.name = f"builtin_{named.name}"
            yield named
