"""Classify and search graphs, and the deep forest that does it."""

from typing import TYPE_CHECKING

from jaxmatch.runtime.lazy import exports

if TYPE_CHECKING:
    from jaxmatch.graphs.classifier import GraphClassifier as GraphClassifier
    from jaxmatch.graphs.collection import Graphs as Graphs
    from jaxmatch.graphs.deep_forest import DeepForestClassifier as DeepForestClassifier
    from jaxmatch.graphs.evaluation import cross_validate as cross_validate
    from jaxmatch.graphs.features import GraphFeatures as GraphFeatures
    from jaxmatch.graphs.forest import Forest as Forest
    from jaxmatch.graphs.library import GraphLibrary as GraphLibrary
    from jaxmatch.graphs.readers import read_graphs as read_graphs
    from jaxmatch.graphs.readers import stream_graphs as stream_graphs
    from jaxmatch.graphs.readers.objects import as_graphs as as_graphs
    from jaxmatch.graphs.subtrees import WeisfeilerLehman as WeisfeilerLehman

_MODULES = {
    "DeepForestClassifier": "deep_forest",
    "Forest": "forest",
    "GraphClassifier": "classifier",
    "GraphFeatures": "features",
    "GraphLibrary": "library",
    "Graphs": "collection",
    "WeisfeilerLehman": "subtrees",
    "as_graphs": "readers.objects",
    "cross_validate": "evaluation",
    "read_graphs": "readers",
    "stream_graphs": "readers",
}
__all__ = list(_MODULES)
__getattr__ = exports(__name__, _MODULES)
