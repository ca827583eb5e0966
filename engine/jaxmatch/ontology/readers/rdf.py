"""RDF/XML, Turtle and N-Triples, parsed by Oxigraph."""

import os
import re
from collections import defaultdict
from pathlib import Path
from urllib.parse import quote

from lxml import etree
from pyoxigraph import BlankNode, Literal, NamedNode, RdfFormat, parse

from jaxmatch.ontology.model import Name
from jaxmatch.ontology.readers.vocabulary import RDF, Statements
from jaxmatch.runtime.errors import InputError, StrPath
from jaxmatch.runtime.xml import Element, local_name

_ID, _ABOUT, _PARSE_TYPE = (f"{{{RDF}}}{name}" for name in ("ID", "about", "parseType"))


def xml_statements(root: Element, path: StrPath) -> Statements:
    """lxml has already dealt with the encoding and the entities, which Oxigraph does not."""
    if RDF not in root.nsmap.values():
        raise InputError(f"{path}: <{local_name(root)}> is neither RDF/XML nor OWL/XML")
    # Editors write ids such as "1A", which are not XML names; rdf:about says the same freely.
    for element in root.xpath("//@rdf:ID/..", namespaces={"rdf": RDF}):
        if _is_node(element):
            element.set(_ABOUT, f"#{element.attrib.pop(_ID)}")
    try:
        return _parse(etree.tostring(root, encoding="utf-8"), RdfFormat.RDF_XML, path)
    except SyntaxError as error:
        raise InputError(f"{path}{_place(root, path)}: not RDF/XML: {error.msg}") from error


def turtle_statements(text: str, path: StrPath) -> Statements:
    """Turtle includes N-Triples."""
    try:
        return _parse(text, RdfFormat.TURTLE, path)
    except SyntaxError as error:
        cause = re.sub(r"^Parser error .*?\d: ", "", error.msg)
        raise InputError(
            f"{path}, line {error.lineno}: not Turtle or N-Triples: {cause}"
        ) from error


def _parse(data: str | bytes, syntax: RdfFormat, path: StrPath) -> Statements:
    found: Statements = defaultdict(list)
    # The folder stays out of the base, so that ids survive a move of the file.
    base = f"file:///{quote(os.fsencode(Path(path).name))}"
    for subject, predicate, value, _ in parse(data, syntax, base_iri=base, lenient=True):
        node = subject.value if type(subject) is NamedNode else str(subject)
        if type(value) is NamedNode:
            found[predicate.value].append((node, value.value))
        elif type(value) is Literal:
            found[predicate.value].append((node, Name(value.value, value.language or "")))
        elif type(value) is BlankNode:
            found[predicate.value].append((node, str(value)))
    return found


def _is_node(element: Element) -> bool:
    """Nodes and properties alternate down the tree, except under parseType="Resource"."""
    steps = (
        1 + (above.get(_PARSE_TYPE) == "Resource")
        for above in element.iterancestors()
        if above.tag != f"{{{RDF}}}RDF"
    )
    return sum(steps) % 2 == 0


def _place(root: Element, path: StrPath) -> str:
    """The line of the first entry that fails alone; Oxigraph gives none for XML."""
    for entry in list(root):
        alone = etree.Element(root.tag, dict(root.attrib))
        line = entry.sourceline
        alone.append(entry)
        try:
            _parse(etree.tostring(alone, encoding="utf-8"), RdfFormat.RDF_XML, path)
        except SyntaxError:
            return f", line {line}"
    return ""
