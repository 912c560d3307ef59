"""When a file that has changed is due to be indexed."""

from collections import Counter, deque
from collections.abc import Mapping, Set
import time
from typing import NamedTuple

from ...documents.kinds import Kind, by_suffix
from ..watch.state import FileState

# A large file that changed this recently is probably still being copied.
_SMALL_BYTES = 256_000
_QUIET_SECONDS = 1.5
_MAX_COPYING_SECONDS = 60
# To spare the disk, a file that keeps changing is indexed again no faster than this,
# once it has used up an allowance that slow copies and edits by hand stay within.
_REPEAT_BYTES_PER_SECOND = 5000
_MAX_REPEAT_SECONDS = 600
_ALLOWANCE_SECONDS = 7200
# A file that takes longer starts over later, so that a new note need not wait.
_SLOW_SECONDS = 1
_MAX_INTERRUPTIONS = 3
_RETRY_SECONDS = 1
_POSTPONE_SECONDS = 5
# A file that grows by less at a time is a log.
_LOG_STEP_BYTES = 64_000
# While nobody asks, a log rests between two indexings. So does a file that has been
# rewritten this many times in a row, such as a sensor's state or a camera's still.
_REST_SECONDS = 30
_REWRITES = 2

type Waiting = Mapping[int, FileState]


def has_picture_name(path: str) -> bool:
    """Return whether a file is named like a picture."""
    return _kind(path) is Kind.PICTURE


def _kind(path: str) -> Kind | None:
    return named.kind if (named := by_suffix(path)) else None


class Indexing(NamedTuple):
    """The indexing of one file."""

    file_id: int
    started: float
    started_at: float
    """By the clock that files are stamped with."""


class Schedule:
    """Holds back files that are being copied or keep changing, and orders the rest."""

    def __init__(self) -> None:
        """Start with no history."""
        self.job: Indexing | None = None
        self._allowance_full_at: dict[int, float] = {}
        self._retry_at: dict[int, float] = {}
        self._copying_since: dict[int, float] = {}
        self._interruptions = Counter[int]()
        self._logs: set[int] = set()
        self._rewritten_at: dict[int, deque[float]] = {}
        self._rests_until: dict[int, float] = {}

    def observe(self, file_id: int, old: FileState, new: FileState) -> None:
        """Tell from a change whether a file is a log, and not a scan on its way."""
        has_grown = old.inode == new.inode and 0 < new.size - old.size < _LOG_STEP_BYTES
        if has_grown and _kind(new.path) not in (Kind.PDF, Kind.PICTURE):
            self._logs.add(file_id)
        elif old != new:
            self._logs.discard(file_id)
        if old.path != new.path:
            self._rests_until.pop(file_id, None)

    @property
    def resting(self) -> Set[int]:
        """Return the busy files that were indexed a moment ago."""
        return self._rests_until.keys()

    def hurry(self) -> None:
        """Let no file rest, as somebody is asking."""
        self._rests_until.clear()

    def due(self, waiting: Waiting) -> list[int]:
        """Return the files to index now, small ones first and pictures last."""
        return sorted(
            (key for key, state in waiting.items() if self._is_due(key, state)),
            key=lambda key: (
                has_picture_name(waiting[key].path),
                self._interruptions[key],
                waiting[key].size,
            ),
        )

    def _is_due(self, file_id: int, state: FileState) -> bool:
        now = time.monotonic()
        if self._rests_until.get(file_id, 0) > now:
            return False
        if (
            file_id not in self._logs
            and state.size > _SMALL_BYTES
            and 0 <= time.time() - state.changed < _QUIET_SECONDS
        ):
            since = self._copying_since.setdefault(file_id, now)
            if now - since < _MAX_COPYING_SECONDS:
                return False
        full_at = self._allowance_full_at.get(file_id, 0)
        return (
            full_at < now + _ALLOWANCE_SECONDS and self._retry_at.get(file_id, 0) <= now
        )

    def begin(self, file_id: int) -> Indexing:
        """Note that a file is being indexed."""
        self._copying_since.pop(file_id, None)
        now, rewrites = time.monotonic(), self._rewritten_at.get(file_id, ())
        recent = sum(now - at < (_REWRITES + 1) * _REST_SECONDS for at in rewrites)
        if file_id in self._logs or recent == _REWRITES:
            self._rests_until[file_id] = now + _REST_SECONDS
        self.job = Indexing(file_id, now, time.time())
        return self.job

    def finish(self, file_id: int) -> None:
        """Note that a file was not interrupted."""
        self.job = None
        del self._interruptions[file_id]

    def interrupt(self, waiting: Waiting) -> bool:
        """Give up a slow job that keeps a new small file waiting, if there is one."""
        job = self.job
        if job is None or time.monotonic() - job.started < _SLOW_SECONDS:
            return False
        if self._interruptions[job.file_id] >= _MAX_INTERRUPTIONS or not any(
            state.size <= _SMALL_BYTES
            and state.changed > job.started_at
            and key != job.file_id
            and self._is_due(key, state)
            for key, state in waiting.items()
        ):
            return False
        self._interruptions[job.file_id] += 1
        self.job = None
        return True

    def retry(self, file_id: int, *, failed: bool) -> bool:
        """Return whether a file gets a second try, after its first has failed."""
        was_second_try = self._retry_at.pop(file_id, None) is not None
        if not failed or was_second_try:
            return False
        self._retry_at[file_id] = time.monotonic() + _RETRY_SECONDS
        return True

    def postpone(self, file_id: int) -> None:
        """Leave a file for a while, as its folder is out of reach."""
        self._retry_at[file_id] = time.monotonic() + _POSTPONE_SECONDS

    def charge(self, file_id: int, size: int) -> None:
        """Take a repeated indexing of this many bytes from a file's allowance."""
        now = time.monotonic()
        self._rewritten_at.setdefault(file_id, deque(maxlen=_REWRITES)).append(now)
        since = max(self._allowance_full_at.get(file_id, 0), now)
        cost = min(size / _REPEAT_BYTES_PER_SECOND, _MAX_REPEAT_SECONDS)
        self._allowance_full_at[file_id] = since + cost

    def forget(self, file_id: int) -> None:
        """Drop the history of a file that is gone."""
        self._logs.discard(file_id)
        del self._interruptions[file_id]
        for times in (
            self._allowance_full_at,
            self._retry_at,
            self._copying_since,
            self._rewritten_at,
            self._rests_until,
        ):
            times.pop(file_id, None)
