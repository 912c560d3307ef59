"""The function types. Each module is imported when a spec first uses it."""

from importlib import import_module
from typing import Any

import probatio

from homeassistant.helpers import config_validation as cv

from ..base import Function
from ..templating.templates import Templates

# The name of each type, and its module and class
_TYPES = {
    "bash": "bash.Bash",
    "composite": "composite.Composite",
    "edit_file": "files.EditFile",
    "native": "native.Native",
    "read_file": "files.ReadFile",
    "rest": "http.rest.Rest",
    "scrape": "http.scrape.Scrape",
    "script": "script.RunScript",
    "sqlite": "sqlite.Sqlite",
    "template": "template.RenderTemplate",
    "write_file": "files.WriteFile",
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
    module, _, class_name = _TYPES[name].rpartition(".")
    kind: type[Function] = getattr(import_module(f".{module}", __name__), class_name)
    schema = {
        probatio.Required("type"): str,
        probatio.Optional("admin_only"): cv.boolean,
        **kind.schema(templates),
        **(extra_keys or {}),
    }
    return kind(probatio.Schema(schema)(config))
