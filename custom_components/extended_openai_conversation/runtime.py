"""What all connections share. It runs while at least one of them is loaded."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from functools import partial
from pathlib import PurePosixPath

from homeassistant.config_entries import ConfigEntry, ConfigEntryState
from homeassistant.const import EVENT_HOMEASSISTANT_STOP
from homeassistant.core import CALLBACK_TYPE, Event, HomeAssistant, callback
from homeassistant.exceptions import ServiceValidationError
from homeassistant.helpers import llm
from homeassistant.util.hass_dict import HassKey

from .agent.embedder import async_provide_embedder
from .const import DOMAIN, EVENT_FILE_ADDED
from .functions import Toolkit
from .knowledge.index.records import Record
from .tools.api import FilesAPI


class Runtime(Toolkit):
    """Starts with the first connection and stops with the last."""

    def __init__(self, hass: HomeAssistant) -> None:
        """Start nothing yet."""
        super().__init__(hass)
        self.on_start: list[Callable[[HomeAssistant], Awaitable[CALLBACK_TYPE]]] = []
        """What else starts with the first connection. Each returns what stops it."""
        self._members: dict[str, CALLBACK_TYPE] = {}
        self._lock = asyncio.Lock()
        self._running = AsyncExitStack()
        self.library.on_added.append(self._announce)

    @callback
    def _announce(self, record: Record) -> None:
        title = record.title or PurePosixPath(record.path).stem
        self.hass.bus.async_fire(
            EVENT_FILE_ADDED,
            {"path": record.path, "title": title, "date": record.date},
        )

    async def async_join(self, entry: ConfigEntry) -> None:
        """Run until this entry, and every other that joined, has unloaded."""
        async with self._lock:
            if not self._members:
                try:
                    await self._async_start()
                except BaseException:
                    await self._running.aclose()
                    raise
            if entry.entry_id not in self._members:
                self._members[entry.entry_id] = entry.async_on_state_change(
                    partial(self._state_changed, entry)
                )

    @property
    def is_running(self) -> bool:
        """Return whether the files can be used."""
        return bool(self._members)

    @callback
    def _state_changed(self, entry: ConfigEntry) -> None:
        """Stay for an entry that waits for its model server: files need none."""
        if entry.state is ConfigEntryState.NOT_LOADED:
            self.hass.async_create_task(self._async_leave(entry.entry_id))

    async def _async_leave(self, entry_id: str) -> None:
        async with self._lock:
            if unsubscribe := self._members.pop(entry_id, None):
                unsubscribe()
            if not self._members:
                await self._running.aclose()

    async def _async_start(self) -> None:
        hass, running = self.hass, self._running
        running.callback(
            hass.bus.async_listen(EVENT_HOMEASSISTANT_STOP, self._async_stop)
        )
        await self.files.async_start()
        running.push_async_callback(self.files.async_stop)
        self.library.async_start()
        running.push_async_callback(self.library.async_stop)
        running.callback(async_provide_embedder(self.library))
        running.callback(await self.delayed.async_start())
        running.callback(llm.async_register_api(hass, FilesAPI(self)))
        for start in self.on_start:
            running.callback(await start(hass))

    async def _async_stop(self, _: Event) -> None:
        async with self._lock:
            await self._running.aclose()


_RUNTIME: HassKey[Runtime] = HassKey(DOMAIN)


@callback
def async_get_runtime(hass: HomeAssistant) -> Runtime:
    """Return what the connections share. A flow may be the first to ask."""
    if _RUNTIME not in hass.data:
        hass.data[_RUNTIME] = Runtime(hass)
    return hass.data[_RUNTIME]


@callback
def async_require_running(hass: HomeAssistant) -> Runtime:
    """Return the runtime, or refuse while no connection is loaded."""
    if not (runtime := async_get_runtime(hass)).is_running:
        raise ServiceValidationError(
            translation_domain=DOMAIN, translation_key="not_loaded"
        )
    return runtime
