"""Exact top k through `nearest`, at the widths of ComplEx and of sentence vectors."""

from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

from jaxmatch.alignment.search import nearest
from jaxmatch.hardware.workloads.workload import Workload, deviation
from jaxmatch.runtime.tiles import slices


class _Search(Workload):
    unit = "pairs"
    counting = "2 operations an element of each pair; queries, items and results move once"
    core_batch, accelerator_batch = 1000, 65_001
    width: ClassVar[int]

    def __init__(self, batch: int, items: int = 65_000, k: int = 10) -> None:
        super().__init__(batch)
        self.queries, self.items = self.normal(batch, self.width), self.normal(items, self.width)
        self.k, self.work, self.operations = k, batch * items, 2 * batch * items * self.width
        self.traffic = self.queries.nbytes + self.items.nbytes + 12 * batch * k

    def call(self, rows: int) -> Callable[[], Any]:
        return lambda: nearest(self.queries[:rows], self.items, self.k)

    def error(self, answer: Any) -> float:
        rows = self.sample(16)
        scores, indices = (each[rows] for each in answer)
        queries, parts = self.queries[rows].astype(np.float64), slices(len(self.items), 4096)
        every = np.hstack([queries @ self.items[part].T for part in parts])
        best = -np.sort(-every)[:, : self.k]
        return deviation([scores, np.take_along_axis(every, indices, 1)], best)


class NarrowSearch(_Search):
    shape = "a query's top 10 of 65,000 items of width 40"
    width = 40


class WideSearch(_Search):
    shape = "a query's top 10 of 65,000 items of width 384"
    width = 384
