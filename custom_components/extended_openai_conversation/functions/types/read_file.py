"""The `read_file` type."""

from typing import Any, override

from ...files import FileError, async_get_reader
from ..base import Call, Function, Variables
from ..paths import async_locate, path_schema
from ..templates import Templates


class ReadFile(Function):
    """Gives a file's content, or an error that later steps can handle."""

    read_only = True

    @classmethod
    @override
    def schema(cls, templates: Templates) -> dict[Any, Any]:
        return path_schema(templates)

    @override
    async def async_run(self, call: Call, variables: Variables) -> Any:
        guard, path = await async_locate(self.config, call, variables)
        try:
            return await async_get_reader(call.hass).async_read_whole(guard, path)
        except FileError as err:
            return err.as_result()
