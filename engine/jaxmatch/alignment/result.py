"""The result of every matcher."""

import html
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from jaxmatch.alignment.candidates import Candidates, Entities
from jaxmatch.runtime.errors import StrPath
from jaxmatch.runtime.table_output import write_table

DECIMALS = 4
NOTEBOOK_ROWS = 50


class Match(NamedTuple):
    source: str
    source_id: str
    source_label: str
    target: str
    target_id: str
    target_label: str
    score: float
    known: bool
    evidence: dict[str, Any]


COLUMNS = Match._fields[:-1]


@dataclass(frozen=True, repr=False)
class Alignment:
    """Matched pairs: a sequence of `Match`, stored by column."""

    columns: dict[str, list[Any]]
    """`COLUMNS`, then the matcher's evidence."""
    settings: dict[str, Any] = field(default_factory=dict)
    """How the result was made, such as its method and encoder."""
    inputs: tuple[Any, ...] = field(default=(), compare=False, kw_only=True)
    """What was matched, as it was read; the review page draws it."""

    @classmethod
    def between(
        cls,
        source: Entities,
        target: Entities,
        matches: Candidates,
        evidence: Mapping[str, Any],
        known: np.ndarray | None = None,
        **settings: Any,
    ) -> "Alignment":
        """`known` and each array or list in `evidence` have an element for every match."""
        known = np.zeros(len(matches.scores), bool) if known is None else known
        columns: list[Any] = []
        for side, places in (
            (source, matches.sources.tolist()),
            (target, matches.targets.tolist()),
        ):
            ids, labels = [side.ids[i] for i in places], [side.labels[i] for i in places]
            columns += [[side.name] * len(places), ids, labels]
        columns += [np.where(known, 1.0, matches.scores), known]
        named = dict(zip(COLUMNS, columns, strict=True)) | dict(evidence)
        return cls({name: _plain(column) for name, column in named.items()}, settings)

    @classmethod
    def join(cls, parts: Iterable["Alignment"], **settings: Any) -> "Alignment":
        """The rows of alignments with the same columns, one after another."""
        columns: dict[str, list[Any]] = {name: [] for name in COLUMNS}
        for part in parts:
            settings = part.settings | settings
            for name, column in part.columns.items():
                columns.setdefault(name, []).extend(column)
        return cls(columns, settings)

    def __len__(self) -> int:
        return len(self.columns["score"])

    def __iter__(self) -> Iterator[Match]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, row: int) -> Match:
        cells = {name: column[row] for name, column in self.columns.items()}
        return Match(**{name: cells.pop(name) for name in COLUMNS}, evidence=cells)

    @property
    def rows(self) -> list[Match]:
        return list(self)

    def to_arrow(self) -> Any:
        import pyarrow as pa

        types = dict.fromkeys(COLUMNS, pa.string()) | {"score": pa.float64(), "known": pa.bool_()}
        arrays = {name: pa.array(column, types.get(name)) for name, column in self.columns.items()}
        return pa.table(arrays, metadata={key: str(value) for key, value in self.settings.items()})

    def to_pandas(self) -> Any:
        frame = self.to_arrow().to_pandas()
        frame.attrs.update(self.settings)
        return frame

    def save(self, path: StrPath) -> None:
        """Write .tsv, .csv, .jsonl, .parquet, .xlsx, .rdf or .sssom.tsv, whole or not at all."""
        name = Path(path).name.lower()
        if name.endswith(".sssom.tsv"):
            from jaxmatch.alignment.sssom import write_sssom

            write_sssom(self, path)
        elif name.endswith(".rdf"):
            from jaxmatch.alignment.rdf import write_rdf

            write_rdf(self, path)
        else:
            write_table(self.columns, path)

    def __repr__(self) -> str:
        settings = "".join(f", {key}={value}" for key, value in self.settings.items())
        return f"<Alignment of {len(self):,} matches{settings}>"

    def _repr_html_(self) -> str:
        def line(tag: str, cells: Iterable[Any]) -> str:
            return f"<tr>{''.join(f'<{tag}>{html.escape(str(c))}</{tag}>' for c in cells)}</tr>"

        rows = zip(*(column[:NOTEBOOK_ROWS] for column in self.columns.values()), strict=True)
        body = line("th", self.columns) + "".join(line("td", row) for row in rows)
        return f"<table><caption>{html.escape(repr(self))}</caption>{body}</table>"


def _plain(column: np.ndarray | Sequence[Any]) -> list[Any]:
    if not isinstance(column, np.ndarray):
        return list(column)
    if column.dtype.kind == "f":
        return (column.astype(np.float64).round(DECIMALS) + 0.0).tolist()  # No negative zero.
    return column.tolist()
