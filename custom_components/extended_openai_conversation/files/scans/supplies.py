"""Get the runtime and the model, which only a household with scans needs."""

import asyncio
from contextlib import suppress
from hashlib import sha256
from importlib.util import find_spec
import os
import time

import aiohttp

from homeassistant.core import HomeAssistant
from homeassistant.helpers.aiohttp_client import async_get_clientsession
from homeassistant.requirements import RequirementsNotFound
from homeassistant.util.file import WriteError, write_utf8_file

from ...const import LOGGER
from ...documents.ocr.model import DETECTOR, HUB, RECOGNISER, RUNTIME, ModelFile
from ...helpers.requirements import async_install
from ..disk import async_on_disk
from ..errors import FileError, os_errors
from ..handle import OpenFile
from ..settings import async_library_settings

HUB_VARIABLE = "EXTENDED_OPENAI_MODEL_HUB"
"""Names a mirror to download from. If it is set and empty, nothing is downloaded."""

FIRST_PAUSE_SECONDS = 60
_LONGEST_PAUSE_SECONDS = 3600
_TIMEOUT = aiohttp.ClientTimeout(total=3600, sock_connect=30, sock_read=60)


class Supplies:
    """Fetches what is missing. After a failure it pauses, each time for longer."""

    def __init__(self, hass: HomeAssistant, folder: str) -> None:
        """Keep downloads in a folder."""
        self.is_fetching = False
        self.problem: FileError | None = None
        """Why the last try failed."""
        self.retry_at = 0.0
        self._hass = hass
        self._folder = folder
        self._pause = FIRST_PAUSE_SECONDS
        self._checked: dict[ModelFile, tuple[object, ...]] = {}
        self._has_runtime = False
        self._lock = asyncio.Lock()

    @property
    def has_been_ready(self) -> bool:
        """Return whether there was a try, and the last one succeeded."""
        return self._has_runtime and self.problem is None

    def reset(self) -> None:
        """Let the next try come at once."""
        self.problem, self.retry_at, self._pause = None, 0, FIRST_PAUSE_SECONDS

    async def async_open(self) -> list[OpenFile]:
        """Return the detector and the recogniser, or raise what they wait for."""
        async with self._lock:
            if self.problem and time.monotonic() < self.retry_at:
                raise self.problem.with_traceback(None)
            own = async_library_settings(self._hass).ocr_models
            try:
                files = [await self._async_file(f, own) for f in (DETECTOR, RECOGNISER)]
                await self._async_runtime()
            except FileError as err:
                if self.problem is None:
                    LOGGER.info("%s", err)
                self.problem, self.retry_at = err, time.monotonic() + self._pause
                if err.key != "scans_wait_for_folder":  # Looking again costs nothing.
                    self._pause = min(2 * self._pause, _LONGEST_PAUSE_SECONDS)
                raise
            finally:
                self.is_fetching = False
            self.reset()
            return files

    async def _async_runtime(self) -> None:
        if self._has_runtime:
            return
        self.is_fetching = True
        with suppress(RequirementsNotFound):
            await async_install(self._hass, [RUNTIME])
            found = await self._hass.async_add_executor_job(find_spec, "ncnn")
            self._has_runtime = found is not None
        if not self._has_runtime:
            raise FileError("scans_wait_for_runtime", "", name=RUNTIME)

    async def _async_file(self, model: ModelFile, own: str | None) -> OpenFile:
        path = os.path.join(own or self._folder, model.name)
        if file := await async_on_disk(self._open_checked, model, path):
            return file
        if own:
            raise FileError("scans_wait_for_folder", own, name=model.name)
        self.is_fetching = True
        try:
            data = await self._async_download(model)
            await self._hass.async_add_executor_job(_save, model, path, data)
        except (aiohttp.ClientError, OSError, ValueError, WriteError) as err:
            reason = str(err) or "there was no answer in time"
            raise FileError("scans_wait_for_model", "", reason=reason) from err
        return await async_on_disk(_open, model, path)

    async def _async_download(self, model: ModelFile) -> bytes:
        if not (hub := os.environ.get(HUB_VARIABLE, HUB)):
            raise ValueError(f"{HUB_VARIABLE} is empty")
        url = f"{hub.rstrip('/')}/{model.folder}/{model.name}"
        async with async_get_clientsession(self._hass).get(
            url, timeout=_TIMEOUT
        ) as response:
            if not response.ok:
                raise ValueError(f"the server answered with status {response.status}")
            try:
                return await response.content.readexactly(model.size)
            except asyncio.IncompleteReadError as err:
                return err.partial

    def _open_checked(self, model: ModelFile, path: str) -> OpenFile | None:
        """Open a file if it is the publisher's. An unchanged one is hashed once."""
        with suppress(FileError):
            file = _open(model, path)
            version = file.identity, file.version
            if self._checked.get(model) == version or (
                sha256(file.read(0, model.size + 1)).hexdigest() == model.sha256
            ):
                self._checked[model] = version
                return file
        return None


def _open(model: ModelFile, path: str) -> OpenFile:
    with os_errors(path):
        return OpenFile(os.open(path, os.O_RDONLY | os.O_NONBLOCK), model.name)


def _save(model: ModelFile, path: str, data: bytes) -> None:
    if sha256(data).hexdigest() != model.sha256:
        raise ValueError("another file arrived")
    os.makedirs(os.path.dirname(path), exist_ok=True)
    write_utf8_file(path, data, mode="wb")
