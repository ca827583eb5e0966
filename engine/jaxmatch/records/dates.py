"""Dates as people write them in a cell: a day, a month, a quarter or a year."""

import re
import unicodedata
from calendar import monthrange
from collections.abc import Iterable
from datetime import date, timedelta
from typing import NamedTuple

from jaxmatch.records.phrases import HAN_DIGITS, MONTH, MONTHS, number

_EXCEL_ZERO = date(1899, 12, 30)
_CLOCK = re.compile(
    r"(?:(?<=\d)t|[ ,]*[上下]午 ?|[ ,]+|(?<=日))\d\d?[:时点](?:[\d:.分秒 ]|[ap]\.?m\.?|z"
    r"|utc|[+-]\d)*$"
)
_WEEKDAY = re.compile(
    r"\(?(?:星期|周)[一二三四五六日天]\)?|\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\b"
)
_THREE_NUMBERS = re.compile(r"(\d\d?)[-/. ](\d\d?)[-/. ](\d\d(?:\d\d)?)")


class Period(NamedTuple):
    """Both ends count."""

    first: date
    last: date


def month_period(year: int, month: int, months: int = 1) -> Period:
    """`months` calendar months from this one, which may lie outside 1 to 12."""
    (year, month), (last_year, last) = (
        divmod(12 * year + month - 1 + n, 12) for n in (0, months - 1)
    )
    days = monthrange(last_year, last + 1)[1]
    return Period(date(year, month + 1, 1), date(last_year, last + 1, days))


def _plain(cell: str) -> str:
    text = _WEEKDAY.sub(" ", unicodedata.normalize("NFKC", cell).lower())
    return _CLOCK.sub("", " ".join(text.split())).strip(" ,.'")


def shown_order(cells: Iterable[str]) -> str | None:
    """ "dmy" or "mdy", if a date such as 25/07/2024 among the cells leaves only one reading."""
    numbers = filter(None, (_THREE_NUMBERS.fullmatch(_plain(cell)) for cell in cells))
    orders = {
        "dmy" if int(first) > 12 else "mdy"
        for first, second, year in map(re.Match.groups, numbers)
        if len(year) == 4 and max(int(first), int(second)) > 12
    }
    return orders.pop() if len(orders) == 1 else None


def read_date(cell: str, order: str | None = None, year: int | None = None) -> Period:
    """The days that a cell stands for. `ValueError` says why there are none, or several readings.

    Args:
        order: "dmy", "mdy" or "ymd", for dates that are only numbers and do not open with a year.
        year: For dates that leave it out.
    """
    text = re.sub(f"[{HAN_DIGITS}]+", lambda found: str(number(found[0])), _plain(cell))
    if quarter := re.fullmatch(
        r"(\d{4})[-年 ]*(?:q|第?(?=\d季))([1-4])(?:季度?)?|q([1-4])[- /](\d{4})", text
    ):
        return month_period(int(quarter[1] or quarter[4]), 3 * int(quarter[2] or quarter[3]) - 2, 3)
    if re.fullmatch(r"[2-7]\d{4}(\.\d+)?", text):
        day = _EXCEL_ZERO + timedelta(int(text[:5]))
        return Period(day, day)
    parts = _parts(text, order)
    if parts[0] is None and year is None:
        raise ValueError("it has no year")
    found_year, month, day_of_month = parts[0] or year or 0, *parts[1:]
    found_year += 2000 * (found_year < 100)
    if not 1900 <= found_year < 2200 or not (month is None or 1 <= month <= 12):
        raise ValueError("there is no such year or month")
    if month is None or day_of_month is None:
        return month_period(found_year, month or 1, 1 if month else 12)
    day = date(found_year, month, day_of_month)
    return Period(day, day)


def _parts(text: str, order: str | None) -> tuple[int | None, int | None, int | None]:
    """Year, month and day."""

    def values(*groups: str | None) -> tuple[int | None, int | None, int | None]:
        year, month, day = (None if each is None else int(each) for each in groups)
        return year, month, day

    for pattern in (
        r"(\d{4})(?:[-/. ](\d\d?)(?:[-/. ](\d\d?))?)?",
        r"(\d{4})(\d\d)(\d\d)?",
        r"(?:(\d{4}|\d\d) ?年度? ?)?(?:(\d\d?) ?月份? ?(?:(\d\d?) ?[日号]?)?)?",
    ):
        if text and (found := re.fullmatch(pattern, text)):
            return values(*found.groups())
    if found := re.fullmatch(r"(\d\d?)[-/.](\d{4})", text):
        return values(found[2], found[1], None)
    if found := _THREE_NUMBERS.fullmatch(text):
        if order is None and found[1] == found[2] and len(found[3]) == 4:
            order = "dmy"
        if order is None and len(found[3]) == 2:
            order = "ymd" if int(found[1]) > 31 else None
        if order is None:
            raise ValueError("its order is unclear; give --date-order dmy, mdy or ymd")
        return values(*(found[1 + order.index(part)] for part in "ymd"))
    named = re.sub(r"(?<=\d)(?:st|nd|rd|th)|\bof\b", "", text)
    if found := re.fullmatch(rf"(\d*)\W*({MONTH})\W*(\d*)\W*(\d*)", named):
        month = str(MONTHS.index(found[2][:3]) + 1)
        match [each for each in (found[1], found[3], found[4]) if each]:
            case [year, day] if len(year) == 4:
                return values(year, month, day)
            case [day, year]:
                return values(year, month, day)
            case [year] if len(year) == 4 or text == f"{found[2]}-{year}":  # Excel's Jul-24
                return values(year, month, None)
            case [day]:
                return values(None, month, day)
            case []:
                return values(None, month, None)
    raise ValueError("write it as 2024-07-03, 2024年7月3日 or 3 July 2024")
