"""Find the cheapest change that brings one file's entry in the index up to date."""

from collections.abc import Callable
from dataclasses import replace
from enum import Enum, auto
import os
from typing import NamedTuple

from homeassistant.util import dt as dt_util

from ...documents.model import EXTRACTION_VERSION
from ...documents.signatures import is_mailbox, suffix_of
from ...documents.tables.model import Conventions
from ...files import Access, FileError, Files, async_on_disk
from ...files.handle import OpenFile
from ...files.read.members import MAX_DEPTH, listed
from ...files.read.texts import Text
from ..inventory import Inventory
from ..watch.state import FileState
from .digest import Digest, checksum_of
from .facts import may_date_differ, with_facts
from .records import Record

MAX_INDEXED_BYTES = 20_000_000
# Archives in archives can multiply a small file without end. What a file on disk gives
# may go past these only in proportion to its size.
_NESTED_FILES = 2000
_NESTED_BYTES = 200_000_000
_BYTES_PER_NESTED_FILE = 1000
_NESTED_BYTES_PER_BYTE = 20


class Step(Enum):
    """What the index has to do."""

    RENAME = auto()
    """Keep the passages, under a new path or version."""
    APPEND = auto()
    REPLACE = auto()


class Update(NamedTuple):
    """A change to the index."""

    step: Step
    record: Record
    text: Text | None = None
    error: FileError | None = None


def stamp(state: FileState) -> str:
    """Return the version under which a file is recorded."""
    made = str(EXTRACTION_VERSION)
    if suffix_of(state.path) == "ics":
        # A calendar's text covers the months around this one, in the home's time.
        now = dt_util.now()
        made += f"-{now:%Y-%m}-{now.tzinfo}"
    return f"{made}:{state.version}"


def is_current(record: Record, state: FileState) -> bool:
    """Return whether a file needs no indexing."""
    # A member may have failed only because the file around it was being written.
    if record.problem and record.modified != state.mtime_ns / 1e9:
        return False
    return (record.path, record.version) == (state.path, stamp(state))


def is_of_content(record: Record, state: FileState) -> bool:
    """Return whether a record has a file's size and time of writing."""
    return record.version.rpartition(":")[0] == stamp(state).rpartition(":")[0]


class Updates:
    """Reads files for the index."""

    def __init__(
        self, files: Files, inventory: Inventory, access: Callable[[], Access]
    ) -> None:
        """Read with an access that reaches every file."""
        self._reader = files.reader
        self._config = files.reader.hass.config
        self._inventory = inventory
        self._access = access

    async def async_prepare(
        self, file_id: int, state: FileState, old: Record | None
    ) -> Update:
        """Return what turns the old entry into the new one."""
        new = Record(
            file_id=file_id,
            path=state.path,
            version=stamp(state),
            modified=state.mtime_ns / 1e9,
        )
        digest = (
            Digest.parse(old.digest) if old and _is_reusable(old, new) else Digest()
        )
        try:
            if old and await self._async_is_same(state, old, digest):
                kept = replace(
                    old, path=new.path, version=new.version, modified=new.modified
                )
                return Update(Step.RENAME, kept)
            return self._within_limits(await self._async_read(new, digest), state, old)
        except FileError as err:
            return Update(Step.REPLACE, replace(new, problem=err.cause), error=err)

    def _within_limits(
        self, update: Update, state: FileState, old: Record | None
    ) -> Update:
        """Leave out the members of a member that lies too deep or holds too much."""
        members = update.record.members
        if not (members and state.depth):
            return update
        inventory, outermost = self._inventory, state.path_on_disk
        on_disk = inventory.states.get(inventory.ids.by_path.get(outermost, 0), state)
        earlier = old.members if old else ()
        count = inventory.files_inside[outermost] + len(members) - len(earlier)
        size = inventory.bytes_inside[outermost]
        size += sum(one for _, one, _ in members) - sum(one for _, one, _ in earlier)
        if state.depth >= MAX_DEPTH:
            error = FileError("nested_too_deeply", state.path, limit=MAX_DEPTH)
        elif count > _NESTED_FILES + on_disk.size // _BYTES_PER_NESTED_FILE or (
            size > _NESTED_BYTES + on_disk.size * _NESTED_BYTES_PER_BYTE
        ):
            error = FileError("too_much_nested", state.path)
        else:
            return update
        record = replace(update.record, members=(), problem=error.cause)
        return update._replace(record=record, error=error)

    async def _async_is_same(
        self, state: FileState, old: Record, digest: Digest
    ) -> bool:
        if not digest.size or digest.size != state.size:
            return False
        # A file keeps even its ctime when only its folder moves.
        return old.version == stamp(state) or await self._async_test(
            state, digest.is_all_of
        )

    async def async_is_other_file(self, state: FileState, old: Record) -> bool:
        """Return whether a file that seems to have moved has other content."""
        if (
            not old.digest
            or old.version == stamp(state)
            or not is_of_content(old, state)
        ):
            return False
        try:
            return not await self._async_test(state, Digest.parse(old.digest).resembles)
        except FileError:
            return True

    async def _async_test(
        self, state: FileState, test: Callable[[OpenFile], bool]
    ) -> bool:
        # The dot keeps a name such as kb:1 from being taken for a source.
        opener = await self._reader.sources.async_opener(
            self._access(), f"./{state.path}", reading_on=False, background=True
        )
        return await async_on_disk(lambda: test(opener()))

    async def _async_read(self, record: Record, earlier: Digest) -> Update:
        file, text = await self._reader.async_text(
            self._access(),
            f"./{record.path}",
            background=True,
            max_bytes=MAX_INDEXED_BYTES,
        )
        home = Conventions(
            country=self._config.country,
            language=self._config.language,
            time_zone=self._config.time_zone,
            spellings={},
        )

        def examine() -> tuple[Step, Digest, Record]:
            described = replace(with_facts(record, text, home), members=_members(text))
            if text.is_plain and earlier.is_start_of(file):
                return Step.APPEND, earlier.extended(file), described
            return Step.REPLACE, Digest().extended(file), described

        step, digest, record = await async_on_disk(examine)
        record = replace(record, digest=digest.dump())
        error = _lack_of_text(text, record.path)
        record = replace(
            record,
            pages=text.extraction.total_pages,
            problem=error.cause if error else None,
            unrecognised=len(text.pending) + len(text.missing),
        )
        if is_mailbox(file.head, file.name):
            # Its mails are its members, and are indexed with their own dates.
            return Update(step, record)
        return Update(step, record, text, error)


def _members(text: Text) -> tuple[tuple[str, int, int], ...]:
    """Return what a record holds of a file's members. This blocks."""
    if (store := text.enclosures) is None:
        return ()
    return tuple(
        (one.name, one.size, checksum_of(store, one.start, one.start + one.size))
        for one in listed(text)
    )


def _lack_of_text(text: Text, path: str) -> FileError | None:
    """Return why a scan cannot be searched. A photo with no writing lacks nothing."""
    if not text.is_scan:
        return None
    if any(page.has_gaps for page in text.recognised.values()) and not text.pending:
        return FileError("scan_unreadable", path)
    if text.pending or text.extraction.total_pages:
        return FileError("no_text", path)
    return None


def _is_reusable(old: Record, new: Record) -> bool:
    """Return whether the same bytes would give the old entry again."""
    return (
        not old.problem
        and old.version.partition(":")[0] == new.version.partition(":")[0]
        and os.path.splitext(old.path)[1] == os.path.splitext(new.path)[1]
        and not may_date_differ(old.path, new.path)
    )
