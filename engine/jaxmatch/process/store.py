"""The SQLite file behind a library: a query loads only the few models that it aligns, and a changed
file costs one row. Each model has a sketch: its mean label vector beside a hashed bag of its stems.
"""

import hashlib
import json
import sqlite3
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from jaxmatch.labels.encoder import Encoder, choose_encoder
from jaxmatch.labels.pretrained import ENGLISH, FOREIGN_SHARE, MULTILINGUAL, default_encoder
from jaxmatch.process.model import Node, ProcessModel, Relation, Source
from jaxmatch.process.profiles import Profile, profile_models
from jaxmatch.process.readers import read_model
from jaxmatch.runtime.errors import InputError, StrPath
from jaxmatch.runtime.folders import distinct_names, legible
from jaxmatch.runtime.progress import progress, showing
from jaxmatch.runtime.tiles import slices

FORMAT = 1
APPLICATION = int.from_bytes(b"jxmp")
STEM_SLOTS = 512
STEP_MODELS = 256
_SCHEMA = f"""
BEGIN IMMEDIATE;
PRAGMA application_id = {APPLICATION};
PRAGMA user_version = {FORMAT};
CREATE TABLE IF NOT EXISTS models (
    id INTEGER PRIMARY KEY, origin TEXT UNIQUE, stamp TEXT, name TEXT,
    activities INTEGER, multilingual INTEGER, fault TEXT);
CREATE TABLE IF NOT EXISTS graphs (
    id INTEGER PRIMARY KEY REFERENCES models ON DELETE CASCADE, graph BLOB);
CREATE TABLE IF NOT EXISTS sketches (
    id INTEGER REFERENCES models ON DELETE CASCADE, encoder TEXT, sketch BLOB,
    UNIQUE (id, encoder));
CREATE TABLE IF NOT EXISTS vectors (encoder TEXT, label TEXT, vector BLOB, UNIQUE (encoder, label));
COMMIT;
"""


@contextmanager
def open_store(path: Path, new: bool) -> Iterator["Store"]:
    try:
        with closing(sqlite3.connect(path, timeout=600)) as base:
            if new:
                base.executescript(_SCHEMA)
            if base.execute("PRAGMA application_id").fetchone()[0] != APPLICATION:
                raise InputError(f"{path}: is not an index of process models")
            if base.execute("PRAGMA user_version").fetchone()[0] != FORMAT:
                raise InputError(f"{path}: is damaged, or from a newer jaxmatch")
            base.execute("PRAGMA foreign_keys = ON")
            yield Store(base)
    except (sqlite3.Error, zlib.error, UnicodeDecodeError) as error:
        raise InputError(f"{path}: the index cannot be used: {error}") from error


class Store:
    """An open index. Work is saved step by step, so indexing that is cut short goes on later."""

    def __init__(self, base: sqlite3.Connection) -> None:
        self._base = base

    def entries(self) -> list[tuple[int, str, str]]:
        """The id, name and path of each model that can be searched, in name order."""
        query = "SELECT id, name, origin FROM models WHERE activities > 0 ORDER BY name"
        return self._base.execute(query).fetchall()

    def faults(self) -> list[str]:
        query = "SELECT fault FROM models WHERE fault != '' ORDER BY origin"
        return [fault for (fault,) in self._base.execute(query)]

    def update(self, wanted: dict[str, tuple[str, Source]], encoding: str | None) -> None:
        base = self._base
        held = dict(base.execute("SELECT origin, stamp FROM models"))
        gone = [(o,) for o, stamp in held.items() if o not in wanted or wanted[o][0] != stamp]
        new = [origin for origin, (stamp, _) in wanted.items() if held.get(origin) != stamp]
        if not gone and not new:
            return
        files = [
            origin for origin, (_, each) in wanted.items() if not isinstance(each, ProcessModel)
        ]
        names = dict(zip(files, distinct_names(files), strict=True))
        with base:
            base.executemany("DELETE FROM models WHERE origin = ?", gone)
            renamed = ((name, origin) for origin, name in names.items() if origin in held)
            base.executemany("UPDATE models SET name = ? WHERE origin = ?", renamed)
        with progress("Indexing models", len(new)) as advance:
            for part in slices(len(new), STEP_MODELS):
                with base:
                    for origin in new[part]:
                        self._add(origin, *wanted[origin], names.get(origin, origin), encoding)
                advance(part.stop - part.start)

    def encoder_for(self, choice: StrPath | None, *labels: Sequence[str]) -> Encoder | None:
        """`auto` is multilingual if these labels, or a tenth of the models, are not English."""
        if choice == "auto":
            (share,) = self._base.execute("SELECT avg(multilingual) FROM models").fetchone()
            choice = MULTILINGUAL if (share or 0) > FOREIGN_SHARE else default_encoder(*labels)
        return choose_encoder(choice)

    def sketch(self, encoder: Encoder | None) -> None:
        """Encode the models that this encoder has not seen."""
        query = (
            "SELECT id FROM models WHERE activities > 0 "
            "AND id NOT IN (SELECT id FROM sketches WHERE encoder = ?)"
        )
        key = _key(encoder)
        ids = [id for (id,) in self._base.execute(query, [key])]
        with progress("Encoding models", len(ids)) as advance:
            for part in slices(len(ids), STEP_MODELS):
                with self._base, showing(False):
                    sketches = (
                        _sealed(sketch_of(each)) for each in self.profiles(ids[part], encoder)
                    )
                    rows = [(id, key, each) for id, each in zip(ids[part], sketches, strict=True)]
                    self._base.executemany("INSERT OR REPLACE INTO sketches VALUES (?, ?, ?)", rows)
                advance(len(rows))

    def sketches(self, ids: Sequence[int], encoder: Encoder | None) -> np.ndarray:
        """float32 `[ids, width]`."""
        query = "SELECT id, sketch FROM sketches WHERE encoder = ?"
        found = dict(self._base.execute(query, [_key(encoder)]))
        return np.array([_opened(found.get(id)) for id in ids])

    def profiles(self, ids: Sequence[int], encoder: Encoder | None) -> list[Profile]:
        query = "SELECT name, graph FROM models JOIN graphs USING (id) WHERE id = ?"
        models = [_unpacked(self._base.execute(query, [id]).fetchone()) for id in ids]
        vectors: Any = encoder and _StoredVectors(self._base, encoder)
        return profile_models(models, vectors)

    def _add(
        self, origin: str, stamp: str, source: Source, name: str, encoding: str | None
    ) -> None:
        model, fault = ProcessModel(name, ()), ""
        try:
            model = (
                source if isinstance(source, ProcessModel) else read_model(source, name, encoding)
            )
            fault = "" if model.activities else f"{origin}: has no named activity"
        except InputError as error:
            fault = legible(str(error))
        multilingual = None if fault else default_encoder(model.entities.labels) != ENGLISH
        row = origin, stamp, name, len(model.activities), multilingual, fault
        added = self._base.execute(
            "INSERT OR REPLACE INTO models VALUES (NULL, ?, ?, ?, ?, ?, ?)", row
        )
        self._base.execute("INSERT INTO graphs VALUES (?, ?)", (added.lastrowid, packed(model)))


