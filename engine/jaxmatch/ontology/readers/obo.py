"""OBO flat files, turned into the RDF statements of their OWL form."""

import re
from collections import defaultdict
from collections.abc import Iterator

from jaxmatch.ontology.model import Name
from jaxmatch.ontology.readers.vocabulary import OBO, OBO_IN_OWL, OWL, RDF, RDFS, Statements
from jaxmatch.runtime.errors import InputError, StrPath

_TYPES = {"Term": f"{OWL}Class", "Typedef": f"{OWL}ObjectProperty"}
_LINKS = {
    "is_a": f"{RDFS}subClassOf",
    "disjoint_from": f"{OWL}disjointWith",
    "domain": f"{RDFS}domain",
    "range": f"{RDFS}range",
    "inverse_of": f"{OWL}inverseOf",
}
_SYNONYM = re.compile(r'"((?:[^"\\]|\\.)*)"\s*(EXACT|BROAD|NARROW|RELATED)?')
_TRAILER = re.compile(r"\s+(\{[^{}=]*=.*\}\s*)?(!.*)?$")
_ESCAPE = re.compile(r"\\(.)")

Clause = tuple[int, str, str]


def statements(text: str, path: StrPath) -> Statements:
    found: Statements = defaultdict(list)
    spaces: dict[str, str] = {}
    home = ""

    def iri(name: str) -> str:
        prefix, colon, rest = name.partition(":")
        if not colon:
            return f"{OBO}{home}#{name}"
        return name if rest[:2] == "//" else spaces.get(prefix, f"{OBO}{prefix}_") + rest

    for line, stanza, clauses in _stanzas(text, path):
        if not stanza:
            for _, tag, value in clauses:
                if tag == "ontology":
                    home = value
                elif tag == "import":
                    found[f"{OWL}imports"].append(("", value))
                elif tag == "idspace" and len(words := value.split()) > 1:
                    spaces[words[0]] = words[1]
        if stanza not in _TYPES:
            continue
        ids = [value.split()[0] for _, tag, value in clauses if tag == "id"]
        if len(ids) != 1:
            raise InputError(f"{path}, line {line}: this [{stanza}] has {len(ids)} ids, not one")
        node = iri(ids[0])
        found[f"{RDF}type"].append((node, _TYPES[stanza]))
        for line, tag, value in clauses:
            if tag.endswith("synonym"):
                if not (quoted := _SYNONYM.match(value)):
                    raise InputError(f"{path}, line {line}: a synonym must stand in double quotes")
                scope = (quoted[2] or tag.removesuffix("synonym").strip("_") or "related").title()
                found[f"{OBO_IN_OWL}has{scope}Synonym"].append((node, _name(quoted[1])))
            elif tag == "name":
                found[f"{RDFS}label"].append((node, _name(_TRAILER.sub("", value))))
            elif tag == "is_obsolete":
                found[f"{OWL}deprecated"].append((node, Name(value.split()[0])))
            elif tag == "is_a" and stanza == "Typedef":
                found[f"{RDFS}subPropertyOf"].append((node, iri(value.split()[0])))
            elif tag in _LINKS:
                found[_LINKS[tag]].append((node, iri(value.split()[0])))
            elif tag in ("relationship", "intersection_of"):
                *relation, other = _TRAILER.sub("", value).split()[:2]
                found[iri(relation[0]) if relation else _LINKS["is_a"]].append((node, iri(other)))
    return found


def _name(text: str) -> Name:
    return Name(_ESCAPE.sub(lambda found: " " if found[1] in "ntW" else found[1], text))


def _stanzas(text: str, path: StrPath) -> Iterator[tuple[int, str, list[Clause]]]:
    """Each stanza's line, type and (line, tag, value) clauses. The header has the type ""."""
    start, stanza = 1, ""
    clauses: list[Clause] = []
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        line = line.strip()
        if not line or line[0] == "!":
            continue
        if line[0] == "[" and "]" in line:
            yield start, stanza, clauses
            start, stanza, clauses = number, line[1 : line.index("]")].strip().title(), []
            continue
        tag, colon, value = line.partition(":")
        if not colon:
            raise InputError(f"{path}, line {number}: not an OBO 'tag: value' line: {line[:60]!r}")
        if value := value.strip():
            clauses.append((number, tag.strip(), value))
    yield start, stanza, clauses
