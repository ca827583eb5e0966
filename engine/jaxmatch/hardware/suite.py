"""`jaxmatch bench`: the ceilings, then each workload, each in a fresh process.

This process never starts JAX, so it holds no accelerator while the others measure it.
"""

import json
import os
import platform
import subprocess
import sys
from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC, datetime
from importlib.metadata import version
from tempfile import TemporaryDirectory
from typing import Any

from llvmlite.binding import get_host_cpu_name

from jaxmatch.hardware.results import Ceilings, Kernel, Machine, Results, restore
from jaxmatch.hardware.timing import QUICK, THOROUGH
from jaxmatch.hardware.workloads import WORKLOADS
from jaxmatch.runtime.devices import cores
from jaxmatch.runtime.errors import InputError
from jaxmatch.runtime.progress import progress

PACKAGES = ("jaxmatch", "jax", "jaxlib", "numba", "numpy", "scikit-learn")


def run_benchmarks(
    kernels: Iterable[str] = (),
    *,
    quick: bool = False,
    scale: float = 1.0,
    device: str | None = None,
) -> Results:
    """Check and time the named kernels, or all, with `scale` times the usual batches."""
    names = list(dict.fromkeys(kernels)) or list(WORKLOADS)
    for name in set(names) - set(WORKLOADS):
        raise InputError(f"no kernel {name!r}; there are {', '.join(WORKLOADS)}")
    if not 0 < scale <= 100:
        raise InputError(f"scale must be above 0 and at most 100, not {scale}")
    settings = QUICK if quick else THOROUGH, scale
    ceilings: dict[str, Ceilings] = {}
    measured = []
    with progress("Benchmarking", len(names)) as advance:
        chosen = _in_new_process(Ceilings, None, device, *settings)
        ceilings[chosen.device] = chosen
        for name in names:
            kernel = _in_new_process(Kernel, name, device, *settings)
            if kernel.device not in ceilings:
                ceilings[kernel.device] = _in_new_process(Ceilings, None, kernel.device, *settings)
            measured.append(against(kernel, ceilings[kernel.device]))
            advance()
    return Results(
        date=datetime.now(UTC).isoformat(timespec="seconds"),
        quick=quick,
        hardware=Machine(
            processor=f"{platform.machine()} {get_host_cpu_name()}",
            cores=cores(),
            memory_bytes=os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"),
            system=platform.platform(),
        ),
        versions={"python": platform.python_version()} | {each: version(each) for each in PACKAGES},
        ceilings=tuple(ceilings.values()),
        kernels=tuple(measured),
    )


def against(kernel: Kernel, ceilings: Ceilings) -> Kernel:
    """The kernel with its share of the roofline: the larger of its shares of the two ceilings."""
    calls = kernel.throughput / kernel.work
    share, bound = max(
        (calls * kernel.operations / ceilings.matmul, "matmul"),
        (calls * kernel.bytes / ceilings.bandwidth, "bandwidth"),
    )
    return replace(kernel, share=share, bound=bound if kernel.correct else "")


def _in_new_process(kind: type, name: str | None, *arguments: Any) -> Any:
    module = f"{__package__}.measuring"
    command = [sys.executable, "-P", "-m", module, json.dumps([name, *arguments])]
    # With both caches of compiled code out of reach, the first call always compiles.
    with TemporaryDirectory(prefix="jaxmatch-") as empty:
        uncached = {"NUMBA_CACHE_DIR": empty, "JAX_ENABLE_COMPILATION_CACHE": "false"}
        done = subprocess.run(command, capture_output=True, text=True, env=os.environ | uncached)
    if done.returncode:
        cause = (done.stderr.strip().splitlines() or [f"exit status {done.returncode}"])[-1]
        raise InputError(
            f"measuring {name or 'the ceilings'} failed: {cause}. "
            "If memory ran out, give a --scale below 1"
        )
    result = json.loads(done.stdout.splitlines()[-1])
    if "refused" in result:
        raise InputError(result["refused"])
    return restore(kind, result)
