"""The `read_file` type."""

from typing import Any, override

import probatio

from ...files import Source
from ..base import Call, Function, Variables
from ..paths import async_locate, path_schema
from ..reading import PAGING_PROPERTIES, async_read, to_paging
from ..templating.templates import Templates


class ReadFile(Function):
    """Gives a file's content, or an error that later steps can handle."""

    read_only = True

    @classmethod
    @override
    def schema(cls, templates: Templates) -> dict[Any, Any]:
        sources = probatio.In([source.value for source in Source])
        return {
            **path_schema(templates),
            **dict.fromkeys(PAGING_PROPERTIES, templates.compile),
            "sources": probatio.All(probatio.EnsureList(), [sources]),
        }

    @override
    async def async_run(self, call: Call, variables: Variables) -> Any:
        access, path = await async_locate(self.config, call, variables)
        values = {
            key: await self.config[key].async_value(variables)
            for key in PAGING_PROPERTIES
            if key in self.config
        }
        return await async_read(
            call, access, path, to_paging(values) if values else None
        )
