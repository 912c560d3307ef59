"""The built-in tools, the LLM API and skills."""

from collections.abc import Collection, Iterator

from ..functions import FunctionTool, Toolkit
from .builtin import Builtin
from .counting import GrepFilesTool, QueryTableTool
from .reading import ListFilesTool, ReadFileTool, SearchFilesTool
from .writing import EditFileTool, RememberTool, WriteFileTool

BUILTIN_TOOLS: dict[str, Builtin] = {
    "read_file": ReadFileTool(),
    "list_files": ListFilesTool(),
    "search_files": SearchFilesTool(),
    "grep_files": GrepFilesTool(),
    "query_table": QueryTableTool(),
    "write_file": WriteFileTool(),
    "edit_file": EditFileTool(),
    "remember": RememberTool(),
}
READING_TOOLS = [name for name, tool in BUILTIN_TOOLS.items() if tool.read_only]


def builtin_tools(
    toolkit: Toolkit, names: Collection[str], taken: Collection[str] = ()
) -> Iterator[FunctionTool]:
    """Yield the ticked tools. One whose name a spec has taken gives way."""
    # A small model calls the first tool that it is offered.
    for name in sorted(BUILTIN_TOOLS, key=lambda one: one != "search_files"):
        if name in names:
            tool = BUILTIN_TOOLS[name]
            free = name
            while free in taken:
                free = f"builtin_{free}"
            yield FunctionTool(toolkit, free, tool.description, tool.parameters, tool)
