"""Fixtures that time jaxmatch beside its peers, in turns, and print one table of ratios."""

import os
import statistics
import subprocess
import sys
import time

import pytest

from bench.data import data_folder

ROWS = pytest.StashKey[list]()


def pytest_addoption(parser):
    parser.addoption("--tiny", action="store_true", help="run each benchmark once, at a tiny size")


@pytest.fixture(scope="session")
def tiny(request):
    return request.config.getoption("--tiny")


@pytest.fixture(scope="session")
def size(tiny):
    """`size(real, small)` is the real size, or the small one under --tiny."""
    return lambda real, small: small if tiny else real


@pytest.fixture(scope="session")
def data():
    """`data(*parts)` is a path in the public data; the benchmark skips without it."""

    def find(*parts):
        try:
            return data_folder(*parts)
        except FileNotFoundError as error:
            pytest.skip(str(error))

    return find


@pytest.fixture
def report(request):
    """`report(what, figure, target)` adds a line to the closing table."""
    rows = request.config.stash.setdefault(ROWS, [])
    return lambda what, figure, target="": rows.append((request.node.name, what, figure, target))


@pytest.fixture
def race(benchmark, report, tiny):
    """Time `ours` and each peer in turns; return the median seconds by name, ours as "jaxmatch".

    `peers` maps a name to a function, or to `(function, share)` for a slow peer that does only
    that share of the work. `targets` maps a peer's name to the ratio wanted. `work` is the number
    of `unit`s in one call. Every function must block until its result is there.
    """

    def run(ours, peers=None, *, targets=None, work=1, unit="calls", rounds=5, warm=True):
        runners = {
            name: peer if isinstance(peer, tuple) else (peer, 1)
            for name, peer in (peers or {}).items()
        }
        seconds = {name: [] for name in ("jaxmatch", *runners)}

        def clock(name, function, share=1):
            start = time.perf_counter()
            function()
            seconds[name].append((time.perf_counter() - start) / share)

        def peers_turn():
            for name, (function, share) in runners.items():
                clock(name, function, share)
            time.sleep(0.05)  # Lets the peers' spinning threads go to sleep.

        benchmark.pedantic(
            lambda: clock("jaxmatch", ours),
            setup=peers_turn,
            rounds=1 if tiny else rounds,
            warmup_rounds=int(warm and not tiny),
        )
        medians = {name: statistics.median(times[-rounds:]) for name, times in seconds.items()}
        benchmark.extra_info.update(medians)
        for name, median in medians.items():
            figure = f"{work / median:,.4g} {unit}/s ({median:.4g} s)"
            if name != "jaxmatch":
                figure += f", jaxmatch {median / medians['jaxmatch']:.2f}x"
            report(name, figure, f">= {targets[name]}x" if name in (targets or {}) else "")
        return medians

    return run


@pytest.fixture(scope="session")
def command():
    """`command(*args)` runs jaxmatch in a new process, and returns its peak memory in MB."""

    def run(*args, program=(sys.executable, "-m", "jaxmatch"), **environment):
        # A child's peak starts at its parent's size, so a small go-between does the measuring.
        measure = (
            "import resource, subprocess, sys;"
            "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
            "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
        )
        line = [sys.executable, "-S", "-c", measure, *map(str, (*program, *args))]
        done = subprocess.run(line, capture_output=True, text=True, env=os.environ | environment)
        assert done.returncode == 0, done.stderr
        return int(done.stdout) / (2**20 if sys.platform == "darwin" else 2**10)

    return run


def pytest_terminal_summary(terminalreporter, config):
    rows = config.stash.get(ROWS, [])
    if rows and not config.getoption("--tiny"):
        terminalreporter.section("beside the peers")
        widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
        for row in rows:
            cells = (str(cell).ljust(width) for cell, width in zip(row, widths, strict=True))
            terminalreporter.write_line("  ".join(cells).rstrip())
