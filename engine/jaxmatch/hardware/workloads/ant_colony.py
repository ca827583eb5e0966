"""One iteration of KMACC's ant colony."""

from collections.abc import Callable
from itertools import count
from typing import Any

import numpy as np

from jaxmatch.hardware.workloads.workload import Workload, deviation
from jaxmatch.runtime.tiles import spread
from jaxmatch_kernels.ant_colony import Colony, ColonySettings, iterate, lay_pheromone
from jaxmatch_kernels.k_modes_graph import Neighbours


class AntColony(Workload):
    unit = "concepts"
    shape = "a concept with 50 candidate centres and 32 ants, for one iteration"
    counting = (
        "6 operations a candidate, and a comparison for each ant and candidate; three tables "
        "are read, and the pheromone and the choices written"
    )
    core_batch, cpu_only = 100_001, True
    settings = ColonySettings()

    def __init__(self, batch: int, width: int = 50) -> None:
        super().__init__(batch)
        distances = np.sort(3 * self.random.random((batch, width), np.float32))
        indices = self.random.integers(0, batch, distances.shape, np.int32)
        graph = Neighbours(indices, distances, np.float32(4))
        self.colony = lay_pheromone(graph, indices[:, 1], self.settings)
        self.work, self.operations = batch, batch * width * (6 + self.settings.ants)
        self.traffic = 4 * distances.nbytes + self.colony.choices.nbytes

    def call(self, rows: int) -> Callable[[], Any]:
        """The answer is the colony after one more iteration."""
        colony = Colony(self.colony.pheromone[:rows].copy(), *(x[:rows] for x in self.colony[1:]))
        iterations = count()

        def run() -> Colony:
            iterate(colony, 0, next(iterations), self.settings, spread)
            return colony

        return run

    def error(self, answer: Any) -> float:
        """The first update must follow from the choices, and those from their probabilities."""
        rows, settings = self.sample(4000), self.settings
        before, closeness, attraction = (each[rows].astype(float) for each in self.colony[:3])
        slots = np.arange(before.shape[1])
        visits = (answer.choices[rows, :, None] == slots).sum(1)
        weights = before**settings.alpha * attraction
        chances = (1 - settings.greed) * weights / weights.sum(1, keepdims=True)
        chances += settings.greed * (weights.argmax(1)[:, None] == slots)
        expected = settings.ants * chances.sum(0)
        if (abs(visits.sum(0) - expected) > 6 * np.sqrt(expected) + 3).any():
            return 1.0
        laid = settings.deposit / settings.ants * closeness * visits
        return deviation(answer.pheromone[rows], (1 - settings.evaporation) * before + laid)
