"""From ontologies to scored pairs: the part that matching and clustering have in common."""

import os
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from jaxmatch.alignment.candidates import Candidates
from jaxmatch.alignment.decisions import Decisions, read_decisions
from jaxmatch.ontology.background import Background
from jaxmatch.ontology.candidates import find_candidates
from jaxmatch.ontology.fusion import fuse
from jaxmatch.ontology.model import Ontology
from jaxmatch.ontology.pool import Pool, gather
from jaxmatch.ontology.readers import read_ontology
from jaxmatch.ontology.settings import Scoring, Weights
from jaxmatch.runtime.folders import distinct_names
from jaxmatch.runtime.progress import progress


class Scored(NamedTuple):
    """Candidates between positions in a pool; `known` and `rejected` are masks over them."""

    pairs: Candidates
    known: np.ndarray
    rejected: np.ndarray
    evidence: dict[str, np.ndarray]
    settings: dict[str, Any]


def read_pool(sources: Sequence[Any], encoding: str | None) -> Pool:
    """Read files, tables and `Ontology` objects, under names that tell them apart."""
    paths = [source for source in sources if isinstance(source, str | os.PathLike)]
    by_path = dict(zip(paths, distinct_names(paths), strict=True))
    ontologies: dict[str, Ontology] = {}
    with progress("Reading ontologies", len(sources)) as advance:
        for number, source in enumerate(sources, 1):
            name = by_path[source] if isinstance(source, str | os.PathLike) else None
            name = name or (source.name if isinstance(source, Ontology) else f"table{number}")
            while name in ontologies:
                name = f"{name}-{number}"
            ontologies[name] = read_ontology(source, encoding, name)
            advance()
    return gather(list(ontologies.values()))


def read_pool_decisions(pool: Pool, known: Any, rejected: Any, encoding: str | None) -> Decisions:
    """A curator's decisions as positions in the pool."""
    starts = np.searchsorted(pool.owner, range(len(pool.names)))
    found = read_decisions(pool.sides, known, rejected, encoding)
    shifted = [[pairs + starts[list(sides)] for pairs in each] for sides, each in found.items()]
    return Decisions(*map(np.concatenate, zip(*shifted, strict=True)))


@progress("Scoring pairs of concepts")
def score_pairs(
    pool: Pool,
    decisions: Decisions,
    background: Ontology | None,
    scoring: Scoring,
    at_least: int = 0,
) -> Scored:
    """Score the likely pairs of concepts from different ontologies, `at_least` for each name."""
    weights = Weights()
    outside = None if background is None else Background(pool, background)
    named = outside.pool if outside else pool
    pairs, evidence, encoder = find_candidates(
        named, scoring.encoder, decisions.known, weights, at_least
    )
    reference = outside.similarities(pairs.sources, pairs.targets) if outside else None
    settings: dict[str, Any] = {"method": scoring.method, "encoder": encoder}

    if scoring.method == "auto":
        if reference is not None:
            # Two concepts that the background tells apart are not the same, however they are named.
            apart = np.where(reference[0] < 1, 1 - reference[0] / 2, 0)
            evidence["background"] = -weights.background * apart
            pairs = pairs._replace(scores=pairs.scores + evidence["background"])
        scores, added = fuse(pool, pairs, decisions, weights)
        evidence |= added
    else:
        from jaxmatch.ontology.measures import three_measures, weigh

        labels = evidence if scoring.method == "pca-labels" else {}
        evidence = three_measures(pool, pairs, decisions, reference) | labels
        scores, settings["weights"] = weigh(evidence, scoring.pca_weights or scoring.usual_weights)
    masks = pairs.among(decisions.known), pairs.among(decisions.rejected)
    return Scored(pairs._replace(scores=scores), *masks, evidence, settings)
