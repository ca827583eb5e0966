"""ComplEx scoring and pooling: raw kernels that stream arrays which are already on the device."""

from collections.abc import Callable
from typing import Any

import jax
import numpy as np

from jaxmatch.hardware.workloads.workload import Workload, deviation
from jaxmatch_kernels import pooling, triples

WIDTH = 40


def as_complex(vectors: np.ndarray) -> np.ndarray:
    real, imaginary = np.split(vectors.astype(np.float64), 2, -1)
    return real + 1j * imaginary


def plain_pool(subject: np.ndarray, relation: int, target: np.ndarray) -> np.ndarray:
    if relation in (pooling.SEQUENCE, pooling.LOOP):
        return target - subject
    return (subject + target) / 2 if relation == pooling.PARALLEL else np.maximum(subject, target)


def overwriting(kernel: Callable[..., Any], *inputs: np.ndarray) -> Callable[[], Any]:
    """A call of `kernel` that reuses its output's memory, as it would inside a larger program."""
    placed = jax.device_put(inputs)
    compiled = jax.jit(lambda _, *given: kernel(*given), donate_argnums=0, keep_unused=True)
    out = jax.numpy.empty_like(jax.eval_shape(kernel, *placed))

    def run() -> Any:
        nonlocal out
        out = compiled(out, *placed)
        return out.block_until_ready()

    return run


class ComplexScoring(Workload):
    unit = "triples"
    shape = "a triple of complex dimension 20"
    counting = "10 operations a complex dimension; three vectors read and a score written"
    core_batch, accelerator_batch = 250_001, 4_000_001

    def __init__(self, batch: int) -> None:
        super().__init__(batch)
        self.inputs = [self.normal(batch, WIDTH) for _ in range(3)]
        self.work, self.operations = batch, batch * 5 * WIDTH
        self.traffic = batch * 4 * (3 * WIDTH + 1)

    def call(self, rows: int) -> Callable[[], Any]:
        return overwriting(triples.score, *(each[:rows] for each in self.inputs))

    def error(self, answer: Any) -> float:
        rows = self.sample(1000)
        subjects, relations, objects = (as_complex(each[rows]) for each in self.inputs)
        expected = (relations * subjects * objects.conj()).sum(-1).real
        return deviation(np.asarray(answer)[rows], expected)


class Pooling(Workload):
    unit = "triples"
    shape = "a triple of width 40, under one of the three rules"
    counting = "3 operations an element; two vectors and a relation read, and a vector written"
    core_batch, accelerator_batch = 250_001, 4_000_001

    def __init__(self, batch: int) -> None:
        super().__init__(batch)
        relations = self.random.integers(pooling.RELATIONS, size=batch, dtype=np.int32)
        self.inputs = [self.normal(batch, WIDTH), relations, self.normal(batch, WIDTH)]
        self.work, self.operations = batch, batch * 3 * WIDTH
        self.traffic = batch * 4 * (3 * WIDTH + 1)

    def call(self, rows: int) -> Callable[[], Any]:
        return overwriting(pooling.pool, *(each[:rows] for each in self.inputs))

    def error(self, answer: Any) -> float:
        rows = self.sample(1000)
        expected = list(map(plain_pool, *(each[rows].astype(float) for each in self.inputs)))
        return deviation(np.asarray(answer)[rows], np.array(expected))
