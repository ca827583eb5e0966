"""The geometry of the page's log-log plots. The template turns it into SVG."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from jaxmatch.hardware.comparison import by_name
from jaxmatch.hardware.results import Results
from jaxmatch.hardware.tables import scaled

LEFT, RIGHT, TOP, BOTTOM = 64, 20, 12, 42
GAP, _LINE, _LETTER = 14, 13, 7


class Mark(NamedTuple):
    x: float
    y: float
    run: int = 0
    tip: str = ""
    label: str = ""
    drop: float = 0
    """How far below the mark its label stands, to keep clear of the others."""


class Plot(NamedTuple):
    title: str
    x_title: str
    y_title: str
    width: int
    height: int
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    lines: list[list[Mark]]
    marks: list[Mark]


class _Axis:
    """Whole decades around `values`, laid from pixel `start` to `end`."""

    def __init__(self, values: Iterable[float], start: int, end: int) -> None:
        logs = [math.log10(each) for each in values]
        self.low = math.floor(min(logs))
        self.high = max(math.ceil(max(logs)), self.low + 1)
        self.start, self.end = start, end

    def __call__(self, value: float) -> float:
        share = (math.log10(value) - self.low) / (self.high - self.low)
        return round(self.start + share * (self.end - self.start), 1)

    def ticks(self) -> list[tuple[float, str]]:
        values = [10.0**power for power in range(self.low, self.high + 1)]
        return [(self(each), scaled(each) if each >= 1 else f"{each:g}") for each in values]


def roofline(runs: Mapping[str, Results]) -> Plot:
    """Each kernel's operations a second over its operations a byte, under each device's roof."""
    marks = [
        Mark(
            kernel.operations / kernel.bytes,
            kernel.operations_per_second,
            number,
            f"{kernel.name}, {run}: {kernel.share:.0%} of {kernel.bound}",
            kernel.name,
        )
        for number, (run, results) in enumerate(runs.items())
        for kernel in results.kernels
        if kernel.correct
    ]
    roofs = [(n, roof) for n, results in enumerate(runs.values()) for roof in results.ceilings]
    reach = [mark.x for mark in marks] + [roof.matmul / roof.bandwidth for _, roof in roofs]
    left = 10 ** math.floor(math.log10(min(reach) / 2))
    right = 10 ** math.ceil(math.log10(max(reach) * 5))
    lines = [
        [
            Mark(x, min(x * roof.bandwidth, roof.matmul), number)
            for x in (left, roof.matmul / roof.bandwidth, right)
        ]
        for number, roof in roofs
    ]
    return _plot("Roofline", "operations a byte", "operations a second", 960, 460, lines, marks)


def batch_curves(runs: Mapping[str, Results]) -> list[Plot]:
    """For each kernel, its throughput over the batch size."""
    kernels = [by_name(results) for results in runs.values()]
    units = {
        name: kernel.unit for each in kernels for name, kernel in each.items() if kernel.correct
    }
    plots = []
    for name, unit in units.items():
        lines = [
            [
                Mark(
                    at.batch, at.throughput, n, f"{at.batch:,}: {scaled(at.throughput, f' {unit}')}"
                )
                for at in each[name].curve
            ]
            for n, each in enumerate(kernels)
            if name in each and each[name].correct
        ]
        marks = [mark for line in lines for mark in line]
        plots.append(_plot(name, "batch", unit, 320, 220, lines, marks))
    return plots


def _plot(
    title: str,
    x_title: str,
    y_title: str,
    width: int,
    height: int,
    lines: Sequence[Sequence[Mark]],
    marks: Sequence[Mark],
) -> Plot:
    every = [*marks, *(mark for line in lines for mark in line)]
    across = _Axis((mark.x for mark in every), LEFT, width - RIGHT)
    up = _Axis((mark.y for mark in every), height - BOTTOM, TOP)

    def placed(some: Sequence[Mark]) -> list[Mark]:
        return [mark._replace(x=across(mark.x), y=up(mark.y)) for mark in some]

    drawn = across.ticks(), up.ticks(), list(map(placed, lines)), _apart(placed(marks))
    return Plot(title, x_title, y_title, width, height, *drawn)


def _apart(marks: Sequence[Mark]) -> list[Mark]:
    """Show each label once, right of its mark, and lower where it would cover a mark or a label."""
    taken = [(mark.x - 4, mark.x + 4, mark.y) for mark in marks]
    done: list[Mark] = []
    for mark in sorted(marks, key=lambda each: each.y):
        label, drop = "" if mark.label in {each.label for each in done} else mark.label, _LINE / 2
        start, end = mark.x + GAP, mark.x + GAP + _LETTER * len(label)
        if label:
            while any(
                a < end and start < b and abs(y - mark.y - drop) < _LINE for a, b, y in taken
            ):
                drop += 1
            taken.append((start, end, mark.y + drop))
        done.append(mark._replace(label=label, drop=drop))
    return done
