"""Benchmarks of the kernels on this machine, against its own measured ceilings."""

from typing import TYPE_CHECKING

from jaxmatch.runtime.lazy import exports

if TYPE_CHECKING:
    from jaxmatch.hardware.results import Results as Results
    from jaxmatch.hardware.suite import run_benchmarks as run_benchmarks

__getattr__ = exports(__name__, {"Results": "results", "run_benchmarks": "suite"})
