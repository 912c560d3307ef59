"""The `path` and `allow_dir` keys, which every file function has."""

from dataclasses import replace
import re
from typing import Any

import probatio

from ..files import Access, async_get_reader
from .base import Call, Variables
from .templating.templates import Template, Templates

# Paths that the model cannot influence
_IN_CONFIG = re.compile(
    r"\s*(?:/|\{\{-?\s*config_dir\s*-?\}\})(?:(?!\{[{%#]|\.\.).)*\s*"
)
_WRITTEN_OUT_URL = re.compile(r"\s*https?://[^{\s]*\s*")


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
) -> tuple[Access, str]:
    """Return what one call of a file function may reach, and its path."""
    template: Template = config["path"]
    fixed = _IN_CONFIG.fullmatch(template.source) is not None
    # Neither a fixed path nor an allowed folder sees the model's arguments.
    path = await template.async_text({} if fixed else variables)
    folders = [
        await folder.async_text({})
        for folder in config["allow_dir"]
        # Without its variable, "{{ folder }}/" would be the root.
        if not folder.variables
    ]
    caller = call.caller
    if _WRITTEN_OUT_URL.fullmatch(template.source):
        caller = replace(caller, chooses_urls=True)
    access = async_get_reader(call.hass).access(
        caller, folders, config.get("sources", ()), fixed_path=fixed
    )
    return access, path
