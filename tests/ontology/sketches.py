"""Small ontologies, written in a line."""

from pathlib import Path

from jaxmatch.ontology import Concept, Name, Ontology

EXAMPLES = Path(__file__).parents[2] / "examples" / "ontology"


def sketch(name, text, disjoint=()):
    """Entries such as "label=synonym<parent<parent", between commas. A label is also the id."""
    concepts = []
    for entry in text.split(", "):
        names, *parents = entry.split("<")
        label, *synonyms = names.split("=")
        apart = [other for one, other in disjoint if one == label]
        names = [Name(label), *(Name(each, rank=1) for each in synonyms)]
        concepts.append(Concept(label, names, parents=parents, disjoint=apart))
    return Ontology(name, concepts)
