"""Function specs and the tools made from them."""

from .base import Call, FunctionError
from .delayed import async_get_delayed
from .reading import async_read, to_paging
from .spec.parsing import Specs, async_parse_specs
from .templating.templates import Template, async_get_templates
from .tool import FunctionTool, error_result, unknown_tool

__all__ = [
    "Call",
    "FunctionError",
    "FunctionTool",
    "Specs",
    "Template",
    "async_get_delayed",
    "async_get_templates",
    "async_parse_specs",
    "async_read",
    "error_result",
    "to_paging",
    "unknown_tool",
]
