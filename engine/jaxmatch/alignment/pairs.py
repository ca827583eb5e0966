"""Lists of pairs, read from any form that a result or a person's decisions come in."""

import os
from pathlib import Path
from typing import Any

from jaxmatch.alignment.references import Pair, Reference
from jaxmatch.alignment.result import Alignment
from jaxmatch.runtime.errors import InputError
from jaxmatch.runtime.folders import list_files
from jaxmatch.runtime.tables import TABLE_SUFFIXES, read_table

XML_SUFFIXES = (".rdf", ".xml")
HEADINGS = {
    "source_id": ["source_id", "plan_id"],
    "target_id": ["target_id", "record_id"],
    "source": ["source"],
    "target": ["target"],
    "known": ["known"],
}


def read_pairs(source: Any, encoding: str | None = None, *, negated: bool = False) -> list[Pair]:
    """Pairs from a file, a folder, an `Alignment`, a table in memory, or a list of tuples.

    A tuple is `(source_id, target_id)` or `(source, source_id, target, target_id)`. Of an SSSOM
    file that holds both kinds, `negated` asks for the mappings marked "Not".
    """
    if source is None:
        return []
    if isinstance(source, str | os.PathLike):
        suffixes = [each for each in (*XML_SUFFIXES, *TABLE_SUFFIXES) if each != ".txt"]
        files = list_files([source], suffixes)
        return [pair for path in files for pair in _read_file(path, encoding, negated)]
    if isinstance(source, Alignment):
        source = source.columns
    elif isinstance(source, list | tuple | set) and not any(isinstance(x, dict) for x in source):
        return [_from_tuple(each) for each in source]
    return _from_table(source, encoding)


def _read_file(path: Path, encoding: str | None, negated: bool) -> list[Pair]:
    if path.suffix.lower() in XML_SUFFIXES:
        from jaxmatch.alignment.rdf import read_rdf

        return read_rdf(path)
    if path.name.lower().endswith(".sssom.tsv"):
        from jaxmatch.alignment.sssom import read_sssom

        return [_from_tuple(each) for each in read_sssom(path, encoding, negated)]
    return _from_table(path, encoding)


def _from_tuple(row: Any) -> Pair:
    match row:
        case Pair():
            return row
        case (source_id, target_id):
            return Pair(Reference("", str(source_id)), Reference("", str(target_id)))
        case (source, source_id, target, target_id) | (
            source,
            source_id,
            _,
            target,
            target_id,
            _,
            _,
            _,
            _,
        ):
            return Pair(Reference(source, str(source_id)), Reference(target, str(target_id)))
    raise InputError(
        f"a pair is (source_id, target_id) or (source, source_id, target, target_id), not {row!r}"
    )


def _from_table(source: Any, encoding: str | None) -> list[Pair]:
    if isinstance(source, Path) and source.suffix == ".jsonl" and not source.stat().st_size:
        return []  # JSON Lines has no header, so a result without matches is an empty file.
    table = read_table(source, HEADINGS, ("source_id", "target_id"), encoding)
    columns = (table.columns.get(name, [""] * len(table)) for name in HEADINGS)
    pairs = []
    for row, (source_id, target_id, first, second, known) in enumerate(zip(*columns, strict=True)):
        if not source_id or not target_id:
            raise InputError(f"{table.place(row)}: an id is empty")
        marked = known.lower() in ("true", "1", "yes")
        pairs.append(Pair(Reference(first, source_id), Reference(second, target_id), marked))
    return pairs
