"""Runs side by side: each later run against the first."""

from collections.abc import Mapping
from typing import NamedTuple

from jaxmatch.hardware.results import Kernel, Results

TOLERANCE = 0.1
"""Separate runs on an idle machine differ by more than the calls within one do."""


class Change(NamedTuple):
    kernel: str
    run: str
    ratio: float | None
    verdict: str
    """faster, same or slower; wrong or missing in this run; new, if the first has no figure."""

    @property
    def regression(self) -> bool:
        return self.verdict in ("slower", "wrong", "missing")


def changes(runs: Mapping[str, Results], tolerance: float = TOLERANCE) -> list[Change]:
    """A kernel has changed when more than `tolerance` lies between the two runs' quartiles."""
    (_, first), *later = ((run, by_name(results)) for run, results in runs.items())
    return [
        Change(name, run, *_judge(first.get(name), kernels.get(name), tolerance))
        for run, kernels in later
        for name in first | kernels
    ]


def by_name(results: Results) -> dict[str, Kernel]:
    return {kernel.name: kernel for kernel in results.kernels}


def _judge(old: Kernel | None, new: Kernel | None, tolerance: float) -> tuple[float | None, str]:
    if new is None or not new.correct:
        return None, "wrong" if new else "missing"
    if old is None or not old.correct:
        return None, "new"
    slower = new.throughput_high < old.throughput_low * (1 - tolerance)
    faster = old.throughput_high < new.throughput_low * (1 - tolerance)
    return new.throughput / old.throughput, "slower" if slower else "faster" if faster else "same"
