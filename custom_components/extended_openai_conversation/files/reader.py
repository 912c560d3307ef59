"""The reader that specs, tools and actions all call."""

from collections.abc import Iterable
from typing import Any

from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers.singleton import singleton

from ..const import DOMAIN
from ..documents.kinds import is_text
from ..documents.text import encoding_of
from .caller import Caller
from .errors import FileError
from .forbidden import holds_private_key
from .guard import Guard
from .local import open_local

WHOLE_READ_BYTES = 1_048_576


class Reader:
    """Reads files for callers."""

    def __init__(self, hass: HomeAssistant) -> None:
        """Initialize the reader."""
        self.hass = hass
        self.workspace = hass.config.path(DOMAIN)

    def guard(
        self,
        caller: Caller,
        allow_dirs: Iterable[str] = (),
        *,
        fixed_path: bool = False,
    ) -> Guard:
        """Return the guard for one call."""
        return Guard(
            self.hass.config.config_dir,
            self.workspace,
            caller.is_admin,
            tuple(allow_dirs),
            fixed_path=fixed_path,
        )

    async def async_read_whole(self, guard: Guard, path: str) -> dict[str, Any]:
        """Return all the text of a small file."""
        return await self.hass.async_add_executor_job(_read_whole, guard, path)


def _read_whole(guard: Guard, path: str) -> dict[str, Any]:
    with open_local(guard, path) as file:
        size = file.stat.st_size
        if size <= WHOLE_READ_BYTES:
            data = file.read(0, size)
    if size > WHOLE_READ_BYTES:
        raise FileError("file_too_large", path, size=size, limit=WHOLE_READ_BYTES)
    if not is_text(file.head):
        raise FileError("binary_file", file.name)
    encoding = encoding_of(data, html=file.name.lower().endswith((".html", ".htm")))
    if holds_private_key(text := encoding.decode(data)):
        raise FileError("access_denied", file.name)
    result = {"content": text, "size": len(data)}
    if encoding.guess:
        result["encoding"] = encoding.guess
    return result


@callback
@singleton(f"{DOMAIN}.reader")
def async_get_reader(hass: HomeAssistant) -> Reader:
    """Return the reader."""
    return Reader(hass)
