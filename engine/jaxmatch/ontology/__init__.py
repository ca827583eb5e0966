"""Mappings between two ontologies, and one set of concepts from many."""

from typing import TYPE_CHECKING

from jaxmatch.runtime.lazy import exports

if TYPE_CHECKING:
    from jaxmatch.ontology.clustering import cluster_concepts as cluster_concepts
    from jaxmatch.ontology.clusters import Clusters as Clusters
    from jaxmatch.ontology.matching import match_ontologies as match_ontologies
    from jaxmatch.ontology.model import Attribute as Attribute
    from jaxmatch.ontology.model import Concept as Concept
    from jaxmatch.ontology.model import Kind as Kind
    from jaxmatch.ontology.model import Name as Name
    from jaxmatch.ontology.model import Ontology as Ontology
    from jaxmatch.ontology.readers import read_ontology as read_ontology

_MODULES = {
    "Attribute": "model",
    "Clusters": "clusters",
    "Concept": "model",
    "Kind": "model",
    "Name": "model",
    "Ontology": "model",
    "cluster_concepts": "clustering",
    "match_ontologies": "matching",
    "read_ontology": "readers",
}
__all__ = list(_MODULES)
__getattr__ = exports(__name__, _MODULES)
