"""A bounded store of vectors on disk, shared by processes through SQLite.

It holds digests of labels, never their text. It only ever saves time: when it is locked, damaged
or on a full disk, vectors are computed as if it were empty.
"""

import hashlib
import os
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress

import numpy as np

from jaxmatch.runtime.errors import InputError
from jaxmatch.runtime.folders import cache_folder
from jaxmatch.runtime.tiles import slices

DEFAULT_MEGABYTES = 512
_SCHEMA = """
CREATE TABLE IF NOT EXISTS vectors (key BLOB UNIQUE, day INTEGER, vector BLOB);
CREATE INDEX IF NOT EXISTS by_day ON vectors (day);
"""


class VectorCache:
    """One encoder's vectors. Past JAXMATCH_CACHE_MB, those unused for longest go first."""

    def __init__(self, fingerprint: str) -> None:
        setting = os.environ.get("JAXMATCH_CACHE_MB", str(DEFAULT_MEGABYTES))
        if not setting.isdecimal():
            raise InputError(f"JAXMATCH_CACHE_MB must be a whole number, not {setting!r}")
        self._limit = int(setting) << 20
        self._fingerprint = fingerprint
        folder = cache_folder("vectors") if self._limit else None
        self._path = folder / "vectors.sqlite" if folder else ":memory:"

    def get(self, texts: Sequence[str]) -> dict[str, np.ndarray]:
        keys = {self._key(text): text for text in texts}
        order, found = list(keys), {}
        with suppress(sqlite3.Error), self._transaction() as store:
            stale = []
            for part in slices(len(order), 900):
                marks = ",".join("?" * len(order[part]))
                query = f"SELECT key, day, vector FROM vectors WHERE key IN ({marks})"
                for key, day, vector in store.execute(query, order[part]):
                    found[keys[key]] = np.frombuffer(vector, np.float32)
                    stale += [(_today(), key)] * (day != _today())
            if stale:
                store.executemany("UPDATE vectors SET day = ? WHERE key = ?", stale)
        return found

    def put(self, texts: Sequence[str], vectors: np.ndarray) -> None:
        # SQLite's pages and indexes take up to half as much again as the vectors.
        room = self._limit // (vectors.shape[1] * 6 + 128)
        rows = zip(texts[:room], vectors, strict=False)
        with suppress(sqlite3.Error), self._transaction() as store:
            store.execute("BEGIN IMMEDIATE")
            (held,) = store.execute("SELECT count(*) FROM vectors").fetchone()
            store.execute(
                "DELETE FROM vectors WHERE key IN (SELECT key FROM vectors ORDER BY day LIMIT ?)",
                [max(0, held + len(texts) - room)],
            )
            store.executemany(
                "INSERT OR IGNORE INTO vectors VALUES (?, ?, ?)",
                ((self._key(text), _today(), vector.tobytes()) for text, vector in rows),
            )

    def _key(self, text: str) -> bytes:
        keyed = f"{self._fingerprint}\0{text}".encode(errors="replace")
        return hashlib.blake2b(keyed, digest_size=16).digest()

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with closing(sqlite3.connect(self._path, timeout=10)) as store:
            store.executescript(_SCHEMA)
            with store:
                yield store


def _today() -> int:
    return int(time.time() // 86_400)
