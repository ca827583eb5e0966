"""The TUDataset format: a folder or zip of NAME_A.txt, NAME_graph_indicator.txt and the rest.

Files are read in blocks. A collection of many batches is dealt, a block at a time, into one scratch
file for each batch, so that neither its size nor the order of its lines matters.
"""

import io
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import islice, zip_longest
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from jaxmatch.graphs.collection import Labels, assemble
from jaxmatch.graphs.readers.batch import BATCH_NODES, Batch, Reading, faults, text_lines
from jaxmatch.runtime.errors import InputError, file_errors

PARTS = (
    "A",
    "graph_indicator",
    "graph_labels",
    "node_labels",
    "node_attributes",
    "edge_labels",
    "edge_attributes",
)
BLOCK_LINES = 1 << 16
_SEPARATORS = str.maketrans(",;", "  ")


def _part(name: str) -> tuple[str, str] | None:
    """The collection's name and the part, for a file of this format."""
    for part in PARTS:
        if name.endswith(ending := f"_{part}.txt") and not name.startswith("."):
            return name[: -len(ending)], part
    return None


def is_tu(path: Path) -> bool:
    """Whether this is a folder of TU files or one of those files."""
    if path.is_dir():
        return bool(_collections(path))
    found = _part(path.name)
    return bool(found and len(_collections(path.parent, 0).get(found[0], ())) > 1)


def _collections(folder: Any, depth: int = 2) -> dict[str, dict[str, Any]]:
    """The files by collection and part, here or, as in NAME/NAME/raw, in the folders below."""
    found: dict[str, dict[str, Any]] = defaultdict(dict)
    for file in folder.iterdir():
        if named := _part(file.name):
            found[named[0]][named[1]] = file
    for below in folder.iterdir() if depth and not found else ():
        if below.is_dir() and not below.name.startswith((".", "__")):
            found |= {f"{below.name}/{k}": v for k, v in _collections(below, depth - 1).items()}
    return found


def read_tu(path: Path, reading: Reading) -> Iterator[Batch]:
    with ExitStack() as stack:
        if path.suffix.lower() == ".zip" and path.is_file():
            with faults(path):
                found = _collections(zipfile.Path(stack.enter_context(zipfile.ZipFile(path))))
        elif named := _part(path.name):
            found = {named[0]: _collections(path.parent, 0)[named[0]]}
        else:
            found = _collections(path)
        if len(found) != 1:
            held = f"several ({', '.join(sorted(found))}); name one" if found else "none"
            raise InputError(f"{path}: one TU collection is needed, but this holds {held}")
        [(name, files)] = found.items()
        for part in ("A", "graph_indicator"):
            if part not in files:
                raise InputError(f"{path}: {name}_{part}.txt is missing")
        yield from _Collection(files, reading, stack).batches()


