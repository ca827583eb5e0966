"""Ontologies from files and from tables in memory."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from jaxmatch.ontology.model import Concept, Ontology
from jaxmatch.ontology.readers import obo, owl_xml, rdf, table
from jaxmatch.ontology.readers.vocabulary import Statements, interpret
from jaxmatch.runtime.errors import InputError, StrPath
from jaxmatch.runtime.folders import legible
from jaxmatch.runtime.progress import note
from jaxmatch.runtime.tables import TABLE_SUFFIXES
from jaxmatch.runtime.text import decode, read_bytes
from jaxmatch.runtime.xml import local_name, parse_xml

ONTOLOGY_SUFFIXES = (".owl", ".rdf", ".rdfs", ".xml", ".owx", ".skos", ".ttl", ".nt", ".n3", ".obo")
SUFFIXES = (*ONTOLOGY_SUFFIXES, *TABLE_SUFFIXES)

# An IRI in angle brackets, which opens N-Triples, is never followed by an attribute.
_XML = re.compile(rb"[\s\xef\xbb\xbf\xfe\xff]*<(\?xml|!|[\w.:-]+\s+[\w.:-]+\s*=|(rdf:RDF|html))")
_OBO = re.compile(r"^(format-version:|\[(Term|Typedef)\])", re.MULTILINE)
_UNREAD = re.compile(r"^\s*(Prefix|Ontology)\s*[(:]\s|^\s*(Prefix|Ontology)\(", re.MULTILINE)


def read_ontology(source: Any, encoding: str | None = None, name: str | None = None) -> Ontology:
    """Read OWL, SKOS, OBO or a table of concepts; a table may also be a data frame or dicts.

    The syntax of an ontology is told from its content, since `.owl` is used for all of them.
    """
    if isinstance(source, Ontology):
        return replace(source, name=name or source.name)
    is_file = isinstance(source, str | os.PathLike)
    concepts: Sequence[Concept]
    imports: Sequence[str] = ()
    if is_file and Path(source).suffix.lower() not in TABLE_SUFFIXES:
        concepts, imports = interpret(_statements(source, encoding))
    else:
        concepts = table.read_concepts(source, encoding)
    origin = source if is_file else "the table"
    if imports:
        note(f"{origin}: imports are not fetched: {', '.join(imports)}")
    if not concepts:
        raise InputError(f"{origin}: holds no class, property or concept")
    name = name or (legible(Path(source).stem) if is_file else "table")
    return Ontology(name, concepts, imports)


def _statements(path: StrPath, encoding: str | None) -> Statements:
    data = read_bytes(path)
    if _XML.match(data[:4096].replace(b"\0", b"")):
        root = parse_xml(data, path, encoding)
        if local_name(root) == "Ontology" and not any("rdf-syntax" in key for key in root.attrib):
            return owl_xml.statements(root, path)
        return rdf.xml_statements(root, path)
    text = decode(data, path, encoding)
    if Path(path).suffix.lower() == ".obo" or _OBO.search(text, 0, 4096):
        return obo.statements(text, path)
    if _UNREAD.search(text, 0, 4096) or text.lstrip()[:1] == "{":
        raise InputError(
            f"{path}: OWL's functional and Manchester syntaxes and JSON are not read; "
            "save it as RDF/XML, OWL/XML or Turtle"
        )
    return rdf.turtle_statements(text, path)
