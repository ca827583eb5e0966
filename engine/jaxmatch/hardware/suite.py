"""`jaxmatch bench`: the ceilings, then each workload, each in a fresh process.

This process never starts JAX, so it holds no accelerator while the others measure it.
"""

import json
import os
import platform
import subprocess
import sys
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from llvmlite.binding import get_host_cpu_name

from jaxmatch.hardware.results import Ceilings, Kernel, Machine, Results, restore
from jaxmatch.hardware.timing import QUICK, THOROUGH
from jaxmatch.hardware.workloads import WORKLOADS
from jaxmatch.runtime.devices import cores
from jaxmatch.runtime.errors import InputError
from jaxmatch.runtime.progress import progress
from jaxmatch.runtime.tiles import slices, spread

PACKAGES = ("jaxmatch", "jax", "jaxlib", "numba", "numpy", "scikit-learn")
# Compiling is most of a quick run, so this many kernels share the cores for it.
QUICK_GROUP = 5
MARK = "jaxmatch: "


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
    (chosen,) = _measured(Ceilings, [None], device, *settings)
    ceilings, measured = {chosen.device: chosen}, []
    together = QUICK_GROUP if quick and chosen.device == "cpu" else 1
    with progress("Benchmarking", len(names)) as advance:
        for part in slices(len(names), together):
            measured += _measured(Kernel, names[part], device, *settings)
            advance(len(names[part]))
    for other in {kernel.device for kernel in measured} - set(ceilings):
        (ceilings[other],) = _measured(Ceilings, [None], other, *settings)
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
        kernels=tuple(against(each, ceilings[each.device]) for each in measured),
    )


def against(kernel: Kernel, ceilings: Ceilings) -> Kernel:
    """The kernel with its share of the roofline: the larger of its shares of the two ceilings."""
    calls = kernel.throughput / kernel.work
    share, bound = max(
        (calls * kernel.operations / ceilings.matmul, "matmul"),
        (calls * kernel.bytes / ceilings.bandwidth, "bandwidth"),
    )
    return replace(kernel, share=share, bound=bound if kernel.correct else "")


def _measured(kind: type, names: Sequence[str | None], *arguments: Any) -> list[Any]:
    """Start a process for each name. They compile side by side, then are timed one at a time."""
    with ExitStack() as stack:

        def start(name: str | None) -> _Process:
            process = _Process(stack, name, *arguments)
            process.read()
            return process

        return [restore(kind, process.finish()) for process in list(spread(start, names))]


class _Process:
    """A run of `measuring`. It ends by itself when `stack` closes its input."""

    def __init__(self, stack: ExitStack, name: str | None, *arguments: Any) -> None:
        # With both caches of compiled code out of reach, the first call always compiles.
        empty = stack.enter_context(TemporaryDirectory(prefix="jaxmatch-"))
        uncached = {"NUMBA_CACHE_DIR": empty, "JAX_ENABLE_COMPILATION_CACHE": "false"}
        self.name, self.log = name or "the ceilings", Path(empty, "log")
        module, given = f"{__package__}.measuring", json.dumps([name, *arguments])
        with self.log.open("wb") as log:
            self.child: Any = subprocess.Popen(
                [sys.executable, "-P", "-m", module, given],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                env=os.environ | uncached,
            )
        stack.enter_context(self.child)

    def read(self) -> Any:
        for line in self.child.stdout:
            if line.startswith(MARK.encode()):  # Libraries may print, too.
                message = json.loads(line[len(MARK) :])
                if "refused" in message:
                    raise InputError(message["refused"])
                return message
        status, lines = self.child.wait(), self.log.read_text(errors="replace").strip().splitlines()
        raise InputError(
            f"measuring {self.name} failed: {lines[-1] if lines else f'exit status {status}'}. "
            "If memory ran out, give a --scale below 1"
        )

    def finish(self) -> Any:
        os.write(self.child.stdin.fileno(), b"\n")
        result = self.read()
        self.child.wait()
        return result
