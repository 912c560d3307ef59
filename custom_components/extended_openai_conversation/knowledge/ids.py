"""Give each file a small number that lasts and is never given out again."""

from collections.abc import Mapping
import time
from typing import TypedDict

from homeassistant.core import HomeAssistant
from homeassistant.helpers.storage import Store

from ..const import DOMAIN
from .watch.state import FileState

# An identity only serves to follow a rename, so it can wait.
_SAVE_IDENTITIES_SECONDS = 600
_MAX_ABSENT = 10_000
_AFTER_FAILED_SAVE_SECONDS = 30


class _Stored(TypedDict):
    next_id: int
    files: dict[str, tuple[int, str]]
    """The id and the identity at each path."""
    absent: dict[str, int]
    """The ids of files that may come back, as a share does. The oldest is first."""


class Ids:
    """The ids, which are kept apart from the index because that is only a cache."""

    def __init__(self, hass: HomeAssistant) -> None:
        """Start with none."""
        self.by_path: dict[str, int] = {}
        self.paths: dict[int, str] = {}
        self._hass = hass
        self._store = Store[_Stored](
            hass,
            1,
            f"{DOMAIN}.file_ids",
            private=True,
            atomic_writes=True,
            serialize_in_event_loop=False,
        )
        self._data: _Stored | None = None
        self._unsaved = False
        self._next_on_disk = 1
        self._retry_at: float | None = None

    @property
    def wants_update(self) -> bool:
        """Return whether it is time for another try at saving new ids."""
        return self._retry_at is not None and time.monotonic() >= self._retry_at

    async def _async_load(self) -> _Stored:
        data = await self._store.async_load() or _Stored(next_id=1, files={}, absent={})
        self._next_on_disk = data["next_id"]
        return data

    async def async_update(self, files: Mapping[str, FileState]) -> None:
        """Follow the files. A new id is on disk before anyone sees it."""
        old = self._data or await self._async_load()
        new = await self._hass.async_add_executor_job(_assign, old, files)
        has_new_ids = new["next_id"] > self._next_on_disk
        if has_new_ids or new["files"].keys() != old["files"].keys():
            await self._store.async_save(new)
            self._unsaved = False
            if has_new_ids:  # A store that cannot write only logs it.
                await self._async_load()
        elif self._data is not None and new != old and not self._unsaved:
            self._unsaved = True
            self._store.async_delay_save(self._to_save, _SAVE_IDENTITIES_SECONDS)
        self._data = new
        failed = new["next_id"] > self._next_on_disk
        retry_at = time.monotonic() + _AFTER_FAILED_SAVE_SECONDS
        self._retry_at = retry_at if failed else None
        self.by_path = {
            path: file_id
            for path, (file_id, _) in new["files"].items()
            if file_id < self._next_on_disk
        }
        self.paths = {file_id: path for path, file_id in self.by_path.items()}

    def _to_save(self) -> _Stored:
        assert self._data is not None
        self._unsaved = False
        return self._data

    async def async_flush(self) -> None:
        """Save what was left for later."""
        if self._unsaved:
            await self._store.async_save(self._to_save())


def _assign(old: _Stored, files: Mapping[str, FileState]) -> _Stored:
    """Keep a path's id, hand it on if the file has moved, or take the next."""
    known, next_id = old["files"], old["next_id"]
    gone = old["absent"] | {
        identity: file_id
        for path, (file_id, identity) in known.items()
        if path not in files
    }
    assigned = {}
    for path in sorted(files):
        identity = files[path].identity
        if path in known:
            file_id = known[path][0]
        elif identity in gone:
            file_id = gone.pop(identity)
        else:
            file_id, next_id = next_id, next_id + 1
        assigned[path] = (file_id, identity)
    absent = dict([*gone.items()][-_MAX_ABSENT:])
    return _Stored(next_id=next_id, files=assigned, absent=absent)
