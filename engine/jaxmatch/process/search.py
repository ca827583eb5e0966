"""The models of a library that are most like a query, and how their activities correspond."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from jaxmatch.alignment.decisions import read_decisions
from jaxmatch.alignment.result import Alignment
from jaxmatch.alignment.selection import Cardinality
from jaxmatch.process.library import ProcessLibrary
from jaxmatch.process.matching import Matcher
from jaxmatch.process.model import ProcessModel, Source
from jaxmatch.process.profiles import Profile, profile_models
from jaxmatch.process.readers import read_model
from jaxmatch.process.settings import BEST_MODELS, SPARE_MODELS, Settings
from jaxmatch.process.store import sketch_of
from jaxmatch.runtime.devices import using
from jaxmatch.runtime.errors import InputError, StrPath
from jaxmatch.runtime.folders import legible
from jaxmatch.runtime.progress import note

SHOWN_FAULTS = 3


@dataclass(frozen=True, repr=False)
class SearchResult(Alignment):
    """The query's alignments with the best models, best first, with `rank` and `similarity`."""

    ranking: dict[str, list[Any]] = field(kw_only=True)
    """Every model's `rank`, `model`, `similarity` (None unless aligned), `estimate` and `path`."""


def search_processes(
    query: Source,
    library: ProcessLibrary | Source | Iterable[Source],
    *,
    best: int = BEST_MODELS,
    index: StrPath | None = None,
    method: str = "auto",
    known: Any = None,
    rejected: Any = None,
    threshold: float | None = None,
    top_k: int | None = None,
    cardinality: Cardinality | None = None,
    encoder: StrPath | None = "auto",
    encoding: str | None = None,
    device: str | None = None,
    seed: int = 0,
    settings: Settings | None = None,
) -> SearchResult:
    """Rank a library's models by their likeness to `query`, and align it with the `best` of them.

    Args:
        library: Files, folders or models, which are indexed once; or an index, or its file.
        index: Where to keep the index, instead of in the user's cache.

    The other options are those of `match_processes`, and apply to the alignments shown.
    """
    matcher = Matcher(method, threshold, top_k, cardinality, seed, settings or Settings())
    if best < 1:
        raise InputError(f"best must be at least 1, not {best}")
    own = None if isinstance(query, ProcessModel) else legible(os.path.abspath(query))  # noqa: PTH100
    model = query if isinstance(query, ProcessModel) else read_model(query, encoding=encoding)
    if not model.activities:
        raise InputError(f"{own or model.name}: has no named activity to search by")
    with using(device), _as_library(library, index, encoder, encoding).opened() as store:
        if faults := store.faults():
            note("\n  ".join([f"{len(faults):,} files are left out:", *faults[:SHOWN_FAULTS]]))
        entries = [entry for entry in store.entries() if entry[2] != own]
        if not entries:
            raise InputError("the library holds no other model with a named activity")
        ids, names, paths = zip(*entries, strict=True)
        chosen = store.encoder_for(encoder, model.entities.labels)
        store.sketch(chosen)
        if model.name in names:
            model = replace(model, name=f"query/{model.name}")
        [asked] = profile_models([model], chosen)
        estimates = _estimates(sketch_of(asked), store.sketches(ids, chosen))
        order = np.argsort(-estimates, kind="stable").tolist()
        short = order[: 2 * best + SPARE_MODELS]
        profiles = dict(zip(short, store.profiles([ids[i] for i in short], chosen), strict=True))
        similarities = {i: similarity(asked, profile) for i, profile in profiles.items()}
        order[: len(short)] = sorted(short, key=lambda i: -similarities[i])

        sides = [asked, *(profiles[i] for i in order[:best])]
        decided = read_decisions([each.model.entities for each in sides], known, rejected, encoding)
        parts = []
        for rank, i in enumerate(order[:best], 1):
            decisions = {(0, 1): decided[0, rank]} if (0, rank) in decided else {}
            found = matcher.match([asked, profiles[i]], decisions, chosen.name if chosen else None)
            placed = {"rank": rank, "similarity": similarities[i]}
            added = {name: [value] * len(found) for name, value in placed.items()}
            parts.append(replace(found, columns=found.columns | added))
    ranking = {
        "rank": list(range(1, len(order) + 1)),
        "model": [names[i] for i in order],
        "similarity": list(map(similarities.get, order)),
        "estimate": estimates[order].astype(np.float64).round(4).tolist(),
        "path": [paths[i] for i in order],
    }
    joined = Alignment.join(parts)
    models = tuple(each.model for each in sides)
    return SearchResult(joined.columns, joined.settings, inputs=models, ranking=ranking)


def similarity(one: Profile, other: Profile) -> float:
    """The mean, over both models' activities, of each one's best score in their alignment."""
    best: dict[tuple[str, str], float] = {}
    columns = Matcher().match([one, other], {}, None).columns
    for side in ("source_id", "target_id"):
        for id, score in zip(columns[side], columns["score"], strict=True):
            best[side, id] = max(score, best.get((side, id), 0))
    return round(sum(best.values()) / (len(one) + len(other)), 4)


def _estimates(query: np.ndarray, sketches: np.ndarray) -> np.ndarray:
    """Cosines about the library's centre, so that what all its models say counts for little."""
    centre = sketches.sum(0) / np.float32(len(sketches) + 4)
    query, sketches = query - centre, sketches - centre
    lengths = np.sqrt(np.einsum("ij,ij->i", sketches, sketches)) * np.linalg.norm(query)
    return sketches @ query / np.maximum(lengths, 1e-9)


def _as_library(
    library: Any, index: StrPath | None, encoder: StrPath | None, encoding: str | None
) -> ProcessLibrary:
    if isinstance(library, list | tuple) and len(library) == 1:
        [library] = library
    if ProcessLibrary.is_index(library):
        library = ProcessLibrary(Path(library))
    if not isinstance(library, ProcessLibrary):
        return ProcessLibrary.build(library, index, encoder=encoder, encoding=encoding)
    if index is not None:
        raise InputError(f"{library.path}: is an index already, so there is none to write")
    return library
