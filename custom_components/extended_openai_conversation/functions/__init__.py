"""Function specs and the tools made from them."""

from .base import Call, Toolkit
from .spec.parsing import Specs, async_parse_specs
from .templating.templates import Template
from .tool import FunctionTool, error_result, unknown_tool
from .values import FunctionError

__all__ = [
    "Call",
    "FunctionError",
    "FunctionTool",
    "Specs",
    "Template",
    "Toolkit",
    "async_parse_specs",
    "error_result",
    "unknown_tool",
]
