"""Function specs and the tools made from them."""

from .base import Call, FunctionError
from .specs import Specs, async_parse_specs
from .templates import Template, async_get_templates
from .tool import FunctionTool, error_result, unknown_tool

__all__ = [
    "Call",
    "FunctionError",
    "FunctionTool",
    "Specs",
    "Template",
    "async_get_templates",
    "async_parse_specs",
    "error_result",
    "unknown_tool",
]
