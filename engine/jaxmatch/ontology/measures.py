"""Ye et al.'s score: information content, distance and attributes, weighed by PCA."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from jaxmatch.alignment.candidates import Candidates
from jaxmatch.alignment.decisions import Decisions
from jaxmatch.labels.ngrams import ngram_vectors
from jaxmatch.labels.normalise import normalise
from jaxmatch.ontology.hierarchy import Hierarchy
from jaxmatch.ontology.model import Attribute
from jaxmatch.ontology.pool import Pool, incidence, unit_rows
from jaxmatch.ontology.repair import merge
from jaxmatch.runtime.buckets import bucket, pad
from jaxmatch.runtime.tiles import map_tiles
from jaxmatch_kernels.attributes import Attributes, attribute_similarity
from jaxmatch_kernels.pca import loading_weights, variance_weights

ANCHOR = 0.9
MAX_ATTRIBUTES = 16
_FEATURES = 256


def three_measures(
    pool: Pool, pairs: Candidates, decisions: Decisions, reference: np.ndarray | None
) -> dict[str, np.ndarray]:
    """The paper's measures for pairs scored by name.

    Two ontologies share no ancestor, so they are joined where names agree. Pairs that have
    `reference` similarities [2, pairs] from a background ontology take those instead.
    """
    known = pairs.among(decisions.known)
    anchors = known | (pairs.scores >= ANCHOR) & ~pairs.among(decisions.rejected)
    joined = Hierarchy(pool, merge(pool, pairs._replace(scores=pairs.scores + known).take(anchors)))
    taxonomic = np.stack(joined.similarities(pairs.sources, pairs.targets))
    if reference is not None:
        taxonomic = np.where(np.isnan(reference), taxonomic, reference)
    rows = pairs.sources.astype(np.int32), pairs.targets.astype(np.int32)
    attributes = map_tiles(_attribute_tile, rows, _attributes(pool), tile=256)
    return {"content": taxonomic[0], "distance": taxonomic[1], "attributes": attributes}


def weigh(measures: Mapping[str, np.ndarray], by: str) -> tuple[np.ndarray, dict[str, float]]:
    """The weighted sum of the measures, and the weights: by "variance" ratio or by "loadings"."""
    values = np.stack(list(measures.values()), axis=1).astype(np.float32).clip(0, 1)
    size = bucket(len(values), 1024)
    rule = variance_weights if by == "variance" else loading_weights
    weights = np.asarray(rule(pad(values, size), np.arange(size) < len(values)))
    named = {name: round(float(weight), 4) for name, weight in zip(measures, weights, strict=True)}
    return (values @ weights).clip(0, 1), named


def _attribute_tile(a: Any, b: Any, attributes: Attributes) -> Any:
    return attribute_similarity(attributes, a, b)


def _attributes(pool: Pool) -> Attributes:
    """A concept's own label counts as its first attribute, so that none is without."""
    numbers: dict[Attribute, int] = {}
    rows = [
        [
            numbers.setdefault(attribute, len(numbers))
            for attribute in (Attribute(concept.label), *concept.attributes)[:MAX_ATTRIBUTES]
        ]
        for concept in pool.concepts
    ]
    owned = np.full((len(rows), bucket(max(map(len, rows)), 1)), -1, np.int32)
    for row, found in zip(owned, rows, strict=True):
        row[: len(found)] = found
    names, types, values = zip(*numbers, strict=True)
    grams = ngram_vectors([normalise(text) for text in (*names, *values)])
    buckets = np.random.default_rng(0).integers(_FEATURES, size=(grams.shape[1], 1))
    vectors = unit_rows(grams @ incidence(buckets.tolist(), _FEATURES)).toarray()
    codes = np.unique(["", *(kind.casefold() for kind in types)], return_inverse=True)[1][1:] - 1
    return Attributes(vectors[: len(names)], codes.astype(np.int32), vectors[len(names) :], owned)
