"""OWL/XML, turned into the RDF statements that the same axioms would have."""

from collections import defaultdict
from itertools import count, pairwise
from pathlib import Path
from urllib.parse import quote, urljoin

from jaxmatch.ontology.model import Name
from jaxmatch.ontology.readers.vocabulary import OWL, RDF, RDFS, XSD, Statements
from jaxmatch.runtime.errors import InputError, StrPath
from jaxmatch.runtime.xml import Element, local_name

_XML = "{http://www.w3.org/XML/1998/namespace}"
_DECLARED = {
    "Class": "Class",
    "ObjectProperty": "ObjectProperty",
    "DataProperty": "DatatypeProperty",
}
_AXIOMS = {
    "SubClassOf": f"{RDFS}subClassOf",
    "SubObjectPropertyOf": f"{RDFS}subPropertyOf",
    "SubDataPropertyOf": f"{RDFS}subPropertyOf",
    "EquivalentClasses": f"{OWL}equivalentClass",
    "InverseObjectProperties": f"{OWL}inverseOf",
    "ObjectPropertyDomain": f"{RDFS}domain",
    "DataPropertyDomain": f"{RDFS}domain",
    "ObjectPropertyRange": f"{RDFS}range",
    "DataPropertyRange": f"{RDFS}range",
}
_LISTS = {"ObjectUnionOf": f"{OWL}unionOf", "ObjectIntersectionOf": f"{OWL}intersectionOf"}
_RESTRICTIONS = ("ObjectSomeValuesFrom", "ObjectAllValuesFrom")
_ASSERTIONS = ("AnnotationAssertion", "ObjectPropertyAssertion", "DataPropertyAssertion")


def statements(root: Element, path: StrPath) -> Statements:
    translator = _Translator(root, path)
    for axiom in root:
        translator.axiom(axiom)
    return translator.found


class _Translator:
    def __init__(self, root: Element, path: StrPath) -> None:
        self.path = path
        self.found: Statements = defaultdict(list)
        self.blanks = (f"_:{number}" for number in count())
        self.base = root.get(f"{_XML}base") or root.get("ontologyIRI")
        self.base = self.base or f"file:///{quote(Path(path).name)}"
        self.prefixes = {"rdf": RDF, "rdfs": RDFS, "owl": OWL, "xsd": XSD}
        for prefix in root.iterchildren("{*}Prefix"):
            self.prefixes[prefix.get("name", "")] = prefix.get("IRI", "")

    def axiom(self, element: Element) -> None:
        tag = local_name(element)
        if tag == "Import":
            self.found[f"{OWL}imports"].append(("", (element.text or "").strip()))
        if tag == "Annotation":
            return
        terms = [self.term(part) for part in element if local_name(part) != "Annotation"]
        nodes = [term for term in terms if isinstance(term, str)]
        if tag in _ASSERTIONS and len(terms) == 3 and len(nodes) >= 2:
            self.found[nodes[0]].append((nodes[1], terms[2]))
        elif tag == "ClassAssertion" and len(nodes) == 2:
            self.found[f"{RDF}type"].append((nodes[1], nodes[0]))
        elif tag == "DisjointClasses":
            group = self.listing(f"{OWL}members", nodes)
            self.found[f"{RDF}type"].append((group, f"{OWL}AllDisjointClasses"))
        elif tag in _AXIOMS:
            self.found[_AXIOMS[tag]] += [(nodes[0], other) for other in nodes[1:]]

    def term(self, element: Element) -> str | Name:
        tag, text = local_name(element), element.text or ""
        if tag == "Literal":
            return Name(text, element.get(f"{_XML}lang", ""))
        if tag in ("IRI", "AbbreviatedIRI"):
            return self.iri(element, text.strip(), abbreviated=tag != "IRI")
        if name := element.get("IRI") or element.get("abbreviatedIRI"):
            iri = self.iri(element, name, abbreviated=not element.get("IRI"))
            if tag in _DECLARED:
                self.found[f"{RDF}type"].append((iri, OWL + _DECLARED[tag]))
            return iri
        parts = [term for term in map(self.term, element) if isinstance(term, str)]
        if tag in _LISTS:
            return self.listing(_LISTS[tag], parts)
        node = f"_:n{element.get('nodeID')}" if element.get("nodeID") else next(self.blanks)
        if tag in _RESTRICTIONS and len(parts) == 2:
            self.found[f"{OWL}onProperty"].append((node, parts[0]))
            self.found[f"{OWL}someValuesFrom"].append((node, parts[1]))
        return node

    def listing(self, predicate: str, members: list[str]) -> str:
        node, *cells = (next(self.blanks) for _ in range(len(members) + 2))
        self.found[predicate].append((node, cells[0]))
        self.found[f"{RDF}first"] += zip(cells, members, strict=False)
        self.found[f"{RDF}rest"] += pairwise(cells)
        return node

    def iri(self, element: Element, name: str, abbreviated: bool) -> str:
        base = str(self.base)
        if not abbreviated:
            if name.startswith("#"):
                return base.partition("#")[0] + name
            return name if ":" in name else base + name if base[-1] in "#/" else urljoin(base, name)
        prefix, _, rest = name.partition(":")
        if prefix not in self.prefixes:
            raise InputError(
                f"{self.path}, line {element.sourceline}: the prefix {prefix!r} is not declared"
            )
        return self.prefixes[prefix] + rest
