"""Who did what they planned: fulfilment by item and by person, and the records that fit nowhere."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from jaxmatch.records.plans import Plans
from jaxmatch.records.settings import SUMMARY_SUFFIXES
from jaxmatch.records.sheets import Sheet, people
from jaxmatch.runtime.atomic import atomic_output, check_writable
from jaxmatch.runtime.errors import StrPath
from jaxmatch.runtime.table_output import MAX_CELL_LENGTH, write_table, write_workbook

DONE, PARTLY_DONE, MISSED = "done", "partly done", "missed"

Columns = dict[str, list[Any]]


def _columns(names: str, rows: Iterable[Sequence[Any]]) -> Columns:
    listed = list(rows)
    return {name: [row[n] for row in listed] for n, name in enumerate(names.split())}


@dataclass(frozen=True, repr=False)
class Summary:
    """Four tables, each a dict of columns that `pandas.DataFrame` takes."""

    _plans: Plans
    _log: Sheet
    _items: np.ndarray
    _records: np.ndarray
    """With `_items`, the pairs in which the record fulfils the item."""
    _claims: np.ndarray

    @cached_property
    def items(self) -> Columns:
        """Each plan item: done, partly done or missed against its quota, with its records."""
        plans, ids, dates = self._plans, self._log.column("id"), self._log.periods("date")
        found = defaultdict(list)
        for item, record in sorted(
            set(zip(self._items.tolist(), self._records.tolist(), strict=True))
        ):
            found[item].append(record)
        plan_ids, persons = plans.sheet.column("id"), plans.sheet.column("person")
        texts = plans.items.texts(np.arange(len(plans.items)))

        def line(item: int, row: int) -> tuple[Any, ...]:
            period, quota, records = plans.periods[item], plans.quotas[item], found[item]
            days = [
                when.first if (when := dates[n]) and when.first == when.last else None
                for n in records
            ]
            required, counted = quota.required(period), quota.counted(days)
            status = DONE if counted >= required else PARTLY_DONE if counted else MISSED
            ends = ("" if day in (date.min, date.max) else day.isoformat() for day in period)
            number = item - int(plans.items.firsts[row]) + 1
            listed = "; ".join(ids[n] for n in records)
            return (
                persons[row],
                plan_ids[row],
                number,
                texts[item],
                *ends,
                required,
                counted,
                status,
                listed,
            )

        names = "person plan_id item text start end quota count status records"
        return _columns(names, (line(*pair) for pair in enumerate(plans.rows.tolist())))

    @cached_property
    def people(self) -> Columns:
        """Each person's items by status. `rate` is the share of their quotas that was met."""
        names: dict[str, str] = {}
        tallies: dict[str, Counter[str]] = defaultdict(Counter)
        for cell, quota, count, status in zip(
            *map(self.items.get, ("person", "quota", "count", "status")), strict=True
        ):
            for key, name in (people(cell) or {"": ""}).items():
                names.setdefault(key, name)
                tallies[key].update(
                    {"items": 1, status: 1, "quota": quota, "count": min(count, quota)}
                )
        counts = ("items", DONE, PARTLY_DONE, MISSED, "quota", "count")
        rows = (
            (
                names[key],
                *(tally[each] for each in counts),
                round(tally["count"] / tally["quota"], 4) if tally["quota"] else 1.0,
            )
            for key, tally in tallies.items()
        )
        return _columns("person items done partly_done missed quota count rate", rows)

    @cached_property
    def unplanned(self) -> Columns:
        """The records that no plan called for."""
        return self._records_table(np.setdiff1d(np.arange(len(self._log)), self._records).tolist())

    @cached_property
    def wrong_claims(self) -> Columns:
        """The records that do not match the plan they claim, with the plans that they do match."""
        plan_ids, claimed = self._plans.sheet.column("id"), self._log.claims()
        matched: dict[int, dict[int, None]] = defaultdict(dict)
        for row, record in zip(
            self._plans.rows[self._items].tolist(), self._records.tolist(), strict=True
        ):
            matched[record][row] = None
        wrong = [
            n for n, claim in enumerate(claimed) if claim and self._claims[n] not in matched[n]
        ]
        return self._records_table(wrong) | {
            "plan_id": [claimed[n] for n in wrong],
            "status": ["no such plan" if self._claims[n] < 0 else "no match" for n in wrong],
            "matches": ["; ".join(plan_ids[row] for row in matched[n]) for n in wrong],
        }

    def tables(self) -> dict[str, Columns]:
        return {
            name: getattr(self, name) for name in ("items", "people", "unplanned", "wrong_claims")
        }

    def save(self, path: StrPath) -> None:
        """A workbook has a sheet for each table. CSV and TSV stack them, named in `section`."""
        check_writable(path, SUMMARY_SUFFIXES)
        suffix, tables = Path(path).suffix.lower(), self.tables()
        if suffix == ".xlsx":
            with atomic_output(path) as scratch:
                write_workbook(tables | {"items": _within_cells(self.items)}, scratch)
            return
        sizes = {name: len(table["person"]) for name, table in tables.items()}
        stacked = {"section": [name for name, size in sizes.items() for _ in range(size)]}
        for heading in dict.fromkeys(heading for table in tables.values() for heading in table):
            parts = (tables[name].get(heading, [""] * size) for name, size in sizes.items())
            stacked[heading] = [cell for part in parts for cell in part]
        write_table(stacked, path)

    def __repr__(self) -> str:
        counts = Counter(self.items["status"])
        tallies = ", ".join(f"{counts[each]:,} {each}" for each in (DONE, PARTLY_DONE, MISSED))
        return f"Plan items: {tallies}"

    def _records_table(self, records: Sequence[int]) -> Columns:
        log = self._log
        columns = log.column("person"), log.column("id"), log.dates_shown(), log.column("text")
        return _columns(
            "person record_id date text", ([each[n] for each in columns] for n in records)
        )


def _within_cells(items: Columns) -> Columns:
    """A list of records too long for one cell runs on in further columns."""
    more = range(0, max(map(len, items["records"]), default=0), MAX_CELL_LENGTH)
    return items | {
        "records" + (f"_{number}" if start else ""): [
            cell[start : start + MAX_CELL_LENGTH] for cell in items["records"]
        ]
        for number, start in enumerate(more, 1)
    }
