"""Tables as people save them, read into columns of text under the names that a job asks for."""

import csv
import io
import json
import os
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, time
from itertools import islice
from pathlib import Path
from typing import Any

from jaxmatch.runtime.errors import InputError, StrPath
from jaxmatch.runtime.progress import warn
from jaxmatch.runtime.text import read_bytes, read_text

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".jsonl", ".ndjson", ".parquet", *WORKBOOKS)
TITLE_ROWS = 30
_FENCE = "```"
_TOTALS = ("total", "totals", "subtotal", "grand total", "合计", "总计", "小计")
_FOOTERS = {_FENCE, *(word + colon for word in _TOTALS for colon in ("", ":", "："))}

Rows = Iterator[tuple[int, Sequence[str]]]

# `write_table` puts an apostrophe before what a spreadsheet would run.
FORMULA = re.compile(r"'*[=+\-@\t\r]")


@dataclass(frozen=True)
class Table:
    """Columns of stripped text; an empty cell is "" and a date is in ISO form."""

    origin: str
    columns: dict[str, list[str]]
    """The columns asked for that were found, by the name they were asked for."""
    others: dict[str, list[str]]
    """Every other column, by its heading."""
    lines: list[int]

    def __len__(self) -> int:
        return len(self.lines)

    def place(self, row: int) -> str:
        """Where a row stands, for a message."""
        return f"{self.origin}, row {self.lines[row]}"


def read_table(
    source: Any,
    headings: Mapping[str, Sequence[str]],
    required: Collection[str],
    encoding: str | None = None,
) -> Table:
    """Read a file, a data frame, an Arrow table, a dict of columns or a list of dicts.

    Args:
        headings: For each column wanted, the headings it may have, the likeliest first. Case,
            width, spaces and punctuation do not count.
        required: The columns that must be there. The header is the first row that has them all,
            which also settles the delimiter and the sheet.
    """
    is_file = isinstance(source, str | os.PathLike)
    origin = str(source) if is_file else "the table"
    nearest: tuple[tuple[int, int], Sequence[str], Collection[str]] = ((-1, 0), [], required)
    for rows in _readings(source, encoding) if is_file else [_memory_rows(source)]:
        for _, cells in islice(((n, cells) for n, cells in rows if any(cells)), TITLE_ROWS):
            found = _find_columns(cells, headings)
            missing = [name for name in required if name not in found]
            if found and not missing:
                return _collect(origin, cells, found, required, rows)
            if (fit := (len(found), sum(map(bool, cells)))) > nearest[0]:
                nearest = fit, cells, missing
    _, cells, absent = nearest
    wanted = "; ".join(f"{name!r} (headed {', '.join(headings[name])})" for name in absent)
    seen = ", ".join(cell[:40] for cell in cells[:40] if cell) or "none"
    raise InputError(f"{origin}: no column {wanted or 'is known'}. Headings found: {seen}")


