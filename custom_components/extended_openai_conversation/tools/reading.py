"""The built-in tools that read."""

from functools import partial
from typing import Any, override

from ..files import FileError, Source
from ..functions import Call
from ..functions.types.files import PAGING_PROPERTIES, to_paging
from ..functions.values import Variables, given
from ..knowledge import async_list, async_search
from ..knowledge.listing import SORT_ORDERS
from .builtin import Builtin, text


class ReadFileTool(Builtin):
    """`read_file`."""

    read_only = True
    description = (
        "Read a file: text, PDF, Office, mail or picture. "
        "If the result has next_offset, pass it as offset to read on."
    )
    properties = {
        "path": text("File name, kb:<id>, attachment:<name> or https URL"),
        **PAGING_PROPERTIES,
    }
    required = ("path",)

    @override
    async def async_run(self, call: Call, variables: Variables) -> Any:
        path, paging = variables["path"], to_paging(given(variables))
        reader = call.toolkit.files.reader
        return call.unpack(
            await reader.async_read(call.access(), path, paging, call.abilities)
        )


class ListFilesTool(Builtin):
    """`list_files`."""

    read_only = True
    description = "List files with their titles and dates. Not needed before a search."
    properties = {
        "path": text("Folder. Leave out for the top"),
        "pattern": text("Find names in subfolders too, like *.pdf"),
        "sort": {"type": "string", "enum": list(SORT_ORDERS)},
        "since": text("Only what arrived or changed since this ISO day"),
        "offset": {"type": "integer", "description": "A result's next_offset"},
    }

    @override
    async def async_run(self, call: Call, variables: Variables) -> Any:
        return await async_list(call.toolkit.library, call.access(), **given(variables))


class SearchFilesTool(Builtin):
    """`search_files`."""

    read_only = True
    description = (
        "Find passages in the household's manuals, notes, mail and bills. Start here. "
        "A result's line is read_file's offset to read on from."
    )
    properties = {
        "query": text(
            "Keywords and codes, with synonyms, in every language of the files. "
            "A word that matches nothing does no harm"
        ),
        "path": text("Usually left out. Only this folder, file, attachment or URL"),
        "offset": {"type": "integer", "description": "A result's next_offset"},
    }
    required = ("query",)

    @override
    async def async_run(self, call: Call, variables: Variables) -> Any:
        search = partial(async_search, call.toolkit.library, call.access())
        arguments = given(variables)
        try:
            return call.unpack(await search(**arguments))
        except FileError as err:
            if err.key != "file_not_found" or Source.of(arguments.pop("path", "")):
                raise
            # Small models make up a folder, and then give up or make up the answer.
            result = await search(**arguments)
            result.note(f"{err}. All files were searched instead.")
            return call.unpack(result)
