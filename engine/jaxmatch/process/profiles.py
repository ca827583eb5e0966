"""What matching needs to know about one model, worked out once however many it meets."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from jaxmatch.labels.encoder import Encoder
from jaxmatch.labels.normalise import normalise, readable, stems
from jaxmatch.process.flow import Flow, walk
from jaxmatch.process.model import ProcessModel
from jaxmatch.process.reduction import structure_tree
from jaxmatch.process.tree import triples

FARTHEST = 12
DENSE_ACTIVITIES = 200


@dataclass(frozen=True)
class Profile:
    """Every list and array has a row for each activity."""

    model: ProcessModel
    meanings: np.ndarray | None
    """The encoder's vectors of the activities' labels, and then those of their lanes."""

    def __len__(self) -> int:
        return len(self.model.activities)

    @cached_property
    def labels(self) -> list[str]:
        return [normalise(each.label) or each.label for each in self.model.activities]

    @cached_property
    def stems(self) -> list[list[str]]:
        return [stems(label) for label in self.labels]

    @cached_property
    def lanes(self) -> list[str]:
        return [normalise(each.lane) for each in self.model.activities]

    @cached_property
    def positions(self) -> np.ndarray:
        """From 0 to 1: the share that come before it, of the activities on paths through it."""
        later = self._reached(beyond=True)
        before, after = later.sum(0), later.sum(1)
        return ((before + 0.5) / (before + after + 1)).astype(np.float32)

    @cached_property
    def distances(self) -> np.ndarray:
        """Steps along the flow between two activities, either way. Branches are a step apart."""
        reached = following = self._reached(beyond=False).astype(np.float32)
        step: Any = following
        if len(self) > DENSE_ACTIVITIES:
            from scipy.sparse import csr_array

            step = csr_array(following)
        distances = np.full(step.shape, np.inf, np.float32)
        for count in range(1, FARTHEST + 1):
            distances[(reached > 0) & np.isinf(distances)] = count
            reached = np.minimum(step @ reached, 1)
        distances = np.minimum(distances, distances.T)
        distances[(step @ following.T + step.T @ following > 0) & np.isinf(distances)] = 1
        np.fill_diagonal(distances, np.inf)
        return distances

    @cached_property
    def neighbours(self) -> np.ndarray:
        """Weights on the activities around each, which fall with distance and sum to one."""
        weights = np.exp(-self.distances)
        return weights / np.maximum(weights.sum(1, keepdims=True), 1e-9)

    @cached_property
    def triples(self) -> np.ndarray:
        return triples(structure_tree(self.model), len(self))

    @cached_property
    def _flow(self) -> Flow:
        return walk(len(self.model.nodes), self.model.arcs(self.model.flows))

    def _reached(self, beyond: bool) -> np.ndarray:
        """Which activities follow each one: the next ones only, or also those `beyond` them."""
        places = [self.model.places[each.id] for each in self.model.activities]
        bits = {node: 1 << number for number, node in enumerate(places)}
        ahead = [0] * len(self.model.nodes)
        for node in reversed(self._flow.order):
            for successor in self._flow.forward[node]:
                bit = bits.get(successor, 0)
                ahead[node] |= bit | (ahead[successor] if beyond or not bit else 0)
        width = len(places) // 8 + 1
        packed = b"".join(ahead[node].to_bytes(width, "little") for node in places)
        rows = np.frombuffer(packed, np.uint8).reshape(-1, width)
        return np.unpackbits(rows, axis=1, count=len(places), bitorder="little")


def profile_models(models: Sequence[ProcessModel], encoder: Encoder | None) -> list[Profile]:
    if encoder is None:
        return [Profile(model, None) for model in models]
    texts = [
        [readable(text) for field in ("label", "lane") for text in _column(model, field)]
        for model in models
    ]
    vectors = encoder.encode([text for each in texts for text in each])
    ends = np.cumsum([len(each) for each in texts])
    return list(map(Profile, models, np.split(vectors, ends[:-1])))


def _column(model: ProcessModel, field: str) -> list[str]:
    return [getattr(activity, field) for activity in model.activities]
