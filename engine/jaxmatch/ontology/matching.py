"""Mappings between two ontologies."""

from dataclasses import replace
from typing import Any

import numpy as np

from jaxmatch.alignment.candidates import Candidates
from jaxmatch.alignment.result import Alignment
from jaxmatch.alignment.selection import check_selection, select
from jaxmatch.ontology.readers import read_ontology
from jaxmatch.ontology.repair import coherent
from jaxmatch.ontology.scoring import read_pool, read_pool_decisions, score_pairs
from jaxmatch.ontology.settings import Scoring
from jaxmatch.runtime.devices import using
from jaxmatch.runtime.errors import StrPath
from jaxmatch.runtime.progress import note, progress


def match_ontologies(
    source: Any,
    target: Any,
    *,
    method: str = Scoring.method,
    encoder: StrPath | None = Scoring.encoder,
    pca_weights: str | None = Scoring.pca_weights,
    threshold: float | None = None,
    top_k: int | None = None,
    known: Any = None,
    rejected: Any = None,
    background: Any = None,
    repair: bool = True,
    encoding: str | None = None,
    device: str | None = None,
) -> Alignment:
    """Find the classes and properties that mean the same in two ontologies, one to one.

    Args:
        source, target: Each a file, a table of concepts in memory, or an `Ontology`.
        method: "auto"; "pca", the paper's three measures; or "pca-labels", those and the names.
        encoder: A sentence encoder's name or folder, "auto" or "none".
        pca_weights: "variance" or "loadings"; each PCA method has its usual one.
        threshold: The lowest score kept; the method sets a default.
        top_k: Instead of selecting and repairing, list each source concept's best candidates.
        known, rejected: A curator's decisions, which are kept and inform their neighbours.
        background: A third ontology, for its synonyms and its taxonomy.
        repair: Drop the mappings that make subclass cycles or join disjoint classes.
    """
    scoring = Scoring(method, encoder, pca_weights)
    check_selection(threshold, top_k)
    if threshold is None:
        threshold = 0.0 if top_k else scoring.threshold
    with using(device):
        pool = read_pool([source, target], encoding)
        outside = None if background is None else read_ontology(background, encoding)
        decisions = read_pool_decisions(pool, known, rejected, encoding)
        pairs, fixed, barred, evidence, settings = score_pairs(
            pool, decisions, outside, scoring, top_k or 0
        )

    chosen = select(pairs, "1:1", threshold, top_k=top_k, known=fixed, rejected=barred)
    if repair and not top_k:
        with progress("Repairing"):
            kept = coherent(pool, pairs.take(chosen), fixed[chosen])
        if dropped := np.count_nonzero(~kept):
            note(f"{dropped:,} mappings dropped for making cycles or joining disjoint classes")
        chosen = chosen[kept]

    ours, theirs = pool.sides
    sources, targets, scores = pairs.take(chosen)
    found = Alignment.between(
        ours,
        theirs,
        Candidates(sources, targets - len(ours.ids), scores),
        {name: values[chosen] for name, values in evidence.items()},
        fixed[chosen],
        threshold=threshold,
        **settings,
    )
    return replace(found, inputs=(pool,))
