"""Columns written as TSV, CSV, JSON Lines, Parquet or xlsx. Text stays text in all of them."""

import csv
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TextIO

from jaxmatch.runtime.atomic import atomic_output, check_writable
from jaxmatch.runtime.errors import InputError, StrPath
from jaxmatch.runtime.tables import FORMULA

Columns = Mapping[str, Sequence[Any]]
"""Lists of str, int, float, bool or None, by heading."""

MAX_SHEET_ROWS = 1_048_575
MAX_CELL_LENGTH = 32_767


def write_table(columns: Columns, path: StrPath) -> None:
    """Write in the format that the extension names, whole or not at all."""
    check_writable(path, WRITERS)
    with atomic_output(path) as scratch:
        WRITERS[Path(path).suffix.lower()](columns, scratch)


def write_delimited(columns: Columns, stream: TextIO, delimiter: str = "\t") -> None:
    writer = csv.writer(stream, delimiter=delimiter, lineterminator="\n")
    writer.writerow(map(_guarded, columns))
    writer.writerows(zip(*map(_guarded_column, columns.values()), strict=True))


def write_json_lines(columns: Columns, stream: TextIO) -> None:
    encode = json.JSONEncoder(ensure_ascii=False).encode
    for row in zip(*columns.values(), strict=True):
        stream.write(encode(dict(zip(columns, row, strict=True))) + "\n")


def write_workbook(sheets: Mapping[str, Columns], path: Path) -> None:
    """One sheet for each table. Use it inside `atomic_output`."""
    import xlsxwriter

    options = {"strings_to_formulas": False, "strings_to_urls": False, "constant_memory": True}
    with path.open("wb") as stream, xlsxwriter.Workbook(stream, options) as workbook:
        bold = workbook.add_format({"bold": True})
        for name, columns in sheets.items():
            sheet = workbook.add_worksheet(name)
            # Without this, text in braces becomes an array formula.
            sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))
            sheet.write_row(0, 0, list(columns), bold)
            sheet.freeze_panes(1, 0)
            for line, row in enumerate(zip(*columns.values(), strict=True), 1):
                if sheet.write_row(line, 0, row):
                    raise InputError(
                        f"a sheet holds {MAX_SHEET_ROWS:,} rows and {MAX_CELL_LENGTH:,} characters "
                        f"a cell, which row {line:,} exceeds; write CSV or Parquet"
                    )


def _guarded_column(column: Sequence[Any]) -> Iterable[Any]:
    kinds = set(map(type, column))
    if kinds <= {int, float}:
        return column
    if kinds in ({str}, {bool}):  # Names and labels repeat, so each is looked at once.
        return map({value: _guarded(value) for value in set(column)}.__getitem__, column)
    return map(_guarded, column)


def _guarded(value: Any) -> Any:
    """An apostrophe keeps a spreadsheet from running a cell; `read_table` takes it off again."""
    if isinstance(value, str):
        if "\r" in value:  # The csv module would not quote a lone carriage return.
            value = value.replace("\r\n", "\n").replace("\r", "\n")
        return f"'{value}" if FORMULA.match(value) else value
    return str(value).lower() if isinstance(value, bool) else value


def _tsv(columns: Columns, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as stream:
        write_delimited(columns, stream)


def _csv(columns: Columns, path: Path) -> None:
    # Excel garbles anything but ASCII unless a byte-order mark says that it is UTF-8.
    cells = (cell for column in (columns, *columns.values()) for cell in column)
    plain = all(cell.isascii() for cell in cells if isinstance(cell, str))
    with path.open("w", encoding="utf-8" if plain else "utf-8-sig", newline="") as stream:
        write_delimited(columns, stream, ",")


def _json_lines(columns: Columns, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as stream:
        write_json_lines(columns, stream)


def _parquet(columns: Columns, path: Path) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    pq.write_table(pa.table(dict(columns)), path, write_page_checksum=True)


WRITERS: dict[str, Callable[[Columns, Path], None]] = {
    ".tsv": _tsv,
    ".csv": _csv,
    ".jsonl": _json_lines,
    ".parquet": _parquet,
    ".xlsx": lambda columns, path: write_workbook({"table": columns}, path),
}
