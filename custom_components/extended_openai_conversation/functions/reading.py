"""What the `read_file` type and the built-in tool of that name share."""

from typing import Any

from ..files import Access, FileError, Mode, Paging, async_get_reader
from .base import Call
from .spec.arguments import Arguments
from .spec.parameters import JsonSchema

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
    """Read for a model: pictures go beside the result, and an error is a result."""
    try:
        reading = await async_get_reader(call.hass).async_read(access, path, paging)
    except FileError as err:
        return err.as_result()
    call.pictures += reading.pictures
    return reading.data
