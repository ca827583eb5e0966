"""Alternating training of pairs of process models."""

from collections.abc import Callable
from typing import Any

import jax
import numpy as np

from jaxmatch.hardware.workloads.triples import as_complex, plain_pool
from jaxmatch.hardware.workloads.workload import Workload, deviation
from jaxmatch.process import learning
from jaxmatch.process.settings import Training
from jaxmatch_kernels.alternating import ModelPair, Vectors
from jaxmatch_kernels.pooling import LOOP, PARALLEL, RELATIONS, SEQUENCE

ACTIVITIES, ANCHORS, KIND = 32, 16, "translation"


class Alternating(Workload):
    unit = "pairs"
    shape = "two models of 32 activities, 16 known pairs, complex dimension 20, 100 epochs"
    counting = (
        "an epoch takes 41 operations an element of each triple's vector, and 12 a parameter in "
        "each Adam step; the negatives are read and the vectors written"
    )
    core_batch, accelerator_batch = 127, 4095
    tolerance = 1e-3

    def __init__(self, batch: int, dimension: int = 20) -> None:
        super().__init__(batch)
        self.training = Training(dimension=dimension, epochs=100)
        shuffled = self.random.random((batch, ACTIVITIES, 2)).argsort(1).astype(np.int32)
        parts = (
            np.array([[self._tree(), self._tree()] for _ in range(batch)], np.int32),
            np.full((batch, 2), ACTIVITIES, np.int32),
            shuffled[:, :ANCHORS].copy(),
            np.ones((batch, ANCHORS), np.float32),
        )
        self.pairs = ModelPair._make(parts)
        triples, vectors = 2 * (ACTIVITIES - 1), 2 * ACTIVITIES + RELATIONS + 1
        epoch = 2 * dimension * (41 * triples + 12 * (vectors + 2 * ACTIVITIES))
        self.work, self.operations = batch, batch * self.training.epochs * epoch
        self.traffic = batch * 4 * (self.training.epochs * triples * 3 + vectors * 2 * dimension)

    def _tree(self) -> list[tuple[int, int, int]]:
        free, triples = self.random.permutation(ACTIVITIES).tolist(), []
        for place, relation in self.random.random((ACTIVITIES - 1, 2)).tolist():
            at = int(place * (len(free) - 1))
            triples.append((free[at], int(relation * 3), free[at + 1]))
            free[at : at + 2] = [ACTIVITIES + len(triples) - 1]
        return triples

    def call(self, rows: int) -> Callable[[], Any]:
        pairs = ModelPair(*(each[:rows] for each in self.pairs))
        return lambda: learning.learn(pairs, KIND, self.training, 0)

    def problem(self, row: int) -> tuple[Vectors, ModelPair, np.ndarray]:
        """One pair's start, the pair, and its negatives: the arguments of `alternating.fit`."""
        pair = ModelPair(*(each[row : row + 1] for each in self.pairs))
        start, negatives = learning.draws(pair, KIND, self.training, 0)
        return start, jax.tree.map(lambda each: each[0], pair), negatives[0]

    def error(self, answer: Any) -> float:
        # Rounding can tip a maximum the other way, and send a pair on another path. Few take one.
        errors = [
            deviation(answer.activities[row], plain_fit(*self.problem(row), self.training))
            for row in self.sample(3)
        ]
        return float(np.median(errors)) if np.isfinite(answer.activities).all() else np.nan


def plain_fit(
    start: Vectors, pair: ModelPair, negatives: np.ndarray, training: Training
) -> np.ndarray:
    """The activities' vectors after training a translation, in float64."""
    activities, relations, shift = (np.array(each, np.float64) for each in start)
    moments: dict[str, Any] = {}

    def adam(name: str, values: np.ndarray, slope: np.ndarray, rate: float) -> None:
        steps, mean, square = moments.get(name, (0, 0, 0))
        steps, mean, square = steps + 1, 0.9 * mean + 0.1 * slope, 0.999 * square + slope**2 / 1000
        moments[name] = steps, mean, square
        values -= rate * mean / (1 - 0.9**steps) / (np.sqrt(square / (1 - 0.999**steps)) + 1e-8)

    for drawn in negatives:
        slopes = [
            _structure_slopes(leaves, relations, triples, wrong)
            for leaves, triples, wrong in zip(activities, pair.triples, drawn, strict=True)
        ]
        of_leaves, of_relations = map(np.array, zip(*slopes, strict=True))
        rate, decay = training.learning_rate, 2 * training.decay
        adam("activities", activities, of_leaves + decay * activities, rate)
        adam("relations", relations, of_relations.sum(0) + decay * relations, rate)
        sources, targets = pair.anchors.T
        gaps = activities[0, sources] + shift - activities[1, targets]
        gaps /= np.sqrt((gaps**2).sum(1, keepdims=True) + 1e-12)
        of_leaves = np.zeros_like(activities)
        of_leaves[0, sources], of_leaves[1, targets] = gaps, -gaps
        adam("anchors", activities, of_leaves, rate * training.alpha)
        adam("shift", shift, gaps.sum(0), rate * training.alpha)
    return activities


def _structure_slopes(
    leaves: np.ndarray, relations: np.ndarray, triples: Any, negatives: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The gradients of one model's logistic loss."""
    nodes = list(leaves)
    for subject, relation, target in triples.tolist():
        nodes.append(plain_pool(nodes[subject], relation, nodes[target]))
    subjects, kinds, targets = np.vstack([triples, *negatives]).T
    entities, w = as_complex(np.array(nodes)), as_complex(relations)[kinds]
    s, o = entities[subjects], entities[targets]
    signs = np.where(np.arange(len(s)) < len(triples), 1, -1)[:, None]
    slope = -signs / (1 + np.exp(signs * (w * s * o.conj()).real.sum(1, keepdims=True)))
    totals, of_relations = np.zeros_like(nodes), np.zeros_like(relations)
    for into, rows, part in (
        (totals, subjects, w.conj() * o),
        (totals, targets, w * s),
        (of_relations, kinds, s.conj() * o),
    ):
        np.add.at(into, rows, slope * np.hstack([part.real, part.imag]))
    for node, (subject, relation, target) in list(enumerate(triples.tolist(), len(leaves)))[::-1]:
        share = 0.5 if relation == PARALLEL else nodes[subject] >= nodes[target]
        ordered = relation in (SEQUENCE, LOOP)
        totals[subject] += (-1 if ordered else share) * totals[node]
        totals[target] += (1 if ordered else 1 - share) * totals[node]
    return totals[: len(leaves)], of_relations
