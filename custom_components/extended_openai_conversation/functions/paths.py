"""The `path` and `allow_dir` keys, which every file function has."""

import re
from typing import Any

import probatio

from ..files import Guard, async_get_reader
from .base import Call, Variables
from .templates import Template, Templates

# A path that the model cannot influence
_FIXED = re.compile(r"\s*(?:/|\{\{-?\s*config_dir\s*-?\}\})(?:(?!\{[{%#]|\.\.).)*\s*")


def path_schema(templates: Templates) -> dict[Any, Any]:
    """Return the schema of the keys."""
    return {
        probatio.Required("path"): templates.compile,
        probatio.Optional("allow_dir", default=list): probatio.All(
            probatio.EnsureList(), [templates.compile]
        ),
    }


async def async_locate(
    config: dict[str, Any], call: Call, variables: Variables
) -> tuple[Guard, str]:
    """Return the guard and the path for one call of a file function."""
    template: Template = config["path"]
    fixed = _FIXED.fullmatch(template.source) is not None
    # Neither a fixed path nor an allowed folder sees the model's arguments.
    path = await template.async_text({} if fixed else variables)
    folders = [
        await folder.async_text({})
        for folder in config["allow_dir"]
        # Without its variable, "{{ folder }}/" would be the root.
        if not folder.variables
    ]
    reader = async_get_reader(call.hass)
    return reader.guard(call.caller, folders, fixed_path=fixed), path
