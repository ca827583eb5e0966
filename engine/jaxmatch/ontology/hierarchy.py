"""Hierarchies as the taxonomy kernel wants them: joined at equal concepts, and free of cycles."""

from typing import Any

import numpy as np
from scipy.sparse.csgraph import connected_components

from jaxmatch.ontology.pool import Pool, relation
from jaxmatch.runtime.errors import InputError
from jaxmatch.runtime.tiles import map_tiles


class Hierarchy:
    """A pool's taxonomy, in which concepts of one `group`, or on one cycle, are a single node."""

    def __init__(self, pool: Pool, group: np.ndarray | None = None) -> None:
        from jaxmatch_kernels.taxonomy_index import build_taxonomy

        group = np.arange(len(pool)) if group is None else group
        child, parent = (group[ends] for ends in pool.parents.nonzero())
        size, node = connected_components(relation(child, parent, len(pool)), connection="strong")
        self._node = node[group].astype(np.int32)
        apart = node[child] != node[parent]
        # A group leaves the nodes of its other members empty; they count for next to nothing.
        counts = np.where(np.bincount(self._node, minlength=size) > 0, 1, 1e-9)
        try:
            self._taxonomy = build_taxonomy(size, node[child[apart]], node[parent[apart]], counts)
        except ValueError as error:
            raise InputError(f"{' and '.join(pool.names)}: {error}") from error

    def similarities(self, a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Lin's information-content similarity and Wu and Palmer's, for pairs of concepts."""
        tile = max(16, (1 << 20) // self._taxonomy.entries.shape[1] ** 2)
        rows = self._node[a], self._node[b]
        return map_tiles(_both, rows, self._taxonomy, tile=min(tile, 8192))


def _both(a: Any, b: Any, taxonomy: Any) -> tuple[Any, Any]:
    from jaxmatch_kernels.taxonomy import content_similarity, distance_similarity

    return content_similarity(taxonomy, a, b), distance_similarity(taxonomy, a, b)
