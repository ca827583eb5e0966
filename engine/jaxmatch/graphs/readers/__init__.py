"""Read graphs, and their classes, from any of the formats that users bring."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from jaxmatch.graphs.collection import Graphs, concatenate, label_text
from jaxmatch.graphs.readers import edge_tables, markup, matrices, molecules, tu
from jaxmatch.graphs.readers.batch import BATCH_NODES, Batch, Reading
from jaxmatch.graphs.readers.sketches import batches
from jaxmatch.runtime.errors import InputError, file_errors
from jaxmatch.runtime.folders import legible, list_files
from jaxmatch.runtime.tables import TABLE_SUFFIXES, read_table

SUFFIXES = (
    *markup.MARKUP_SUFFIXES,
    *molecules.SMILES_SUFFIXES,
    *molecules.SDF_SUFFIXES,
    *matrices.MATRIX_SUFFIXES,
    *matrices.PAIR_SUFFIXES,
    *TABLE_SUFFIXES,
)
_TABLE_ROLES = {"edges": "edges", "nodes": "nodes"} | dict.fromkeys(
    ("graphs", "labels", "classes"), "graphs"
)
_NOTES = ("readme", "license", "licence")


def read_graphs(path: Any, **names: str | None) -> tuple[Graphs, np.ndarray | None]:
    """Read a file, a folder or a data frame into `(graphs, y)`.

    y holds integers if every class is one, else text; it is None if no graph has a class.

    Args:
        names: `target`, `node_label` and `edge_label` name the column or key that holds the class
            or a label, where it is not a usual one; `encoding` overrules the text's.
    """
    parts, classes = zip(*stream_graphs(path, **names), strict=True)
    texts = [text for part in classes for text in part]
    if names.get("target") and not any(texts):
        raise InputError(f"{_origin(path)}: no graph has a class under {names['target']!r}")
    whole = all(re.fullmatch(r"0|[-+]?[1-9]\d{0,17}", text) for text in set(texts))
    y = np.array(list(map(int, texts)) if whole else texts)
    return concatenate(parts), y if any(texts) else None


def stream_graphs(path: Any, **names: str | None) -> Iterator[Batch]:
    """`read_graphs` a batch at a time, with classes as text, for inputs larger than memory."""
    reading = Reading(**names)
    if isinstance(path, str | os.PathLike):
        found = _read_path(Path(path), reading)
    else:
        found = _read_table(path, reading)
    pending: list[Batch] = []
    size = total = 0
    for batch in found:
        pending.append(batch)
        size, total = size + batch.graphs.offsets[-1], total + len(batch.graphs)
        if size >= BATCH_NODES // 2:
            yield _merged(pending)
            pending, size = [], 0
    if not total:
        raise InputError(f"{_origin(path)}: holds no graphs")
    if pending:
        yield _merged(pending)


def _origin(path: Any) -> Any:
    return path if isinstance(path, str | os.PathLike) else "the table"


def _merged(parts: list[Batch]) -> Batch:
    graphs, classes = zip(*parts, strict=True)
    merged = concatenate(graphs)
    names = np.array(list(map(legible, merged.names)), object)
    return Batch(replace(merged, names=names), [legible(text) for part in classes for text in part])


def _read_path(path: Path, reading: Reading) -> Iterator[Batch]:
    with file_errors(path):
        path.stat()
        if tu.is_tu(path) or path.suffix.lower() == ".zip":
            return tu.read_tu(path, reading)
    if path.is_dir():
        return _read_folder(path, reading)
    if path.suffix.lower() == ".cxl":
        listed = markup.read_class_list(path, reading)
        return _read_files(path.parent, [path.parent / name for name in listed], listed, reading)
    return _read_file(path, reading)


def _read_file(path: Path, reading: Reading) -> Iterator[Batch]:
    suffix = path.suffix.lower()
    if suffix in markup.MARKUP_SUFFIXES:
        return batches(markup.read_markup(path, reading), reading)
    if suffix in molecules.SMILES_SUFFIXES:
        return batches(molecules.read_smiles(path, reading), reading)
    if suffix in molecules.SDF_SUFFIXES:
        return batches(molecules.read_sdf(path, reading), reading)
    if suffix in matrices.MATRIX_SUFFIXES:
        return matrices.read_matrices(path, reading)
    if suffix in (*TABLE_SUFFIXES, *matrices.PAIR_SUFFIXES):
        return _read_table(path, reading)
    raise InputError(f"{path}: unknown format; give a TU folder or zip, or {', '.join(SUFFIXES)}")


def _read_table(source: Any, reading: Reading) -> Iterator[Batch]:
    """Its headings say whether a table holds edges or SMILES; without them it is bare numbers."""
    try:
        return batches(edge_tables.open_edges({"edges": source}, reading), reading)
    except InputError as error:
        refusal = error
    if "no column" in str(refusal):
        if "smiles" in str(refusal).rpartition("Headings found")[2].casefold():
            return batches(edge_tables.open_molecules(source, reading), reading)
        suffix = source.suffix.lower() if isinstance(source, Path) else ""
        textual = suffix in (".csv", ".tsv", ".txt", *matrices.PAIR_SUFFIXES)
        if textual and (batch := matrices.read_bare(source, reading)):
            return iter([batch])
    raise refusal


def _read_folder(folder: Path, reading: Reading) -> Iterator[Batch]:
    files = [f for f in list_files([folder], (*SUFFIXES, ".cxl")) if f.stem.lower() not in _NOTES]
    tables = {
        _TABLE_ROLES[file.stem.lower()]: file
        for file in files
        if file.parent == folder
        and file.stem.lower() in _TABLE_ROLES
        and file.suffix.lower() in TABLE_SUFFIXES
    }
    if "edges" in tables:
        return batches(edge_tables.open_edges(tables, reading), reading)
    listed: dict[str, str] = {}
    if "graphs" in tables:
        headings, _ = edge_tables.class_layout(reading)
        columns = read_table(tables["graphs"], headings, list(headings), reading.encoding).columns
        listed = dict(zip(columns["graph"], columns["class"], strict=True))
    lists = [file for file in files if file.suffix.lower() == ".cxl"]
    for file in lists:
        listed |= markup.read_class_list(file, reading)
    others = {*lists, tables.get("graphs")}
    return _read_files(folder, [file for file in files if file not in others], listed, reading)


def _read_files(
    folder: Path, files: list[Path], listed: dict[str, str], reading: Reading
) -> Iterator[Batch]:
    """A graph's class is the one listed for its file, else its own, else its subfolder's name."""
    for file in files:
        relative = Path(os.path.relpath(file, folder))
        name = relative.with_suffix("").as_posix()
        spellings = relative.as_posix(), name, file.name, file.stem
        given = label_text(next((listed[each] for each in spellings if each in listed), ""))
        for graphs, classes in _read_file(file, reading):
            names = [name if own == file.stem else f"{name}/{own}" for own in graphs.names]
            yield Batch(
                replace(graphs, names=np.array(names, object)),
                [given or own or relative.parent.name for own in classes],
            )
