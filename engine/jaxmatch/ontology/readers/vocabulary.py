"""What RDF statements mean: the parts of OWL, SKOS and OBO's vocabulary that matching uses."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations
from typing import Any
from urllib.parse import unquote

from jaxmatch.ontology.model import Attribute, Concept, Kind, Name, Rank

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
XSD = "http://www.w3.org/2001/XMLSchema#"
SKOS = "http://www.w3.org/2004/02/skos/core#"
SKOSXL = "http://www.w3.org/2008/05/skos-xl#"
OBO = "http://purl.obolibrary.org/obo/"
OBO_IN_OWL = "http://www.geneontology.org/formats/oboInOwl#"

Statements = dict[str, list[tuple[str, Any]]]
"""(subject, object) by predicate. A node is its IRI or "_:…"; a literal is a `Name`."""

_BUILT_IN = ("_:", RDF, RDFS, OWL, XSD, SKOS, SKOSXL, OBO_IN_OWL)
_TRAITS = ("InverseFunctional", "Transitive", "Symmetric", "Object")
# Later entries overrule earlier ones.
_TYPES = {
    f"{RDF}Property": Kind.OBJECT_PROPERTY,
    **{f"{OWL}{trait}Property": Kind.OBJECT_PROPERTY for trait in _TRAITS},
    f"{OWL}DatatypeProperty": Kind.DATA_PROPERTY,
    f"{RDFS}Class": Kind.CLASS,
    f"{OWL}Class": Kind.CLASS,
    f"{OWL}DeprecatedClass": Kind.CLASS,
    f"{SKOS}Concept": Kind.CLASS,
}
# By the predicate's last part, since many vocabularies coin their own "synonym".
_RANKS = {
    "preflabel": Rank.LABEL,
    "label": Rank.LABEL,
    "altlabel": Rank.SYNONYM,
    "hasexactsynonym": Rank.SYNONYM,
    "hassynonym": Rank.SYNONYM,
    "synonym": Rank.SYNONYM,
    "synonyms": Rank.SYNONYM,
    "alternatename": Rank.SYNONYM,
    "alternativeterm": Rank.SYNONYM,
    "iao0000118": Rank.SYNONYM,
    "hasrelatedsynonym": Rank.RELATED,
    "hiddenlabel": Rank.RELATED,
    "hasbroadsynonym": Rank.LOOSE,
    "hasnarrowsynonym": Rank.LOOSE,
}
_PART_OF = re.compile(r"partof$|^bfo0000050$|^broaderpartitive$")


def last_part(iri: str) -> str:
    return unquote(re.split(r"[#/:](?=[^#/:]*$)", iri.rstrip("#/"))[-1])


def interpret(statements: Statements) -> tuple[list[Concept], list[str]]:
    """The concepts in the order of their IRIs, and the imports."""
    graph = _Graph(statements)
    kinds, names = graph.kinds(), graph.names()
    parents, wholes = graph.hierarchy(names)
    disjoint, deprecated = graph.disjoint(), graph.deprecated(parents)
    domains, ranges = graph.ends()
    concepts = {}
    for iri, kind in sorted(kinds.items()):
        known = sorted(set(names.get(iri, ())))
        if not any(name.rank == Rank.LABEL for name in known):
            known.insert(0, Name(last_part(iri)))
        concept = concepts[iri] = Concept(iri, known, kind, deprecated=iri in deprecated)
        concept.parents, concept.wholes = parents.get(iri, ()), wholes.get(iri, ())
        concept.disjoint = disjoint.get(iri, ())
        concept.domains, concept.ranges = domains.get(iri, ()), ranges.get(iri, ())
    for concept in concepts.values():
        for domain in concept.domains:
            if owner := concepts.get(domain):
                owner.attributes = (*owner.attributes, _attribute(concept, concepts))
    return list(concepts.values()), [iri for _, iri in graph.links(f"{OWL}imports")]


def _attribute(relation: Concept, concepts: dict[str, Concept]) -> Attribute:
    """A property as an attribute of its domain: a data type, or the classes that it points to."""
    if relation.kind == Kind.DATA_PROPERTY:
        return Attribute(relation.label, last_part(min(relation.ranges, default="")))
    values = sorted(concepts[iri].label for iri in relation.ranges if iri in concepts)
    return Attribute(relation.label, "object", " ".join(values))


def _key(text: str) -> str:
    return re.sub(r"[\W_]", "", text.lower())


class _Graph:
    def __init__(self, statements: Statements) -> None:
        self.statements = statements
        self.types = self.links(f"{RDF}type")
        self._first = dict(self.links(f"{RDF}first"))
        self._rest = dict(self.links(f"{RDF}rest"))
        self._unions = dict(self.links(f"{OWL}unionOf"))

    def links(self, *predicates: str) -> list[tuple[str, str]]:
        found = (pair for each in predicates for pair in self.statements.get(each, ()))
        return [pair for pair in found if type(pair[1]) is str]

    def members(self, head: str | None) -> list[str]:
        """The items of an RDF list; one that loops ends where it does."""
        cells: dict[str, str] = {}
        while head in self._first and head not in cells:
            cells[head] = self._first[head]
            head = self._rest.get(head)
        return list(cells.values())

    def broader(self) -> list[tuple[str, str]]:
        narrower = [(below, above) for above, below in self.links(f"{SKOS}narrower")]
        return self.links(f"{RDFS}subClassOf", f"{SKOS}broader") + narrower

    def kinds(self) -> dict[str, Kind]:
        typed = defaultdict(list)
        for node, declared in self.types:
            typed[declared].append(node)
        kinds = {node: Kind.CLASS for pair in self.broader() for node in pair}
        for declared, kind in _TYPES.items():
            kinds.update(dict.fromkeys(typed[declared], kind))
        for node, value in self.links(f"{RDFS}range"):
            if value.startswith((XSD, f"{RDFS}Literal")) and kinds.get(node, Kind.CLASS):
                kinds[node] = Kind.DATA_PROPERTY
        for node in typed[f"{SKOS}ConceptScheme"] + typed[f"{OWL}AnnotationProperty"]:
            kinds.pop(node, None)
        return {node: kind for node, kind in kinds.items() if not node.startswith(_BUILT_IN)}

    def names(self) -> dict[str, list[Name]]:
        """A name is a literal, or a node with a label of its own."""
        forms = defaultdict(list)
        for predicate in (f"{RDFS}label", f"{SKOSXL}literalForm"):
            for node, value in self.statements.get(predicate, ()):
                if type(value) is Name:
                    forms[node].append(value)
        names = defaultdict(list)
        for predicate, pairs in self.statements.items():
            if (rank := _RANKS.get(_key(last_part(predicate)))) is None:
                continue
            for node, value in pairs:
                for text, language, _ in (value,) if type(value) is Name else forms.get(value, ()):
                    if text := " ".join(text.split()):
                        names[node].append(Name(text, language.partition("-")[0].lower(), rank))
        return names

    def hierarchy(
        self, names: dict[str, list[Name]]
    ) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
        """Parents and wholes, also those inside a restriction or an intersection."""
        on_property = dict(self.links(f"{OWL}onProperty"))
        fillers = dict(self.links(f"{OWL}someValuesFrom", f"{OWL}allValuesFrom", f"{OWL}onClass"))
        intersections = dict(self.links(f"{OWL}intersectionOf"))
        part_of = {
            relation
            for relation in {*on_property.values(), *self.statements}
            for text in (last_part(relation), *(name.text for name in names.get(relation, ())))
            if _PART_OF.search(_key(text))
        }
        defined = [pair for pair in self.links(f"{OWL}equivalentClass") if pair[1][:2] == "_:"]
        stated = self.broader() + self.links(f"{RDFS}subPropertyOf") + defined
        for node, head in intersections.items():
            stated += [(node, member) for member in self.members(head)]
        for node, expression in [*defined, *((node, node) for node in self._unions)]:
            stated += [(member, node) for member in self.members(self._unions.get(expression))]
        parents, wholes = defaultdict(list), defaultdict(list)
        for node, whole in self.links(*part_of):
            wholes[node].append(whole)
        for node, expression in stated:
            inside = intersections.get(expression) if expression[:2] == "_:" else None
            for above in self.members(inside) if inside else (expression,):
                if above[:2] != "_:":
                    parents[node].append(above)
                elif on_property.get(above) in part_of and above in fillers:
                    wholes[node].append(fillers[above])
        return parents, wholes

    def disjoint(self) -> dict[str, list[str]]:
        pairs = self.links(f"{OWL}disjointWith")
        groups = {node for node, declared in self.types if declared == f"{OWL}AllDisjointClasses"}
        heads = [head for node, head in self.links(f"{OWL}members") if node in groups]
        for head in heads + [head for _, head in self.links(f"{OWL}disjointUnionOf")]:
            pairs += combinations(self.members(head), 2)
        return _grouped(iter(pairs))

    def deprecated(self, parents: dict[str, list[str]]) -> set[str]:
        flags = self.statements.get(f"{OWL}deprecated", ())
        found = {node for node, value in flags if value[0].strip().lower() in ("true", "1")}
        found.update(node for node, kind in self.types if kind.startswith(f"{OWL}Deprecated"))
        return found | {n for n, above in parents.items() if f"{OBO_IN_OWL}ObsoleteClass" in above}

    def ends(self) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
        """Domains and ranges, with unions spelled out and gaps filled from an inverse."""
        domains, ranges = (
            _grouped(
                (node, member)
                for node, value in self.links(f"{RDFS}{end}")
                for member in (value[:2] == "_:" and self.members(self._unions.get(value)))
                or [value]
                if member[:2] != "_:"
            )
            for end in ("domain", "range")
        )
        for pair in self.links(f"{OWL}inverseOf"):
            for relation, inverse in (pair, pair[::-1]):
                domains.setdefault(relation, ranges.get(inverse, []))
                ranges.setdefault(relation, domains.get(inverse, []))
        return domains, ranges


def _grouped(pairs: Iterator[tuple[str, str]]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for node, value in pairs:
        groups.setdefault(node, []).append(value)
    return groups
