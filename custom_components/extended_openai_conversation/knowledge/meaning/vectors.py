"""The vectors of passages, kept by the digest of their text.

They cost time or money, so they are stored apart from the index, which is a cache.
Each number takes one byte, in memory and on disk. All of this blocks.
"""

from collections.abc import Iterator
from contextlib import closing, contextmanager
import os
import sqlite3
import threading
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..index.catalogue import Integers, Scores
from .embedder import Matrix

_BLOCK_ROWS = 1024
_LARGEST = 127
# Vectors that no passage has are kept for a file that comes back, up to this many, or
# as many as are in use.
_MIN_SPARE = 20_000
_SCHEMA = """
PRAGMA auto_vacuum = FULL;
CREATE TABLE IF NOT EXISTS vectors (model TEXT NOT NULL, digest INTEGER NOT NULL,
    vector BLOB NOT NULL, UNIQUE (model, digest));
"""


class _Block(NamedTuple):
    digests: Integers
    rows: NDArray[np.int8]
    lengths: Matrix


def _block(digests: Integers, rows: NDArray[np.int8]) -> _Block:
    return _Block(digests, rows, np.linalg.norm(rows.astype(np.float32), axis=1))


class Vectors:
    """Those of one model."""

    def __init__(self, path: str, model: str) -> None:
        """Load them. A damaged file is started anew."""
        self._path, self._model = path, model
        self._lock = threading.Lock()
        self._blocks: list[_Block] = []
        try:
            self._load()
        except sqlite3.OperationalError:
            raise
        except sqlite3.DatabaseError, TypeError, ValueError:
            os.remove(path)
            self._load()

    @property
    def size(self) -> int | None:
        """Return how many numbers a vector has, or None while there is none."""
        return next((block.rows.shape[1] for block in self._blocks), None)

    @property
    def digests(self) -> Integers:
        """Return the passages that have one."""
        return _digests(self._blocks)

    def add(self, digests: Integers, vectors: Matrix) -> None:
        """Store vectors."""
        self.expect_size(vectors.shape[1])
        scale = _LARGEST / np.abs(vectors).max(axis=1, keepdims=True)
        rows = np.rint(vectors * scale).astype(np.int8)
        with self._database() as db:
            db.executemany(
                "REPLACE INTO vectors VALUES (?, ?, ?)",
                [
                    (self._model, digest, row.tobytes())
                    for digest, row in zip(digests.tolist(), rows, strict=True)
                ],
            )
            self._blocks = [*self._blocks, _block(digests, rows)]

    def expect_size(self, size: int) -> None:
        """Forget all if the server now has another model under the same name."""
        if self.size not in (None, size):
            with self._database() as db:
                db.execute("DELETE FROM vectors WHERE model = ?", [self._model])
                self._blocks = []

    def similarity(self, query: Matrix, digests: Integers) -> Scores | None:
        """Return each passage's cosine with a query, or NaN if it has no vector."""
        blocks = self._blocks
        if not blocks or blocks[0].rows.shape[1] != query.shape[1]:
            return None
        known = _digests(blocks)
        cosines = np.concatenate(
            [one.rows.astype(np.float32) @ query[0] / one.lengths for one in blocks]
        )
        order = np.argsort(known)
        nearest = order[np.searchsorted(known[order], digests).clip(max=len(known) - 1)]
        return np.where(known[nearest] == digests, cosines[nearest], np.nan)

    def prune(self, in_use: Integers) -> None:
        """Drop the oldest vectors that are not in use, once there are many."""
        used = set(in_use.tolist())
        room = max(len(used), _MIN_SPARE)
        with self._database() as db:
            [(count,)] = db.execute("SELECT count(*) FROM vectors")
            if count <= len(used) + room:
                return
            stored = db.execute("SELECT rowid, model, digest FROM vectors ORDER BY 1")
            spare = [
                (row,)
                for row, model, digest in stored
                if model != self._model or digest not in used
            ]
            db.executemany("DELETE FROM vectors WHERE rowid = ?", spare[: -(room // 2)])
        self._load()

    def _load(self) -> None:
        blocks = []
        with self._database() as db:
            stored = db.execute(
                "SELECT digest, vector FROM vectors WHERE model = ?", [self._model]
            )
            while found := stored.fetchmany(_BLOCK_ROWS):
                digests, rows = zip(*found, strict=True)
                matrix = np.frombuffer(b"".join(rows), np.int8).reshape(len(rows), -1)
                blocks.append(_block(np.array(digests, np.int64), matrix))
            self._blocks = blocks

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        os.makedirs(os.path.dirname(self._path), exist_ok=True)
        with self._lock, closing(sqlite3.connect(self._path)) as db, db:
            db.executescript(_SCHEMA)
            yield db


def _digests(blocks: list[_Block]) -> Integers:
    return np.concatenate([np.zeros(0, np.int64), *(one.digests for one in blocks)])
