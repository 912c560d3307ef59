"""The function types. Each module is imported when a spec first uses it."""

from importlib import import_module
from typing import Any

import probatio

from homeassistant.helpers import config_validation as cv

from ..base import Function
from ..templates import Templates

# The name of each type, which is also its module's, and its class
_TYPES = {
    "bash": "Bash",
    "composite": "Composite",
    "edit_file": "EditFile",
    "native": "Native",
    "read_file": "ReadFile",
    "rest": "Rest",
    "scrape": "Scrape",
    "script": "RunScript",
    "sqlite": "Sqlite",
    "template": "RenderTemplate",
    "write_file": "WriteFile",
}


def build_function(
    templates: Templates, config: Any, extra_keys: dict[Any, Any] | None = None
) -> Function:
    """Validate and compile a function. This imports, so it runs in the executor."""
    if not isinstance(config, dict):
        raise probatio.Invalid("expected a mapping with a type")
    name = config.get("type")
    if not isinstance(name, str) or name not in _TYPES:
        raise probatio.Invalid(
            f"{'no type' if name is None else f'unknown type {name}'}. "
            f"The types are {', '.join(_TYPES)}",
            path=["type"],
        )
    kind: type[Function] = getattr(import_module(f".{name}", __name__), _TYPES[name])
    schema = {
        probatio.Required("type"): str,
        probatio.Optional("admin_only"): cv.boolean,
        **kind.schema(templates),
        **(extra_keys or {}),
    }
    return kind(probatio.Schema(schema)(config))
