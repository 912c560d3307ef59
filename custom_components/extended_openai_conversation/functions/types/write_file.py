"""The `write_file` type."""

from typing import Any, override

import probatio

from homeassistant.helpers import config_validation as cv

from ..base import Call, Function, Variables
from ..paths import async_locate, path_schema
from ..templating.templates import Templates
from ..writing import async_write_text


class WriteFile(Function):
    """Creates, replaces or adds to a text file."""

    @classmethod
    @override
    def schema(cls, templates: Templates) -> dict[Any, Any]:
        return {
            **path_schema(templates),
            probatio.Required("content"): templates.compile,
            probatio.Optional("append", default=False): cv.boolean,
        }

    @override
    async def async_run(self, call: Call, variables: Variables) -> Any:
        access, path = await async_locate(self.config, call, variables)
        content = await self.config["content"].async_exact(variables)
        return await async_write_text(
            call, access, path, content, self.config["append"]
        )
