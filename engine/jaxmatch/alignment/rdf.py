"""The Alignment format of the OAEI. It is read as plain XML, since many files are not valid RDF."""

from typing import TYPE_CHECKING

from lxml import etree

from jaxmatch.alignment.references import Pair, Reference
from jaxmatch.runtime.atomic import atomic_output
from jaxmatch.runtime.errors import InputError, StrPath
from jaxmatch.runtime.xml import Element, local_name, read_xml, xml_text

if TYPE_CHECKING:
    from jaxmatch.alignment.result import Alignment

ALIGN = "http://knowledgeweb.semanticweb.org/heterogeneity/alignment#"
RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
OURS = "urn:jaxmatch:"
FLOAT = "http://www.w3.org/2001/XMLSchema#float"


def read_rdf(path: StrPath) -> list[Pair]:
    """The equivalences in a file; cells with any other relation are not matches."""
    root = read_xml(path)
    if next(root.iter("{*}Alignment"), None) is None:
        raise InputError(f"{path}: not an alignment: it has no <Alignment> element")
    pairs = []
    for cell in root.iter("{*}Cell"):
        parts = {local_name(part): part for part in cell}
        texts = {name: (part.text or "").strip() for name, part in parts.items()}
        if texts.get("relation", "=").lower() in ("=", "equivalence"):
            ends = [_resource(parts.get(name)) for name in ("entity1", "entity2")]
            if not all(ends):
                raise InputError(f"{path}, line {cell.sourceline}: a cell lacks an entity's IRI")
            known = texts.get("known") == "true"
            pairs.append(Pair(Reference("", ends[0]), Reference("", ends[1]), known))
    return pairs


def _resource(entity: Element | None) -> str:
    found = [] if entity is None else [each.attrib.items() for each in entity.iter()]
    named = (
        value for items in found for key, value in items if key.endswith(("resource", "about"))
    )
    return next(named, "").strip()


def write_rdf(alignment: "Alignment", path: StrPath) -> None:
    def add(
        parent: Element, tag: str, text: object = None, space: str = ALIGN, **rdf: str
    ) -> Element:
        attributes = {f"{{{RDF}}}{key}": xml_text(value) for key, value in rdf.items()}
        child = etree.SubElement(parent, f"{{{space}}}{tag}", attributes)
        child.text = None if text is None else xml_text(str(text))
        return child

    root = etree.Element(f"{{{RDF}}}RDF", nsmap={None: ALIGN, "rdf": RDF, "jaxmatch": OURS})
    body = add(root, "Alignment")
    for tag, text in (("xml", "yes"), ("level", "0"), ("type", "**")):
        add(body, tag, text)
    for key, value in alignment.settings.items():
        add(body, key, value, OURS)
    for match in alignment:
        cell = add(add(body, "map"), "Cell")
        add(cell, "entity1", resource=Reference(match.source, match.source_id).iri)
        add(cell, "entity2", resource=Reference(match.target, match.target_id).iri)
        add(cell, "relation", "=")
        add(cell, "measure", match.score, datatype=FLOAT)
        add(cell, "source_label", match.source_label, OURS)
        add(cell, "target_label", match.target_label, OURS)
        if match.known:
            add(cell, "known", "true", OURS)
    with atomic_output(path) as scratch:
        data = etree.tostring(root, encoding="utf-8", xml_declaration=True, pretty_print=True)
        scratch.write_bytes(data)
