"""Open what a path names: a file, one inside it, an attachment, an id or a URL."""

from collections.abc import Awaitable, Callable
from functools import partial
import re

from homeassistant.core import HomeAssistant

from ..access import Access, Source
from ..attachments import Attachments
from ..disk import async_on_disk
from ..errors import FileError
from ..guard.names import open_local
from ..handle import OpenFile
from ..web.downloads import Downloads
from .members import Members
from .texts import Texts

_ID = re.compile(r"kb:\s*([0-9]{1,18})", re.IGNORECASE)


class Sources:
    """Knows where each kind of path leads."""

    path_of_id: Callable[[int], Awaitable[str | None]]
    """Handed in by the knowledge base."""

    def __init__(self, hass: HomeAssistant, texts: Texts, members: Members) -> None:
        """Initialize the sources."""
        self.downloads = Downloads(hass, texts)
        self.members = members

    async def async_opener(
        self, access: Access, path: str, *, reading_on: bool, background: bool = False
    ) -> Callable[[], OpenFile]:
        """Return what opens the file, to be run with `async_on_disk`."""
        source = Source.of(path)
        if source is not None:
            path = path.strip()
        if source is not None and source not in access.sources:
            raise FileError("source_not_allowed", "", source=source)
        if source is Source.ATTACHMENT:
            attachments = access.attachments or Attachments()
            return partial(attachments.open, access.guard, path)
        if source is Source.URL:
            file = await self.downloads.async_fetch(access, path, reading_on=reading_on)
            return lambda: file
        if source is Source.KB:
            path = await self.async_resolve_id(access, path)
        if "/" not in path:
            return partial(open_local, access.guard, path)
        file = await self.members.async_open(access.guard, path, background=background)
        return lambda: file

    async def async_resolve_id(self, access: Access, file_id: str) -> str:
        """Return the path that has an id. A refusal does not give its name away."""
        match = _ID.fullmatch(file_id.strip())
        if not match or (path := await self.path_of_id(int(match[1]))) is None:
            raise FileError("file_not_found", file_id)
        try:
            return await async_on_disk(access.guard.resolve, path)
        except FileError as err:
            raise FileError(err.key, file_id) from None
