"""The two tables: their columns, people and dates."""

import os
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from jaxmatch.alignment.candidates import Entities
from jaxmatch.labels.normalise import normalise, simplify
from jaxmatch.records.dates import Period, read_date, shown_order
from jaxmatch.records.schedule import Quota, read_quota
from jaxmatch.runtime.errors import InputError
from jaxmatch.runtime.folders import distinct_names
from jaxmatch.runtime.progress import warn
from jaxmatch.runtime.tables import Table, read_table

MAX_TEXT = 32_767

_ID = "id|编号|序号|number|no|ref|reference|編號|序號"
_TEXT = (
    "text|内容|工作内容|检查内容|description|details|task|activity|work|任务|描述"
    "|內容|工作內容|notes"
)
_SHARED = {
    "person": "person|姓名|人员|责任人|负责人|检查人|检查人员|执行人|记录人|填报人|人員"
    "|責任人|負責人"
    "|inspector|employee|assignee|assigned to|owner|responsible|technician|staff|worker|who|name",
    "place": "place|地点|检查地点|工作地点|位置|地點|location|site",
}
_PLAN_ID = "plan id|计划编号|计划id|计划序号|plan no|plan number|plan ref|計劃編號"
_PLAN_HEADINGS = _SHARED | {
    "id": f"{_PLAN_ID}|{_ID}",
    "text": f"text|计划内容|工作计划|計劃內容|plan text|planned work|{_TEXT}|计划|plan|item",
    "date": "date|日期|计划日期|月份|计划月份|计划时间|年月|时间|計劃日期|month"
    "|plan date|plan month|period",
    "start": "start|开始日期|开始时间|起始日期|開始日期|start date",
    "end": "end|结束日期|结束时间|截止日期|完成期限|完成时限|結束日期|end date|due date"
    "|due|deadline",
    "quota": "quota|次数|计划次数|量化指标|指标|频次|定额|次數|times|frequency|count",
}
_LOG_HEADINGS = _SHARED | {
    "id": f"record id|记录编号|写实编号|記錄編號|record no|log id|entry id|{_ID}",
    "text": "text|写实内容|记录内容|工作写实|工作记录|記錄內容|record text|work done"
    f"|{_TEXT}|写实|记录|record|entry",
    "date": "date|日期|记录日期|写实日期|检查日期|工作日期|时间|检查时间|記錄日期"
    "|record date|log date|day|timestamp|time",
    "plan_id": f"{_PLAN_ID}|对应计划|对应计划编号|关联计划|claimed plan|plan",
}
# "Lopez, Maria" and 王 伟 are one person each; "Maria Lopez, John Smith" and 王伟 李娜 are two.
_BETWEEN_NAMES = re.compile(
    r"[、;；/|&\n，]|(?<=[\u4e00-\u9fff]),| and |(?<=[\u4e00-\u9fff]{2})\s+(?=[\u4e00-\u9fff]{2})"
)
_BLANKS = frozenset(["", "-", "--", "—", "/", "n/a", "na", "none", "null", "nan", "无"])


@dataclass(frozen=True)
class Sheet:
    """One table. A column that it lacks is absent from `table.columns`, and blank in `column`."""

    name: str
    table: Table
    dates: dict[str, list[Period | None]]

    def __len__(self) -> int:
        return len(self.table)

    @property
    def entities(self) -> Entities:
        return Entities(self.name, self.column("id"), self.column("text"))

    @property
    def texts(self) -> list[str]:
        """What is matched: each row's text, after its place if a column holds that."""
        texts, places = self.column("text"), self.table.columns.get("place")
        if places is None:
            return texts
        return [
            f"{place}:{' ' * place.isascii()}{text}"
            if text and place.lower() not in _BLANKS and place not in text
            else text
            for place, text in zip(places, texts, strict=True)
        ]

    def column(self, name: str) -> list[str]:
        return self.table.columns.get(name) or [""] * len(self)

    def periods(self, name: str) -> Sequence[Period | None]:
        return self.dates.get(name) or [None] * len(self)

    def dates_shown(self) -> list[str]:
        """Each row's day in ISO form, or its first and last if it has several."""
        periods = self.periods("date")
        shown = {each: "/".join(dict.fromkeys(map(str, each or ()))) for each in set(periods)}
        return list(map(shown.__getitem__, periods))

    def claims(self) -> list[str]:
        return ["" if cell.lower() in _BLANKS else cell for cell in self.column("plan_id")]

    def quota(self, row: int) -> Quota | None:
        cell = simplify(self.column("quota")[row]).lower()
        if cell in _BLANKS:
            return None
        if bare := re.fullmatch(
            r"(?:[≥>]=?|at least|不少于|至少)? ?(\d{1,9})(?:[.,]0{1,2})?", cell
        ):
            return Quota(int(bare[1]))
        counted = re.sub(r"^(\d+) ?(?=/|per |a )", r"\1 times ", cell)
        quota = read_quota(counted) or read_quota(f"{cell}次") or read_quota(f"{cell} times")
        if quota and not re.search(r"\d[., ]\d|^-", cell):
            return quota
        raise InputError(
            f"{self.table.place(row)}: the quota {cell!r} is not like 2, 每周2次 or 'twice a week'"
        )


