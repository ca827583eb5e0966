"""Plan items, each with its people, period and quota, and the records that may fulfil them."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from jaxmatch.records.dates import Period, month_period
from jaxmatch.records.schedule import ALWAYS, Quota, read_period, read_quota
from jaxmatch.records.sheets import Sheet, people
from jaxmatch.records.tasks import Tasks, read_tasks
from jaxmatch.runtime.errors import InputError
from jaxmatch.runtime.progress import note
from jaxmatch.runtime.runs import run_owners

if TYPE_CHECKING:
    from jaxmatch.records.tagging.tagger import Tagger

MAX_ITEMS = 200
"""Each item of a plan meets each task of a record."""


@dataclass(frozen=True)
class Plans:
    """An item is one task of a row of the plans."""

    sheet: Sheet
    items: Tasks
    rows: np.ndarray
    """[items] each item's row."""
    periods: list[Period]
    quotas: list[Quota]


def read_plans(sheet: Sheet, tagger: "Tagger | None") -> Plans:
    items = read_tasks(sheet.texts, tagger, plans=True)
    for row in np.flatnonzero(np.diff(items.firsts) > MAX_ITEMS)[:1]:
        raise InputError(
            f"{sheet.table.place(row)}: over the limit of {MAX_ITEMS} items; use several rows"
        )
    rows = run_owners(items.firsts)
    text, bounds = items.stream.text, items.bounds.tolist()
    dated, starts, ends = map(sheet.periods, ("date", "start", "end"))
    periods, quotas = [], []
    for row, (first, last) in enumerate(zip(items.firsts, items.firsts[1:], strict=False)):
        own = [text[bounds[item] : bounds[item + 1]] for item in range(first, last)]
        # "Next month: 1. …; 2. …" speaks for every item.
        heading = (
            found[0] if len(own) > 1 and (found := re.match(r"[^:]*:(?!\d\d)", own[0])) else ""
        )
        column = sheet.quota(row)
        for words in own:
            anchor = dated[row] or starts[row] or ends[row]
            said = read_period(words, anchor) or read_period(heading, anchor)
            periods.append(_period(said, anchor, starts[row], ends[row]))
            if periods[-1].last < periods[-1].first:
                raise InputError(f"{sheet.table.place(row)}: the plan ends before it starts")
            written = read_quota(words) or read_quota(heading)
            # A quota column is the row's; among several items, one's own words are more exact.
            quotas.append((written or column if len(own) > 1 else column or written) or Quota())
    return Plans(sheet, items, rows, periods, quotas)


def _period(
    said: Period | None, dated: Period | None, start: Period | None, end: Period | None
) -> Period:
    if dated and dated.first == dated.last:
        dated = month_period(dated.first.year, dated.first.month)
    usual = said or dated or ALWAYS
    if start and not end and usual.last < start.last:
        usual = month_period(start.last.year, start.last.month)
    if end and not start and usual.first > end.first:
        usual = month_period(end.first.year, end.first.month)
    return Period(start.first if start else usual.first, end.last if end else usual.last)


def day_numbers(periods: Sequence[Period | None]) -> np.ndarray:
    """[n, 2] the first and last day of each period; no period is all time."""
    known = {each: [day.toordinal() for day in each or ALWAYS] for each in set(periods)}
    return np.array(list(map(known.__getitem__, periods)), np.int32).reshape(-1, 2)


def overlapping(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return (a[..., 0] <= b[..., 1]) & (b[..., 0] <= a[..., 1])


class Roster:
    """Which plans a record may match: its own person's, and those of nobody, in its period."""

    def __init__(self, plans: Plans, log: Sheet) -> None:
        self.item_days = day_numbers(plans.periods)
        self.record_days = day_numbers(log.periods("date"))
        firsts = plans.items.firsts[:-1]
        earliest = np.minimum.reduceat(self.item_days[:, 0], firsts)
        self.plan_days = np.stack([earliest, np.maximum.reduceat(self.item_days[:, 1], firsts)], 1)
        named = all("person" in sheet.table.columns for sheet in (plans.sheet, log))
        self._cells = log.column("person") if named else [""] * len(log)
        self._owned: dict[str, list[int]] = defaultdict(list)
        for row, cell in enumerate(plans.sheet.column("person")):
            for key in (people(cell) if named else None) or [""]:
                self._owned[key].append(row)
        self._open: dict[tuple[str, int, int], np.ndarray] = {}
        if named:
            self._report(plans.sheet, log)

    def groups(self, records: slice) -> list[tuple[np.ndarray, list[int]]]:
        """Plan rows, each with the records (counted from the slice's start) that may match them."""
        grouped = defaultdict(list)
        # Records of one person and about one month share a list; exact periods are checked by item.
        stretches = (self.record_days[records] // 32).T.tolist()
        for record, key in enumerate(zip(self._cells[records], *stretches, strict=True)):
            grouped[key].append(record)
        return [(self._rows(key), members) for key, members in grouped.items()]

    def _rows(self, key: tuple[str, int, int]) -> np.ndarray:
        if key not in self._open:
            owned = (self._owned.get(name, ()) for name in ("", *people(key[0])))
            rows = np.array(sorted(set().union(*owned)), np.int64)
            days = np.array([32 * key[1], 32 * key[2] + 31])
            self._open[key] = rows[overlapping(self.plan_days[rows], days)]
        return self._open[key]

    def _report(self, plans: Sheet, log: Sheet) -> None:
        if unowned := self._owned.get(""):
            place = plans.table.place(unowned[0])
            note(
                f"{len(unowned):,} plans name no person, so anyone may fulfil them; first: {place}"
            )
        planless = [
            cell
            for cell in dict.fromkeys(self._cells)
            if self._owned.keys().isdisjoint(people(cell))
        ]
        if planless:
            names = ", ".join(repr(cell) for cell in planless[:5])
            note(f"{log.table.origin}: {len(planless):,} names have no plans, such as {names}")
