"""Results as rows of text, for the terminal and the page. The first row holds the headings."""

import math
from collections.abc import Mapping

from jaxmatch.hardware.comparison import Change, by_name
from jaxmatch.hardware.results import Kernel, Results

Rows = list[list[str]]
_PREFIXES = {-3: "n", -2: "µ", -1: "m", 0: "", 1: "k", 2: "M", 3: "G", 4: "T", 5: "P"}


def scaled(value: float, unit: str = "") -> str:
    """Three digits and an SI prefix.

    >>> scaled(0.00123456, "s"), scaled(999_900, " rows/s")
    ('1.23 ms', '1 M rows/s')
    """
    value = float(f"{value:.3g}")
    power = min(max(math.floor(math.log10(value) / 3), -3), 5) if value else 0
    return " ".join(f"{value / 1000**power:.3g} {_PREFIXES[power]}{unit}".split())


def describe(results: Results) -> list[str]:
    machine = results.hardware
    return [
        f"{machine.processor}, {machine.cores} cores, {scaled(machine.memory_bytes, 'B')}",
        ", ".join(f"{name} {number}" for name, number in results.versions.items()),
        *(
            f"Ceilings of {each.kind}: matmul {scaled(each.matmul, 'FLOP/s')}, "
            f"bandwidth {scaled(each.bandwidth, 'B/s')}"
            for each in results.ceilings
        ),
    ]


def figures(results: Results) -> Rows:
    def row(kernel: Kernel) -> list[str]:
        if not kernel.correct:
            return [kernel.name, _throughput(kernel), *[""] * 5]
        elsewhere = f"{kernel.device} " * (kernel.device != results.ceilings[0].device)
        return [
            kernel.name,
            _throughput(kernel),
            f"±{kernel.spread:.1%}",
            scaled(kernel.latency_seconds, "s"),
            f"{kernel.compile_seconds:.1f} s",
            scaled(kernel.peak_memory_bytes, "B"),
            f"{kernel.share:.0%} of {elsewhere}{kernel.bound}",
        ]

    headings = ["kernel", "throughput", "spread", "batch 1", "compile", "memory", "ceiling"]
    return [headings, *map(row, results.kernels)]


def side_by_side(runs: Mapping[str, Results], found: list[Change]) -> Rows:
    kernels = {run: by_name(results) for run, results in runs.items()}
    verdicts = {
        (each.kernel, each.run): f"{each.ratio:.2f}× {each.verdict}" if each.ratio else each.verdict
        for each in found
    }
    first, *later = runs
    rows = [["kernel", first, *(cell for run in later for cell in (run, "change"))]]
    for name in dict.fromkeys(name for each in kernels.values() for name in each):
        rows.append([name, _throughput(kernels[first].get(name))])
        for run in later:
            rows[-1] += [_throughput(kernels[run].get(name)), verdicts.get((name, run), "")]
    return rows


def _throughput(kernel: Kernel | None) -> str:
    if kernel is None:
        return ""
    return scaled(kernel.throughput, f" {kernel.unit}") if kernel.correct else "WRONG ANSWER"
