"""Viterbi through `decode`."""

from collections.abc import Callable
from typing import Any

import numpy as np

from jaxmatch.hardware.workloads.workload import Workload, deviation
from jaxmatch.records.decoding import decode


class Viterbi(Workload):
    unit = "tokens"
    shape = "a sentence of 32 tokens with 13 tags"
    counting = "an addition and a maximum for each transition; scores are read and tags written"
    core_batch, accelerator_batch = 16_381, 262_001

    def __init__(self, batch: int, steps: int = 32, tags: int = 13, ragged: bool = False) -> None:
        super().__init__(batch)
        self.emissions, self.transitions = self.normal(batch, steps, tags), self.normal(tags, tags)
        self.lengths = self.random.integers(1 if ragged else steps, steps + 1, batch)
        self.work = int(self.lengths.sum())
        self.operations, self.traffic = self.work * 2 * tags**2, self.work * 4 * (tags + 1)

    def call(self, rows: int) -> Callable[[], Any]:
        return lambda: decode(self.emissions[:rows], self.transitions, self.lengths[:rows])

    def error(self, answer: Any) -> float:
        """Each path must score as high as the best."""
        found, best = [], []
        for row in self.sample(100):
            tags, emissions = (each[row, : self.lengths[row]] for each in (answer, self.emissions))
            emissions = emissions.astype(np.float64)
            moves = self.transitions[tags[:-1], tags[1:]].sum(dtype=np.float64)
            found.append(emissions[np.arange(len(tags)), tags].sum() + moves)
            scores = emissions[0]
            for emission in emissions[1:]:
                scores = (scores[:, None] + self.transitions).max(0) + emission
            best.append(scores.max())
        return deviation(found, np.array(best))