@lru_cache(maxsize=1 << 16)
def people(cell: str) -> dict[str, str]:
    """The names in a cell, each under a key that ignores case, width, spaces and word order."""
    names: list[str] = []
    for part in _BETWEEN_NAMES.split(cell):
        pieces = part.split(",")
        several = len(pieces) > 2 or all(len(each.split()) > 1 for each in pieces)
        names += pieces if several else [part]
    spellings = (
        (normalise(name), name.strip()) for name in names if name.strip().lower() not in _BLANKS
    )
    return {
        " ".join(sorted(key.split())) if key.isascii() else key.replace(" ", ""): name
        for key, name in spellings
    }


def claimed_rows(plans: Sheet, log: Sheet) -> np.ndarray:
    """For each record, the row of the plan that it claims, or -1."""
    exact = {name: row for row, name in enumerate(plans.column("id"))}
    # A spreadsheet drops leading zeros from one table and keeps them in the other.
    loose = {simplify(name).lower().lstrip("0"): row for name, row in exact.items()}
    claims = log.claims()
    rows = {
        claim: exact.get(claim, loose.get(simplify(claim).lower().lstrip("0"), -1)) if claim else -1
        for claim in set(claims)
    }
    return np.fromiter(map(rows.__getitem__, claims), np.int64, len(claims))


def read_sheets(
    plans: Any,
    log: Any,
    plan_columns: Mapping[str, str] | None,
    log_columns: Mapping[str, str] | None,
    date_order: str | None,
    encoding: str | None,
) -> tuple[Sheet, Sheet]:
    tables = (
        read_side(plans, "plans", plan_columns, encoding),
        read_side(log, "log", log_columns, encoding),
    )
    names = distinct_names([table.origin for table in tables])
    cells = [
        {cell for name in ("date", "start", "end") for cell in table.columns.get(name, ())}
        for table in tables
    ]
    orders = [date_order or shown_order(own) or shown_order(cells[0] | cells[1]) for own in cells]
    years = {
        found[0]
        for cell in cells[0] | cells[1]
        if (found := re.search(r"(?<!\d)20\d\d(?!\d)", cell))
    }
    year = int(years.pop()) if len(years) == 1 else None
    first, second = (
        Sheet(name, table, _dates(table, order, year))
        for name, table, order in zip(names, tables, orders, strict=True)
    )
    for column in ("person", "date"):
        has = [
            bool(each.dates) if column == "date" else column in each.table.columns
            for each in (first, second)
        ]
        if has[0] != has[1]:
            lacking = tables[has[0]]
            others = ", ".join(lacking.others) or "none"
            warn(
                f"{lacking.origin}: no {column} column, so any {column} matches. "
                f"Unused headings: {others}"
            )
    return first, second


def read_side(
    source: Any, role: str, named: Mapping[str, str] | None = None, encoding: str | None = None
) -> Table:
    """The table of the role "plans" or "log", checked. One that is read already is returned."""
    if isinstance(source, Table):
        return source
    usual, named = _PLAN_HEADINGS if role == "plans" else _LOG_HEADINGS, named or {}
    if unknown := named.keys() - usual.keys():
        raise InputError(
            f"the {role} have no column {min(unknown)!r}; choose from {', '.join(usual)}"
        )
    # Named columns choose first, and a plan's id is taken before a record's id can claim it.
    order = sorted(usual, key=lambda name: (name not in named, name != "plan_id"))
    headings = {name: [named[name]] if name in named else usual[name].split("|") for name in order}
    table = read_table(source, headings, ["id", "text", *named], encoding)
    if not isinstance(source, str | os.PathLike):
        table = Table(role, table.columns, table.others, table.lines)
    ids, texts = table.columns["id"], table.columns["text"]
    if "" in ids:
        raise InputError(f"{table.place(ids.index(''))}: the id is empty")
    if "" in texts:
        warn(f"{table.place(texts.index(''))}: no text to match (such rows: {texts.count(''):,})")
    if len(set(ids)) < len(ids):
        twice = next(each for each, count in Counter(ids).items() if count > 1)
        again = ids.index(twice, ids.index(twice) + 1)
        raise InputError(
            f"{table.place(again)}: the id {twice!r} is also in row {table.lines[ids.index(twice)]}"
        )
    if max(map(len, texts), default=0) > MAX_TEXT:
        row = next(row for row, text in enumerate(texts) if len(text) > MAX_TEXT)
        raise InputError(
            f"{table.place(row)}: the text is longer than the limit of {MAX_TEXT:,} characters"
        )
    return table


def _dates(table: Table, order: str | None, year: int | None) -> dict[str, list[Period | None]]:
    dates = {}
    for name in ("date", "start", "end"):
        if cells := table.columns.get(name):
            periods: dict[str, Period | None] = dict.fromkeys(cells)
            for cell in periods:
                try:
                    periods[cell] = None if cell.lower() in _BLANKS else _period(cell, order, year)
                except ValueError as error:
                    place = table.place(cells.index(cell))
                    raise InputError(
                        f"{place}: cannot read the {name} {cell!r}: {error}"
                    ) from error
            dates[name] = list(map(periods.__getitem__, cells))
    return dates


def _period(cell: str, order: str | None, year: int | None) -> Period:
    first, *rest = re.split(r"\s*(?:[~～至到]| to | [-–—] )\s*", cell, maxsplit=1)
    opening = read_date(first, order, year)
    return (
        Period(opening.first, read_date(rest[0], order, opening.first.year).last)
        if rest
        else opening
    )
