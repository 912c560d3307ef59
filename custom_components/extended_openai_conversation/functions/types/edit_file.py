"""The `edit_file` type."""

from typing import Any, override

import probatio

from ..base import Call, Function, Variables
from ..paths import async_locate, path_schema
from ..templating.templates import Templates
from ..writing import async_edit_text


class EditFile(Function):
    """Replaces a passage that occurs once in a text file."""

    @classmethod
    @override
    def schema(cls, templates: Templates) -> dict[Any, Any]:
        return {
            **path_schema(templates),
            probatio.Required("old_text"): templates.compile,
            probatio.Required("new_text"): templates.compile,
        }

    @override
    async def async_run(self, call: Call, variables: Variables) -> Any:
        access, path = await async_locate(self.config, call, variables)
        old_text = await self.config["old_text"].async_exact(variables)
        new_text = await self.config["new_text"].async_exact(variables)
        return await async_edit_text(call, access, path, old_text, new_text)
