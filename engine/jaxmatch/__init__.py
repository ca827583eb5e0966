"""jaxmatch finds what corresponds to what: activities, concepts, work records and graphs."""

from typing import TYPE_CHECKING

from jaxmatch.runtime.lazy import exports
from jaxmatch.runtime.version import __version__ as __version__

if TYPE_CHECKING:
    from jaxmatch.alignment.evaluation import evaluate as evaluate
    from jaxmatch.alignment.result import Alignment as Alignment
    from jaxmatch.alignment.search import nearest as nearest
    from jaxmatch.batch import run_batch as run_batch
    from jaxmatch.graphs import DeepForestClassifier as DeepForestClassifier
    from jaxmatch.graphs import Forest as Forest
    from jaxmatch.graphs import GraphClassifier as GraphClassifier
    from jaxmatch.graphs import read_graphs as read_graphs
    from jaxmatch.ontology import cluster_concepts as cluster_concepts
    from jaxmatch.ontology import match_ontologies as match_ontologies
    from jaxmatch.process import match_processes as match_processes
    from jaxmatch.process import search_processes as search_processes
    from jaxmatch.records import Tagger as Tagger
    from jaxmatch.records import decode as decode
    from jaxmatch.records import match_records as match_records
    from jaxmatch.report import save_report as save_report
    from jaxmatch.runtime.errors import InputError as InputError


_MODULES = {
    "Alignment": "alignment.result",
    "DeepForestClassifier": "graphs",
    "Forest": "graphs",
    "GraphClassifier": "graphs",
    "InputError": "runtime.errors",
    "Tagger": "records",
    "cluster_concepts": "ontology",
    "decode": "records",
    "evaluate": "alignment.evaluation",
    "match_ontologies": "ontology",
    "match_processes": "process",
    "match_records": "records",
    "nearest": "alignment.search",
    "read_graphs": "graphs",
    "save_report": "report",
    "run_batch": "batch",
    "search_processes": "process",
}
__all__ = list(_MODULES)
__getattr__ = exports(__name__, _MODULES)


def __dir__() -> list[str]:
    return __all__
