"""Repeated timing of one call."""

import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np


class Effort(NamedTuple):
    """How long a figure is timed for, and the factor between the batch sizes that are tried."""

    seconds: float
    rounds: int
    step: int


QUICK, THOROUGH = Effort(0.4, 3, 64), Effort(3.0, 9, 4)


def clock(function: Callable[[], Any]) -> tuple[float, Any]:
    """The seconds that a call took, and its result."""
    start = time.perf_counter()
    result = function()
    return time.perf_counter() - start, result


def quartiles(function: Callable[[], Any], seconds: float, rounds: int) -> list[float]:
    """The quartiles of a warm call's seconds, over at least `rounds` calls and `seconds`."""
    times: list[float] = []
    end = time.perf_counter() + seconds
    while len(times) < rounds or time.perf_counter() < end:
        times.append(clock(function)[0])
    return np.percentile(times, [25, 50, 75]).tolist()
