"""Adjacency matrices, and text files of bare numbers or node pairs with no headings."""

import re
from collections.abc import Iterator
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np

from jaxmatch.graphs.collection import (
    MAX_NODES,
    WEIGHT,
    Graphs,
    Labels,
    assemble,
    concatenate,
    label_text,
)
from jaxmatch.graphs.readers.batch import BATCH_NODES, Batch, Reading, faults
from jaxmatch.graphs.readers.sketches import CLASS_KEYS, Sketch, pack
from jaxmatch.runtime.errors import InputError
from jaxmatch.runtime.text import read_text
from jaxmatch.runtime.tiles import slices

MATRIX_SUFFIXES = (".npy", ".npz", ".mtx")
PAIR_SUFFIXES = (".edgelist", ".edges", ".el")
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")


def matrix_graph(matrix: Any, name: str, place: str) -> Graphs:
    """Entries other than 0 are edges, and their weights. One triangle stands for both."""
    try:
        matrix = matrix.tocoo() if hasattr(matrix, "tocoo") else np.asarray(matrix, np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{place}: an adjacency matrix must hold numbers: {error}") from error
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"{place}: an adjacency matrix must be square, not {matrix.shape}")
    if matrix.shape[0] > MAX_NODES:
        raise InputError(f"{place}: {matrix.shape[0]:,} nodes are over the limit of {MAX_NODES:,}")
    rows, columns = matrix.nonzero()
    weights = matrix[rows, columns] if isinstance(matrix, np.ndarray) else matrix.data
    weights = weights[weights != 0].astype(np.float64)
    if not np.isfinite(weights).all():
        raise InputError(f"{place}: the adjacency matrix holds NaN or infinity")
    return assemble(
        [name],
        np.zeros(matrix.shape[0], np.int64),
        np.column_stack([rows, columns]),
        Labels.blank(matrix.shape[0]),
        Labels.blank(len(rows)),
        {},
        {WEIGHT: weights} if (weights != 1).any() else {},
        np.full(len(rows), (rows < columns).any() and (rows > columns).any()),
    )


def read_matrices(path: Path, reading: Reading) -> Iterator[Batch]:
    """.npy and .npz hold a matrix or a stack [graphs, n, n]; an .npz may hold classes beside it."""
    matrices, classes = _load(path, reading)
    if classes is not None and classes.shape != (len(matrices),):
        raise InputError(
            f"{path}: {len(matrices):,} matrices, but classes of shape {classes.shape}"
        )
    for part in slices(len(matrices), max(BATCH_NODES // (matrices[0].shape[0] + 1), 1)):
        numbers = range(part.start, part.stop)
        names = [str(i + 1) if len(matrices) > 1 else path.stem for i in numbers]
        graphs = [
            matrix_graph(matrices[i], name, f"{path}, matrix {i + 1}")
            for i, name in zip(numbers, names, strict=True)
        ]
        yield Batch(
            concatenate(graphs),
            [label_text(None if classes is None else classes[i]) for i in numbers],
        )


def _load(path: Path, reading: Reading) -> tuple[Any, np.ndarray | None]:
    from scipy.io import mmread
    from scipy.sparse import load_npz

    classes = None
    try:
        with faults(path):
            if path.suffix.lower() == ".mtx":
                return [mmread(path, spmatrix=False)], None
            loaded = np.load(path, mmap_mode="r", allow_pickle=False)
            if isinstance(loaded, np.ndarray):
                arrays = [loaded]
            else:
                with loaded:
                    if "format" in loaded:
                        return [load_npz(path)], None
                    keys = [reading.target] if reading.target else [*CLASS_KEYS, "labels"]
                    key = next((key for key in keys if key in loaded), None)
                    classes = loaded[key] if key else None
                    arrays = [loaded[name] for name in loaded if name != key]
    except InputError:
        raise
    except (ValueError, TypeError, SyntaxError, TokenError) as error:
        raise InputError(f"{path}: not a readable matrix file: {error}") from error
    matrices = arrays[0] if len(arrays) == 1 and arrays[0].ndim == 3 else arrays
    if not len(matrices) or any(each.ndim != 2 for each in matrices):
        raise InputError(f"{path}: expected matrices [n, n] or one stack [graphs, n, n]")
    return matrices, classes


def read_bare(path: Path, reading: Reading) -> Batch | None:
    """One graph from a square table of numbers or from lines of `source target [weight]`.

    None if the file is neither. Only in a file named as an edge list may the nodes be words.
    """
    lines = {
        number: _cells(line)
        for number, line in enumerate(read_text(path, reading.encoding).splitlines(), 1)
        if line.strip(" \t,;") and not line.lstrip().startswith(("#", "%", "sep="))
    }
    if path.suffix.lower() not in PAIR_SUFFIXES:
        table = _without_names(lines)
        cells = [(number, cell) for number, row in table.items() for cell in row]
        words = [(number, cell) for number, cell in cells if not _NUMBER.fullmatch(cell)]
        if 4 * len(words) >= len(cells):
            return None
        for number, cell in words[:1]:
            raise InputError(f"{path}, line {number}: {cell!r} is neither a number nor a heading")
        widths = {len(row) for row in table.values()}
        if widths == {len(table)}:
            numbers = np.array(list(table.values()), np.float64)
            # Two or three lines of as many numbers could be edges too.
            if len(table) > 3 or (numbers == numbers.T).all() or numbers.max() <= 1:
                return Batch(matrix_graph(numbers, path.stem, str(path)), [""])
        if max(widths) > 3:
            raise InputError(f"{path}: a matrix must be square, and an edge list has two columns")
    sketch = Sketch(path.stem, str(path))
    for number, row in lines.items():
        # networkx writes an edge's data as a dict after the two nodes.
        weight = re.sub(r"^\{(?:'weight': )?|\}$", "", " ".join(row[2:])) or "1"
        if len(row) < 2 or not _NUMBER.fullmatch(weight):
            raise InputError(f"{path}, line {number}: expected two nodes and at most a weight")
        source, target = map(label_text, row[:2])
        sketch.nodes |= {source: {}, target: {}}
        sketch.edges.append((source, target, {WEIGHT: float(weight)}, False))
    return pack([sketch], reading) if sketch.nodes else None


def _cells(line: str) -> list[str]:
    separator = next((each for each in ";\t," if each in line), None)
    cells = line.rstrip(" \t,;").split(separator)
    return [cell.strip(' "').replace(",", ".") for cell in cells]


def _without_names(lines: dict[int, list[str]]) -> dict[int, list[str]]:
    """A matrix without the node names that head its columns, or its columns and rows."""
    if len(lines) < 3:
        return lines
    (_, head), *body = lines.items()
    if len(set(head)) == len(head):
        if not head[0] and head[1:] == [row[0] for _, row in body]:
            return {number: row[1:] for number, row in body}
        if len(body) == len(head) > 3:  # Four lines of three are rather weighted edges.
            return dict(body)
    return lines
