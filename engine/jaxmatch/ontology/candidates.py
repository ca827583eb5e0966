"""The pairs worth scoring, and what their names say about them."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack

from jaxmatch.alignment.candidates import Candidates, union
from jaxmatch.alignment.sparse_search import BUDGET, sparse_nearest
from jaxmatch.ontology.lexicon import Lexicon
from jaxmatch.ontology.meanings import Meanings, Readings
from jaxmatch.ontology.model import Kind
from jaxmatch.ontology.pool import Pool, unit_rows
from jaxmatch.ontology.settings import Weights
from jaxmatch.runtime.errors import StrPath

NEIGHBOURS = 8
_MOST_NEIGHBOURS = 128
_EQUAL = 0.999
_REPEATED = 4
_UNLIKE = 0.2


class Named(NamedTuple):
    """Candidates, source before target in the pool, scored by their names alone."""

    pairs: Candidates
    evidence: dict[str, np.ndarray]
    encoder: str


def find_candidates(
    pool: Pool, encoder: StrPath | None, known: np.ndarray, weights: Weights, at_least: int = 0
) -> Named:
    """Each name's nearest by spelling and by meaning, and the `known` pairs [n, 2]."""
    readings = None if encoder in (None, "none") else Readings(pool, encoder)
    lexicon = Lexicon(pool, weights)
    k = max(min(NEIGHBOURS + 2 * (len(pool.names) - 2), _MOST_NEIGHBOURS), at_least)
    pairs = union(
        _spelled_alike(pool, lexicon, k), Candidates(known[:, 0], known[:, 1], np.ones(len(known)))
    )
    pairs = pairs._replace(scores=lexicon.similarity(pairs.sources, pairs.targets))
    if readings is None or readings.encoder is None:
        return Named(pairs, {"words": pairs.scores}, "none")

    # Encoding is the slow step, and has nothing to add where every ontology has the same label.
    meanings = Meanings(readings.encoder, readings.texts, ~_settled(pool, pairs) | (at_least > 0))
    more = _ordered(pool, *meanings.neighbours(pool.owner, k))
    more = more.take(~more.among(np.c_[pairs.sources, pairs.targets]))
    a, b, by_words = union(pairs, more._replace(scores=lexicon.similarity(*more[:2])))
    cosine = meanings.similarity(a, b)
    cosine = np.where(np.isnan(cosine), by_words, cosine)
    blend = by_words + weights.encoder * (cosine - by_words)
    # The encoder reads one name, so it cannot overrule two synonyms that are equal.
    blend = np.where(
        by_words >= weights.related, np.maximum(blend, weights.derived * by_words), blend
    )
    # Shared words raise a cosine by themselves. Without any, it is evidence of its own.
    reworded = (by_words < _UNLIKE) & (readings.read_in[a] == readings.read_in[b])
    blend = np.where(reworded, np.maximum(blend, weights.paraphrase * cosine), blend)
    translated = np.minimum(weights.foreign_slope * cosine + weights.foreign_offset, 1)
    foreign = readings.languages[a] & readings.languages[b] == 0
    scores = np.where(foreign, np.maximum(blend, translated), blend)
    # To an encoder, 3 is much like 8 and left like right.
    scores = np.where(lexicon.opposed(a, b), np.minimum(scores, by_words), scores)
    return Named(
        Candidates(a, b, scores), {"words": by_words, "encoder": cosine}, readings.encoder.name
    )


def _spelled_alike(pool: Pool, lexicon: Lexicon, k: int) -> Candidates:
    vectors, owner = lexicon.spelling[lexicon.phrase], pool.owner[lexicon.concept]
    is_class = pool.kind[lexicon.concept] == Kind.CLASS
    # A name that one ontology uses again and again, such as "other", is sought with its parents'.
    use, counts = np.unique(lexicon.phrase * len(pool.names) + owner, return_counts=True)
    repeated = np.isin(lexicon.phrase, use[counts > _REPEATED] // len(pool.names))
    parents = unit_rows(pool.above[lexicon.concept[repeated]] @ vectors[lexicon.starts[:-1]])
    placed = hstack([vectors[repeated], parents], "csr")

    searches = (is_class, vectors[is_class]), (~is_class, vectors[~is_class]), (repeated, placed)
    found = [lexicon.concept[rows][_search(among, owner[rows], k)] for rows, among in searches]
    return _ordered(pool, *np.concatenate(found, axis=1))


def _search(vectors: csr_array, owner: np.ndarray, k: int) -> np.ndarray:
    """int[2, pairs]: each row with its k nearest of another owner."""
    budget = int(BUDGET * (k / NEIGHBOURS) ** 0.5)
    rows, owners = np.arange(len(owner)), np.unique(owner)
    # With two ontologies, each side gets the whole search budget for the other's names.
    halves = [(rows[owner == side], rows[owner != side]) for side in owners[:2]]
    found = [np.zeros((2, 0), np.int64)]
    for ours, theirs in halves if len(owners) <= 2 else [(rows, rows)]:
        groups = owner[ours], owner[theirs]
        cosines, best = sparse_nearest(
            vectors[ours], vectors[theirs], k, groups=groups, budget=budget
        )
        query, slot = np.nonzero(cosines > _UNLIKE)
        found.append(np.stack([ours[query], theirs[best[query, slot]]]))
    return np.concatenate(found, axis=1)


def _ordered(pool: Pool, a: np.ndarray, b: np.ndarray) -> Candidates:
    """Each pair once, less those of a class and a property."""
    alike = (pool.kind[a] == Kind.CLASS) == (pool.kind[b] == Kind.CLASS)
    a, b = a[alike], b[alike]
    return union(Candidates(np.minimum(a, b), np.maximum(a, b), np.zeros(len(a), np.float32)))


def _settled(pool: Pool, pairs: Candidates) -> np.ndarray:
    """bool[concepts]: those with exactly one equal label in each other ontology."""
    equal = pairs.take(pairs.scores >= _EQUAL)
    ends = pool.seats(equal.sources, equal.targets)
    _, seat, counts = np.unique(np.concatenate(ends), return_inverse=True, return_counts=True)
    alone = (counts[seat] == 1).reshape(2, -1).all(axis=0)
    partners = np.bincount(np.r_[equal.sources[alone], equal.targets[alone]], minlength=len(pool))
    return partners == len(pool.names) - 1
