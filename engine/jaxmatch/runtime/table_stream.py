"""A table written as its parts arrive, so that it need not fit in memory."""

import io
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import TextIO

from jaxmatch.runtime.atomic import atomic_output
from jaxmatch.runtime.errors import StrPath
from jaxmatch.runtime.table_output import (
    WRITERS,
    Columns,
    write_delimited,
    write_json_lines,
    write_table,
)


def gather(parts: Iterable[Columns]) -> Columns:
    """The parts as one table."""
    whole: dict[str, list] = {}
    for part in parts:
        for name, column in part.items():
            whole.setdefault(name, []).extend(column)
    return whole


def stream_delimited(
    parts: Iterable[Columns], stream: TextIO, delimiter: str = "\t", header: bool = True
) -> None:
    """Write each part's rows, under the first part's header."""

    def text(columns: Columns) -> str:
        write_delimited(columns, buffer := io.StringIO(), delimiter)
        return buffer.getvalue()

    for part in parts:
        stream.write(text(part)[0 if header else len(text(dict.fromkeys(part, ()))) :])
        header = False


def stream_table(parts: Iterable[Columns], path: StrPath) -> None:
    """`write_table` for one or more parts with the same columns. A workbook is gathered first."""
    suffix, rest = Path(path).suffix.lower(), iter(parts)
    if suffix not in (".tsv", ".csv", ".jsonl", ".parquet"):
        write_table(gather(rest), path)
        return
    first = next(rest)
    while not any(map(len, first.values())) and (later := next(rest, None)):
        first = later  # Only rows can tell Parquet the columns' types.
    with atomic_output(path) as scratch:
        if suffix == ".parquet":
            import pyarrow as pa
            import pyarrow.parquet as pq

            with pq.ParquetWriter(scratch, schema := pa.table(dict(first)).schema) as writer:
                for part in chain([first], rest):
                    writer.write_table(pa.table(dict(part), schema))
            return
        WRITERS[suffix](first, scratch)
        with scratch.open("a", encoding="utf-8", newline="") as stream:
            if suffix != ".jsonl":
                stream_delimited(rest, stream, "," if suffix == ".csv" else "\t", header=False)
            for part in rest:
                write_json_lines(part, stream)
