"""Take in what has changed: give ids, follow members, and tell the indexer."""

import asyncio
from collections.abc import Callable
from itertools import batched

from homeassistant.core import HomeAssistant

from .index.indexer import Indexer
from .index.updates import Updates, is_of_content
from .inventory import Inventory
from .watch.scan import lineage
from .watch.state import Changes

# If this many files vanish at once, their text is kept a while: a share may come back.
_MANY_FILES = 20
_KEEP_MANY_SECONDS = 300
_FILES_PER_TURN_OF_LOOP = 500


class Intake:
    """Makes one set of changes at a time."""

    def __init__(
        self,
        hass: HomeAssistant,
        inventory: Inventory,
        indexer: Indexer,
        updates: Updates,
        came_or_went: Callable[[set[str]], None],
    ) -> None:
        """Load nothing yet."""
        self._hass = hass
        self._inventory = inventory
        self._ids = inventory.ids
        self._indexer = indexer
        self._updates = updates
        self._came_or_went = came_or_went
        self._lock = asyncio.Lock()
        self._members: dict[str, set[str]] = {}
        self._without_id: Changes = {}

    async def async_load(self) -> None:
        """Start from the files that had ids."""
        await self._ids.async_load()
        by_path = self._ids.by_path
        self._inventory.unseen.update(self._ids.paths)
        for path in filter(self._ids.is_member, by_path):
            above = lineage(path.rpartition("/")[0])
            container = next(filter(by_path.__contains__, above), "")
            self._members.setdefault(container, set()).add(path)

    async def async_close(self) -> None:
        """Finish, save and forget."""
        async with self._lock:
            await self._ids.async_close()
            self._inventory.clear()
            self._members, self._without_id = {}, {}

    async def async_take(
        self, changes: Changes, *, are_arrivals: bool = False, may_return: bool = False
    ) -> None:
        """Make changes, and all of them even if the caller is cancelled."""
        await asyncio.shield(
            self._hass.async_create_background_task(
                self._async_take(lambda: changes, are_arrivals, may_return),
                "follow files",
            )
        )

    async def async_follow_members(self, file_ids: list[int]) -> None:
        """Take in the members that the index now knows these files to have."""
        states = self._inventory.states

        def changes() -> Changes:
            known = [states[key] for key in file_ids if key in states]
            return self._of_members({state.path: state for state in known})

        await asyncio.shield(
            self._hass.async_create_background_task(
                self._async_take(changes, False, False), "follow members"
            )
        )

    async def _async_take(
        self, get_changes: Callable[[], Changes], are_arrivals: bool, may_return: bool
    ) -> None:
        async with self._lock:
            changes = get_changes()
            if self._ids.wants_saving:
                changes, self._without_id = self._without_id | changes, {}
            is_many = sum(state is None for state in changes.values()) >= _MANY_FILES
            keep = _KEEP_MANY_SECONDS if is_many or may_return else 0
            await self._async_make(changes, keep, are_arrivals=are_arrivals)
            while changes := self._of_members(changes):
                await self._async_make(changes, keep, are_arrivals=False)

    async def _async_make(
        self, changes: Changes, keep_seconds: float, *, are_arrivals: bool
    ) -> None:
        ids, inventory, indexer = self._ids, self._inventory, self._indexer
        before = {path: ids.by_path.get(path) for path in changes}
        moves = await self._async_moves(changes)
        await ids.async_update(changes, moves, are_arrivals=are_arrivals)
        came_or_went = set()
        for batch in batched(changes.items(), _FILES_PER_TURN_OF_LOOP, strict=False):
            for path, state in batch:
                self._without_id.pop(path, None)
                file_id = ids.by_path.get(path) or before[path]
                if file_id is None:
                    if state:
                        self._without_id[path] = state
                    continue
                old = inventory.states.get(file_id)
                if not (
                    old
                    and state
                    and (old.path, old.is_private) == (path, state.is_private)
                ):
                    came_or_went.add(path)
                if state is None and file_id in ids.paths:
                    continue  # It has moved.
                if old and state:
                    indexer.schedule.observe(file_id, old, state)
                inventory.put(file_id, state)
                indexer.follow(file_id, keep_seconds)
            await asyncio.sleep(0)
        if came_or_went:
            self._came_or_went(came_or_went)

    async def _async_moves(self, changes: Changes) -> dict[str, str]:
        """Return the old path of each file that moved, judging by its content too."""
        moves = self._ids.moves(changes)
        for path, old in list(moves.items()):
            record = self._indexer.records.get(self._ids.by_path.get(old, 0))
            state = changes[path]
            if (
                record
                and state
                and await self._updates.async_is_other_file(state, record)
            ):
                del moves[path]
        return moves

    def _of_members(self, changes: Changes) -> Changes:
        """Return what changes inside these files, as far as the index knows them."""
        of_members: Changes = {}
        for path, state in changes.items():
            members = []
            if state:
                record = self._indexer.records.get(self._ids.by_path.get(path, 0))
                if record is None or not is_of_content(record, state):
                    continue
                members = [state.member(*one) for one in record.members]
            of_members.update(dict.fromkeys(self._members.pop(path, ())))
            if members:
                self._members[path] = {member.path for member in members}
                of_members.update((member.path, member) for member in members)
        # A folder may have taken the name of an archive, and hold the same paths.
        return {
            path: state
            for path, state in of_members.items()
            if path not in self._ids.by_path or state or self._ids.is_member(path)
        }
