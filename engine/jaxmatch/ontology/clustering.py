"""One set of concepts from many ontologies."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from jaxmatch.alignment.candidates import Candidates
from jaxmatch.alignment.selection import check_selection
from jaxmatch.labels.normalise import normalise
from jaxmatch.ontology.clusters import Clusters
from jaxmatch.ontology.model import Kind
from jaxmatch.ontology.pool import Pool
from jaxmatch.ontology.readers import SUFFIXES, read_ontology
from jaxmatch.ontology.repair import merge
from jaxmatch.ontology.scoring import Scored, read_pool, read_pool_decisions, score_pairs
from jaxmatch.ontology.settings import MAX_ONTOLOGIES, Scoring
from jaxmatch.runtime.devices import using
from jaxmatch.runtime.errors import InputError, StrPath
from jaxmatch.runtime.folders import list_files
from jaxmatch.runtime.progress import note, progress

# A known pair outranks every scored one.
_KNOWN = 2.0


def cluster_concepts(
    ontologies: StrPath | Iterable[Any],
    k: int | None = None,
    *,
    method: str = Scoring.method,
    encoder: StrPath | None = Scoring.encoder,
    pca_weights: str | None = Scoring.pca_weights,
    threshold: float | None = None,
    known: Any = None,
    rejected: Any = None,
    background: Any = None,
    seed: int = 0,
    encoding: str | None = None,
    device: str | None = None,
) -> Clusters:
    """Group the concepts of several ontologies that mean the same.

    Args:
        ontologies: Files, folders, tables of concepts in memory, or `Ontology` objects.
        k: The number of clusters, which is then met exactly and without repair. By default it
            is the number of groups that the pairs scoring `threshold` or more form.
        known, rejected: Pairs that must, or must not, share a cluster. They exclude `k`.

    The other arguments are those of `match_ontologies`.
    """
    scoring = Scoring(method, encoder, pca_weights)
    check_selection(threshold, None)
    if k is not None and (known is not None or rejected is not None):
        raise InputError("a fixed k cannot keep known and rejected pairs; leave one of them out")
    with using(device):
        pool = read_pool(_sources(ontologies), encoding)
        if k is not None and not 1 <= k <= len(pool):
            raise InputError(f"k must be from 1 to the number of concepts, {len(pool):,}, not {k}")
        outside = None if background is None else read_ontology(background, encoding)
        decisions = read_pool_decisions(pool, known, rejected, encoding)
        scored = score_pairs(pool, decisions, outside, scoring)
        threshold = scoring.threshold if threshold is None else threshold
        return cluster_scored(pool, scored, decisions.rejected, k, threshold, seed)


@progress("Clustering")
def cluster_scored(
    pool: Pool, scored: Scored, apart: np.ndarray, k: int | None, threshold: float, seed: int
) -> Clusters:
    """Run KMACC on scored pairs, and repair its clusters. The pairs `apart` [n, 2] stay apart."""
    from jaxmatch.ontology import kmacc

    pairs = scored.pairs._replace(scores=np.where(scored.known, _KNOWN, scored.pairs.scores))
    pairs = pairs.take(~scored.rejected)
    passing = pairs.take(pairs.scores >= threshold)
    chosen = k or len(np.unique(merge(pool, passing, passing.scores == _KNOWN, apart)))
    graph = kmacc.distance_graph(len(pool), pairs)
    values = label_values(pool)
    centre, start, objective = kmacc.kmacc(graph, values, chosen, seed)

    if k:
        cluster = _with_strays(pool, pairs, centre)
    else:
        a, b, scores = passing
        inside = passing.take(
            (scores == _KNOWN) | (centre[a] == centre[b]) | (centre[a] < 0) | (centre[b] < 0)
        )
        cluster = merge(pool, inside, inside.scores == _KNOWN, apart)
    settings = {
        "k": chosen,
        "fixed k": bool(k),
        "seed": seed,
        "start": round(start, 4),
        "objective": round(objective, 4),
    }
    mode = kmacc.representatives(graph, values, cluster)
    return Clusters.of(pool, mode, scored._replace(settings=scored.settings | settings))


def label_values(pool: Pool) -> np.ndarray:
    """int32[concepts], equal where the labels are."""
    numbers: dict[str, int] = {}
    labels = (normalise(label) for side in pool.sides for label in side.labels)
    return np.array([numbers.setdefault(label, len(numbers)) for label in labels], np.int32)


def input_files(paths: Iterable[StrPath]) -> list[Path]:
    """The files that paths stand for, in name order. A folder's .txt files are taken for notes."""
    return sorted(list_files(paths, [suffix for suffix in SUFFIXES if suffix != ".txt"]))


def _sources(ontologies: StrPath | Iterable[Any]) -> list[Any]:
    given = [ontologies] if isinstance(ontologies, str | os.PathLike) else list(ontologies)
    paths = [each for each in given if isinstance(each, str | os.PathLike)]
    sources = [
        *input_files(paths),
        *(each for each in given if not isinstance(each, str | os.PathLike)),
    ]
    if not 2 <= len(sources) <= MAX_ONTOLOGIES:
        raise InputError(
            f"clustering takes 2 to {MAX_ONTOLOGIES:,} ontologies, not {len(sources):,}"
        )
    return sources


def _with_strays(pool: Pool, pairs: Candidates, centre: np.ndarray) -> np.ndarray:
    """Give each concept with no centre near it the cluster that the shortest path leads to.

    Paths run along weak matches and each ontology's own links.
    """
    if (placed := np.flatnonzero(centre >= 0)).size == len(pool):
        return centre
    lengths = 1 - np.log(np.maximum(pairs.scores, 1e-9))
    weak = csr_array(
        (lengths, (pairs.sources.astype(np.int32), pairs.targets.astype(np.int32))),
        (len(pool),) * 2,
    )
    links = weak + 2 * (pool.parents + pool.wholes) + 4 * (pool.domains + pool.ranges)
    nearest = dijkstra(links, False, placed, return_predecessors=True, min_only=True)[2]
    cluster = np.where(nearest >= 0, centre[nearest.clip(0)], -1)
    if lost := np.count_nonzero(cluster < 0):
        note(f"{lost:,} concepts are like no cluster, and join the largest; raise k to part them")
    for kind in (pool.kind == Kind.CLASS, pool.kind != Kind.CLASS):
        found = cluster[kind & (cluster >= 0)]
        cluster[kind & (cluster < 0)] = np.bincount(
            found if len(found) else centre[placed]
        ).argmax()
    return cluster
