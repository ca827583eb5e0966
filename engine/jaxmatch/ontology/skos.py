"""Clusters as one SKOS concept scheme."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from pyoxigraph import Literal, NamedNode, RdfFormat, Triple, serialize
from scipy.sparse.csgraph import connected_components

from jaxmatch.alignment.references import Reference
from jaxmatch.ontology.model import Name, Rank
from jaxmatch.ontology.pool import relation_of
from jaxmatch.ontology.readers.vocabulary import RDF, SKOS
from jaxmatch.runtime.atomic import atomic_output
from jaxmatch.runtime.errors import InputError, StrPath
from jaxmatch.runtime.xml import xml_text

if TYPE_CHECKING:
    from jaxmatch.ontology.clusters import Clusters

NAMESPACE = "urn:jaxmatch:"


def write_skos(clusters: "Clusters", path: StrPath) -> None:
    """A concept for each cluster, with its members' names, their parents, and links to them."""
    syntax = RdfFormat.from_extension(Path(path).suffix.lower()[1:])
    with atomic_output(path) as scratch:
        serialize(_triples(clusters), scratch, syntax, prefixes={"skos": SKOS})


def _triples(clusters: "Clusters") -> Iterator[Triple]:
    def say(subject: NamedNode, predicate: str, value: NamedNode | Literal) -> Triple:
        return Triple(subject, NamedNode(SKOS + predicate), value)

    groups, broader = clusters.groups(), _broader(clusters)
    scheme, is_a = NamedNode(f"{NAMESPACE}scheme"), NamedNode(f"{RDF}type")
    # An IRI follows from the representative, so it survives changes to other clusters.
    digests = (hashlib.sha256(repr(group[0][:2]).encode()).hexdigest()[:16] for group in groups)
    nodes = [NamedNode(f"{NAMESPACE}concept:{digest}") for digest in digests]
    # With k given, a cluster is a topic and its members need not be equal.
    link = "closeMatch" if clusters.settings.get("fixed k") else "exactMatch"
    concepts = iter(clusters.concepts)
    yield Triple(scheme, is_a, NamedNode(f"{SKOS}ConceptScheme"))
    for number, (node, group) in enumerate(zip(nodes, groups, strict=True)):
        yield Triple(node, is_a, NamedNode(f"{SKOS}Concept"))
        yield say(node, "inScheme" if broader[number] else "topConceptOf", scheme)
        names = [name for _ in group for name in next(concepts).names if name.rank < Rank.LOOSE]
        names.sort(key=lambda name: (name.rank, name.text != group[0].label))
        labelled = set()
        for literal in dict.fromkeys(map(_literal, names)):
            yield say(node, "altLabel" if literal.language in labelled else "prefLabel", literal)
            labelled.add(literal.language)
        yield from (say(node, "broader", nodes[above]) for above in broader[number])
        yield from (say(node, link, _node(member.source, member.id)) for member in group)


def _node(source: str, id: str) -> NamedNode:
    try:
        return NamedNode(Reference(source, id).iri)
    except ValueError as error:
        raise InputError(f"{source}: the id {id!r} cannot be written as an IRI: {error}") from error


def _literal(name: Name) -> Literal:
    language = name.language if re.fullmatch("[a-z]{2,3}", name.language) else None
    return Literal(xml_text(name.text), language=language)


def _broader(clusters: "Clusters") -> dict[int, list[int]]:
    """Each cluster's parents. A cycle loses the link that the fewest members attest."""
    number = {member[:2]: member.cluster for member in clusters}
    votes = Counter(
        (member.cluster, above)
        for member, concept in zip(clusters, clusters.concepts, strict=True)
        for parent in (*concept.parents, *concept.wholes)
        if (above := number.get((member.source, parent), member.cluster)) != member.cluster
    )
    component = connected_components(relation_of(list(votes), clusters.count), connection="strong")[
        1
    ]
    broader: dict[int, list[int]] = defaultdict(list)
    for (below, above), _ in votes.most_common():
        stack, seen = [above], {above}
        while stack and below not in seen:
            fresh = {c for c in broader[stack.pop()] if component[c] == component[below]} - seen
            seen |= fresh
            stack += fresh
        if below not in seen:
            broader[below].append(above)
    return broader