class _Collection:
    def __init__(self, files: dict[str, Any], reading: Reading, stack: ExitStack) -> None:
        self.files, self.reading, self.stack = files, reading, stack
        self.texts: dict[str, dict[str, int]] = defaultdict(dict)
        self.piles: dict[tuple[str, int], list[np.ndarray]] = defaultdict(list)
        self.widths: dict[str, int] = {}
        self.scratch: Path | None = None

    def batches(self) -> Iterator[Batch]:
        indicator = self.files["graph_indicator"]
        blocks = [block[:, 0].astype(np.int32) for block in self.blocks("graph_indicator", 1)]
        if not blocks:
            raise InputError(f"{indicator}: is empty")
        owners = np.concatenate(blocks)
        del blocks
        classes = [code for block in self.blocks("graph_labels") for code in block[:, 0].tolist()]
        first, last = int(owners.min()), int(owners.max())
        if first not in (0, 1) or last - first >= len(owners):
            raise InputError(f"{indicator}: graphs must count from 1, not from {first} to {last}")
        owners -= first
        sizes = np.bincount(owners)
        if "graph_labels" in self.files and len(classes) != len(sizes):
            raise InputError(
                f"{self.files['graph_labels']}: {len(classes):,} classes, "
                f"but {indicator.name} has {len(sizes):,} graphs"
            )
        if not sizes.all():
            raise InputError(f"{indicator}: graph {sizes.argmin() + first} has no node")
        batch_of = np.unique((np.cumsum(sizes) - sizes) // BATCH_NODES, return_inverse=True)[1]
        if batch_of[-1]:
            self.scratch = Path(self.stack.enter_context(TemporaryDirectory(prefix="jaxmatch")))

        for start, block in self.side_by_side("graph_indicator", "node"):
            ids = np.arange(start, start + len(block))
            self.deal("node", batch_of[owners[ids]], np.column_stack([ids, block]))
        for start, block in self.side_by_side("A", "edge"):
            block[:, :2] -= first
            self.deal("edge", batch_of[self.edge_owners(block, start, owners, first)], block)

        texts = list(self.texts["graph_labels"])
        for batch in range(batch_of[-1] + 1):
            low, high = np.searchsorted(batch_of, [batch, batch + 1]).tolist()
            nodes, edges = self.gather("node", batch), self.gather("edge", batch)
            node_labels, node_values = self.columns("node", nodes[:, 2:])
            edge_labels, edge_values = self.columns("edge", edges[:, 2:])
            graphs = assemble(
                [str(number + first) for number in range(low, high)],
                nodes[:, 1].astype(np.int64) - first - low,
                np.searchsorted(nodes[:, 0], edges[:, :2]),
                node_labels,
                edge_labels,
                node_values,
                edge_values,
            )
            yield Batch(graphs, [texts[code] for code in classes[low:high]] or [""] * len(graphs))

    def edge_owners(
        self, block: np.ndarray, start: int, owners: np.ndarray, first: int
    ) -> np.ndarray:
        def refuse(wrong: Any, cause: str) -> None:
            for row in np.flatnonzero(wrong)[:1]:
                a, b = (ends[row] + first).tolist()
                raise InputError(f"{self.files['A']}, edge {start + row + 1} ({a}, {b}): {cause}")

        ends = block[:, :2].astype(np.int64)
        outside = (ends < 0) | (ends >= len(owners))
        refuse(outside.any(1), f"nodes run from {first} to {len(owners) - 1 + first}")
        graphs = owners[ends]
        refuse(graphs[:, 0] != graphs[:, 1], "joins two different graphs")
        return graphs[:, 0]

    def side_by_side(self, lead: str, kind: str) -> Iterator[tuple[int, np.ndarray]]:
        """Blocks of the leading file, with the same lines of the labels and attributes beside."""
        others = [part for part in (f"{kind}_labels", f"{kind}_attributes") if part in self.files]
        start = 0
        leading = self.blocks(lead, 2 if lead == "A" else 1)
        for blocks in zip_longest(leading, *map(self.blocks, others), fillvalue=()):
            for part, block in zip(others, blocks[1:], strict=True):
                if len(block) != len(blocks[0]):
                    amount = "more" if len(block) > len(blocks[0]) else "fewer"
                    raise InputError(
                        f"{self.files[part]}: has {amount} lines than {self.files[lead].name}; "
                        f"it needs one for each {kind}"
                    )
            yield start, np.hstack(blocks, dtype=np.float64)
            start += len(blocks[0])

    def blocks(self, part: str, whole: int = 0) -> Iterator[np.ndarray]:
        """[lines, columns]: codes for labels, else numbers; with `whole`, that many integers."""
        if part not in self.files:
            return
        file, done = self.files[part], 0
        filled = filter(str.strip, text_lines(file, self.reading))
        while lines := list(islice(filled, BLOCK_LINES)):
            if part.endswith("labels"):
                known, found = self.texts[part], Labels.of(lines)
                codes = [known.setdefault(text, len(known)) for text in found.texts]
                yield np.array(codes)[found.codes, None]
            else:
                block = _numbers(lines, whole, self.widths.get(part), file, done)
                self.widths[part] = block.shape[1]
                yield block
            done += len(lines)

    def deal(self, kind: str, batches: np.ndarray, block: np.ndarray) -> None:
        self.widths[kind] = block.shape[1]
        for batch in np.unique(batches).tolist():
            if self.scratch:
                with file_errors(self.scratch), (self.scratch / f"{kind}{batch}").open("ab") as out:
                    block[batches == batch].tofile(out)
            else:
                self.piles[kind, batch].append(block)

    def gather(self, kind: str, batch: int) -> np.ndarray:
        pile = self.piles.pop((kind, batch), [])
        width = self.widths.get(kind, 2)
        if self.scratch and (file := self.scratch / f"{kind}{batch}").exists():
            pile = [np.fromfile(file).reshape(-1, width)]
        return np.concatenate([np.empty((0, width)), *pile])

    def columns(self, kind: str, block: np.ndarray) -> tuple[Labels, dict[str, np.ndarray]]:
        labels = Labels.blank(len(block))
        if texts := self.texts[f"{kind}_labels"]:
            labels, block = Labels(block[:, 0].astype(np.int32), list(texts)), block[:, 1:]
        return labels, {str(i): column for i, column in enumerate(block.T)}


def _numbers(lines: list[str], whole: int, width: int | None, file: Any, done: int) -> np.ndarray:
    def parse(some: list[str]) -> np.ndarray | None:
        text = io.StringIO("".join(some).translate(_SEPARATORS))
        try:
            block = np.loadtxt(text, np.int32 if whole else np.float64, comments=None, ndmin=2)
        except ValueError:
            return None
        return block if block.shape == (len(some), width) else None

    width = whole or width or len(lines[0].translate(_SEPARATORS).split())
    if (block := parse(lines)) is not None:
        return block
    row = next(row for row, line in enumerate(lines) if parse([line]) is None)
    raise InputError(
        f"{file}, line {done + row + 1}: expected {width} {'whole ' if whole else ''}"
        f"number{'s' * (width > 1)}, found {lines[row].strip()[:60]!r}"
    )
