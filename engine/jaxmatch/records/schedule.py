"""A plan's period and quota, read from its own folded text."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, timedelta
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from jaxmatch.records.dates import Period, month_period, read_date
from jaxmatch.records.phrases import COUNT, DAY, MONTH, NUMERAL, number

ALWAYS = Period(date.min, date.max)

_DATE = (
    rf"(?:\d{{4}}年)?{NUMERAL}月(?!台)份?(?:{NUMERAL}[日号]|{NUMERAL}(?=[-~至到]))?"
    r"|\d{4}[-/.]\d\d?[-/.]\d\d?"
    rf"|\b{DAY} (?:of )?{MONTH}\b(?:,? \d{{4}})?|\b{MONTH} {DAY}\b(?:,? \d{{4}})?|\b{MONTH} \d{{4}}"
    rf"|(?:(?<=\bin )|(?<=\bby )|(?<=\bof )|(?<=\bto )|(?<=for )|(?<=from )|(?<=ring )){MONTH}\b"
)
_DATES = re.compile(
    r"(?P<by>\b(?:by|before|until"
    rf"|no later than) (?:the )?(?:end of )?)?(?:\b(?P<day>{DAY}) ?(?:-|to) ?(?={DAY} {MONTH}))?"
    rf"(?P<first>{_DATE})(?: ?(?:[-~至到]|to|and|until|through) ?"
    rf"(?:(?P<last>{_DATE})|(?P<end>{NUMERAL})(?:[日号]|(?:st|nd|rd"
    r"|th)?\b(?! times))))?(?P<deadline>底?[之以]?前(?!往))?",
    re.ASCII,
)
_DEADLINE = re.compile(
    rf"({NUMERAL})[日号][之以]?前(?!往)|\b(?:by|before) the (\d\d?)(?:st|nd|rd"
    r"|th)\b(?! floor| level)"
)
_RELATIVE = re.compile(
    r"(本|下|次|今|明|\bthis |\bnext )个?(月(?!台)|周|星期|季度?|年|month\b|week\b"
    r"|quarter\b|year\b)"
    r"|(年)[底末内]|\b(year)[- ]end|end of the (year)"
)
_QUARTER = re.compile(r"(?<!每)([1-4一二三四])季度|\b(?:in|during|by|of) q([1-4])\b")
_PARTS = {
    "上旬": (1, 10),
    "中旬": (11, 20),
    "下旬": (21, 31),
    "上半月": (1, 15),
    "下半月": (16, 31),
}
_MONTHS_IN = {"月": 1, "month": 1, "季": 3, "季度": 3, "quarter": 3, "年": 12, "year": 12}

_TIMES = re.compile(
    rf"(?<![a-z第\d])({NUMERAL}) ?[次遍趟](?!列车|车)|\b(once|twice|thrice)\b(?! the\b| it\b)"
    rf"|\b({COUNT}) ?(?:times?\b|x\b(?! ?\d)|(?:visits|checks|inspections|rounds|audits"
    r"|patrols|sessions|drills)\b)",
    re.ASCII,
)
_EVERY = re.compile(
    rf"(?:每隔?|(?<=次)/)(半|{NUMERAL})?个?(工作日|天|日|晚|班|周|星期|旬|月|季|年)"
    rf"|(?:\b(?:every|each|per|(?<=ce )a|(?<=times )a|(?<=x )a) |/)(?:(other|{COUNT}) )?"
    r"(weekday|working day|day|morning|evening|night|shift|week|fortnight|month|quarter"
    r"|year|[a-z]{3,6}day)s?\b"
    r"|\b(daily|nightly|weekly|fortnightly|monthly|quarterly|yearly|annually)\b",
    re.ASCII,
)
_DAYS_IN = {"周": 7, "星期": 7, "week": 7, "旬": 10, "fortnight": 14, "月": 30, "month": 30}
_DAYS_IN |= {"季": 91, "quarter": 91, "年": 365, "year": 365, "annual": 365}


class Quota(NamedTuple):
    """`times` in every `days`, or in the whole period if `days` is 0."""

    times: int = 1
    days: int = 0
    weekdays_only: bool = False

    def required(self, period: Period) -> int:
        if not self.days or period.first == date.min or period.last == date.max:
            return self.times
        if self.weekdays_only:
            return self.times * int(np.busday_count(period.first, period.last + timedelta(1)))
        length = (period.last - period.first).days + 1
        return self.times * max(
            1, round(length / self.days) if self.days >= 30 else length // self.days
        )

    def counted(self, days: Sequence[date | None]) -> int:
        """How many of the records, made on these days, count: no week makes up for another."""
        if not self.days:
            return len(days)
        stretches = Counter(self._stretch(day) for day in days if day)
        return days.count(None) + sum(min(count, self.times) for count in stretches.values())

    def _stretch(self, day: date) -> int:
        if self.days >= 30:
            return (12 * day.year + day.month - 1) // round(self.days / 30.4)
        return (day.toordinal() - 1) // self.days  # Day 1 was a Monday.


@lru_cache(maxsize=1 << 14)
def read_quota(text: str) -> Quota | None:
    """不少于2次, 每周两次, "twice a week", "daily"; None if the text sets no quota."""
    times, every = _TIMES.search(text), _EVERY.search(text)
    count = number(times[times.lastindex or 0]) if times else 1
    if every is None:
        return Quota(count) if times else None
    multiple, unit = (
        every[1] or every[3] or "1",
        every[2] or every[4] or every[5].removesuffix("ly"),
    )
    working = unit in ("工作日", "weekday", "working day")
    days = _DAYS_IN.get(unit, 7 if unit.endswith("day") and unit != "day" and not working else 1)
    days = (
        days // 2 if multiple == "半" else days * (2 if multiple == "other" else number(multiple))
    )
    return Quota(count, max(days, 1), working)


@lru_cache(maxsize=1 << 14)
def read_period(text: str, dated: Period | None) -> Period | None:
    """The period that the text sets for a plan with this date; None if it sets none.

    A lone day ("on 3 July") gives its month, as work moves by a day or two. A deadline ends it.
    """
    with suppress(ValueError, OverflowError):  # 13月 and the like are no period.
        period = _named(text, dated) or (_relative(text, dated.first) if dated else None)
        if dated is None and period is None:
            return None
        month = month_period(*(period or dated or ALWAYS).first.timetuple()[:2])
        if part := next((days for name, days in _PARTS.items() if name in text), None):
            return Period(*(month.first.replace(day=min(day, month.last.day)) for day in part))
        if period is None and (found := _DEADLINE.search(text)):
            return Period(month.first, month.first.replace(day=number(found[1] or found[2])))
        return period
    return None


def _named(text: str, dated: Period | None) -> Period | None:
    found = _DATES.search(text)
    if found is None:
        return None

    def resolved(written: str, near: date | None) -> Period:
        period = read_date(written, year=near.year if near else None)
        if near and not re.search(r"\d{4}", written):
            # A plan looks ahead: 1月 written in December is next year's.
            ahead = period.first.month - near.month
            period = read_date(
                written,
                year=near.year
                + (ahead < -3)
                - (ahead > 8 and dated is not None and dated.last.month != 12),
            )
        return period

    first = resolved(found["first"], dated.first if dated else None)
    if found["last"]:
        return Period(first.first, max(first.last, resolved(found["last"], first.first).last))
    if found["end"] and first.first == first.last:
        return Period(first.first, max(first.last, first.last.replace(day=number(found["end"]))))
    if found["day"]:
        return Period(min(first.first, first.first.replace(day=number(found["day"]))), first.last)
    month = month_period(first.first.year, first.first.month)
    if found["by"] or found["deadline"]:
        opening = dated.first.replace(day=1) if dated else month.first
        return Period(min(opening, month.first), first.last)
    return month


def _relative(text: str, today: date) -> Period | None:
    if found := _QUARTER.search(text):
        month = 3 * number(found[1] or found[2]) - 2
        return month_period(today.year + (month + 2 < today.month - 3), month, 3)
    if (found := _RELATIVE.search(text)) is None:
        return None
    ahead = found[1] in ("下", "次", "明", "next ")
    if months := _MONTHS_IN.get(found[found.lastindex or 0]):
        return month_period(
            today.year, (today.month - 1) // months * months + 1 + ahead * months, months
        )
    monday = today + timedelta(7 * ahead - today.weekday())
    return Period(monday, monday + timedelta(6))
