"""What a run measured, and its JSON file."""

import json
import math
from dataclasses import asdict, dataclass, fields, is_dataclass
from types import UnionType
from typing import Any, get_args, get_origin

from jaxmatch.runtime.atomic import atomic_output
from jaxmatch.runtime.errors import InputError, StrPath
from jaxmatch.runtime.text import read_bytes

FORMAT = 1


@dataclass(frozen=True)
class Ceilings:
    """A device's measured float32 operations a second, and bytes a second."""

    device: str
    kind: str
    matmul: float
    bandwidth: float


@dataclass(frozen=True)
class Point:
    batch: int
    throughput: float


@dataclass(frozen=True)
class Kernel:
    """One workload's figures. A kernel with a wrong answer is not timed, and has zeros."""

    name: str
    unit: str
    correct: bool
    error: float | None
    device: str
    shape: str
    counting: str
    batch: int
    work: int
    operations: float
    bytes: float
    throughput: float = 0
    throughput_low: float = 0
    throughput_high: float = 0
    latency_seconds: float = 0
    compile_seconds: float = 0
    peak_memory_bytes: int = 0
    curve: tuple[Point, ...] = ()
    bound: str = ""
    """The ceiling that the kernel is nearer to: matmul or bandwidth."""
    share: float = 0
    """The share of that ceiling which it reaches."""

    @property
    def operations_per_second(self) -> float:
        return self.operations * self.throughput / self.work

    @property
    def spread(self) -> float:
        """Half the distance between the quartiles, as a share of the median."""
        return (self.throughput_high - self.throughput_low) / 2 / self.throughput


@dataclass(frozen=True)
class Machine:
    processor: str
    cores: int
    memory_bytes: int
    system: str


@dataclass(frozen=True)
class Results:
    date: str
    quick: bool
    hardware: Machine
    versions: dict[str, str]
    ceilings: tuple[Ceilings, ...]
    """The chosen device's, then the CPU's if that is another."""
    kernels: tuple[Kernel, ...]

    def save(self, path: StrPath) -> None:
        with atomic_output(path) as scratch:
            scratch.write_text(json.dumps({"format": FORMAT} | asdict(self), indent=1) + "\n")

    @classmethod
    def load(cls, path: StrPath) -> "Results":
        data = read_bytes(path, limit=16 << 20)
        try:
            stored = json.loads(data)
            if restore(int, stored["format"], "format") > FORMAT:
                raise ValueError(f"its format, {stored['format']}, is newer; upgrade jaxmatch")
            results = restore(cls, stored)
            _check(results)
        except (ValueError, TypeError, KeyError, RecursionError) as error:
            cause = f"{error} is missing" if isinstance(error, KeyError) else error
            raise InputError(f"{path}: not a result of `jaxmatch bench -o`: {cause}") from error
        return results


def restore(kind: Any, value: Any, name: str = "the file") -> Any:
    """A value of the annotated `kind` from its JSON. Every number must be finite, from 0 up."""
    if isinstance(kind, UnionType):
        return None if value is None else restore(get_args(kind)[0], value, name)
    if is_dataclass(kind) and isinstance(kind, type) and isinstance(value, dict):
        return kind(*(restore(each.type, value[each.name], each.name) for each in fields(kind)))
    if get_origin(kind) is tuple and isinstance(value, list):
        return tuple(restore(get_args(kind)[0], each, name) for each in value)
    if kind in (int, float):
        if isinstance(value, int | float) and 0 <= value < 1e30:
            return kind(value)
    elif isinstance(value, get_origin(kind) or kind):
        return value
    raise TypeError(f"{name} cannot be {value!r:.40}")


def _check(results: Results) -> None:
    """Figures that are divided by, or drawn on a logarithmic axis, must be above zero."""
    if not results.ceilings or not results.kernels:
        raise ValueError("it holds no measurement")
    figures = [figure for each in results.ceilings for figure in (each.matmul, each.bandwidth)]
    for kernel in (each for each in results.kernels if each.correct):
        figures += [kernel.work, kernel.operations, kernel.bytes, kernel.throughput]
        figures += [len(kernel.curve), *(min(each.batch, each.throughput) for each in kernel.curve)]
    if math.isclose(min(figures), 0, abs_tol=1e-30):
        raise ValueError("a count or a rate is zero")
