"""Which candidates become matches."""

from typing import Literal, get_args

import numpy as np

from jaxmatch.alignment.candidates import Candidates
from jaxmatch.runtime.errors import InputError

Cardinality = Literal["1:1", "1:n", "n:1", "m:n"]
CARDINALITIES: tuple[str, ...] = get_args(Cardinality)


def check_selection(threshold: float | None, top_k: int | None, cardinality: str = "m:n") -> None:
    """Refuse settings that `select` cannot use, before the long work that comes ahead of it."""
    if threshold is not None and not 0 <= threshold <= 1:
        raise InputError(f"threshold must be from 0 to 1, not {threshold}")
    if top_k is not None and top_k < 1:
        raise InputError(f"top_k must be at least 1, not {top_k}")
    if cardinality not in CARDINALITIES:
        raise InputError(f"cardinality must be one of {', '.join(CARDINALITIES)}")


def select(
    candidates: Candidates,
    cardinality: Cardinality = "1:1",
    threshold: float = 0.0,
    *,
    top_k: int | None = None,
    known: np.ndarray | None = None,
    rejected: np.ndarray | None = None,
) -> np.ndarray:
    """The positions of the chosen candidates, by source and then by falling score.

    Pairs are taken best first, and ties go to the earlier one. In "1:n" a source may have several
    targets but a target only one source. `top_k` takes each source's best, whatever the
    cardinality. `known` and `rejected` are masks: known pairs are all kept, and go first.
    """
    sources, targets, scores = candidates
    known = np.zeros(len(scores), bool) if known is None else known
    allowed = scores >= threshold if rejected is None else (scores >= threshold) & ~rejected
    order = np.flatnonzero(allowed | known)
    order = order[np.lexsort((-scores[order], ~known[order]))]
    if top_k is not None:
        kept = ranks(sources[order]) < top_k
    elif cardinality == "1:1":
        kept = _greedy(sources[order], targets[order], known[order])
    elif cardinality == "m:n":
        kept = np.ones(len(order), bool)
    else:
        kept = ranks((targets if cardinality == "1:n" else sources)[order]) == 0
    chosen = order[kept | known[order]]
    return chosen[np.argsort(sources[chosen], kind="stable")]


def ranks(groups: np.ndarray) -> np.ndarray:
    """For each element, how many of the same group stand before it."""
    order = np.argsort(groups, kind="stable")
    counted = np.empty(len(groups), np.int64)
    counted[order] = np.arange(len(groups)) - np.searchsorted(groups[order], groups[order])
    return counted


def _greedy(sources: np.ndarray, targets: np.ndarray, known: np.ndarray) -> np.ndarray:
    kept = known.copy()
    used_sources, used_targets = set(sources[known].tolist()), set(targets[known].tolist())
    for place, (source, target) in enumerate(zip(sources.tolist(), targets.tolist(), strict=True)):
        if source not in used_sources and target not in used_targets:
            kept[place] = True
            used_sources.add(source)
            used_targets.add(target)
    return kept