class _StoredVectors:
    """An encoder whose vectors are kept in the index, which therefore needs no other cache."""

    def __init__(self, base: sqlite3.Connection, encoder: Encoder) -> None:
        self._base, self._encoder = base, encoder

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        key, found = _key(self._encoder), {}
        query = "SELECT vector FROM vectors WHERE encoder = ? AND label = ?"
        for text in set(texts):
            if row := self._base.execute(query, (key, text)).fetchone():
                found[text] = _opened(row[0])
        if missing := [text for text in dict.fromkeys(texts) if text not in found]:
            found.update(zip(missing, self._encoder.encode(missing), strict=True))
            rows = ((key, text, _sealed(found[text])) for text in missing)
            self._base.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", rows)
        return np.array([found[text] for text in texts], np.float32)


def sketch_of(profile: Profile) -> np.ndarray:
    """Unit vectors end to end: the stems, hashed with a sign, and the labels' mean meaning."""
    stems = {stem for label in profile.stems for stem in label}
    codes = np.array([zlib.crc32(stem.encode(errors="replace")) for stem in stems], np.int64)
    parts = [np.bincount(codes % STEM_SLOTS, (codes >> 31) * 2.0 - 1, STEM_SLOTS)]
    if profile.meanings is not None:
        parts.append(profile.meanings[: len(profile)].mean(0))
    return np.concatenate([p / np.linalg.norm(p).clip(1e-9) for p in parts], dtype=np.float32)


def _key(encoder: Encoder | None) -> str:
    """A published encoder is the same on every machine; one in a folder may be trained further."""
    if encoder is None:
        return "none"
    if Path(encoder.name).expanduser().is_dir():
        return hashlib.sha256(encoder.fingerprint.encode()).hexdigest()[:32]
    return encoder.name


def packed(model: ProcessModel) -> bytes:
    return zlib.compress(json.dumps([model.nodes, model.flows, model.messages]).encode(), 1)


def _unpacked(row: Any) -> ProcessModel:
    if not row or list(map(type, row)) != [str, bytes]:
        raise sqlite3.DatabaseError("a model is damaged")
    name, graph = row
    nodes, flows, messages = json.loads(zlib.decompress(graph))
    made = (
        Node(id, label, kind, Relation(split), lane, box and tuple(box))
        for id, label, kind, split, lane, box in nodes
    )
    return ProcessModel(name, tuple(made), tuple(map(tuple, flows)), tuple(map(tuple, messages)))


def _sealed(vector: np.ndarray) -> bytes:
    """SQLite has no checksums of its own."""
    return vector.tobytes() + zlib.crc32(vector.tobytes()).to_bytes(4)


def _opened(blob: Any) -> np.ndarray:
    if not isinstance(blob, bytes) or zlib.crc32(blob[:-4]).to_bytes(4) != blob[-4:]:
        raise sqlite3.DatabaseError("a vector is damaged")
    return np.frombuffer(blob, np.float32, len(blob) // 4 - 1)
