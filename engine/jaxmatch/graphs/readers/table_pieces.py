"""Tables too large for memory, read in pieces and regrouped so that no graph is split."""

import csv
import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from jaxmatch.graphs.collection import label_text
from jaxmatch.graphs.readers.batch import Reading, text_lines
from jaxmatch.runtime.errors import InputError, file_errors
from jaxmatch.runtime.tables import WORKBOOKS, Table, read_table

WHOLE_BYTES = 1 << 22
PIECE_ROWS = 1 << 15
GROUP_GRAPHS = 1024


def is_large(source: Any) -> bool:
    if not isinstance(source, Path) or source.suffix.lower() in WORKBOOKS:
        return False
    with file_errors(source):
        return source.stat().st_size > WHOLE_BYTES


def pieces(
    source: Any, headings: Mapping[str, Sequence[str]], required: Sequence[str], reading: Reading
) -> Iterator[Table]:
    """The table whole or, if it is a large file with its headings first, in consecutive pieces."""
    if not is_large(source):
        yield read_table(source, headings, required, reading.encoding)
        return
    done = 0
    for rows in _row_blocks(source, reading):
        try:
            piece = read_table(rows, headings, required)
        except InputError as error:
            raise InputError(str(error).replace("the table", str(source), 1)) from error
        yield replace(piece, origin=str(source), lines=[done + line + 1 for line in piece.lines])
        done += len(rows)


def _row_blocks(path: Path, reading: Reading) -> Iterator[Any]:
    suffix = path.suffix.lower()
    try:
        if suffix == ".parquet":
            from pyarrow.parquet import ParquetFile

            with file_errors(path), ParquetFile(path) as file:
                yield from (block.to_pylist() for block in file.iter_batches(PIECE_ROWS))
            return
        lines = text_lines(path, reading)
        if suffix in (".jsonl", ".ndjson"):
            rows: Iterator[Any] = map(json.loads, filter(str.strip, lines))
        else:
            first = next(lines)
            delimiter = max(",\t;|", key=first.count)
            header = next(csv.reader([first], delimiter=delimiter))
            rows = (
                dict(zip(header, cells + [""] * (len(header) - len(cells)), strict=True))
                for cells in csv.reader(lines, delimiter=delimiter)
            )
        while block := list(islice(rows, PIECE_ROWS)):
            yield block
    except InputError:
        raise
    except (ValueError, csv.Error) as error:
        raise InputError(
            f"{path}: a row does not fit the headings or the format: {error}"
        ) from error


def regroup(tables: Mapping[str, Iterator[Table]]) -> Iterator[dict[str, list[Table]]]:
    """Deal the rows of all tables into scratch files by their column `graph`; yield each file."""
    numbers: dict[str, int] = {}
    with TemporaryDirectory(prefix="jaxmatch") as scratch, file_errors(scratch):
        for kind, table in ((k, each) for k in tables for each in tables[k]):
            groups: dict[int, list[int]] = defaultdict(list)
            for row, graph in enumerate(table.columns.get("graph") or [""] * len(table)):
                number = numbers.setdefault(label_text(graph), len(numbers))
                groups[number // GROUP_GRAPHS].append(row)
            for group, rows in groups.items():
                columns = [
                    {name: [cells[row] for row in rows] for name, cells in each.items()}
                    for each in (table.columns, table.others)
                ]
                entry = [kind, table.origin, *columns, [table.lines[row] for row in rows]]
                with Path(scratch, str(group)).open("a") as out:
                    print(json.dumps(entry), file=out)
        for group in range(-(-len(numbers) // GROUP_GRAPHS)):
            found: dict[str, list[Table]] = defaultdict(list)
            for line in Path(scratch, str(group)).read_text().splitlines():
                kind, *fields = json.loads(line)
                found[kind].append(Table(*fields))
            yield found
