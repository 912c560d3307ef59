"""The `template` type: render a template."""

from typing import Any, override

import probatio

from homeassistant.helpers import config_validation as cv

from ..base import Call, Function
from ..templating.templates import Template, Templates
from ..values import Variables


class RenderTemplate(Function):
    """Gives the rendered text, or the value that it spells."""

    read_only = True

    @classmethod
    @override
    def schema(cls, templates: Templates) -> dict[Any, Any]:
        return {
            probatio.Required("value_template"): templates.compile,
            probatio.Optional("parse_result", default=False): cv.boolean,
        }

    @override
    async def async_run(self, call: Call, variables: Variables) -> Any:
        template: Template = self.config["value_template"]
        if self.config["parse_result"]:
            return await template.async_value(variables)
        return await template.async_text(variables)
