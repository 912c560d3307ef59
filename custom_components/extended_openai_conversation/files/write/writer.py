"""The writer, through which every change to a file goes."""

from collections.abc import AsyncIterable, AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import partial

from homeassistant.core import HomeAssistant
from homeassistant.util import dt as dt_util

from ..access import Access, Source
from ..audit import Use, audited
from ..disk import async_on_disk
from ..errors import FileError
from ..read.sources import Sources
from ..web.authorship import async_get_authorship
from .text import Change, Written, write_text
from .uploads import Upload


class Writer:
    """Makes changes, and tells the household and the listeners of each."""

    def __init__(self, hass: HomeAssistant, sources: Sources) -> None:
        """Start with no listener."""
        self._hass = hass
        self._sources = sources
        self.listeners: list[Callable[[], Awaitable[None]]] = []

    @asynccontextmanager
    async def async_changing(
        self, access: Access, action: str, path: str
    ) -> AsyncIterator[Use]:
        """Surround a change. When this ends, the listeners have seen it.

        They also look before it, so that the guard knows of a share that has just left.
        """
        await self._async_tell_listeners()
        with audited(self._hass, access.caller, action, path) as use:
            yield use
        await self._async_tell_listeners()

    async def _async_tell_listeners(self) -> None:
        for listener in self.listeners:
            await listener()

    async def async_change(
        self, access: Access, action: str, change: Callable[..., None], *paths: str
    ) -> None:
        """Run a function of the guard and some paths."""
        async with self.async_changing(access, action, " to ".join(paths)):
            await async_on_disk(change, access.guard, *paths, repeatable=False)

    async def async_write(
        self, access: Access, path: str, change: Change, *, create: bool
    ) -> Written:
        """Change a text file, keeping its previous version."""
        started = dt_util.utcnow()
        async with self.async_changing(access, "write", path) as use:
            if (source := Source.of(path)) is Source.KB and source in access.sources:
                path = await self._sources.async_resolve_id(access, path)
            elif source is not None:
                raise FileError("not_a_local_file", path)
            country = self._hass.config.country
            written = await async_on_disk(
                partial(write_text, access.guard, path, change, country, create=create),
                repeatable=False,
            )
            use.path = written.path
            if authorship := async_get_authorship():
                authorship.wrote(written.path, written.folded_text, started)
        return written

    async def async_upload(
        self, access: Access, upload: Upload, chunks: AsyncIterable[bytes]
    ) -> None:
        """Store a file that arrives in pieces."""
        async with self.async_changing(access, "write", upload.path) as use:
            try:
                await async_on_disk(upload.open, repeatable=False)
                async for chunk in chunks:
                    await async_on_disk(upload.write, chunk, repeatable=False)
                await async_on_disk(upload.place, repeatable=False)
                use.path = upload.path
            finally:
                await async_on_disk(upload.close, repeatable=False)
