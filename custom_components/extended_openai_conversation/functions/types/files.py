"""The `read_file`, `write_file` and `edit_file` types.

A file's error is their result, so that a later step can handle it. The built-in tools
of the same names share the functions below.
"""

from dataclasses import replace
import re
from typing import Any, override

import probatio

from homeassistant.helpers import config_validation as cv

from ...files import Access, FileError, Mode, Paging, Source
from ...files.write.edits import Original
from ..base import Call, Function
from ..spec.arguments import Arguments
from ..spec.parameters import JsonSchema
from ..templating.templates import Template, Templates
from ..values import Variables

# Paths that the model cannot influence
_IN_CONFIG = re.compile(
    r"\s*(?:/|\{\{-?\s*config_dir\s*-?\}\})(?:(?!\{[{%#]|\.\.).)*\s*"
)
_WRITTEN_OUT_URL = re.compile(r"\s*https?://[^{\s]*\s*")

PAGING_PROPERTIES: dict[str, JsonSchema] = {
    "offset": {
        "type": "integer",
        "description": "First line, or page in image mode. Negative: from the end",
    },
    "limit": {"type": "integer", "description": "Most lines or pages"},
    "mode": {
        "type": "string",
        "enum": [mode.value for mode in Mode],
        "description": "For a PDF. Use image for scans and diagrams",
    },
    "column": {"type": "integer", "description": "A result's next_column"},
}
_PAGING = Arguments({"properties": PAGING_PROPERTIES})


def to_paging(values: dict[str, Any]) -> Paging:
    """Return the paging that some arguments or rendered templates ask for."""
    checked = _PAGING.check(values)
    return Paging(mode=Mode(checked.pop("mode", Mode.TEXT)), **checked)


async def async_read(
    call: Call, access: Access, path: str, paging: Paging | None
) -> dict[str, Any]:
    """Read for a model."""
    reader = call.toolkit.files.reader
    try:
        return call.unpack(
            await reader.async_read(access, path, paging, call.abilities)
        )
    except FileError as err:
        return err.as_result()


async def async_write_text(
    call: Call, access: Access, path: str, content: str, append: bool = False
) -> dict[str, Any]:
    """Write or add to a file."""
    change = Original.appended if append else Original.replaced
    try:
        written = await call.toolkit.files.writer.async_write(
            access, path, lambda file: change(file, content), create=True
        )
    except FileError as err:
        return err.as_result()
    return {"success": True, "path": written.path, "bytes_written": written.size}


async def async_edit_text(
    call: Call, access: Access, path: str, old_text: str, new_text: str
) -> dict[str, Any]:
    """Replace one passage of a file."""
    try:
        written = await call.toolkit.files.writer.async_write(
            access, path, lambda old: old.edited(old_text, new_text), create=False
        )
    except FileError as err:
        return err.as_result()
    return {"success": True, "path": written.path, "replacements": 1}


class ReadFile(Function):
    """Gives a file's content, or an error that later steps can handle."""

    read_only = True

    @classmethod
    @override
    def schema(cls, templates: Templates) -> dict[Any, Any]:
        sources = probatio.In([source.value for source in Source])
        return {
            **_path_schema(templates),
            **dict.fromkeys(PAGING_PROPERTIES, templates.compile),
            "sources": probatio.All(probatio.EnsureList(), [sources]),
        }

    @override
    async def async_run(self, call: Call, variables: Variables) -> Any:
        access, path = await _async_locate(self.config, call, variables)
        values = {
            key: await self.config[key].async_value(variables)
            for key in PAGING_PROPERTIES
            if key in self.config
        }
        return await async_read(
            call, access, path, to_paging(values) if values else None
        )


class WriteFile(Function):
    """Creates, replaces or adds to a text file."""

    @classmethod
    @override
    def schema(cls, templates: Templates) -> dict[Any, Any]:
        return {
            **_path_schema(templates),
            probatio.Required("content"): templates.compile,
            probatio.Optional("append", default=False): cv.boolean,
        }

    @override
    async def async_run(self, call: Call, variables: Variables) -> Any:
        access, path = await _async_locate(self.config, call, variables)
        content = await self.config["content"].async_exact(variables)
        return await async_write_text(
            call, access, path, content, self.config["append"]
        )


class EditFile(Function):
    """Replaces a passage that occurs once in a text file."""

    @classmethod
    @override
    def schema(cls, templates: Templates) -> dict[Any, Any]:
        return {
            **_path_schema(templates),
            probatio.Required("old_text"): templates.compile,
            probatio.Required("new_text"): templates.compile,
        }

    @override
    async def async_run(self, call: Call, variables: Variables) -> Any:
        access, path = await _async_locate(self.config, call, variables)
        old_text = await self.config["old_text"].async_exact(variables)
        new_text = await self.config["new_text"].async_exact(variables)
        return await async_edit_text(call, access, path, old_text, new_text)


def _path_schema(templates: Templates) -> dict[Any, Any]:
    """Return the schema of the keys that every file function has."""
    return {
        probatio.Required("path"): templates.compile,
        probatio.Optional("allow_dir", default=list): probatio.All(
            probatio.EnsureList(), [templates.compile]
        ),
    }


async def _async_locate(
    config: dict[str, Any], call: Call, variables: Variables
) -> tuple[Access, str]:
    """Return what one call of a file function may reach, and its path."""
    template: Template = config["path"]
    fixed = _IN_CONFIG.fullmatch(template.source) is not None
    # Neither a fixed path nor an allowed folder sees the model's arguments.
    path = await template.async_exact({} if fixed else variables)
    folders = [
        await folder.async_text({})
        for folder in config["allow_dir"]
        # Without its variable, "{{ folder }}/" would be the root.
        if not folder.variables
    ]
    access = call.access(folders, config.get("sources", ()), fixed_path=fixed)
    if _WRITTEN_OUT_URL.fullmatch(template.source):
        access = replace(access, trusts_urls=True)
    return access, path
