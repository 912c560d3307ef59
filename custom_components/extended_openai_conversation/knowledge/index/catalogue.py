"""What a search needs to know of every file and passage, as arrays."""

from collections.abc import Set as AbstractSet
from datetime import date
import sqlite3

import numpy as np
from numpy.typing import NDArray

from .tables import DIGEST_BYTES, PLACE_BITS
from .text.genres import Genre

type Integers = NDArray[np.int64]
type Mask = NDArray[np.bool_]
type Scores = NDArray[np.float64]

_EPOCH = date(1970, 1, 1).toordinal()
_SECONDS_A_DAY = 86_400


class Catalogue:
    """One state of the index, with its files and its passages numbered from 0.

    A file without text has one empty passage, so that its name can be found.
    """

    def __init__(self, db: sqlite3.Connection) -> None:
        """Read the table of files."""
        files = db.execute(
            "SELECT id, max(passages, 1), genre, day, modified, digests FROM files"
            " ORDER BY id"
        ).fetchall()
        ids, sizes, genres, days, times, digests = (
            zip(*files, strict=True) if files else [()] * 6
        )
        self.ids: Integers = np.array(ids, np.int64)
        self.sizes: Integers = np.array(sizes, np.int64)
        self.genres: Integers = np.array(genres, np.int64)
        self.modified: Scores = np.array(times, np.float64)
        self.days: Integers = np.array(
            list(map(_day, days, times, strict=True)), np.int64
        )
        """Each file's own day, or else that of its last change, as an ordinal."""
        own = np.array([day and day[:7] for day in days], "datetime64[M]")
        since_1970 = own.astype(np.int64)
        self.years: Integers = np.where(np.isnat(own), 0, since_1970 // 12 + 1970)
        self.months: Integers = np.where(np.isnat(own), 0, since_1970 % 12 + 1)
        """Of each file's own day, as the years are. The others have 0."""
        self.starts: Integers = np.cumsum(self.sizes) - self.sizes
        """The number of each file's first passage."""
        self.file_of: Integers = np.repeat(np.arange(len(ids)), self.sizes)
        self.digests: Integers = np.frombuffer(
            b"".join(
                stored or bytes(size * DIGEST_BYTES)
                for stored, size in zip(digests, sizes, strict=True)
            ),
            "<i8",
        )
        """Of each passage of prose. The others have 0."""
        self.is_log: Mask = self.genres == Genre.LOG

    def among(self, allowed: AbstractSet[int] | None, denied: AbstractSet[int]) -> Mask:
        """Return which files are allowed, as with None all are, and not denied."""
        mask = np.isin(self.ids, list(denied), invert=True)
        return mask if allowed is None else mask & np.isin(self.ids, list(allowed))

    def numbers(self, rows: Integers) -> Integers:
        """Return the numbers of the passages in these rows of the database."""
        files = np.searchsorted(self.ids, rows >> PLACE_BITS)
        return self.starts[files] + (rows & (1 << PLACE_BITS) - 1)

    def row(self, number: int) -> int:
        """Return the row of the database that holds a passage."""
        file = self.file_of[number]
        return int((self.ids[file] << PLACE_BITS) + number - self.starts[file])


def _day(own: str | None, modified: float) -> int:
    if own:
        return date.fromisoformat(own[:10]).toordinal()
    return _EPOCH + int(modified // _SECONDS_A_DAY)
