"""The built-in tools for questions about all lines or all rows."""

from typing import Any, override

from ..functions import Call
from ..functions.values import Variables, given
from ..knowledge import async_grep, async_query
from .builtin import Builtin, text


class GrepFilesTool(Builtin):
    """`grep_files`."""

    read_only = True
    description = (
        "Count and list every line that matches, in logs, notes and documents. "
        "For how often, all of, or the last time."
    )
    properties = {
        "pattern": text("Text or regex, any case"),
        "path": text("Folder, file or logs/*.log*"),
        "offset": {
            "type": "integer",
            "description": "next_offset. Negative: from the end",
        },
    }
    required = ("pattern",)

    @override
    async def async_run(self, call: Call, variables: Variables) -> Any:
        library = call.toolkit.library
        return call.unpack(await async_grep(library, call.access(), **given(variables)))


class QueryTableTool(Builtin):
    """`query_table`."""

    read_only = True
    description = (
        "Add up, count or rank a CSV's or workbook's rows with one SQLite SELECT. "
        "The table is t, or a sheet's name. Dates are ISO text. "
        "Match names with LIKE."
    )
    properties = {
        "path": text("File. With * joins like files. Leave out to calculate"),
        "sql": text("Leave out to see the columns"),
    }

    @override
    async def async_run(self, call: Call, variables: Variables) -> Any:
        library = call.toolkit.library
        return call.unpack(
            await async_query(library, call.access(), **given(variables))
        )