def _heading_key(heading: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", heading).casefold())


def _find_columns(cells: Sequence[str], headings: Mapping[str, Sequence[str]]) -> dict[str, int]:
    keys = [_heading_key(cell) for cell in cells]
    found: dict[str, int] = {}
    for name, spellings in headings.items():
        places = (keys.index(key) for key in map(_heading_key, spellings) if key in keys)
        if (
            place := next((each for each in places if each not in found.values()), None)
        ) is not None:
            found[name] = place
    return found


def _collect(
    origin: str,
    header: Sequence[str],
    found: Mapping[str, int],
    required: Collection[str],
    rows: Rows,
) -> Table:
    for place in found.values():
        if header.count(header[place]) > 1:
            raise InputError(f"{origin}: two columns are headed {header[place]!r}")
    width, first, needed = len(header), min(found.values()), [found[name] for name in required]
    heading, flat, lines = header[first], list[str](), []
    for line, cells in rows:
        if not any(cells):
            continue
        if len(cells) != width:
            if any(cells[width:]):
                raise InputError(
                    f"{origin}, row {line}: {len(cells)} cells under {width} headings; "
                    "put quotes around a cell that holds the delimiter"
                )
            cells = [*cells, *[""] * width][:width]
        # Pasted and printed tables repeat their header, and some headers are two rows high.
        repeated = cells[first] == heading and all(cells[at] == header[at] for at in found.values())
        if repeated and (len(found) > 1 or cells == header):
            continue
        if cells[0].casefold() in _FOOTERS and _is_footer(cells, needed):
            warn(f"{origin}, row {line}: {cells[0]!r} opens no row of data; left out")
            continue
        lines.append(line)
        flat += cells
    columns = [flat[at::width] for at in range(width)]
    named = {name: columns[place] for name, place in found.items()}
    others = {h: columns[i] for i, h in enumerate(header) if h and i not in found.values()}
    return Table(origin, named, others, lines)


def _is_footer(cells: Sequence[str], needed: Iterable[int]) -> bool:
    """A row of totals lacks a cell that data needs; a chat's code fence holds nothing else."""
    return not any(cells[1:]) if cells[0] == _FENCE else not all(cells[at] for at in needed)


def _readings(path: StrPath, encoding: str | None) -> Iterator[Rows]:
    """The ways to read a file as rows: one a sheet, or one a delimiter."""
    suffix = Path(path).suffix.lower()
    if suffix in WORKBOOKS:
        yield from _sheets(path)
    elif suffix == ".parquet":
        yield _memory_rows(_parquet(path))
    elif suffix in (".jsonl", ".ndjson"):
        yield _json_rows(path, read_text(path, encoding))
    else:
        text = read_text(path, encoding)
        for delimiter in "\t,;|" if suffix == ".tsv" else ",;\t|":
            yield _delimited_rows(path, text, delimiter)


def _delimited_rows(path: StrPath, text: str, delimiter: str) -> Rows:
    ended = False

    def lines() -> Iterator[str]:
        nonlocal ended
        yield from io.StringIO(text, newline="")
        ended = True

    reader = csv.reader(lines(), delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if ended:  # The reader asks past the last line only from inside quotes.
                raise csv.Error("a quotation mark is never closed")
            yield line, [_unguarded(cell) if cell[:1] == "'" else cell.strip() for cell in cells]
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}, row {line}: {error}") from error


def _unguarded(cell: str) -> str:
    return (cell[1:] if FORMULA.match(cell) else cell).strip()


def _sheets(path: StrPath) -> Iterator[Rows]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(read_bytes(path)))
        for name in workbook.sheet_names:
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=True)
            rows = sheet.to_python(skip_empty_area=False)
            # A cell merged down a column, as a person's name often is, holds for each of its rows.
            for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
                for row in rows[top + 1 : bottom + 1]:
                    row[left : left + 1] = rows[top][left : left + 1]
            yield _text_rows(rows)
    except CalamineError as error:
        raise InputError(f"{path}: not a readable workbook: {error}") from error


def _parquet(path: StrPath) -> Any:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(pa.BufferReader(read_bytes(path)), page_checksum_verification=True)
        return file.read().to_pydict()
    except (pa.ArrowException, OSError, OverflowError, UnicodeError) as error:
        raise InputError(f"{path}: not a readable Parquet file: {error}") from error


def _json_rows(path: StrPath, text: str) -> Rows:
    records = {}
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            try:
                records[number] = json.loads(line, parse_float=str)
            except (ValueError, RecursionError) as error:
                raise InputError(f"{path}, row {number}: not JSON: {error}") from error
            if not isinstance(records[number], dict):
                raise InputError(f"{path}, row {number}: not a JSON object")
    return _record_rows(records)


def _record_rows(records: Mapping[int, Mapping[str, Any]]) -> Rows:
    header = list(dict.fromkeys(key for record in records.values() for key in record))
    yield 0, [_cell(key) for key in header]
    for number, record in records.items():
        yield number, [_cell(record.get(key)) for key in header]


def _memory_rows(source: Any) -> Rows:
    if hasattr(source, "itertuples"):  # pandas, whose columns may mix types that Arrow refuses
        cells = source.astype(object).where(source.notna(), None)
        return _text_rows([source.columns, *cells.itertuples(index=False)], start=0)
    if hasattr(source, "__arrow_c_stream__"):
        import pyarrow as pa

        source = pa.table(source).to_pydict()
    if isinstance(source, Mapping):
        if len(set(map(len, source.values()))) > 1:
            raise InputError("the table's columns differ in length")
        return _text_rows([list(source), *zip(*source.values(), strict=True)], start=0)
    if isinstance(source, Iterable):
        records = dict(enumerate(source, 1))
        if all(isinstance(record, Mapping) for record in records.values()):
            return _record_rows(records)
    raise InputError("a table is a file, a data frame, a dict of columns or a list of dicts")


def _text_rows(rows: Iterable[Iterable[Any]], start: int = 1) -> Rows:
    for line, row in enumerate(rows, start):
        yield line, [each.strip() if type(each) is str else _cell(each) for each in row]


def _cell(value: Any) -> str:
    if isinstance(value, str):
        return value.strip()
    if value is None:
        return ""
    if isinstance(value, float):
        return "" if value != value else str(int(value)) if value.is_integer() else str(value)
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, list | tuple):
        return "|".join(map(_cell, value))
    return str(value)
