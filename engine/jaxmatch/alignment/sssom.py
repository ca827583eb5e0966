"""SSSOM/TSV: a table of mappings between CURIEs, under a YAML header that declares the prefixes."""

import csv
import hashlib
import io
import re
from itertools import takewhile
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, unquote

import yaml

from jaxmatch.alignment.references import Reference
from jaxmatch.runtime.atomic import atomic_output
from jaxmatch.runtime.errors import InputError, StrPath
from jaxmatch.runtime.table_output import write_delimited
from jaxmatch.runtime.text import read_text

if TYPE_CHECKING:
    from jaxmatch.alignment.result import Alignment

_TOOL = "jaxmatch"
_STANDARD = {
    "owl": "http://www.w3.org/2002/07/owl#",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "semapv": "https://w3id.org/semapv/vocab/",
}
_EXACT = {
    _STANDARD["skos"] + "exactMatch",
    *(_STANDARD["owl"] + name for name in ("equivalentClass", "equivalentProperty", "sameAs")),
}
# The namespace keeps any escapes of the IRI, so that those in the local part are all ours.
_SPLIT = re.compile(r"(.*(?:[#/:]|%[0-9A-Fa-f]{2})(?:[A-Z]+_(?=\d+$))?)(.*)", re.DOTALL)
_REQUIRED = ("subject_id", "predicate_id", "object_id")


def write_sssom(alignment: "Alignment", path: StrPath) -> None:
    """Write every row as skos:exactMatch; known pairs are justified as manual curation."""
    rows = alignment.columns
    prefixes = {namespace: prefix for prefix, namespace in _STANDARD.items()}

    def curie(source: str, id: str) -> str:
        is_iri = not Reference("", id).bare
        namespace, local = _SPLIT.findall(id)[0] if is_iri else (Reference(source, "").iri, id)
        if namespace not in prefixes:
            obo = re.search(r"/obo/([A-Z]+)_$", namespace)
            stem = obo[1] if obo else re.sub(r"^[\d_]+|\W", "", source, flags=re.ASCII) or "ns"
            taken = {*prefixes.values(), "rdf", "rdfs", "sssom", "http", "https", "urn"}
            spellings = (stem, *(f"{stem}_{number}" for number in range(2, len(taken) + 2)))
            prefixes[namespace] = next(each for each in spellings if each not in taken)
        return f"{prefixes[namespace]}:{quote(local, safe='')}"

    count = len(rows["score"])
    table = {
        "subject_id": list(map(curie, rows["source"], rows["source_id"])),
        "subject_label": [" ".join(label.split()) for label in rows["source_label"]],
        "predicate_id": ["skos:exactMatch"] * count,
        "object_id": list(map(curie, rows["target"], rows["target_id"])),
        "object_label": [" ".join(label.split()) for label in rows["target_label"]],
        "mapping_justification": [
            "semapv:ManualMappingCuration" if known else "semapv:CompositeMatching"
            for known in rows.get("known", [False] * count)
        ],
        "confidence": [round(min(max(score, 0.0), 1.0), 4) for score in rows["score"]],
    }
    digest = hashlib.sha256(repr((prefixes, table)).encode()).hexdigest()[:32]
    header = {
        "curie_map": {prefix: namespace for namespace, prefix in prefixes.items()},
        "mapping_set_id": f"https://w3id.org/sssom/mappings/{digest}",
        "license": "https://w3id.org/sssom/license/unspecified",
        "mapping_tool": _TOOL,
    }
    with atomic_output(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as stream:
        stream.writelines(f"#{line}\n" for line in yaml.safe_dump(header).splitlines())
        write_delimited(table, stream)


def read_sssom(
    path: StrPath, encoding: str | None = None, negated: bool = False
) -> list[tuple[str, str]]:
    """The (subject, object) IRIs of the exact matches; if `negated`, of those marked Not.

    A file that marks none is taken for a plain list, whichever are asked for.
    A CURIE whose prefix is not declared is kept as it is written.
    """
    lines = list(io.StringIO(read_text(path, encoding), newline=""))
    head = list(takewhile(lambda line: line.lstrip('"')[:1] == "#" or not line.strip(), lines))
    header = _header(head, path)
    prefixes = _STANDARD | {str(k): str(v) for k, v in (header.get("curie_map") or {}).items()}
    restore = unquote if header.get("mapping_tool") == _TOOL else str

    def expand(curie: str) -> str:
        prefix, _, local = curie.partition(":")
        return prefixes[prefix] + restore(local) if prefix in prefixes else curie

    reader = csv.DictReader(lines[len(head) :], delimiter="\t", restval="")
    pairs: dict[bool, list[tuple[str, str]]] = {False: [], True: []}
    marks = False
    try:
        reader.fieldnames = [name.strip().lower() for name in reader.fieldnames or ()]
        if missing := [name for name in _REQUIRED if name not in reader.fieldnames]:
            raise InputError(f"{path}: not SSSOM/TSV: no column {', '.join(missing)}")
        for row in reader:
            subject, predicate, other = cells = [row[name].strip() for name in _REQUIRED]
            if any(cells) and not all(cells):
                raise csv.Error(f"no {_REQUIRED[cells.index('')]}")
            denied = row.get("predicate_modifier", "").strip().lower() == "not"
            marks |= denied
            found = "sssom:NoTermFound" not in cells
            if found and expand(predicate) in _EXACT:
                pairs[denied].append((expand(subject), expand(other)))
    except csv.Error as error:
        raise InputError(f"{path}, line {len(head) + reader.line_num}: {error}") from error
    return pairs[negated and marks]


def _header(lines: list[str], path: StrPath) -> dict[str, Any]:
    # A spreadsheet pads these lines with tabs, and puts those that hold quotes in quotes.
    cells = (row[0] if row else "" for row in csv.reader(lines, delimiter="\t"))
    try:
        header = yaml.load("\n".join(cell.lstrip("#") for cell in cells), yaml.BaseLoader) or {}
    except (yaml.YAMLError, csv.Error) as error:
        raise InputError(f"{path}: the SSSOM header is not YAML: {error}") from error
    if not isinstance(header, dict) or not isinstance(header.get("curie_map") or {}, dict):
        raise InputError(f"{path}: the SSSOM header must be a YAML mapping, as must its curie_map")
    return header
