"""The ways in which a graph becomes a bag of patterns. None depends on the order of its nodes."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from jaxmatch.graphs.bags import BagIndex, Bags
from jaxmatch.graphs.collection import EDGE_PREFIX, WEIGHT, Graphs, Labels
from jaxmatch.graphs.settings import check_count
from jaxmatch.runtime.errors import InputError
from jaxmatch.runtime.progress import note
from jaxmatch.runtime.tiles import spread
from jaxmatch_kernels import graph_shape, weisfeiler_lehman
from jaxmatch_kernels.radial_machine import moments, standardise

STRUCTURE = ("neighbourhoods", "subtrees", "paths", "paths by degree", "paths by neighbourhood")
ATTRIBUTES = "attributes"
TILE_NODES = 8192
LONGEST_PATH = 12
PATH_HORIZON = 2048
FINE_HORIZON = 256
"""Nearly every fine path is distinct, so this bounds a large graph's tokens for each node."""
GRIDS = 32
GRID_WIDTH = 0.25
"""The scale of a grid's cells, in deviations, for each attribute that there is."""


def node_colours(graphs: Graphs, rounds: int) -> np.ndarray:
    labels = graphs.node_labels.hashes(), graphs.edge_labels.hashes()
    return weisfeiler_lehman.colours(graphs.starts, graphs.neighbours, *labels, int(rounds))


class Views(NamedTuple):
    """What must be remembered of the training graphs to see later ones in the same way."""

    rounds: int
    fine: bool
    """Whether paths are also told apart by the degrees and neighbourhoods of their ends."""
    labels: np.ndarray
    """The hashes of the node and edge labels seen."""
    attribute_names: tuple[str, ...]
    mean: np.ndarray
    scale: np.ndarray
    widths: np.ndarray
    shifts: np.ndarray

    @classmethod
    def of(cls, graphs: Graphs, rounds: int, fine: bool = False) -> "Views":
        check_count("rounds", rounds, 1)
        if not len(graphs):
            raise InputError("there are no graphs to learn from")
        mean, scale = moments(graphs.attributes)
        used = np.flatnonzero(scale)
        random, shape = np.random.default_rng(0), (GRIDS, len(used))
        return cls(
            rounds,
            fine,
            np.union1d(graphs.node_labels.hashes(), graphs.edge_labels.hashes()),
            tuple(graphs.attribute_names[column] for column in used),
            mean[used],
            scale[used],
            random.gamma(2, GRID_WIDTH * len(used), shape),
            random.random(shape),
        )

    def check(self, graphs: Graphs) -> None:
        """Refuse graphs that lack the attributes, and remark on unfamiliar labels."""
        for name in self.attribute_names:
            optional = name == EDGE_PREFIX + WEIGHT or (
                name.startswith(EDGE_PREFIX) and not len(graphs.neighbours)
            )
            if name not in graphs.attribute_names and graphs.offsets[-1] and not optional:
                has = ", ".join(graphs.attribute_names[:20]) or "none"
                raise InputError(
                    f"the training graphs had the attribute {name!r}, but these have {has}"
                )
        used = sorted(graphs.node_labels.used() | graphs.edge_labels.used())
        known = np.isin(Labels(np.arange(len(used)), used).hashes(), self.labels)
        if strange := [repr(used[place]) for place in np.flatnonzero(~known)[:8]]:
            note(
                f"labels that the training graphs lack, and so match nothing: {', '.join(strange)}"
            )

    def bags(self, graphs: Graphs) -> dict[str, Bags]:
        """The bags by view, for a tile of graphs."""
        colours = node_colours(graphs, self.rounds)
        labels = np.ascontiguousarray(colours[:, 0])
        adjacency = graphs.offsets, graphs.starts, graphs.neighbours

        def paths(ends: np.ndarray, horizon: int) -> Bags:
            return Bags(*graph_shape.shortest_paths(*adjacency, ends, LONGEST_PATH, horizon))

        bags = {
            "neighbourhoods": Bags.of_nodes(graphs.offsets, colours[:, :2]),
            "subtrees": Bags.of_nodes(graphs.offsets, colours),
            "paths": paths(labels, PATH_HORIZON),
        }
        if self.fine:
            bags["paths by degree"] = paths(labels + graphs.degrees.view(np.uint64), FINE_HORIZON)
            bags["paths by neighbourhood"] = paths(colours[:, 1].copy(), FINE_HORIZON)
        if self.attribute_names:
            values = standardise(self.mean, self.scale, graphs.columns(self.attribute_names))
            cells = weisfeiler_lehman.grid_cells(values, labels, self.widths, self.shifts)
            bags[ATTRIBUTES] = Bags.of_nodes(graphs.offsets, cells)
        return bags

    def all_bags(self, graphs: Graphs) -> dict[str, Bags]:
        """`bags` for any number of graphs, on every core."""
        tiles = list(spread(lambda part: self.bags(graphs[part]), graphs.parts(TILE_NODES)))
        return {view: Bags.stack([tile[view] for tile in tiles]) for view in tiles[0]}

    def is_sound(self) -> bool:
        return self.rounds > 0 and self.widths.shape == self.shifts.shape == (GRIDS, len(self.mean))


def similarity(
    indexes: Mapping[str, BagIndex], bags: Mapping[str, Bags], graphs: slice
) -> np.ndarray:
    """float32[graphs, items]: the mean of the indexed views' similarities."""
    first, *others = indexes
    total = indexes[first].similarity(bags[first].take(graphs))
    for view in others:
        total += indexes[view].similarity(bags[view].take(graphs))
    total /= len(indexes)
    return total


def queries_at_once(items: int) -> int:
    """How many rows of similarities stay in a core's cache."""
    return max((1 << 17) // items, 1)
