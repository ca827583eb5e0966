"""A table of process, ontology and record jobs, on one machine or a Ray cluster."""

from typing import TYPE_CHECKING

from jaxmatch.runtime.lazy import exports

if TYPE_CHECKING:
    from jaxmatch.batch.jobs import Failure as Failure
    from jaxmatch.batch.running import BatchResult as BatchResult
    from jaxmatch.batch.running import run_batch as run_batch

_MODULES = {"BatchResult": "running", "Failure": "jobs", "run_batch": "running"}
__all__ = list(_MODULES)
__getattr__ = exports(__name__, _MODULES)
