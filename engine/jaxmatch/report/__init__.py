"""The review page: a result as one HTML file that needs no server and no network."""

from typing import TYPE_CHECKING

from jaxmatch.runtime.lazy import exports

if TYPE_CHECKING:
    from jaxmatch.report.graphs import Neighbours as Neighbours
    from jaxmatch.report.saving import save_report as save_report

_MODULES = {"Neighbours": "graphs", "save_report": "saving"}
__all__ = list(_MODULES)
__getattr__ = exports(__name__, _MODULES)
