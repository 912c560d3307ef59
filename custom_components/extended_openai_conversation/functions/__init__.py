"""Function specs and the tools made from them."""

from .base import Call, FunctionError
from .builtin import BUILTIN_TOOLS, READING_TOOLS, builtin_tools
from .delayed import async_get_delayed
from .reading import async_read, to_paging
from .specs import Specs, async_parse_specs
from .templates import Template, async_get_templates
from .tool import FunctionTool, error_result, unknown_tool

__all__ = [
    "BUILTIN_TOOLS",
    "READING_TOOLS",
    "Call",
    "FunctionError",
    "FunctionTool",
    "Specs",
    "Template",
    "async_get_delayed",
    "async_get_templates",
    "async_parse_specs",
    "async_read",
    "builtin_tools",
    "error_result",
    "to_paging",
    "unknown_tool",
]
