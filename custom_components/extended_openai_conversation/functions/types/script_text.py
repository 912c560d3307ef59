"""Keep an argument such as +15555550100 or 1.10 as text in a script's templates."""

from collections.abc import Mapping
from typing import Any, override

from homeassistant.helpers.script_variables import ScriptVariables
from homeassistant.helpers.template import Template

from .actions import values_in


class _KeepsText(Template):
    """Core reads any output that looks like a number as one, and spells it anew."""

    @override
    def async_render(self, variables: Any = None, *args: Any, **kwargs: Any) -> Any:
        value = super().async_render(variables, *args, **kwargs)
        if type(value) not in (int, float) or not isinstance(variables, Mapping):
            return value
        text = super().async_render(variables, parse_result=False)
        is_given = text.startswith("+") or any(
            text == part for _, part in values_in(variables)
        )
        return text if is_given and text != str(value) else value


def keep_text(config: Any) -> Any:
    """Return a validated script, in whose templates no argument loses a character."""
    if isinstance(config, ScriptVariables):
        return ScriptVariables(keep_text(config.variables))
    if isinstance(config, Template) and not config.is_static:
        return _KeepsText(config.template, config.hass)
    if isinstance(config, dict):
        return {key: keep_text(value) for key, value in config.items()}
    return [*map(keep_text, config)] if isinstance(config, list) else config
