"""What every workload states."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

from jaxmatch.runtime.devices import cores, on_cpu


class Workload(ABC):
    """A batch of independent rows for one kernel. Inputs are attributes, for peers to use too."""

    unit: ClassVar[str]
    shape: ClassVar[str]
    """One row of the batch, in words."""
    counting: ClassVar[str]
    """How `operations` and `traffic` are counted."""
    core_batch: ClassVar[int]
    accelerator_batch: ClassVar[int]
    """The rows that keep one core, or one GPU or TPU, busy. Neither is a multiple of a tile."""
    tolerance: ClassVar[float] = 1e-4
    cpu_only: ClassVar[bool] = False

    work: int
    """`unit`s in the whole batch."""
    operations: float
    """The arithmetic that the plain algorithm needs for the whole batch."""
    traffic: float
    """The bytes that must cross the memory bus: every input, weight and output once."""

    def __init__(self, batch: int) -> None:
        self.batch, self.random = batch, np.random.default_rng(0)

    @classmethod
    def full_batch(cls) -> int:
        return cls.core_batch * cores() if cls.cpu_only or on_cpu() else cls.accelerator_batch

    @abstractmethod
    def call(self, rows: int) -> Callable[[], Any]:
        """The function to time on the first `rows`. It returns when its answer is there."""

    @abstractmethod
    def error(self, answer: Any) -> float:
        """How far the answer for the whole batch is from a plain reference's."""

    def normal(self, *shape: int) -> np.ndarray:
        return self.random.standard_normal(shape, np.float32)

    def sample(self, count: int) -> np.ndarray:
        """Rows to check, evenly spread from the first to the last."""
        return np.unique(np.linspace(0, self.batch - 1, count).round().astype(int))


def deviation(found: Any, expected: np.ndarray) -> float:
    """The largest difference, as a share of the largest expected value."""
    return float(np.abs(np.asarray(found) - expected).max() / np.abs(expected).max())
