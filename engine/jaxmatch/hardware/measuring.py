"""One measurement in a process of its own, so that compile time and peak memory are its alone.

The arguments come as JSON on the command line. The process says when it is ready, waits for a line
of input, which is its turn to be timed, and then gives its result.
"""

import json
import math
import resource
import sys
from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any

from jaxmatch.hardware import workloads
from jaxmatch.hardware.results import Kernel, Point
from jaxmatch.hardware.suite import MARK
from jaxmatch.hardware.timing import Effort, clock, quartiles
from jaxmatch.hardware.workloads.workload import Workload
from jaxmatch.runtime.devices import devices, on_cpu, using
from jaxmatch.runtime.errors import InputError


def measure_kernel(
    name: str, effort: Effort, scale: float = 1.0, wait: Callable[[], None] = lambda: None
) -> Kernel:
    """Check a workload's answer and, if it is right, time it once `wait` has returned."""
    kind = getattr(workloads, workloads.WORKLOADS[name][1])
    workload: Workload = kind(max(1, round(kind.full_batch() * scale)))
    run = workload.call(workload.batch)
    first, answer = clock(run)
    error = workload.error(answer)
    del answer
    kernel = Kernel(
        name=name,
        unit=f"{workload.unit}/s",
        correct=error <= workload.tolerance,
        error=error if math.isfinite(error) else None,
        device="cpu" if workload.cpu_only or on_cpu() else devices()[0].platform,
        shape=workload.shape,
        counting=workload.counting,
        batch=workload.batch,
        work=workload.work,
        operations=workload.operations,
        bytes=workload.traffic,
    )
    wait()
    if not kernel.correct:
        return kernel
    fast, median, slow = quartiles(run, effort.seconds, effort.rounds)
    memory = _peak_bytes(kernel.device)
    curve = [*_smaller_batches(workload, effort), Point(workload.batch, workload.work / median)]
    return replace(
        kernel,
        throughput=workload.work / median,
        throughput_low=workload.work / slow,
        throughput_high=workload.work / fast,
        latency_seconds=workload.work / workload.batch / curve[0].throughput,
        compile_seconds=max(first - median, 0),
        peak_memory_bytes=memory,
        curve=tuple(curve),
    )


def _smaller_batches(workload: Workload, effort: Effort) -> list[Point]:
    points, rows = [], 1
    while rows == 1 < workload.batch or rows * 2 <= workload.batch:
        run = workload.call(rows)
        run()
        median = quartiles(run, effort.seconds / 8, effort.rounds // 2 + 1)[1]
        points.append(Point(rows, workload.work / workload.batch * rows / median))
        rows *= effort.step
    return points


def _peak_bytes(device: str) -> int:
    """An accelerator's own peak, or the process's, with its inputs, libraries and compiler."""
    if device != "cpu":
        return devices()[0].memory_stats()["peak_bytes_in_use"]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak if sys.platform == "darwin" else peak * 1024


def _measure(name: str | None, device: str | None, effort: list[Any], scale: float) -> Any:
    with using(device):
        # The ceilings are one device's, so the work is too.
        several = not on_cpu() and len(devices()) > 1
        with using(f"{devices()[0].platform}:0" if several else None):
            if name:
                return measure_kernel(name, Effort(*effort), scale, _wait)
            from jaxmatch.hardware.ceilings import measure_ceilings

            _wait()
            return measure_ceilings(Effort(*effort), scale)


def _wait() -> None:
    _say({})
    input()


def _say(message: dict[str, Any]) -> None:
    print(f"\n{MARK}{json.dumps(message)}", flush=True)


if __name__ == "__main__":
    try:
        _say(asdict(_measure(*json.loads(sys.argv[1]))))
    except InputError as refusal:
        _say({"refused": str(refusal)})
